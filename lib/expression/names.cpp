#include "lib/expression/names.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "lib/registry/registry.hpp"

namespace lazy::language {
namespace {

using name_pair = std::pair<std::string_view, std::string_view>;

constexpr name_pair python_types[] = {{"bool_", "bool"},     {"int", "int64"},          {"float", "float64"},
                                      {"double", "float64"}, {"complex", "complex128"}, {"half", "float16"}};

std::optional<dtype> find_dtype(std::string_view name) {
    if (const auto* const row = std::ranges::find(python_types, name, &name_pair::first); row != std::end(python_types))
        name = row->second;
    for (int i = 0; i < static_cast<int>(type_id::vector); ++i) {
        const dtype type = static_cast<type_id>(i);
        if (type.name() == name) return type;
    }
    return std::nullopt;
}

value length_of(const value& object) {
    if (const auto* list = object.as<sequence>()) return wide_integer{std::ssize(*list->items)};
    const shape extents = to_array(object).shape();
    if (extents.empty()) throw type_error("len: a 0-d array has no length");
    return wide_integer{extents[0]};
}

/// `float(x)` and `int(x)` give plain numbers, so they evaluate an array at once.
value as_float(const value& number) {
    if (const auto* integer = number.as<wide_integer>()) return static_cast<double>(*integer);
    return number.as<double>() != nullptr ? number : value(to_array(number).item<double>());
}

value as_int(const value& number) {
    return number.as<wide_integer>() != nullptr ? number : value(wide_integer{to_array(number).item<std::int64_t>()});
}

/// A function of the language, rather than of the library.
struct built_in {
    std::string_view name;
    value (*body)(const value&);
};

constexpr built_in built_ins[] = {{"float", as_float}, {"int", as_int}, {"len", length_of}};

const value& only_argument(std::string_view name, const std::vector<value>& arguments,
                           std::span<const std::string> keywords) {
    if (!keywords.empty()) throw type_error(fmt::format("{} has no parameter '{}'", name, keywords.front()));
    if (arguments.size() != 1) throw type_error(fmt::format("{} takes 1 argument, not {}", name, arguments.size()));
    return arguments.front();
}

std::string_view without_module(std::string_view name) { return name.substr(name.find('.') + 1); }

/// The functions of a module go by their own names too, unless the main namespace has another of that name.
const registry::function* find_function(std::string_view name) {
    for (const std::string_view module : {"", "linalg.", "fft.", "random."}) {
        if (const registry::function* const found = registry::find(fmt::format("{}{}", module, name))) return found;
    }
    return nullptr;
}

}  // namespace

std::optional<value> find_constant(std::string_view name) {
    if (name == "pi") return std::numbers::pi;
    if (name == "e") return std::numbers::e;
    if (name == "inf") return HUGE_VAL;
    if (name == "nan") return std::nan("");
    if (name == "True" || name == "False") return name == "True";
    if (name == "None" || name == "newaxis") return none;
    if (name == "...") return ellipsis;
    return find_dtype(name);
}

std::optional<value> call_function(std::string_view name, std::vector<value> arguments,
                                   std::span<const std::string> keywords) {
    // As methods, these two take a tuple or its items: `a.reshape(2, 3)`.
    if ((name == "reshape" || name == "transpose") && arguments.size() - keywords.size() > 2) {
        const auto first = arguments.begin() + 1;
        const auto last = arguments.end() - std::ssize(keywords);
        *first = make_sequence({first, last}, false);
        arguments.erase(first + 1, last);
    }
    if (const registry::function* const called = find_function(name == "flatten" ? "ravel"
                                                               : name == "view"  ? "reinterpret"
                                                                                 : name))
        return registry::call(*called, std::move(arguments), keywords);
    if (const auto* const row = std::ranges::find(built_ins, name, &built_in::name); row != std::end(built_ins))
        return row->body(only_argument(name, arguments, keywords));
    if (const auto type = find_dtype(name)) return to_array(only_argument(name, arguments, keywords)).astype(*type);
    return std::nullopt;
}

std::vector<std::string_view> function_names() {
    std::vector<std::string_view> names{"flatten", "view"};
    for (const built_in& each : built_ins) names.push_back(each.name);
    for (const registry::function& each : registry::functions()) {
        for (const std::string_view name : each.names)
            names.push_back(find_function(without_module(name)) == &each ? without_module(name) : name);
    }
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

}  // namespace lazy::language
