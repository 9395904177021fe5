#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <system_error>

namespace lazy::detail {

/// Enough for the files that PoCL writes as it compiles a kernel of ordinary size.
inline constexpr std::size_t compiler_file_bytes = std::size_t{4} << 20;

/// The directory in which PoCL keeps its files.
const std::string& driver_cache_directory();
/// What goes wrong with a file of that size in `directory`, if anything. Call it with SIGXFSZ blocked.
std::error_code try_writing(const std::string& directory, std::size_t bytes);

/// PoCL needs a cache directory of its own that it can write to, with room. If it would have none, then while this
/// lives `POCL_CACHE_DIR` names a private temporary one, which is removed when the process exits.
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
