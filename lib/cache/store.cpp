#include "lib/cache/store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <system_error>

#include <fmt/format.h>
#include <lazy_array/settings.hpp>

#include "lib/cache/directory.hpp"
#include "lib/cache/maintenance.hpp"
#include "lib/core/log.hpp"

namespace lazy::detail {
namespace {

/// What this process remembers about a cache directory.
struct directory_state {
    bool warned = false;
    /// The bytes that may be written before its size is measured again, and the limit for which that holds.
    std::int64_t allowance = 0;
    std::int64_t limit = 0;
};

template <class Change>
auto update_state(const std::string& path, Change change) {
    // Never destroyed, because kernels are still saved while the program exits.
    static auto* const lock = new std::mutex;
    static auto* const states = new std::map<std::string, directory_state>;
    const std::lock_guard guard(*lock);
    return change((*states)[path]);
}

void warn_once(const std::string& path, std::string_view action, const std::exception& cause) noexcept try {
    if (update_state(path, [](directory_state& state) { return std::exchange(state.warned, true); })) return;
    log_line(fmt::format("cannot {} the kernel cache \"{}\": {}", action, path, cause.what()));
} catch (const std::exception&) {
    log_line("cannot use the kernel cache");
}

bool is_absence(const std::exception& failure) {
    const auto* system_failure = dynamic_cast<const std::system_error*>(&failure);
    return system_failure != nullptr && system_failure->code() == std::errc::no_such_file_or_directory;
}

std::nullopt_t pass_over(const std::string& path, const std::string& name, std::string_view defect) {
    if (log_enabled()) log_line(fmt::format("ignoring the cache entry {}/{}: {}", path, name, defect));
    return std::nullopt;
}

std::optional<std::vector<unsigned char>> load_from(const std::string& path, const std::string& name,
                                                    const cache_key& key, bool is_writable,
                                                    const binary_test& accepts) {
    std::optional<cache_directory> directory;
    try {
        directory.emplace(path).require_trust();
    } catch (const std::exception& failure) {
        if (!is_writable || !is_absence(failure)) warn_once(path, "use", failure);
        return std::nullopt;
    }

    std::string bytes;
    try {
        bytes = directory->read(name, is_writable);
    } catch (const std::exception& failure) {
        return is_absence(failure) ? std::nullopt : pass_over(path, name, failure.what());
    }
    const cache_entry entry = decode_entry(bytes);
    if (!entry.defect.empty()) return pass_over(path, name, entry.defect);
    if (entry.key.source != key.source || entry.key.build_options != key.build_options ||
        entry.key.device_identity != key.device_identity) {
        return pass_over(path, name, "it holds another kernel's key");
    }
    std::vector<unsigned char> binary(entry.binary.begin(), entry.binary.end());
    if (accepts && !accepts(binary)) return pass_over(path, name, "the driver rejects it");
    return binary;
}

/// Listing a full cache is slow, so eviction frees a sixteenth of the limit and waits until that is spent.
void keep_within_limit(const cache_directory& directory, const std::string& path, std::size_t bytes_written) {
    const std::int64_t limit = cache_limit();
    const std::int64_t slack = limit / 16;
    const bool is_due = update_state(path, [&](directory_state& state) {
        state.allowance -= static_cast<std::int64_t>(bytes_written);
        if (state.allowance >= 0 && state.limit == limit) return false;
        state.allowance = slack;
        state.limit = limit;
        return true;
    });
    if (is_due) evict(directory, limit == 0 ? INT64_MAX : limit - slack);
}

void write_to_cache(const std::string& path, const std::string& name, std::string_view bytes) {
    const cache_directory directory = cache_directory::create(path);
    directory.require_trust();
    directory.write(name, bytes);
    keep_within_limit(directory, path, bytes.size());
}

}  // namespace

std::optional<std::vector<unsigned char>> load_binary(const cache_key& key, const binary_test& accepts) noexcept try {
    const std::string name = entry_name(key);
    for (const std::string& path : read_only_cache_dirs()) {
        if (auto binary = load_from(path, name, key, false, accepts)) return binary;
    }
    const std::string path = cache_dir();
    return path.empty() ? std::nullopt : load_from(path, name, key, true, accepts);
} catch (const std::exception&) {
    return std::nullopt;
}

bool is_in_read_only_cache(const cache_key& key) {
    return std::ranges::any_of(read_only_cache_dirs(), [&](const std::string& path) {
        return load_from(path, entry_name(key), key, false, {}).has_value();
    });
}

void store_binary(const cache_key& key, std::span<const unsigned char> binary) noexcept {
    std::string path;
    try {
        path = cache_dir();
        if (!path.empty()) write_to_cache(path, entry_name(key), encode_entry(key, binary));
    } catch (const std::exception& failure) {
        warn_once(path, "write to", failure);
    }
}

std::string save_failed_source(std::string_view source) noexcept try {
    const std::string name = failed_source_name(source);
    try {
        const std::string path = cache_dir();
        write_to_cache(path, name, source);
        return path + "/" + name;
    } catch (const std::runtime_error&) {
        std::string path = std::filesystem::temp_directory_path() / ("lazy_array_" + unique_token() + ".cl");
        file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR))
            .write(std::as_bytes(std::span(source)));
        return path;
    }
} catch (const std::exception&) {
    return {};
}

}  // namespace lazy::detail
