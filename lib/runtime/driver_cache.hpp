#pragma once

#include <optional>
#include <string>

namespace lazy::detail {

/// PoCL offers no device unless it can write to a cache directory of its own. If it could not, then while this lives
/// `POCL_CACHE_DIR` names a private temporary one, which is removed when the process exits.
class driver_cache_scope {
public:
    driver_cache_scope();
    driver_cache_scope(const driver_cache_scope&) = delete;
    driver_cache_scope& operator=(const driver_cache_scope&) = delete;
    ~driver_cache_scope();

private:
    bool is_replaced_ = false;
    std::optional<std::string> outer_;
};

}  // namespace lazy::detail
