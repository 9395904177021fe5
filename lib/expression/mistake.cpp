#include "lib/expression/mistake.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace lazy::language {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

std::string with_caret(std::string_view text, std::size_t position, std::string_view cause) {
    constexpr std::size_t context = 60;
    const std::size_t line_start = text.substr(0, position).rfind('\n') + 1;
    const std::size_t line_end = std::min(text.find('\n', position), text.size());
    std::size_t start = position - line_start > context ? position - context : line_start;
    std::size_t end = std::min(line_end, position + context);
    while (start < position && continues_character(text[start])) ++start;
    while (end > position && end < line_end && continues_character(text[end])) --end;

    std::string line = fmt::format("{}{}", start > line_start ? "..." : "", text.substr(start, position - start));
    const auto column = line.size() - static_cast<std::size_t>(std::ranges::count_if(line, continues_character));
    line.append(text.substr(position, end - position)).append(end < line_end ? "..." : "");
    std::ranges::replace_if(
        line, [](unsigned char byte) { return byte < ' '; }, ' ');
    return fmt::format("{}\n  {}\n  {}^", cause, line, std::string(column, ' '));
}

}  // namespace

mistake::mistake(std::string_view text, std::size_t position, std::string_view cause)
    : error(with_caret(text, position, cause)) {}

}  // namespace lazy::language
