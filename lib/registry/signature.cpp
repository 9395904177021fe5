#include "lib/registry/signature.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include <fmt/format.h>

namespace lazy::registry {
namespace {

using std::string_view;

/// Gives the text up to the first `mark`, and leaves what follows that in `text`.
string_view cut(string_view& text, string_view mark) {
    const std::size_t end = std::min(text.find(mark), text.size());
    const string_view front = text.substr(0, end);
    text.remove_prefix(std::min(end + mark.size(), text.size()));
    return front;
}

/// The parts between marks, other than marks in brackets.
std::vector<string_view> split(string_view text, string_view mark) {
    std::vector<string_view> parts;
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
        if (depth > 0 || !text.substr(at).starts_with(mark)) continue;
        parts.push_back(text.substr(start, at - start));
        start = at + mark.size();
    }
    if (start < text.size()) parts.push_back(text.substr(start));
    return parts;
}

/// Without its quotes or brackets.
string_view inside(string_view text) { return text.substr(1, text.size() - 2); }

[[noreturn]] void refuse(string_view text, string_view expected) {
    throw std::logic_error(fmt::format("registry: \"{}\" is not {}", text, expected));
}

template <class Number>
Number parse_number(string_view text) {
    Number number{};
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (status != std::errc() || end != text.data() + text.size()) refuse(text, "a default");
    return number;
}

value parse_default(string_view text) {
    if (text == "None") return none;
    if (text == "True" || text == "False") return text == "True";
    if (text.starts_with('\'')) return std::string(inside(text));
    if (text.starts_with('(')) {
        shape integers;
        for (const string_view each : split(inside(text), ", ")) integers.push_back(parse_number<std::int64_t>(each));
        return make_tuple(integers);
    }
    if (text.find_first_not_of("-0123456789") != string_view::npos) return parse_number<double>(text);
    return wide_integer{parse_number<std::int64_t>(text)};
}

parameter parse_parameter(string_view text, passing passed) {
    parameter result;
    result.passed = text.starts_with('*') ? passing::rest : passed;
    if (result.passed == passing::rest) text.remove_prefix(1);
    result.other_name = cut(text, ": ");
    result.name = cut(result.other_name, "|");

    string_view word = cut(text, " = ");
    if (!text.empty()) result.otherwise = parse_default(text);
    if (result.passed == passing::rest) result.otherwise = make_tuple({});
    result.takes_none = word.ends_with('?') || word == "axes" || text == "None";
    if (word.ends_with('?')) word.remove_suffix(1);
    if (word.starts_with('\'')) {
        for (const string_view each : split(word, "|")) result.choices.push_back(inside(each));
        word = "str";
    }
    const auto* const found = std::ranges::find(kind_table, word, &kind_info::word);
    if (found == std::end(kind_table)) refuse(word, "a kind of parameter");
    result.takes = static_cast<kind>(found - kind_table);
    return result;
}

std::vector<parameter> parse_parameters(string_view text) {
    std::vector<parameter> list;
    passing passed = passing::either;
    for (const string_view each : split(text, ", ")) {
        if (each == "/") {
            for (parameter& earlier : list) earlier.passed = passing::by_position;
            continue;
        }
        if (each != "*") list.push_back(parse_parameter(each, passed));
        if (each.starts_with('*')) passed = passing::by_keyword;
    }
    return list;
}

void assign_slots(signature& form) {
    for (const bool destinations : {false, true}) {
        for (std::size_t position = 0; position < form.parameters.size(); ++position) {
            if (is_destination(form.parameters[position].takes) != destinations) continue;
            form.parameters[position].slot = form.in_slots.size();
            form.in_slots.push_back(position);
        }
    }
}

result_kind parse_result(string_view word) {
    const auto* const found = std::ranges::find(result_words, word);
    if (found == std::end(result_words)) refuse(word, "a kind of result");
    return static_cast<result_kind>(found - result_words);
}

}  // namespace

signature parse_signature(string_view text) {
    signature result;
    result.names = split(cut(text, "("), "|");
    result.parameters = parse_parameters(cut(text, ") -> "));
    assign_slots(result);
    string_view usual = cut(text, ", or ");
    if (usual.ends_with(')')) {
        result.result_names.push_back(cut(usual, "("));
        for (const string_view field : split(cut(usual, ")"), ", ")) result.result_names.push_back(field);
    }
    result.gives = result.result_names.empty() ? parse_result(usual) : result_kind::named;
    if (!text.empty()) result.gives_instead = parse_result(cut(text, " by "));
    result.deciding = split(text, "|");
    return result;
}

}  // namespace lazy::registry
