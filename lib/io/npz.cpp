#include "lib/io/npz.hpp"

#include <unistd.h>
#include <zip.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <lazy_array/error.hpp>

#include "lib/io/python_literal.hpp"

namespace lazy::detail {
namespace {

constexpr std::string_view suffix = ".npy";
/// Deflate cannot shrink anything by more than this.
constexpr std::uint64_t max_deflate_ratio = 1032;
/// zlib's default, which NumPy uses. libzip's own is 9, which is several times slower.
constexpr zip_uint32_t deflate_level = 6;

void check(bool succeeded, zip* archive) {
    if (!succeeded) throw io_error(zip_strerror(archive));
}

std::vector<std::string> entry_names(zip* archive) {
    std::vector<std::string> names;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); ++i) {
        const char* name = zip_get_name(archive, static_cast<zip_uint64_t>(i), 0);
        check(name != nullptr, archive);
        names.emplace_back(name);
    }
    return names;
}

entry_positions positions_of(const std::vector<std::string>& names) {
    entry_positions positions;
    for (std::size_t i = 0; i < names.size(); ++i) positions[names[i]] = i;
    return positions;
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

/// Gives the position of the entry, or a negative number.
zip_int64_t put_entry(zip* archive, const std::string& name, zip_source_t* source, const entry_positions& present) {
    const auto old = present.find(name);
    if (old == present.end()) return zip_file_add(archive, name.c_str(), source, ZIP_FL_ENC_UTF_8);
    return zip_file_replace(archive, old->second, source, 0) == 0 ? static_cast<zip_int64_t>(old->second) : -1;
}

void put_member(zip* archive, const npz_member& member, bool compress, const entry_positions& present) {
    const auto fragment = [](std::span<const std::byte> bytes) {
        return zip_buffer_fragment_t{reinterpret_cast<zip_uint8_t*>(const_cast<std::byte*>(bytes.data())),
                                     bytes.size()};
    };
    const std::array fragments{fragment(std::as_bytes(std::span(member.content.header))),
                               fragment(member.content.data.span())};
    zip_source_t* source = zip_source_buffer_fragment(archive, fragments.data(), fragments[1].length > 0 ? 2 : 1, 0);
    check(source != nullptr, archive);
    const zip_int64_t added = put_entry(archive, member.name + ".npy", source, present);
    if (added < 0) zip_source_free(source);
    check(added >= 0, archive);

    const auto index = static_cast<zip_uint64_t>(added);
    check(zip_set_file_compression(archive, index, compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE, deflate_level) == 0,
          archive);
    // A fixed date, 1 January 1980, gives equal arrays equal files.
    check(zip_file_set_dostime(archive, index, 0, (1 << 5) | 1, 0) == 0, archive);
}

}  // namespace

bool is_archive(const file& opened) {
    std::array<char, 2> start{};
    return pread(opened.descriptor(), start.data(), start.size(), 0) == 2 && start == std::array{'P', 'K'};
}

npz_reader::npz_reader(file opened) : file_(std::move(opened)), archive_(open_zip(&file_, nullptr)) {
    const std::vector<std::string> names = entry_names(archive_.get());
    entries_ = positions_of(names);
    for (const std::string& name : names) {
        if (name.ends_with(suffix)) members_.push_back(name.substr(0, name.size() - suffix.size()));
    }
}

entry_positions::const_iterator npz_reader::locate(std::string_view member) const {
    const auto found = entries_.find(std::string(member) + ".npy");
    return found != entries_.end() ? found : entries_.find(member);
}

template <class Read>
auto npz_reader::read_entry(std::string_view member, const Read& read) const {
    const std::lock_guard lock(mutex_);
    const zip_uint64_t index = locate(member)->second;
    zip_stat_t status;
    check(zip_stat_index(archive_.get(), index, 0, &status) == 0, archive_.get());
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> opened(zip_fopen_index(archive_.get(), index, 0),
                                                                   zip_fclose);
    check(opened != nullptr, archive_.get());

    // The archive's word for the size is believed only as far as its bytes could bear it out.
    const auto file_size = static_cast<std::uint64_t>(file_.status().st_size);
    std::uint64_t size = status.size;
    if (status.comp_method == ZIP_CM_STORE) size = std::min(size, file_size);
    if (status.comp_method == ZIP_CM_DEFLATE) size = std::min(size, file_size * max_deflate_ratio);
    const auto read_bytes = [&](std::span<std::byte> bytes) { return read_member(opened.get(), bytes); };
    auto content = read(npy_source{read_bytes, size});

    // The checksum is compared only when a read meets the end.
    std::array<std::byte, 4096> rest{};
    if (content && read_bytes(rest) == rest.size()) throw io_error("it holds much more than its header describes");
    return content;
}

host_array npz_reader::read(std::string_view member, std::optional<dtype> type, std::uint64_t limit) const {
    return *read_entry(member, [&](const npy_source& source) { return std::optional(read_npy(source, type, limit)); });
}

std::optional<std::string> npz_reader::read_text(std::string_view member, std::uint64_t limit) const {
    return read_entry(member, [&](const npy_source& source) { return read_npy_text(source, limit); });
}

void check_member_name(std::string_view name) {
    const std::string as_path = fmt::format("/{}/", name);
    const bool has_bad_letter = name.find_first_of(std::string_view("\\\0", 2)) != std::string_view::npos;
    if (has_bad_letter || as_path.find("//") != std::string::npos || as_path.find("/../") != std::string::npos) {
        throw value_error(
            fmt::format("{} cannot name an array: it must be a relative path without '..'", python_string(name)));
    }
}

void write_npz(const file& output, const std::vector<npz_member>& members, bool compress, const file* base) {
    if (members.empty()) {
        // libzip writes nothing for an archive that has no members, so the closing record is written here.
        constexpr std::array<char, 22> empty_archive{'P', 'K', 5, 6};
        return output.write(std::as_bytes(std::span(empty_archive)));
    }
    zip_archive archive = open_zip(base, &output);
    const entry_positions present = positions_of(entry_names(archive.get()));
    for (const npz_member& member : members) put_member(archive.get(), member, compress, present);
    check(zip_close(archive.get()) == 0, archive.get());
    // A successful close has freed it.
    [[maybe_unused]] const zip* closed = archive.release();
}

}  // namespace lazy::detail
