#include "lib/io/save.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <filesystem>
#include <optional>
#include <set>

#include <lazy_array/evaluation.hpp>
#include <lazy_array/io.hpp>

#include "lib/core/file.hpp"
#include "lib/io/file_errors.hpp"
#include "lib/io/npy.hpp"
#include "lib/io/npz.hpp"
#include "lib/io/replacement.hpp"

namespace lazy {
namespace detail {
namespace {

void write_npy(const file& opened, const npy_file& content) {
    opened.write(std::as_bytes(std::span(content.header)));
    opened.write(content.data.span());
}

std::vector<npz_member> encode_members(const std::string& path, const std::vector<archive_entry>& entries) {
    if (is_stream(path)) throw io_error("an .npz file cannot be written to a device or a pipe");
    std::set<std::string_view> names;
    std::vector<const handle*> addresses;
    for (const auto& [name, content] : entries) {
        check_member_name(name);
        if (!names.insert(name).second) throw value_error(fmt::format("two arrays are called \"{}\"", name));
        if (const auto* array = std::get_if<any_array>(&content)) addresses.push_back(array);
    }
    eval(addresses);

    std::vector<npz_member> members;
    for (const auto& [name, content] : entries) {
        const auto* const array = std::get_if<any_array>(&content);
        members.push_back({name, array != nullptr ? encode_npy(download(*array))
                                                  : npy_file{std::get<std::string>(content), host_bytes(0)}});
    }
    return members;
}

}  // namespace

void save_archive(const std::string& path, const std::vector<archive_entry>& entries, bool compress) {
    naming_file(compress ? "savez_compressed" : "savez", path, {}, [&] {
        const std::vector<npz_member> members = encode_members(path, entries);
        replace_file(path, [&](const file& temporary) { write_npz(temporary, members, compress); });
    });
}

void save_member(const std::string& path, const std::string& member, const any_array& array) {
    naming_file("save", path, member, [&] {
        const std::vector<npz_member> members = encode_members(path, {{member, array}});
        // Processes take turns, or one would drop another's member. The archive is replaced, so its folder is locked.
        const std::filesystem::path parent = std::filesystem::weakly_canonical(path).parent_path() / ".";
        const file folder(open(parent.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        flock(folder.descriptor(), LOCK_EX);

        std::optional<file> old;
        if (std::filesystem::exists(path)) old.emplace(open(path.c_str(), O_RDONLY | O_CLOEXEC));
        if (old && !is_archive(*old)) throw io_error("it is not an .npz file, so it has no named arrays");
        replace_file(path, [&](const file& temporary) { write_npz(temporary, members, false, old ? &*old : nullptr); });
    });
}

}  // namespace detail

void save(const std::string& path, const detail::handle& array) {
    detail::naming_file("save", path, {}, [&] {
        const detail::npy_file content = detail::encode_npy(detail::download(array));
        const auto write = [&](const detail::file& destination) { detail::write_npy(destination, content); };
        if (detail::is_stream(path)) return write(detail::file(open(path.c_str(), O_WRONLY | O_CLOEXEC)));
        detail::replace_file(path, write);
    });
}

void savez(const std::string& path, const named_arrays& arrays) {
    detail::save_archive(path, {arrays.begin(), arrays.end()}, false);
}

void savez_compressed(const std::string& path, const named_arrays& arrays) {
    detail::save_archive(path, {arrays.begin(), arrays.end()}, true);
}

}  // namespace lazy
