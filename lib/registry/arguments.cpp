#include "lib/registry/arguments.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "lib/core/numpy_class.hpp"
#include "lib/registry/registry.hpp"

namespace lazy::registry {
namespace {

template <class Array>
value tuple_of(std::vector<Array> arrays) {
    std::vector<value> items;
    items.reserve(arrays.size());
    for (Array& each : arrays) items.emplace_back(untyped(std::move(each)));
    return make_sequence(std::move(items), false);
}

/// "a, b or c", with `last` in the place of "or".
std::string listed(const std::vector<std::string_view>& words, std::string_view last) {
    std::string text;
    for (std::size_t i = 0; i < words.size(); ++i)
        text += fmt::format("{}'{}'", i == 0 ? "" : i + 1 < words.size() ? ", " : last, words[i]);
    return text;
}

}  // namespace

outcome::outcome(std::pair<detail::handle, detail::handle> both)
    : content(make_sequence({untyped(std::move(both.first)), untyped(std::move(both.second))}, false)) {}
outcome::outcome(std::vector<detail::handle> arrays) : content(tuple_of(std::move(arrays))) {}
outcome::outcome(std::vector<any_array> arrays) : content(tuple_of(std::move(arrays))) {}
outcome::outcome(std::vector<lazy_array<std::int64_t>> arrays) : content(tuple_of(std::move(arrays))) {}

const parameter& arguments::by_position(std::size_t position, std::size_t count) const {
    std::size_t most = 0;
    for (const parameter& each : called_->parameters) {
        if (each.passed == passing::by_keyword) break;
        if (each.passed == passing::rest || most++ == position) return each;
    }
    throw type_error(
        fmt::format("{} takes {} argument{} by position, not {}", called_->name(), most, most == 1 ? "" : "s", count));
}

const parameter& arguments::by_name(std::string_view keyword) const {
    const auto has_keyword = [](const parameter& each) {
        return each.passed == passing::either || each.passed == passing::by_keyword;
    };
    for (const parameter& each : called_->parameters) {
        if ((has_keyword(each) && each.name == keyword) || (!keyword.empty() && each.other_name == keyword))
            return each;
    }
    if (std::ranges::find(called_->parameters, keyword, &parameter::name) != called_->parameters.end())
        throw type_error(fmt::format("{}: '{}' is given by position, not by name", called_->name(), keyword));
    std::vector<std::string_view> names;
    for (const parameter& each : called_->parameters) names.push_back(each.name);
    throw type_error(
        fmt::format("{} has no parameter '{}'; it has {}", called_->name(), keyword, listed(names, " and ")));
}

void arguments::set(const parameter& target, value&& given) {
    if (target.passed == passing::rest) return rest_.push_back(std::move(given));
    if (places_[target.slot] != 0)
        throw type_error(fmt::format("{}: '{}' is given twice", called_->name(), target.name));
    if (!target.choices.empty() && !(target.takes_none && given.is_none())) choice(target, given);
    add(target, std::move(given));
}

void arguments::add(const parameter& target, value&& given) {
    given_.push_back(std::move(given));
    places_[target.slot] = static_cast<std::uint8_t>(given_.size());
}

const value& arguments::default_in(std::size_t slot) const {
    const parameter& target = in_slot(slot);
    if (target.otherwise) return *target.otherwise;
    throw type_error(fmt::format("{}: the argument '{}' is missing", called_->name(), target.name));
}

outcome arguments::run() && {
    for (const parameter& each : called_->parameters) {
        if (each.passed == passing::rest) add(each, make_sequence(std::move(rest_), false));
        // The first one that is missing is the one to name, in whatever order the implementation takes them.
        if (!each.otherwise) at(each.slot);
    }
    try {
        outcome result = called_->body(*this);
        result.keeps_arrays |= called_->gives == result_kind::ndarray || called_->gives == result_kind::ndarrays;
        return result;
    } catch (const error&) {
        if (!converting_) throw;
        rethrow_for_parameter();
    }
}

void arguments::rethrow_for_parameter() const {
    const auto message = [&](const error& failure) {
        return fmt::format("{}: {}: {}", called_->name(), in_slot(*converting_).name, failure.what());
    };
    try {
        throw;
    } catch (const detail::also<type_error>& failure) {
        throw detail::also<type_error>(failure.in_numpy, message(failure));
    } catch (const type_error& failure) {
        throw type_error(message(failure));
    } catch (const shape_error& failure) {
        throw shape_error(message(failure));
    }
}

const parameter& arguments::in_slot(std::size_t slot) const { return called_->parameters[called_->in_slots[slot]]; }

std::size_t arguments::choice(const parameter& target, const value& given) const {
    const auto* const text = given.as<std::string>();
    const auto found = text != nullptr ? std::ranges::find(target.choices, *text) : target.choices.end();
    if (found != target.choices.end()) return static_cast<std::size_t>(found - target.choices.begin());
    throw value_error(fmt::format("{}: {} can be {}, not {}", called_->name(), target.name,
                                  listed(target.choices, " or "),
                                  text != nullptr ? fmt::format("'{}'", *text) : std::string(given.description())));
}

callback arguments::to_callback(const value& given) {
    if (const auto* const users = given.as<callback>()) return *users;
    const auto* const name = given.as<std::string>();
    const function* const named = name != nullptr ? find(*name) : nullptr;
    if (named == nullptr) {
        throw type_error(fmt::format("expected a function, or the name of one such as 'maximum', not {}",
                                     name != nullptr ? fmt::format("'{}'", *name) : std::string(given.description())));
    }
    return [named](const std::vector<any_array>& elements) {
        return to_array(call(*named, {elements.begin(), elements.end()}));
    };
}

}  // namespace lazy::registry
