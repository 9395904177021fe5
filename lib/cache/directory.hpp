#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/cache/entry.hpp"
#include "lib/core/file.hpp"

namespace lazy::detail {

/// One of the library's files in a cache directory.
struct cache_file {
    std::string name;
    cache_file_kind kind;
    std::int64_t bytes;
    /// Nanoseconds since 1970.
    std::int64_t last_used;
};

/// An open cache directory. Files are reached through its descriptor, so the directory that was checked is the one
/// that is used. Failures throw `std::runtime_error`.
class cache_directory {
public:
    explicit cache_directory(const std::string& path);
    /// Makes the directory and its parents, private, where they are missing.
    static cache_directory create(const std::string& path);

    /// Why native code from here cannot be trusted; empty if it can.
    std::string_view distrust() const;
    void require_trust() const;

    /// The contents of a regular file that no other ordinary user can write. `is_use` postpones its eviction.
    std::string read(const std::string& name, bool is_use) const;
    /// Replaces a file in one step. An entry can be read by those who can read the directory.
    void write(const std::string& name, std::string_view bytes) const;
    /// Returns false if the file was already gone.
    bool remove(const std::string& name) const;
    /// The library's files, least recently used first.
    std::vector<cache_file> files() const;
    /// Lets every user read the directory and its entries, and only the owner write them.
    void share() const;

private:
    file handle_;
};

/// The time now, in the unit of `cache_file::last_used`.
std::int64_t cache_clock();

}  // namespace lazy::detail
