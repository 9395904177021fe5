#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <lazy_array/error.hpp>

namespace lazy::language {

/// Something wrong at one place of an expression's text.
class mistake : public error {
public:
    /// The message is `cause`, then the line of `text` that holds byte `position`, then a caret under it.
    mistake(std::string_view text, std::size_t position, std::string_view cause);
};

}  // namespace lazy::language
