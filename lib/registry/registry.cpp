#include "lib/registry/registry.hpp"

#include <algorithm>
#include <stdexcept>
#include <unordered_map>

#include <fmt/format.h>

#include "lib/registry/elementwise.hpp"
#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

function read_row(const row& given, std::string_view subject) {
    function result{
        parse_signature(given.signature), subject, std::string(given.documentation), given.body, {}, given.waits};
    if (result.parameters.size() > arguments::most_parameters)
        throw std::logic_error(fmt::format("registry: {} has too many parameters", result.name()));
    const auto needed = static_cast<std::size_t>(
        std::ranges::count_if(result.parameters, [](const parameter& each) { return !is_destination(each.takes); }));
    const std::size_t taken = given.body.arity().value_or(needed);
    if (taken < needed || taken > result.parameters.size()) {
        throw std::logic_error(fmt::format("registry: {} has {} parameters, but its implementation takes {}",
                                           result.name(), needed, taken));
    }
    return result;
}

struct table {
    table() {
        for (const subject& each : subjects) {
            for (const row& given : each.rows()) list.push_back(read_row(given, each.title));
        }
        // `round` and `where` take more than their ops do, and so have rows of their own.
        std::vector<function> ops = elementwise_functions();
        std::erase_if(ops, [&](const function& each) {
            return std::ranges::find(list, each.name(), &function::name) != list.end();
        });
        list.insert(list.begin(), std::make_move_iterator(ops.begin()), std::make_move_iterator(ops.end()));

        for (const function& each : list) {
            for (const std::string_view name : each.names) {
                if (!by_name.emplace(name, &each).second)
                    throw std::logic_error(fmt::format("registry: two rows have the name {}", name));
            }
        }
    }

    std::vector<function> list;
    std::unordered_map<std::string_view, const function*> by_name;
};

const table& the_table() {
    // It is never destroyed, since an interpreter's threads may call functions while the process exits.
    static const table* const everything = new table;
    return *everything;
}

}  // namespace

std::span<const function> functions() { return the_table().list; }

const function* find(std::string_view name) {
    const auto found = the_table().by_name.find(name);
    return found != the_table().by_name.end() ? found->second : nullptr;
}

value call(const function& called, std::vector<value> given, std::span<const std::string> keywords) {
    if (keywords.size() > given.size())
        throw value_error(fmt::format("{}: there are more keywords than arguments", called.name()));
    arguments bound(called);
    const std::size_t positional = given.size() - keywords.size();
    for (std::size_t i = 0; i < given.size(); ++i) {
        const parameter& target =
            i < positional ? bound.by_position(i, positional) : bound.by_name(keywords[i - positional]);
        if (is_destination(target.takes) && !given[i].is_none())
            throw type_error(fmt::format("{}: only Python takes '{}'; use the result", called.name(), target.name));
        bound.set(target, std::move(given[i]));
    }
    return std::move(bound).run().content;
}

value call(std::string_view name, std::vector<value> given, std::span<const std::string> keywords) {
    const function* const called = find(name);
    if (called == nullptr) throw value_error(fmt::format("there is no function called '{}'", name));
    return call(*called, std::move(given), keywords);
}

}  // namespace lazy::registry
