#include "lib/core/settings.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include <lazy_array/error.hpp>
#include <lazy_array/prewarm.hpp>

namespace lazy {
namespace {

std::atomic<strictness>& strict_switch() {
    static std::atomic<strictness> chosen = detail::setting("LAZY_ARRAY_STRICT") == "host" ? strictness::host
                                            : detail::is_switched_on("LAZY_ARRAY_STRICT")  ? strictness::error
                                                                                           : strictness::off;
    return chosen;
}

std::atomic<host_use>& host_switch() {
    static std::atomic<host_use> chosen = [] {
        const std::string_view text = detail::setting("LAZY_ARRAY_HOST");
        if (text == "never" || text == "always") return text == "never" ? host_use::never : host_use::always;
        if (text.empty() || text == "auto") return host_use::automatic;
        throw value_error("LAZY_ARRAY_HOST is \"" + std::string(text) + "\"; it can be auto, never or always");
    }();
    return chosen;
}

}  // namespace

void set_strict(bool enabled) { set_strict(enabled ? strictness::error : strictness::off); }
void set_strict(strictness chosen) { strict_switch() = chosen; }
void set_host(host_use chosen) { host_switch() = chosen; }

bool detail::is_strict() { return strict_switch() != strictness::off; }
bool detail::is_strict_with_host() { return strict_switch() == strictness::host; }
host_use detail::host_setting() { return host_switch(); }

std::string_view detail::setting(const char* name) noexcept {
    const char* const text = std::getenv(name);
    return text == nullptr ? "" : text;
}

bool detail::has_setting(const char* name) noexcept { return std::getenv(name) != nullptr; }

bool detail::is_switched_on(const char* name) noexcept {
    const char* const text = std::getenv(name);
    return text != nullptr && std::ranges::none_of(std::array{"", "0", "false", "no", "off"},
                                                   [&](const char* off) { return strcasecmp(text, off) == 0; });
}

}  // namespace lazy
