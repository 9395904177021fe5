#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The on-disk store of kernel binaries. It is never a reason to fail: any defect is a miss.
namespace lazy::detail {

/// Everything that a binary depends on.
struct cache_key {
    std::string_view source;
    std::string_view build_options;
    /// The platform, device and driver, one to a line.
    std::string_view device_identity;
};

using binary_test = std::function<bool(const std::vector<unsigned char>&)>;
/// The first binary stored under `key` that is whole and checked, and that `accepts` takes if it is given; or nothing.
std::optional<std::vector<unsigned char>> load_binary(const cache_key& key, const binary_test& accepts = {}) noexcept;
/// Whether one of the read-only caches has a sound entry under `key`.
bool is_in_read_only_cache(const cache_key& key);
/// Stores `binary`, replacing any entry under `key`. Warns once if the cache cannot be written.
void store_binary(const cache_key& key, std::span<const unsigned char> binary) noexcept;
/// Saves source that did not compile and returns its path, or an empty string if there is nowhere to save it.
std::string save_failed_source(std::string_view source) noexcept;

}  // namespace lazy::detail
