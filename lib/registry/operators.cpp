#include "lib/registry/operators.hpp"

#include <array>

#include "lib/registry/registry.hpp"

namespace lazy::registry {

detail::traced_function trace_pair(const callback& function, dtype type) {
    const detail::function_trace tracing(std::array{type, type});
    return tracing.finish(function(tracing.parameters()));
}

detail::comparison trace_comparison(const std::optional<callback>& function, dtype type) {
    return function ? detail::comparison(trace_pair(*function, type)) : std::nullopt;
}

any_array mask_for(const any_array& array, const value& predicate) {
    if (const auto* const name = predicate.as<std::string>())
        return to_array(call(*name, {array})).astype(type_id::bool_);
    const auto* const function = predicate.as<callback>();
    if (function == nullptr) return to_array(predicate).astype(type_id::bool_);
    detail::element_trace tracing({array});  // NOLINT(misc-const-correctness): calls with effects add to it
    return tracing.finish(std::array{(*function)(tracing.elements())}).front().astype(type_id::bool_);
}

}  // namespace lazy::registry
