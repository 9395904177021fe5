#include "lib/registry/value.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <lazy_array/creation.hpp>
#include <lazy_array/manipulation.hpp>

#include "lib/core/numpy_class.hpp"
#include "lib/core/symbols.hpp"

namespace lazy::registry {
namespace {

[[noreturn]] void refuse(std::string_view expected, const value& found) {
    throw type_error(fmt::format("expected {}, not {}", expected, found.description()));
}

// NOLINTNEXTLINE(misc-no-recursion): a sequence's depth is bounded where it is made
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

host_numbers numbers_in_sequence(const value& source) {
    std::vector<std::int64_t> extents;
    for (const sequence* level = source.as<sequence>(); level != nullptr;) {
        extents.push_back(std::ssize(*level->items));
        level = level->items->empty() ? nullptr : level->items->front().as<sequence>();
    }
    std::vector<scalar> numbers;
    flatten(source, extents, numbers);
    type_id type = numbers.empty() ? type_id::float64 : type_id::bool_;
    for (const scalar& number : numbers) type = detail::promote(type, number.id());
    return {extents, std::move(numbers), type};
}

template <class T>
std::vector<scalar> download_as(const any_array& array) {
    const std::vector<T> elements = array.to_vector<T>();
    return {elements.begin(), elements.end()};
}

std::vector<scalar> download(const any_array& array) {
    const type_id type = array.dtype().id();
    if (type >= type_id::vector) throw type_error(fmt::format("expected numbers, not {}", array.dtype().name()));
    if (type == type_id::bool_) return download_as<bool>(array);
    if (detail::is_signed(type)) return download_as<std::int64_t>(array);
    if (detail::is_unsigned(type)) return download_as<std::uint64_t>(array);
    // A device may lack doubles, so narrower floats are not widened there.
    if (type == type_id::complex64) return download_as<std::complex<float>>(array);
    if (type == type_id::complex128) return download_as<std::complex<double>>(array);
    return type == type_id::float64 ? download_as<double>(array) : download_as<float>(array);
}

template <class T, class Read>
any_array upload_as(const host_numbers& source, Read read) {
    std::vector<T> elements;
    elements.reserve(source.numbers.size());
    for (const scalar& number : source.numbers) elements.push_back(static_cast<T>(std::invoke(read, number)));
    return from_host(elements, source.extents);
}

template <class Real>
std::complex<Real> complex_of(const scalar& number) {
    return {static_cast<Real>(number.real()), static_cast<Real>(number.imag())};
}

/// The numbers in a type of their kind that holds them. A device may lack doubles, so narrower floats do without.
any_array upload(const host_numbers& source, type_id type) {
    if (type == type_id::bool_) return upload_as<bool>(source, &scalar::integer);
    if (detail::is_signed(type)) return upload_as<std::int64_t>(source, &scalar::integer);
    if (detail::is_unsigned(type)) return upload_as<std::uint64_t>(source, &scalar::integer);
    if (type == type_id::complex64) return upload_as<std::complex<float>>(source, complex_of<float>);
    if (type == type_id::complex128) return upload_as<std::complex<double>>(source, complex_of<double>);
    return type == type_id::float64 ? upload_as<double>(source, &scalar::real)
                                    : upload_as<float>(source, &scalar::real);
}

any_array array_of(const host_numbers& source) {
    const dtype type = source.type ? *source.type : source.numbers.front().id();
    if (source.extents.empty()) return lazy::full(shape(), source.numbers.front(), type);
    return upload(source, type.id()).astype(type);
}

/// The least int64 is refused too, so that any of these can be negated.
std::int64_t narrowed(wide_integer integer) {
    if (integer >= -INT64_MAX && integer <= INT64_MAX) return static_cast<std::int64_t>(integer);
    throw detail::also<value_error>(detail::numpy_class::overflow, "expected an integer of at most 63 bits");
}

/// The integers in an array of at most `rank` axes.
shape integers_in(const any_array& array, int rank, std::string_view expected) {
    if (array.ndim() > rank || !detail::is_integer(array.dtype().id())) {
        throw type_error(fmt::format("expected {}, not an array of {} with shape {}", expected, array.dtype().name(),
                                     to_string(array.shape())));
    }
    shape integers;
    for (const scalar& each : download(array))
        integers.push_back(narrowed(each.id() == type_id::uint64 ? UINT64_MAX : wide_integer{each.integer()}));
    return integers;
}

}  // namespace

std::string_view value::description() const {
    constexpr std::string_view names[] = {"a bool",  "an integer", "a float",  "a complex number", "None",
                                          "'...'",   "a slice",    "a string", "a dtype",          "a tuple",
                                          "numbers", "a function", "an array", "a number"};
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
    result.items = std::make_shared<const std::vector<value>>(std::move(items));
    return result;
}

value make_tuple(const shape& integers) {
    std::vector<value> items;
    items.reserve(integers.size());
    for (const std::int64_t integer : integers) items.emplace_back(wide_integer{integer});
    return make_sequence(std::move(items), false);
}

value make_number(scalar number) {
    switch (number.id()) {
        case type_id::bool_: return number.integer() != 0;
        case type_id::int64: return wide_integer{number.integer()};
        case type_id::uint64: return wide_integer{static_cast<std::uint64_t>(number.integer())};
        case type_id::float64: return number.real();
        default: return std::complex(number.real(), number.imag());
    }
}

value make_operand(detail::operand given) {
    if (!given.weak) return any_array(detail::unchecked, std::move(given.array));
    return detail::symbol_of(given.value) != 0 ? traced_operand{given.value} : make_number(given.value);
}

scalar to_scalar(const value& number) {
    if (const auto* traced = number.as<traced_operand>()) return traced->number;
    if (const auto* truth = number.as<bool>()) return *truth;
    if (const auto* real = number.as<double>()) return *real;
    if (const auto* complex = number.as<std::complex<double>>()) return *complex;
    if (const auto* array = number.as<any_array>(); array != nullptr && array->ndim() == 0) return download(*array)[0];
    const auto* integer = number.as<wide_integer>();
    if (integer == nullptr) refuse("a number", number);
    if (*integer < INT64_MIN || *integer > UINT64_MAX) {
        throw detail::also<type_error>(detail::numpy_class::overflow,
                                       "an integer does not fit in 64 bits; write it as a float");
    }
    return *integer < 0 ? scalar(static_cast<std::int64_t>(*integer)) : scalar(static_cast<std::uint64_t>(*integer));
}

double to_real(const value& number) {
    if (const auto* integer = number.as<wide_integer>()) return static_cast<double>(*integer);
    const scalar given = to_scalar(number);
    if (given.id() == type_id::complex128) refuse("a real number", make_number(given));
    return given.real();
}

std::int64_t to_integer(const value& number) {
    if (const auto* integer = number.as<wide_integer>()) return narrowed(*integer);
    if (const auto* array = number.as<any_array>()) return integers_in(*array, 0, "an integer")[0];
    refuse("an integer", number);
}

bool to_truth(const value& number) {
    if (const auto* truth = number.as<bool>()) return *truth;
    if (number.as<wide_integer>() == nullptr) refuse("True or False", number);
    return *number.as<wide_integer>() != 0;
}

std::string to_text(const value& text) {
    if (text.as<std::string>() == nullptr) refuse("a string", text);
    return *text.as<std::string>();
}

shape to_shape(const value& extents) {
    if (const auto* array = extents.as<any_array>()) return integers_in(*array, 1, "integers");
    const sequence* list = extents.as<sequence>();
    if (list == nullptr) return to_integer(extents);
    shape result;
    for (const value& item : *list->items) result.push_back(to_integer(item));
    return result;
}

axes to_axes(const value& list) { return list.is_none() ? axes() : axes(to_shape(list)); }

dtype to_dtype(const value& type) {
    if (const auto* name = type.as<std::string>()) return dtype::from_name(*name);
    if (type.as<dtype>() == nullptr) refuse("a dtype", type);
    return *type.as<dtype>();
}

host_numbers to_host_numbers(const value& source) {
    if (const auto* numbers = source.as<host_numbers>()) return *numbers;
    if (const auto* array = source.as<any_array>()) return {array->shape(), download(*array), array->dtype()};
    if (source.as<sequence>() != nullptr) return numbers_in_sequence(source);
    if (!source.is_number()) refuse("an array or a number", source);
    return {shape(), {to_scalar(source)}, std::nullopt};
}

any_array to_array(value source) {
    if (auto* array = std::get_if<any_array>(&source)) return std::move(*array);
    return array_of(to_host_numbers(source));
}

any_array to_positions(value source) {
    const auto* const list = source.as<sequence>();
    return list != nullptr && list->items->empty() ? any_array(lazy_array<std::int64_t>())
                                                   : to_array(std::move(source));
}

detail::operand to_operand(value source) {
    if (source.is_number()) return to_scalar(source);
    return to_array(std::move(source));
}

std::vector<detail::operand> to_operands(const value& source) {
    std::vector<detail::operand> operands;
    if (const auto* list = source.as<sequence>()) {
        for (const value& item : *list->items) operands.push_back(to_operand(item));
    } else {
        for (detail::handle& row : detail::unstack(to_array(source), 0)) operands.emplace_back(std::move(row));
    }
    return operands;
}

std::vector<detail::handle> to_arrays(const value& source) {
    const auto* list = source.as<sequence>();
    if (list == nullptr) return detail::unstack(to_array(source), 0);
    std::vector<detail::handle> arrays;
    arrays.reserve(list->items->size());
    for (const value& item : *list->items) arrays.push_back(to_array(item));
    return arrays;
}

}  // namespace lazy::registry
