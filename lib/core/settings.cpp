#include "lib/core/settings.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include <lazy_array/prewarm.hpp>

namespace lazy {
namespace {

std::atomic<bool>& strict_switch() {
    static std::atomic<bool> enabled = detail::is_switched_on("LAZY_ARRAY_STRICT");
    return enabled;
}

}  // namespace

void set_strict(bool enabled) { strict_switch() = enabled; }

bool detail::is_strict() { return strict_switch(); }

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
