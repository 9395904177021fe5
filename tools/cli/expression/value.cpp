#include "tools/cli/expression/value.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>
#include <lazy_array/creation.hpp>

#include "tools/cli/expression/parser.hpp"

namespace lazy::cli {
namespace {

[[noreturn]] void refuse(std::string_view expected, const value& found) {
    throw type_error(fmt::format("expected {}, not {}", expected, found.description()));
}

void flatten(const value& source, std::span<const std::int64_t> extents, std::vector<scalar>& numbers) {
    const sequence* list = source.as<sequence>();
    if (extents.empty() ? list != nullptr : list == nullptr || std::ssize(*list->items) != extents.front()) {
        throw shape_error("the rows of this list differ in length");
    }
    if (list == nullptr) {
        numbers.push_back(to_scalar(source));
        return;
    }
    for (const value& item : *list->items) flatten(item, extents.subspan(1), numbers);
}

template <class T, class Read>
any_array array_of(const std::vector<scalar>& numbers, const shape& extents, Read read) {
    std::vector<T> values;
    values.reserve(numbers.size());
    for (const scalar& number : numbers) values.push_back(static_cast<T>(std::invoke(read, number)));
    return from_host(values, extents);
}

any_array array_from_sequence(const value& source) {
    std::vector<std::int64_t> extents;
    for (const sequence* level = source.as<sequence>(); level != nullptr;) {
        extents.push_back(std::ssize(*level->items));
        level = level->items->empty() ? nullptr : level->items->front().as<sequence>();
    }
    std::vector<scalar> numbers;
    flatten(source, extents, numbers);

    type_id type = numbers.empty() ? type_id::float64 : type_id::bool_;
    for (const scalar& number : numbers) type = detail::promote(type, number.id());
    switch (type) {
        case type_id::bool_: return array_of<bool>(numbers, extents, &scalar::integer);
        case type_id::int64: return array_of<std::int64_t>(numbers, extents, &scalar::integer);
        case type_id::uint64: return array_of<std::uint64_t>(numbers, extents, &scalar::integer);
        case type_id::float64: return array_of<double>(numbers, extents, &scalar::real);
        default:
            return array_of<std::complex<double>>(
                numbers, extents, [](const scalar& number) { return std::complex(number.real(), number.imag()); });
    }
}

}  // namespace

std::string_view value::description() const {
    constexpr std::string_view names[] = {"a bool",  "an integer", "a float", "a complex number", "None",    "'...'",
                                          "a slice", "a string",   "a dtype", "a tuple",          "an array"};
    static_assert(std::size(names) == std::variant_size_v<variant>);
    return as<sequence>() != nullptr && as<sequence>()->is_list ? "a list" : names[index()];
}

value make_sequence(std::vector<value> items, bool is_list) {
    sequence result{nullptr, is_list, 1, items.size()};
    for (const value& item : items) {
        if (const sequence* inner = item.as<sequence>()) {
            result.depth = std::max(result.depth, inner->depth + 1);
            result.weight += inner->weight;
        }
    }
    if (result.depth > max_nesting || result.weight > max_expression_bytes) {
        throw value_error(
            fmt::format("a sequence may be {} deep and hold {} items", max_nesting, max_expression_bytes));
    }
    result.items = std::make_shared<const std::vector<value>>(std::move(items));
    return result;
}

value make_tuple(const shape& integers) {
    std::vector<value> items;
    for (const std::int64_t integer : integers) items.emplace_back(wide_integer{integer});
    return make_sequence(std::move(items), false);
}

scalar to_scalar(const value& number) {
    if (const auto* truth = number.as<bool>()) return *truth;
    if (const auto* real = number.as<double>()) return *real;
    if (const auto* complex = number.as<std::complex<double>>()) return *complex;
    const auto* integer = number.as<wide_integer>();
    if (integer == nullptr) refuse("a number", number);
    if (*integer < INT64_MIN || *integer > UINT64_MAX) {
        throw type_error("an integer does not fit in 64 bits; write it as a float");
    }
    return *integer < 0 ? scalar(static_cast<std::int64_t>(*integer)) : scalar(static_cast<std::uint64_t>(*integer));
}

std::int64_t to_integer(const value& number) {
    const auto* integer = number.as<wide_integer>();
    if (integer == nullptr) refuse("an integer", number);
    return static_cast<std::int64_t>(std::clamp<wide_integer>(*integer, -INT64_MAX, INT64_MAX));
}

bool to_truth(const value& number) {
    if (number.as<bool>() == nullptr && number.as<wide_integer>() == nullptr) refuse("True or False", number);
    return to_scalar(number).integer() != 0;
}

shape to_shape(const value& extents) {
    const sequence* list = extents.as<sequence>();
    if (list == nullptr) return to_integer(extents);
    shape result;
    for (const value& item : *list->items) result.push_back(to_integer(item));
    return result;
}

axes to_axes(const value& list) { return list.as<none_t>() != nullptr ? axes() : axes(to_shape(list)); }

dtype to_dtype(const value& type) {
    if (const auto* name = type.as<std::string>()) return dtype::from_name(*name);
    if (type.as<dtype>() == nullptr) refuse("a dtype", type);
    return *type.as<dtype>();
}

any_array to_array(const value& source) {
    if (const auto* array = source.as<any_array>()) return *array;
    if (source.as<sequence>() != nullptr) return array_from_sequence(source);
    if (!source.is_number()) refuse("an array or a number", source);
    const scalar number = to_scalar(source);
    return lazy::full(shape(), number, number.id());
}

detail::operand to_operand(const value& source) {
    if (source.is_number()) return to_scalar(source);
    return to_array(source);
}

}  // namespace lazy::cli
