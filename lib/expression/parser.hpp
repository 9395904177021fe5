#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace lazy::language {

inline constexpr std::size_t max_expression_bytes = 65536;
inline constexpr int max_nesting = 100;

/// One step of a stack machine: it pops `operands` values and, apart from `assign`, pushes one.
struct instruction {
    enum class kind {
        number,     ///< The literal `text`.
        string,     ///< The string `text`.
        name,       ///< The variable or constant `text`.
        assign,     ///< Sets the variable `text`.
        operation,  ///< The operator whose function is called `text`.
        attribute,  ///< `.text`
        call,       ///< `text(operands...)`, of which the last are named by `keywords`.
        method,     ///< The same, with the object as the first operand.
        index,      ///< `object[index]`
        slice,      ///< `start:stop:step`
        tuple,
        list,
    };

    kind is;
    std::size_t position;
    std::string text = {};
    std::size_t operands = 0;
    std::vector<std::string> keywords = {};
};

/// Parsed text. The steps are a flat list, so that a long chain of operators needs no recursion.
struct expression {
    std::string text;
    std::vector<instruction> steps;
};

/// Reads any number of `name = ...;` statements and then one expression. Throws `mistake`.
expression parse_expression(std::string_view text);

}  // namespace lazy::language
