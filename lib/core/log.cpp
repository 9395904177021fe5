#include "lib/core/log.hpp"

#include <atomic>
#include <cstdio>

#include <lazy_array/settings.hpp>
#include "lib/core/settings.hpp"

namespace lazy {
namespace {

std::atomic<bool>& log_switch() {
    static std::atomic<bool> enabled = detail::is_switched_on("LAZY_ARRAY_LOG");
    return enabled;
}

}  // namespace

void set_log(bool enabled) { log_switch() = enabled; }

std::string version() { return LAZY_ARRAY_VERSION; }

bool detail::log_enabled() noexcept { return log_switch().load(std::memory_order_relaxed); }

void detail::log_line(std::string_view message) noexcept {
    std::fprintf(stderr, "lazy_array: %.*s\n", static_cast<int>(message.size()), message.data());
}

}  // namespace lazy
