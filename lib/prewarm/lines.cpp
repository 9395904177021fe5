#include "lib/prewarm/lines.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <lazy_array/error.hpp>

namespace lazy::detail {
namespace {

constexpr std::string_view spaces = " \t\r";

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    return text.substr(0, text.find_last_not_of(spaces) + 1);
}

/// The first position outside quotes at which `stops` holds, or the end.
template <class Predicate>
std::size_t find_unquoted(std::string_view text, Predicate stops) {
    char quote = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (quote != 0) {
            quote = text[i] == quote ? '\0' : quote;
            i += text[i] == '\\' ? 1 : 0;
        } else if (text[i] == '"' || text[i] == '\'') {
            quote = text[i];
        } else if (stops(text[i])) {
            return i;
        }
    }
    return text.size();
}

std::string_view unquoted(std::string_view word) {
    const bool is_quoted =
        word.size() >= 2 && (word[0] == '"' || word[0] == '\'') && word.find(word[0], 1) == word.size() - 1;
    return is_quoted ? word.substr(1, word.size() - 2) : word;
}

bool is_input(std::string_view word) {
    const std::size_t end = word.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return end > 0 && end < word.size() && word[end] == '=' && !word.substr(end).starts_with("==") &&
           word.find(';') == std::string_view::npos;
}

}  // namespace

std::vector<manifest_line> lines_of(std::string_view content) {
    if (content.starts_with("\xff\xfe") || content.starts_with("\xfe\xff"))
        throw value_error("it is UTF-16; save it as UTF-8");
    if (content.substr(0, 64).find('\0') != std::string_view::npos) throw value_error("it is not UTF-8 text");
    std::vector<manifest_line> lines;
    for (std::size_t number = 1; !content.empty(); ++number) {
        // Files that were joined have a mark where each began.
        while (content.starts_with("\xef\xbb\xbf")) content.remove_prefix(3);
        std::string_view line = content.substr(0, content.find_first_of("\r\n"));
        content.remove_prefix(line.size());
        content.remove_prefix(content.starts_with("\r\n") ? 2 : std::min<std::size_t>(content.size(), 1));
        line = trimmed(line.substr(0, find_unquoted(line, [](char letter) { return letter == '#'; })));
        if (!line.empty()) lines.push_back({number, line});
        if (lines.size() > max_manifest_lines)
            throw value_error(fmt::format("it has over {} lines", max_manifest_lines));
    }
    return lines;
}

expression_line split_expression_line(std::string_view line) {
    if (line.starts_with("-e '") || line.starts_with("-e \"")) line.remove_prefix(3);
    std::vector<std::string_view> words;
    for (std::string_view rest = trimmed(line); !rest.empty(); rest = trimmed(rest.substr(words.back().size()))) {
        int depth = 0;
        words.push_back(
            rest.substr(0, find_unquoted(rest, [&](char letter) {
                            depth += letter == '(' || letter == '[' ? 1 : letter == ')' || letter == ']' ? -1 : 0;
                            return depth <= 0 && spaces.find(letter) != std::string_view::npos;
                        })));
    }
    expression_line parts;
    for (; words.size() > 1 && is_input(unquoted(words.back())); words.pop_back()) {
        parts.inputs.emplace_back(unquoted(words.back()));
        line = line.substr(0, words.back().data() - line.data());
    }
    std::reverse(parts.inputs.begin(), parts.inputs.end());
    parts.expression = unquoted(trimmed(line));
    return parts;
}

}  // namespace lazy::detail
