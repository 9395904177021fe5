#include "lib/core/settings.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace lazy::detail {

bool is_switched_on(const char* name) noexcept {
    const char* const setting = std::getenv(name);
    return setting != nullptr && std::ranges::none_of(std::array{"", "0", "false", "no", "off"},
                                                      [&](const char* off) { return strcasecmp(setting, off) == 0; });
}

}  // namespace lazy::detail
