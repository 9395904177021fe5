#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

namespace lazy::test {

/// Reports that the running test cannot be done here; return from it next. The suite then counts as skipped.
void skip(std::string_view reason);
/// How often `skip` has been called.
int skip_count();

/// A file or folder under `LAZY_ARRAY_TEST_DATA`. Without that setting, reports a skip and gives nothing.
std::optional<std::filesystem::path> test_data(std::string_view relative_path);
/// A file or folder of the repository: under `LAZY_ARRAY_SOURCE_DIR`, else under the working directory.
std::filesystem::path source_path(std::string_view relative_path);
/// The running test program.
std::filesystem::path program_path();

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view content);

/// A new private folder, removed with its contents at the end of the scope.
class scratch_directory {
public:
    scratch_directory();
    scratch_directory(const scratch_directory&) = delete;
    scratch_directory& operator=(const scratch_directory&) = delete;
    ~scratch_directory();

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

}  // namespace lazy::test
