#include "lib/exec/earned_kernels.hpp"

#include <unordered_map>

#include <lazy_array/error.hpp>

#include "lib/core/host_tuning.hpp"
#include "lib/core/log.hpp"
#include "lib/runtime/background_compiler.hpp"

namespace lazy::detail {
namespace {

using progress = background_compiler::progress;

struct missing_kernel {
    /// Whether the disk cache has been searched for it.
    bool is_sought = false;
    /// Whether the worker has been at it, and yet the cache lacks it.
    bool is_lost = false;
    bool was_awaited = false;
    double host_seconds = 0;
    background_compiler::ticket ticket;
};

struct missing_kernels {
    std::mutex mutex;
    std::unordered_map<structural_key, missing_kernel, structural_key::hash> entries;
};

missing_kernels& the_missing_kernels() {
    static auto* const instance = new missing_kernels;
    return *instance;
}

program* ready_kernel(hardware& device, const device_traits& traits, const kernel_spec& spec, kernel_search& search) {
    const structural_key key = kernel_key(device, traits, spec);
    if (program* const known = kernel_in_memory(key)) return known;
    missing_kernels& missing = the_missing_kernels();
    bool is_new = false;
    {
        const std::lock_guard lock(missing.mutex);
        missing_kernel& entry = missing.entries[key];
        if (entry.ticket && *entry.ticket == progress::started) background_compiler::get().poll();
        const bool is_delivered =
            entry.ticket && *entry.ticket == progress::stored && !std::exchange(entry.is_lost, true);
        is_new = !std::exchange(entry.is_sought, true);
        if (!is_new && !is_delivered) return nullptr;
    }
    program* const found = find_kernel(device, traits, spec);
    search.misses_new_kernel |= is_new && found == nullptr;
    return found;
}

/// Gives whether it is time to compile in the foreground.
bool add_host_time(hardware& device, const device_traits& traits, const kernel_spec& spec, const structural_key& key,
                   double seconds) {
    missing_kernels& missing = the_missing_kernels();
    const std::lock_guard lock(missing.mutex);
    missing_kernel& entry = missing.entries[key];
    entry.host_seconds += seconds;
    if (entry.host_seconds < host_tuning.seconds_to_earn_kernel) return false;
    if (!entry.ticket || *entry.ticket == progress::postponed) {
        entry.ticket = background_compiler::get().start(device, source_of(device, traits, spec));
        if (*entry.ticket == progress::postponed) entry.host_seconds = 0;
    }
    return (entry.is_lost || *entry.ticket == progress::impossible) &&
           entry.host_seconds >= host_tuning.seconds_to_wait_for_kernel && !std::exchange(entry.was_awaited, true);
}

}  // namespace

kernel_search ready_kernels(hardware& device, const device_traits& traits, std::span<const kernel_spec> specs) {
    kernel_search search;
    for (const kernel_spec& spec : specs) search.kernels.push_back(ready_kernel(device, traits, spec, search));
    if (std::ranges::count(search.kernels, nullptr) > 0) search.kernels.clear();
    return search;
}

void earn_kernel(hardware& device, const device_traits& traits, const kernel_spec& spec, double seconds) {
    const structural_key key = kernel_key(device, traits, spec);
    if (kernel_in_memory(key) != nullptr || !add_host_time(device, traits, spec, key, seconds)) return;
    try {
        kernel_for(device, traits, spec);
    } catch (const error& failure) {
        log_line(std::string("a kernel's work stays on the host: ") + failure.what());
    }
}

}  // namespace lazy::detail
