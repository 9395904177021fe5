#include "lib/expression/parser.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "lib/expression/mistake.hpp"
#include "lib/expression/tokens.hpp"

namespace lazy::language {
namespace {

using step = instruction::kind;

struct operator_row {
    std::string_view symbol;
    std::string_view function;
    int precedence;
};

constexpr int comparison = 1;
constexpr int prefix = 8;
constexpr int power = 9;

constexpr operator_row binary_operators[] = {
    {"==", "equal", comparison},  {"!=", "not_equal", comparison},
    {"<", "less", comparison},    {"<=", "less_equal", comparison},
    {">", "greater", comparison}, {">=", "greater_equal", comparison},
    {"|", "bitwise_or", 2},       {"^", "bitwise_xor", 3},
    {"&", "bitwise_and", 4},      {"<<", "left_shift", 5},
    {">>", "right_shift", 5},     {"+", "add", 6},
    {"-", "subtract", 6},         {"*", "multiply", 7},
    {"/", "divide", 7},           {"//", "floor_divide", 7},
    {"%", "remainder", 7},        {"@", "matmul", 7},
    {"**", "pow", power},
};
constexpr operator_row prefix_operators[] = {
    {"-", "negative", prefix}, {"+", "positive", prefix}, {"~", "invert", prefix}};

/// Python's words that make no sense for arrays, and what to write instead.
constexpr std::pair<std::string_view, std::string_view> replacements[] = {
    {"and", "(a) & (b)"}, {"or", "(a) | (b)"}, {"not", "~(a)"}, {"if", "where(condition, a, b)"}};

class parser {
public:
    explicit parser(std::string_view text) : text_(text), tokens_(tokenize(text)) {}

    std::vector<instruction> statements() && {
        skip_separators();
        while (at_assignment()) {
            const token name = advance();
            advance();
            expression_list();
            emit(step::assign, name, name.text, 1);
            if (peek().is != token::kind::end && !at(";")) unexpected("an operator or ';'");
            skip_separators();
        }
        expression_list();
        const bool is_ended = at(";");
        skip_separators();
        if (peek().is == token::kind::end) return std::move(steps_);
        if (is_ended) fail(peek(), "only the last statement can be an expression; the others are 'name = ...'");
        unexpected("an operator");
    }

private:
    const token& peek(std::size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
    const token& advance() { return tokens_[next_++]; }
    bool at(std::string_view symbol) const { return peek().text == symbol; }
    bool at_assignment() const { return peek().is == token::kind::name && peek(1).text == "="; }

    bool take(std::string_view symbol) {
        if (!at(symbol)) return false;
        advance();
        return true;
    }

    void skip_separators() {
        while (at(";")) advance();
    }

    template <std::size_t N>
    const operator_row* operator_here(const operator_row (&rows)[N]) const {
        const operator_row* row = std::ranges::find(rows, peek().text, &operator_row::symbol);
        return row != std::end(rows) ? row : nullptr;
    }

    instruction& emit(step is, const token& place, std::string_view text = {}, std::size_t operands = 0) {
        return steps_.emplace_back(instruction{is, place.position, std::string(text), operands});
    }

    [[noreturn]] void fail(const token& place, std::string_view cause) const {
        throw mistake(text_, place.position, cause);
    }

    void refuse_python_word() const {
        for (const auto& [word, instead] : replacements) {
            if (at(word)) fail(peek(), fmt::format("'{}' does not work on arrays; write {}", word, instead));
        }
    }

    [[noreturn]] void unexpected(std::string_view expected) const {
        refuse_python_word();
        if (peek().is == token::kind::end) fail(peek(), fmt::format("expected {}, but the text ends", expected));
        fail(peek(), fmt::format("expected {}, not '{}'", expected, peek().text));
    }

    struct list_shape {
        std::size_t count;
        bool has_comma;
    };

    /// Items between commas, up to and with `closer`.
    template <class Item>
    list_shape items_until(std::string_view closer, Item item) {
        list_shape list{0, false};
        while (!take(closer)) {
            item();
            ++list.count;
            if (take(",")) {
                list.has_comma = true;
            } else if (!at(closer)) {
                unexpected(fmt::format("',' or '{}'", closer));
            }
        }
        return list;
    }

    void expression_list() {
        const token first = peek();
        operand();
        if (!at(",")) return;
        std::size_t count = 1;
        for (; take(",") && !at(";") && peek().is != token::kind::end; ++count) operand();
        emit(step::tuple, first, {}, count);
    }

    /// An expression whose operators all bind at least as tightly as `least`.
    void operand(int least = comparison) {
        if (depth_++ > max_nesting) fail(peek(), fmt::format("nested more than {} deep", max_nesting));
        if (const operator_row* row = operator_here(prefix_operators)) {
            const token symbol = advance();
            operand(prefix);
            emit(step::operation, symbol, row->function, 1);
        } else {
            atom();
            while (at(".") || at("[")) trailer();
        }

        bool has_compared = false;
        for (const operator_row* row = operator_here(binary_operators); row != nullptr && row->precedence >= least;
             row = operator_here(binary_operators)) {
            if (has_compared) fail(peek(), "comparisons do not chain on arrays; write (a < b) & (b < c)");
            has_compared = row->precedence == comparison;
            const token symbol = advance();
            operand(row->precedence == power ? prefix : row->precedence + 1);
            emit(step::operation, symbol, row->function, 2);
        }
        --depth_;
    }

    void atom() {
        refuse_python_word();
        if ((at("np") || at("numpy")) && peek(1).text == "." && peek(2).is == token::kind::name) next_ += 2;
        const token first = peek();
        if (first.is == token::kind::number) {
            emit(step::number, first, advance().text);
        } else if (first.is == token::kind::string) {
            emit(step::string, first, advance().text.substr(1, first.text.size() - 2));
        } else if ((at("linalg") || at("fft") || at("special") || at("random")) && peek(1).text == "." &&
                   peek(2).is == token::kind::name && peek(3).text == "(") {
            next_ += 2;
            call(step::call, 0, std::string(first.text) + ".");
        } else if (first.is == token::kind::name && peek(1).text == "(") {
            call(step::call, 0);
        } else if (first.is == token::kind::name || at("...")) {
            emit(step::name, first, advance().text);
        } else if (take("(")) {
            const list_shape list = items_until(")", [&] { operand(); });
            if (list.count != 1 || list.has_comma) emit(step::tuple, first, {}, list.count);
        } else if (take("[")) {
            emit(step::list, first, {}, items_until("]", [&] { operand(); }).count);
        } else {
            unexpected("a value");
        }
    }

    void trailer() {
        const token opener = advance();
        if (opener.text == "[") {
            if (at("]")) unexpected("an index");
            const list_shape list = items_until("]", [&] { subscript(); });
            if (list.has_comma) emit(step::tuple, opener, {}, list.count);
            emit(step::index, opener, {}, 2);
        } else if (peek().is != token::kind::name) {
            unexpected("a name");
        } else if (peek(1).text == "(") {
            call(step::method, 1);
        } else {
            const token name = advance();
            emit(step::attribute, name, name.text, 1);
        }
    }

    void call(step is, std::size_t objects, const std::string& module = "") {
        const token name = advance();
        advance();
        std::vector<std::string> keywords;
        const list_shape list = items_until(")", [&] {
            if (at_assignment()) {
                if (std::ranges::count(keywords, peek().text) > 0) fail(peek(), "this keyword is given twice");
                keywords.emplace_back(advance().text);
                advance();
            } else if (!keywords.empty()) {
                unexpected("a keyword argument");
            }
            operand();
        });
        emit(is, name, module + std::string(name.text), objects + list.count).keywords = std::move(keywords);
    }

    void subscript() {
        const token first = peek();
        const auto bound = [&](bool is_present) {
            if (is_present && !at(":") && !at(",") && !at("]")) return operand();
            emit(step::name, peek(), "None");
        };
        if (at(",")) unexpected("an index");
        bound(true);
        if (!take(":")) return;
        bound(true);
        bound(take(":"));
        emit(step::slice, first, {}, 3);
    }

    std::string_view text_;
    std::vector<token> tokens_;
    std::size_t next_ = 0;
    int depth_ = 0;
    std::vector<instruction> steps_;
};

}  // namespace

expression parse_expression(std::string_view text) {
    if (text.size() > max_expression_bytes) {
        throw mistake(text, max_expression_bytes,
                      fmt::format("longer than the limit of {} bytes", max_expression_bytes));
    }
    return {std::string(text), parser(text).statements()};
}

}  // namespace lazy::language
