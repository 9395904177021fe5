#pragma once

#include <string_view>

#include <lazy_array/detail/call_site.hpp>

namespace lazy {
namespace detail {
struct origin;
}

/// While it lives, the expressions that this thread writes carry its text and its source line, which `explain` and
/// strict mode's errors show. Nested labels join as "outer/inner". A label changes no kernel, plan or result.
class label {
public:
    /// Each distinct text is kept until the process ends, so name stages rather than rounds.
    [[nodiscard]] explicit label(std::string_view text, std::source_location where = LAZY_ARRAY_CALLER);
    label(const label&) = delete;
    label& operator=(const label&) = delete;
    ~label();

private:
    const detail::origin* outer_;
};

}  // namespace lazy
