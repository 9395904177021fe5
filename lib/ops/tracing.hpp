#pragma once

#include <functional>
#include <string_view>

#include <lazy_array/detail/tracing.hpp>

#include "lib/trace/rewrite.hpp"

namespace lazy::detail {

/// A 0-d value whose leaves are the parameters from `position` on, which it advances.
node_ref parameter_of(dtype type, std::size_t& position);

/// The results of a user's function of the variables, with its branches guarded. Throws if no kernel could run it.
node_list checked_body(const node_list& results, std::uint8_t bits, const is_variable& selects = {});

/// Whether two tracings of one function with the same parameters gave the same expression of the same values.
bool is_same_trace(const any_array& first, const any_array& second);

/// Throws if this thread is tracing a user's function, where what `name` does would happen once for all elements.
void refuse_while_tracing(std::string_view name);

/// Calls `run` now with operands that broadcast to the extents that it is given. Inside `transform` and its kin,
/// those are the operands of all elements, and what it gives stands for each element's part of its result.
node_ref once_for_each_element(std::string_view name, node_list operands,
                               const std::function<node_ref(const node_list&, const shape&)>& run);

}  // namespace lazy::detail
