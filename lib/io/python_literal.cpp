#include "lib/io/python_literal.hpp"

#include <charconv>

#include <fmt/format.h>
#include <lazy_array/error.hpp>

namespace lazy::detail {
namespace {

using kind = python_literal::kind;

void append_utf8(std::string& text, std::uint32_t code) {
    const int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    constexpr std::uint32_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    text.push_back(static_cast<char>(lead[following] | (code >> (6 * following))));
    for (int i = following - 1; i >= 0; --i) text.push_back(static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f)));
}

class literal_parser {
public:
    explicit literal_parser(std::string_view text) : rest_(text), size_(text.size()) {}

    python_literal whole() {
        python_literal result = value(0);
        skip_space();
        if (!rest_.empty()) fail("text after the end");
        return result;
    }

private:
    [[noreturn]] void fail(std::string_view cause) const {
        throw io_error(fmt::format("its header is malformed at character {}: {}", size_ - rest_.size() + 1, cause));
    }

    void skip_space() {
        while (!rest_.empty() && std::string_view(" \t\r\n").find(rest_.front()) != std::string_view::npos) {
            rest_.remove_prefix(1);
        }
    }

    bool take(std::string_view word) {
        skip_space();
        if (!rest_.starts_with(word)) return false;
        rest_.remove_prefix(word.size());
        return true;
    }

    python_literal value(int depth) {
        if (depth > max_literal_depth) fail(fmt::format("nested more than {} deep", max_literal_depth));
        if (take("True")) return {kind::boolean, 1};
        if (take("False")) return {kind::boolean, 0};
        if (take("None")) return {kind::none};
        if (take("(")) return container(kind::tuple, ")", depth);
        if (take("[")) return container(kind::list, "]", depth);
        if (take("{")) return container(kind::dictionary, "}", depth);
        // Python 2 writes u'name' and 2L.
        if (take("'") || take("u'")) return string('\'');
        if (take("\"") || take("u\"")) return string('"');
        python_literal result{kind::integer};
        const auto [end, failure] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), result.number);
        if (failure != std::errc()) fail(failure == std::errc::invalid_argument ? "expected a value" : "too large");
        rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
        take("L");
        return result;
    }

    python_literal container(kind is, std::string_view closer, int depth) {
        python_literal result{is};
        bool after_comma = true;
        while (!take(closer)) {
            if (!after_comma) fail(fmt::format("expected ',' or '{}'", closer));
            result.items.push_back(value(depth + 1));
            if (is == kind::dictionary) {
                if (!take(":")) fail("expected ':'");
                result.items.push_back(value(depth + 1));
            }
            after_comma = take(",");
        }
        if (is == kind::tuple && result.items.size() == 1 && !after_comma) return std::move(result.items.front());
        return result;
    }

    char next_in_string() {
        if (rest_.empty()) fail("a string does not end");
        const char letter = rest_.front();
        rest_.remove_prefix(1);
        return letter;
    }

    python_literal string(char quote) {
        python_literal result{kind::string};
        for (char letter = next_in_string(); letter != quote; letter = next_in_string()) {
            if (letter == '\\') {
                append_utf8(result.text, escaped());
            } else {
                result.text.push_back(letter);
            }
        }
        return result;
    }

    std::uint32_t escaped() {
        switch (const char letter = next_in_string()) {
            case 'n': return '\n';
            case 'r': return '\r';
            case 't': return '\t';
            case 'x': return code_point(2);
            case 'u': return code_point(4);
            case 'U': return code_point(8);
            case '\\':
            case '\'':
            case '"': return static_cast<unsigned char>(letter);
            default: fail("an unknown escape");
        }
    }

    std::uint32_t code_point(std::size_t digits) {
        std::uint32_t code = 0;
        if (rest_.size() < digits ||
            std::from_chars(rest_.data(), rest_.data() + digits, code, 16).ptr != rest_.data() + digits ||
            code > 0x10ffff) {
            fail("a bad character code");
        }
        rest_.remove_prefix(digits);
        return code;
    }

    std::string_view rest_;
    std::size_t size_;
};

}  // namespace

python_literal parse_python_literal(std::string_view text) { return literal_parser(text).whole(); }

std::string python_string(std::string_view text) {
    std::string result = "'";
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        if (letter == '\'' || letter == '\\') result.push_back('\\');
        if (code < 0x20 || code == 0x7f) {
            result += fmt::format("\\x{:02x}", code);
        } else {
            result.push_back(letter);
        }
    }
    return result + "'";
}

std::string latin1_to_utf8(std::string_view text) {
    std::string result;
    for (const char letter : text) append_utf8(result, static_cast<unsigned char>(letter));
    return result;
}

}  // namespace lazy::detail
