#include "lib/expression/tokens.hpp"

#include <algorithm>

#include "lib/expression/mistake.hpp"

namespace lazy::language {
namespace {

constexpr std::string_view long_symbols[] = {"...", "**", "//", "<<", ">>", "<=", ">=", "==", "!="};
constexpr std::string_view short_symbols = "+-*/%@&|^~<>=()[],:;.";
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
    return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

/// Takes in stray letters too, so that "2x" is one bad number.
std::size_t number_length(std::string_view rest) {
    const bool is_hexadecimal = rest.starts_with("0x") || rest.starts_with("0X");
    std::size_t length = 1;
    for (; length < rest.size(); ++length) {
        const char letter = rest[length];
        const bool after_exponent_mark = !is_hexadecimal && (rest[length - 1] == 'e' || rest[length - 1] == 'E');
        if (!is_word_letter(letter) && letter != '.' && !(after_exponent_mark && (letter == '+' || letter == '-')))
            break;
    }
    return length;
}

token read_token(std::string_view text, std::size_t position) {
    const std::string_view rest = text.substr(position);
    const auto first = [&](token::kind is, std::size_t length) { return token{is, rest.substr(0, length), position}; };
    if (is_digit(rest[0]) || (rest.size() > 1 && rest[0] == '.' && is_digit(rest[1]))) {
        return first(token::kind::number, number_length(rest));
    }
    if (is_word_letter(rest[0])) {
        return first(token::kind::name,
                     static_cast<std::size_t>(std::ranges::find_if_not(rest, is_word_letter) - rest.begin()));
    }
    if (rest[0] == '\'' || rest[0] == '"') {
        const std::size_t closer = rest.find(rest[0], 1);
        if (closer == std::string_view::npos) throw mistake(text, position, "this string is never closed");
        return first(token::kind::string, closer + 1);
    }
    for (const std::string_view symbol : long_symbols) {
        if (rest.starts_with(symbol)) return first(token::kind::symbol, symbol.size());
    }
    if (short_symbols.find(rest[0]) != std::string_view::npos) return first(token::kind::symbol, 1);
    throw mistake(text, position, rest[0] == '!' ? "unexpected '!'; negate a mask with ~" : "unexpected character");
}

}  // namespace

std::vector<token> tokenize(std::string_view text) {
    std::vector<token> tokens;
    int depth = 0;
    std::size_t position = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    while (position < text.size()) {
        const char letter = text[position];
        if (letter == '#') {
            position = std::min(text.find('\n', position), text.size());
        } else if (letter == '\n' && depth == 0) {
            tokens.push_back({token::kind::symbol, ";", position++});
        } else if (letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n') {
            ++position;
        } else {
            position += tokens.emplace_back(read_token(text, position)).text.size();
            if (letter == '(' || letter == '[') ++depth;
            if (letter == ')' || letter == ']') --depth;
        }
    }
    tokens.push_back({token::kind::end, {}, text.size()});
    return tokens;
}

bool is_identifier(std::string_view text) {
    return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word_letter);
}

}  // namespace lazy::language
