#include "lib/cache/maintenance.hpp"

#include <charconv>
#include <exception>

namespace lazy::detail {
namespace {

/// A temporary file this old has lost its writer.
constexpr std::int64_t abandoned_after = std::int64_t{600} * 1'000'000'000;

/// Offers each file to `is_unwanted`, least recently used first, with the bytes that are then left.
template <class Predicate>
removal remove_where(const cache_directory& directory, Predicate is_unwanted) {
    const std::vector<cache_file> files = directory.files();
    removal result;
    for (const cache_file& item : files) result.bytes_left += item.bytes;
    for (const cache_file& item : files) {
        if (!is_unwanted(item, result.bytes_left)) continue;
        result.bytes_left -= item.bytes;
        if (!directory.remove(item.name)) continue;
        ++result.files;
        result.bytes += item.bytes;
    }
    return result;
}

}  // namespace

entry_report inspect_entry(const cache_directory& directory, const std::string& name) {
    try {
        const std::string bytes = directory.read(name, false);
        const cache_entry entry = decode_entry(bytes);
        if (!entry.defect.empty()) return {std::string(entry.defect)};
        return {entry_name(entry.key) == name ? "" : "it holds another kernel's key",
                std::string(entry.key.device_identity), std::string(entry.key.build_options),
                std::string(entry.key.source)};
    } catch (const std::exception& failure) {
        return {failure.what()};
    }
}

removal evict(const cache_directory& directory, std::int64_t limit) {
    const std::int64_t now = cache_clock();
    return remove_where(directory, [&](const cache_file& item, std::int64_t bytes_left) {
        return item.kind == cache_file_kind::temporary ? now - item.last_used > abandoned_after : bytes_left > limit;
    });
}

removal prune(const cache_directory& directory, std::int64_t limit) {
    // To another user every entry looks defective.
    directory.require_trust();
    const removal damaged = remove_where(directory, [&](const cache_file& item, std::int64_t /*bytes_left*/) {
        return item.kind == cache_file_kind::entry && !inspect_entry(directory, item.name).defect.empty();
    });
    const removal evicted = evict(directory, limit);
    return {damaged.files + evicted.files, damaged.bytes + evicted.bytes, evicted.bytes_left};
}

removal clear(const cache_directory& directory) {
    return remove_where(directory, [](const cache_file& /*item*/, std::int64_t /*bytes_left*/) { return true; });
}

std::optional<std::int64_t> parse_byte_count(std::string_view text) {
    std::int64_t count = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (failure != std::errc() || count < 0) return std::nullopt;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    while (text.starts_with(' ')) text.remove_prefix(1);
    if (text.empty() || text == "B") return count;

    const std::size_t unit = std::string_view("KkMmGgTt").find(text.front());
    text.remove_prefix(1);
    if (unit == std::string_view::npos || !(text.empty() || text == "B" || text == "iB")) return std::nullopt;
    const std::size_t shift = 10 * (unit / 2 + 1);
    if (count > (INT64_MAX >> shift)) return std::nullopt;
    return count << shift;
}

}  // namespace lazy::detail
