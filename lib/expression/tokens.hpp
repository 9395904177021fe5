#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace lazy::language {

struct token {
    enum class kind { name, number, string, symbol, end };

    kind is;
    /// A view of the expression; a string keeps its quotes.
    std::string_view text;
    std::size_t position;
};

/// Splits Python text, ending with an `end` token. A line break outside brackets reads as ";". Throws `mistake`.
std::vector<token> tokenize(std::string_view text);

bool is_identifier(std::string_view text);

}  // namespace lazy::language
