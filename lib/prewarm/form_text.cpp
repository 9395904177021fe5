#include "lib/prewarm/form_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include <lazy_array/error.hpp>

namespace lazy::detail {
namespace {

constexpr std::array<std::string_view, 4> role_names{"load", "store", "function", "buffer"};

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

step_form parse_form(std::string_view text) {
    step_form form;
    while (!text.empty()) {
        std::string_view line = take_until(text, '\n');
        const std::string_view keyword = take_until(line, ' ');
        const std::string name(take_until(line, ' '));
        if (keyword == "kernel") {
            form.kernel = name;
            form.lanes = take_number(line);
        } else if (keyword == "option") {
            form.options.push_back({name, take_number(line)});
        } else if (keyword == "number") {
            form.numbers.push_back(name);
        } else if (keyword == "record") {
            form.records.push_back({name});
            while (!line.empty()) form.records.back().members.push_back(dtype::from_name(take_until(line, ' ')).id());
        } else if (const auto* role = std::ranges::find(role_names, keyword); role != role_names.end()) {
            form.functions.push_back({static_cast<step_form::role>(role - role_names.begin()), name, take_number(line),
                                      static_cast<std::size_t>(take_number(line))});
        } else if (keyword == "returns" && !form.functions.empty()) {
            form.functions.back().returns.push_back(name);
        } else if (keyword == "takes" && !form.functions.empty()) {
            form.functions.back().takes.push_back({name});
            while (!line.empty()) form.functions.back().takes.back().parameters.push_back(take_number(line));
        } else {
            throw value_error(fmt::format("a skeleton's text has \"{}\" out of place", keyword));
        }
    }
    return form;
}

std::string form_text(const step_form& form) {
    std::string text = fmt::format("kernel {} {}", form.kernel, form.lanes);
    for (const auto& [name, value] : form.options) text += fmt::format("\noption {} {}", name, value);
    for (const std::string& name : form.numbers) text += "\nnumber " + name;
    for (const step_form::record& each : form.records) {
        text += "\nrecord " + each.name;
        for (const type_id member : each.members) text += " " + dtype(member).name();
    }
    for (const step_form::function& each : form.functions) {
        text += fmt::format("\n{} {} {} {}", role_names.at(static_cast<std::size_t>(each.kind)), each.name, each.lanes,
                            each.stores);
        for (const std::string& name : each.returns) text += "\nreturns " + name;
        for (const step_form::argument& taken : each.takes) {
            text += "\ntakes " + taken.record;
            for (const std::int64_t parameter : taken.parameters) text += fmt::format(" {}", parameter);
        }
    }
    return text;
}

}  // namespace lazy::detail
