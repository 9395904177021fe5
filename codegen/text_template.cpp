#include "codegen/text_template.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace lazy::detail {

const std::string& holes::lookup(std::string_view name) const {
    const auto found = texts_.find(name);
    if (found == texts_.end()) throw std::logic_error("a kernel template has the unfilled hole " + std::string(name));
    return found->second;
}

std::string holes::fill_line(std::string_view line) const {
    const std::string_view indent = line.substr(0, line.find_first_not_of(' '));
    std::string result;
    for (std::size_t open = 0; (open = line.find("${")) != std::string_view::npos;) {
        const std::size_t close = line.find('}', open);
        result += line.substr(0, open);
        std::string_view text = lookup(line.substr(open + 2, close - open - 2));
        if (text.ends_with('\n')) text.remove_suffix(1);
        for (const char letter : text) {
            result += letter;
            if (letter == '\n') result += indent;
        }
        line.remove_prefix(close + 1);
    }
    return result += line;
}

std::string holes::fill(std::string_view pattern) const {
    std::string result;
    std::vector<bool> conditions;
    while (!pattern.empty()) {
        const std::string_view line = pattern.substr(0, pattern.find('\n'));
        pattern.remove_prefix(std::min(line.size() + 1, pattern.size()));
        if (line.starts_with("$if ")) {
            const bool negated = line[4] == '!';
            conditions.push_back(lookup(line.substr(negated ? 5 : 4)).empty() == negated);
        } else if (line == "$else") {
            conditions.back().flip();
        } else if (line == "$end") {
            conditions.pop_back();
        } else if (std::count(conditions.begin(), conditions.end(), false) == 0) {
            const std::string filled = fill_line(line);
            if (line.empty() || filled.find_first_not_of(' ') != std::string::npos) result += filled + '\n';
        }
    }
    return result;
}

}  // namespace lazy::detail
