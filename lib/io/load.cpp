#include "lib/io/load.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include <lazy_array/device.hpp>
#include <lazy_array/io.hpp>

#include "lib/core/file.hpp"
#include "lib/io/file_errors.hpp"
#include "lib/io/npz.hpp"

namespace lazy {
namespace detail {
namespace {

std::atomic<std::int64_t> chosen_load_limit{0};

std::uint64_t load_limit() {
    const std::int64_t chosen = chosen_load_limit;
    return static_cast<std::uint64_t>(chosen > 0 ? chosen : current_device().largest_buffer_bytes());
}

file open_for_load(const std::string& path) {
    return naming_file("load", path, {}, [&] { return file(open(path.c_str(), O_RDONLY | O_CLOEXEC)); });
}

std::shared_ptr<const npz_reader> open_npz(file opened, const std::string& path) {
    return naming_file("load", path, {}, [&] {
        if (!is_archive(opened)) throw io_error("it is not an .npz file, so it has no named arrays");
        return std::make_shared<const npz_reader>(std::move(opened));
    });
}

std::string listing(const std::vector<std::string>& names) {
    constexpr std::size_t most_shown = 20;
    std::string text = names.empty() ? "none" : "";
    for (std::size_t i = 0; i < names.size() && i < most_shown; ++i) {
        text += fmt::format("{}\"{}\"", i > 0 ? ", " : "", names[i]);
    }
    return names.size() > most_shown ? fmt::format("{} and {} more", text, names.size() - most_shown) : text;
}

handle upload(const host_array& array) {
    return from_bytes(array.bytes.span(), array.type, array.extents, array.layout);
}

handle load_member(const npz_reader& archive, const std::string& path, std::string_view member,
                   std::optional<dtype> type, std::uint64_t limit) {
    if (!archive.contains(member)) {
        throw io_error(
            fmt::format("load: \"{}\" has no array \"{}\"; it holds {}", path, member, listing(archive.members())));
    }
    return upload(naming_file("load", path, member, [&] { return archive.read(member, type, limit); }));
}

handle load_only_member(const npz_reader& archive, const std::string& path, std::optional<dtype> type) {
    const std::vector<std::string>& names = archive.members();
    if (names.empty() || std::ranges::count(names, names.front()) != std::ssize(names)) {
        throw io_error(fmt::format("load: name one array of \"{}\"; it holds {}", path, listing(names)));
    }
    return load_member(archive, path, names.front(), type, load_limit());
}

handle load_npy(const file& opened, const std::string& path, std::optional<dtype> type, const row_choice& choose) {
    return upload(naming_file("load", path, {}, [&] {
        if (is_archive(opened)) throw io_error("rows can be read from an .npy file, but not from an .npz file");
        const struct stat status = opened.status();
        const std::uint64_t size = S_ISREG(status.st_mode) ? static_cast<std::uint64_t>(status.st_size) : UINT64_MAX;
        const auto read = [&](std::span<std::byte> bytes) { return opened.read(bytes); };
        const auto seek = [&](std::uint64_t position) {
            check_system_call(lseek(opened.descriptor(), static_cast<off_t>(position), SEEK_SET));
        };
        return read_npy({read, size, seek}, type, load_limit(), choose);
    }));
}

}  // namespace

handle load(const std::string& path, std::optional<std::string_view> member, std::optional<dtype> type) {
    if (member) return npz_file(path).internal(*member, type);
    file opened = open_for_load(path);
    if (!is_archive(opened)) return load_npy(opened, path, type, {});
    return load_only_member(*open_npz(std::move(opened), path), path, type);
}

handle load_rows(const std::string& path, std::optional<dtype> type, const row_choice& choose) {
    return load_npy(open_for_load(path), path, type, choose);
}

}  // namespace detail

npz_file::npz_file(const std::string& path)
    : path_(path), reader_(detail::open_npz(detail::open_for_load(path), path)) {}

const std::vector<std::string>& npz_file::members() const { return reader_->members(); }

bool npz_file::contains(std::string_view member) const { return reader_->contains(member); }

detail::handle npz_file::internal(std::string_view member, std::optional<dtype> type) const {
    return detail::load_member(*reader_, path_, member, type, detail::load_limit());
}

std::optional<std::string> npz_file::internal(std::string_view member) const {
    if (!contains(member)) return std::nullopt;
    return detail::naming_file("load", path_, member, [&] { return reader_->read_text(member, detail::load_limit()); });
}

std::map<std::string, any_array> load_all(const std::string& path) {
    const auto archive = detail::open_npz(detail::open_for_load(path), path);
    std::map<std::string, any_array> arrays;
    std::uint64_t bytes_left = detail::load_limit();
    for (const std::string& name : archive->members()) {
        if (arrays.contains(name)) continue;
        any_array array(detail::unchecked, detail::load_member(*archive, path, name, std::nullopt, bytes_left));
        bytes_left -= static_cast<std::uint64_t>(array.nbytes());
        arrays.emplace(name, std::move(array));
    }
    return arrays;
}

std::vector<std::string> npz_members(const std::string& path) { return npz_file(path).members(); }

void set_load_limit(std::int64_t bytes) {
    if (bytes < 0) throw value_error(fmt::format("set_load_limit: {} is negative", bytes));
    detail::chosen_load_limit = bytes;
}

}  // namespace lazy
