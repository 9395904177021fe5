#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/io/npy.hpp"

struct zip;

// The .npz format: a ZIP archive of .npy files. Messages say "it"; the caller names the file.
namespace lazy::detail {

struct discard_archive {
    void operator()(zip* archive) const noexcept;
};

class npz_reader {
public:
    explicit npz_reader(const std::string& path);

    /// The names of the members that end in ".npy", without that.
    std::vector<std::string> members() const;
    bool contains(std::string_view member) const { return locate(member) >= 0; }
    host_array read(std::string_view member, std::optional<dtype> type, std::uint64_t limit) const;

private:
    std::int64_t locate(std::string_view member) const;

    std::unique_ptr<zip, discard_archive> archive_;
    std::uint64_t size_;
};

struct npz_member {
    std::string name;
    npy_file content;
};

/// Throws `value_error` for a name that would lead out of the folder in which the archive is unpacked.
void check_member_name(std::string_view name);
void write_npz(const std::string& path, const std::vector<npz_member>& members, bool compress);

}  // namespace lazy::detail
