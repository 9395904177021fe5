#include "lib/cache/entry.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <xxhash.h>

#include "lib/core/file.hpp"

namespace lazy::detail {
namespace {

constexpr std::string_view magic = "LAZYKERN";
constexpr std::string_view entry_suffix = ".kernel";
constexpr std::string_view failed_source_suffix = ".failed.cl";
constexpr std::string_view temporary_suffix = ".partial";
constexpr std::size_t number_bytes = 8;
constexpr std::size_t digest_digits = 32;
constexpr std::size_t token_digits = 16;

std::string digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

void append_number(std::string& bytes, std::uint64_t number) {
    for (std::size_t i = 0; i < number_bytes; ++i) bytes.push_back(static_cast<char>(number >> (8 * i)));
}

/// Takes a number from the front of `bytes`, which must hold one.
std::uint64_t take_number(std::string_view& bytes) {
    std::uint64_t number = 0;
    for (std::size_t i = 0; i < number_bytes; ++i) {
        number |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
    }
    bytes.remove_prefix(number_bytes);
    return number;
}

void append_part(std::string& bytes, std::string_view part) {
    append_number(bytes, part.size());
    bytes.append(part);
}

void append_key(std::string& bytes, const cache_key& key) {
    for (const std::string_view part : {key.device_identity, key.build_options, key.source}) append_part(bytes, part);
}

/// Removes `count` hexadecimal digits from the front of `name`, if it starts with that many.
bool take_digits(std::string_view& name, std::size_t count) {
    if (std::min(name.size(), name.find_first_not_of("0123456789abcdef")) != count) return false;
    name.remove_prefix(count);
    return true;
}

}  // namespace

std::string entry_name(const cache_key& key) {
    std::string material;
    append_key(material, key);
    return digest(material).append(entry_suffix);
}

std::string failed_source_name(std::string_view source) { return digest(source).append(failed_source_suffix); }

std::string temporary_name(std::string_view name) {
    return fmt::format("{}.{}{}", name.substr(0, digest_digits), unique_token(), temporary_suffix);
}

cache_file_kind kind_of_cache_file(std::string_view name) {
    if (!take_digits(name, digest_digits) || !name.starts_with('.')) return cache_file_kind::foreign;
    if (name == entry_suffix) return cache_file_kind::entry;
    if (name == failed_source_suffix) return cache_file_kind::failed_source;
    name.remove_prefix(1);
    return take_digits(name, token_digits) && name == temporary_suffix ? cache_file_kind::temporary
                                                                       : cache_file_kind::foreign;
}

std::string encode_entry(const cache_key& key, std::span<const unsigned char> binary) {
    std::string bytes(magic);
    append_number(bytes, entry_format_version);
    append_key(bytes, key);
    append_part(bytes, {reinterpret_cast<const char*>(binary.data()), binary.size()});
    const XXH128_hash_t checksum = XXH3_128bits(bytes.data(), bytes.size());
    append_number(bytes, checksum.low64);
    append_number(bytes, checksum.high64);
    return bytes;
}

cache_entry decode_entry(std::string_view bytes) noexcept {
    if (bytes.size() < magic.size() + 3 * number_bytes) return {"truncated"};
    if (!bytes.starts_with(magic)) return {"not a cache entry"};
    std::string_view body = bytes.substr(0, bytes.size() - 2 * number_bytes);
    std::string_view trailer = bytes.substr(body.size());
    const XXH128_hash_t checksum = XXH3_128bits(body.data(), body.size());

    body.remove_prefix(magic.size());
    if (take_number(body) != entry_format_version) return {"another format version"};
    if (take_number(trailer) != checksum.low64 || take_number(trailer) != checksum.high64) return {"wrong checksum"};

    std::array<std::string_view, 4> parts;
    for (std::string_view& part : parts) {
        if (body.size() < number_bytes) return {"wrong lengths"};
        const std::uint64_t size = take_number(body);
        if (size > body.size()) return {"wrong lengths"};
        part = body.substr(0, size);
        body.remove_prefix(size);
    }
    if (!body.empty()) return {"wrong lengths"};
    return {{}, {.source = parts[2], .build_options = parts[1], .device_identity = parts[0]}, parts[3]};
}

}  // namespace lazy::detail
