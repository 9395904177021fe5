#include "tests/support/harness.hpp"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>

namespace lazy::test {
namespace {

int skips = 0;

}  // namespace

void skip(std::string_view reason) {
    ++skips;
    std::cout << "skipped: " << reason << '\n';
}

int skip_count() { return skips; }

std::optional<std::filesystem::path> test_data(std::string_view relative_path) {
    const char* folder = std::getenv("LAZY_ARRAY_TEST_DATA");
    if (folder != nullptr && *folder != '\0') return std::filesystem::path(folder) / relative_path;
    skip(std::string(relative_path) + " needs -Dtest_data=FOLDER or LAZY_ARRAY_TEST_DATA");
    return std::nullopt;
}

std::filesystem::path source_path(std::string_view relative_path) {
    const char* root = std::getenv("LAZY_ARRAY_SOURCE_DIR");
    return (root != nullptr ? root : std::filesystem::current_path()) / relative_path;
}

std::filesystem::path program_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::string read_file(const std::filesystem::path& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path.string());
    std::ostringstream content;
    content << file.rdbuf();
    return content.str();
}

void write_file(const std::filesystem::path& path, std::string_view content) {
    std::ofstream file(path, std::ios::binary);
    if (!(file << content << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

scratch_directory::scratch_directory() {
    std::string pattern = std::filesystem::temp_directory_path() / "lazy_array_test_XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
    path_ = pattern;
}

scratch_directory::~scratch_directory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

}  // namespace lazy::test
