#pragma once

#include <string>
#include <string_view>

#include "lib/core/step_form.hpp"

// Format 1 holds a step's form as text, one declaration a line:
//
//     kernel NAME LANES
//     option NAME VALUE
//     number NAME
//     record NAME TYPE...
//     load|store|function|buffer NAME LANES STORES
//     returns RECORD                  belongs to the function above,
//     takes RECORD PARAMETER...       and so does this
namespace lazy::detail {

/// Throws `value_error` for a line that is none of these.
step_form parse_form(std::string_view text);
std::string form_text(const step_form& form);

}  // namespace lazy::detail
