#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/io/npy.hpp"
#include "lib/io/zip_archive.hpp"

// The .npz format: a ZIP archive of .npy files. Messages say "it"; the caller names the file.
namespace lazy::detail {

/// Whether the file starts as a ZIP archive does.
bool is_archive(const file& opened);

/// The position of each entry of an archive. Appending to an archive can repeat a name, and the last entry counts.
using entry_positions = std::map<std::string, std::uint64_t, std::less<>>;

class npz_reader {
public:
    explicit npz_reader(file opened);

    /// The names of the members that end in ".npy", without that.
    const std::vector<std::string>& members() const { return members_; }
    bool contains(std::string_view member) const { return locate(member) != entries_.end(); }
    /// Reads a member that it contains.
    host_array read(std::string_view member, std::optional<dtype> type, std::uint64_t limit) const;
    /// As `read_npy_text`, for a member that it contains.
    std::optional<std::string> read_text(std::string_view member, std::uint64_t limit) const;

private:
    /// Calls `read` with a member's bytes. If that gives a value, it has read them all, and they are verified.
    template <class Read>
    auto read_entry(std::string_view member, const Read& read) const;
    entry_positions::const_iterator locate(std::string_view member) const;

    file file_;
    zip_archive archive_;
    entry_positions entries_;
    std::vector<std::string> members_;
    /// An archive of libzip's serves one thread at a time.
    mutable std::mutex mutex_;
};

struct npz_member {
    std::string name;
    npy_file content;
};

/// Throws `value_error` for a name that would lead out of the folder in which the archive is unpacked.
void check_member_name(std::string_view name);
/// Writes an archive of `members`. Given a `base` and at least one member, it has the other entries of that one too.
void write_npz(const file& output, const std::vector<npz_member>& members, bool compress, const file* base = nullptr);

}  // namespace lazy::detail
