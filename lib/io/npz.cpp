#include "lib/io/npz.hpp"

#include <fcntl.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include <fmt/format.h>
#include <lazy_array/error.hpp>

#include "lib/core/file.hpp"
#include "lib/io/python_literal.hpp"

namespace lazy::detail {
namespace {

using archive_pointer = std::unique_ptr<zip, discard_archive>;

constexpr std::string_view suffix = ".npy";
/// Deflate cannot shrink anything by more than this.
constexpr std::uint64_t max_deflate_ratio = 1032;
/// zlib's default, which NumPy uses. libzip's own is 9, which is several times slower.
constexpr zip_uint32_t deflate_level = 6;

archive_pointer open_archive(const std::string& path, int flags) {
    int code = 0;
    archive_pointer archive(zip_open(path.c_str(), flags, &code));
    if (archive) return archive;
    if (code == ZIP_ER_NOZIP) throw io_error("it is not an .npz file, or it is truncated");
    zip_error_t failure;
    zip_error_init_with_code(&failure, code);
    const std::string cause = zip_error_strerror(&failure);
    zip_error_fini(&failure);
    throw io_error(cause);
}

void check(bool succeeded, zip* archive) {
    if (!succeeded) throw io_error(zip_strerror(archive));
}

std::size_t read_member(zip_file_t* member, std::span<std::byte> bytes) {
    // Older libzip passes a length to zlib as 32 bits.
    constexpr std::size_t largest_read = std::size_t{1} << 30;
    std::size_t done = 0;
    while (done < bytes.size()) {
        const zip_int64_t count = zip_fread(member, bytes.data() + done, std::min(bytes.size() - done, largest_read));
        if (count < 0) throw io_error(fmt::format("it is damaged: {}", zip_file_strerror(member)));
        if (count == 0) break;
        done += static_cast<std::size_t>(count);
    }
    return done;
}

void add_member(zip* archive, const npz_member& member, bool compress) {
    const auto fragment = [](std::span<const std::byte> bytes) {
        return zip_buffer_fragment_t{reinterpret_cast<zip_uint8_t*>(const_cast<std::byte*>(bytes.data())),
                                     bytes.size()};
    };
    const std::array fragments{fragment(std::as_bytes(std::span(member.content.header))),
                               fragment(member.content.data.span())};
    zip_source_t* source = zip_source_buffer_fragment(archive, fragments.data(), fragments[1].length > 0 ? 2 : 1, 0);
    check(source != nullptr, archive);
    const zip_int64_t added = zip_file_add(archive, (member.name + ".npy").c_str(), source, ZIP_FL_ENC_UTF_8);
    if (added < 0) zip_source_free(source);
    check(added >= 0, archive);

    const auto index = static_cast<zip_uint64_t>(added);
    check(zip_set_file_compression(archive, index, compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE, deflate_level) == 0,
          archive);
    // A fixed date, 1 January 1980, gives equal arrays equal files.
    check(zip_file_set_dostime(archive, index, 0, (1 << 5) | 1, 0) == 0, archive);
}

}  // namespace

void discard_archive::operator()(zip* archive) const noexcept { zip_discard(archive); }

npz_reader::npz_reader(const std::string& path)
    : archive_(open_archive(path, ZIP_RDONLY)), size_(std::filesystem::file_size(path)) {}

std::vector<std::string> npz_reader::members() const {
    std::vector<std::string> names;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
        const char* stored_name = zip_get_name(archive_.get(), static_cast<zip_uint64_t>(i), 0);
        check(stored_name != nullptr, archive_.get());
        const std::string_view name = stored_name;
        if (name.ends_with(suffix)) names.emplace_back(name.substr(0, name.size() - suffix.size()));
    }
    return names;
}

std::int64_t npz_reader::locate(std::string_view member) const {
    if (member.find('\0') != std::string_view::npos) return -1;
    const std::string name(member);
    const zip_int64_t index = zip_name_locate(archive_.get(), (name + ".npy").c_str(), 0);
    return index >= 0 ? index : zip_name_locate(archive_.get(), name.c_str(), 0);
}

host_array npz_reader::read(std::string_view member, std::optional<dtype> type, std::uint64_t limit) const {
    const auto index = static_cast<zip_uint64_t>(locate(member));
    zip_stat_t status;
    check(zip_stat_index(archive_.get(), index, 0, &status) == 0, archive_.get());
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> opened(zip_fopen_index(archive_.get(), index, 0),
                                                                   zip_fclose);
    check(opened != nullptr, archive_.get());

    // The archive's word for the size is believed only as far as its bytes could bear it out.
    std::uint64_t size = status.size;
    if (status.comp_method == ZIP_CM_STORE) size = std::min(size, size_);
    if (status.comp_method == ZIP_CM_DEFLATE) size = std::min(size, size_ * max_deflate_ratio);
    const auto read_bytes = [&](std::span<std::byte> bytes) { return read_member(opened.get(), bytes); };
    host_array array = read_npy({read_bytes, size}, type, limit);

    // The checksum is compared only when a read meets the end.
    std::array<std::byte, 4096> rest{};
    if (read_bytes(rest) == rest.size()) throw io_error("it holds much more than its header describes");
    return array;
}

void check_member_name(std::string_view name) {
    const std::string as_path = fmt::format("/{}/", name);
    const bool has_bad_letter = name.find_first_of(std::string_view("\\\0", 2)) != std::string_view::npos;
    if (has_bad_letter || as_path.find("//") != std::string::npos || as_path.find("/../") != std::string::npos) {
        throw value_error(
            fmt::format("{} cannot name an array: it must be a relative path without '..'", python_string(name)));
    }
}

void write_npz(const std::string& path, const std::vector<npz_member>& members, bool compress) {
    if (members.empty()) {
        // libzip removes an archive that has no members, so the closing record is written here.
        constexpr std::array<char, 22> empty_archive{'P', 'K', 5, 6};
        file(open(path.c_str(), O_WRONLY | O_CLOEXEC)).write(std::as_bytes(std::span(empty_archive)));
        return;
    }
    archive_pointer archive = open_archive(path, ZIP_CREATE | ZIP_TRUNCATE);
    for (const npz_member& member : members) add_member(archive.get(), member, compress);
    check(zip_close(archive.get()) == 0, archive.get());
    // A successful close has freed it.
    [[maybe_unused]] const zip* closed = archive.release();
}

}  // namespace lazy::detail
