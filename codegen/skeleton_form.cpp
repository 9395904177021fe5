#include "codegen/skeleton_form.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace lazy::detail {
namespace {

std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
}

int take_number(std::string_view& line) {
    const std::string_view word = take_until(line, ' ');
    int number = 0;
    std::from_chars(word.data(), word.data() + word.size(), number);
    return number;
}

}  // namespace

const skeleton_form::record& skeleton_form::find_record(std::string_view wanted) const {
    for (const record& each : records) {
        if (each.name == wanted) return each;
    }
    throw std::logic_error("a skeleton uses a record that it has not declared");
}

skeleton_form skeleton_form::parse(std::string_view text) {
    skeleton_form form;
    while (!text.empty()) {
        std::string_view line = take_until(text, '\n');
        const std::string_view keyword = take_until(line, ' ');
        const std::string_view name = take_until(line, ' ');
        if (keyword == "kernel") {
            form.name = name;
            form.lanes = take_number(line);
        } else if (keyword == "option") {
            form.options.emplace_back(name, line);
        } else if (keyword == "number") {
            form.numbers.push_back(name);
        } else if (keyword == "record") {
            form.records.push_back({name, {}});
            while (!line.empty()) form.records.back().members.push_back(dtype::from_name(take_until(line, ' ')).id());
        } else if (form.functions.empty() && (keyword == "returns" || keyword == "takes")) {
            throw std::logic_error("a skeleton has an operand outside any function");
        } else if (keyword == "returns") {
            form.functions.back().returns.push_back(name);
            form.functions.back().returned_leaves += form.find_record(name).members.size();
        } else if (keyword == "takes") {
            form.functions.back().takes.push_back({name, {}});
            while (!line.empty()) form.functions.back().takes.back().parameters.push_back(take_number(line));
        } else {
            form.functions.push_back({keyword, name, take_number(line), static_cast<std::size_t>(take_number(line))});
        }
    }
    return form;
}

}  // namespace lazy::detail
