#include "lib/expression/subscripts.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <lazy_array/creation.hpp>

namespace lazy::language {
namespace {

/// Any integer beyond 63 bits is as far outside an axis as the largest.
std::int64_t to_position(const value& given) {
    const auto* const integer = given.as<registry::wide_integer>();
    return to_integer(integer != nullptr ? std::clamp<registry::wide_integer>(*integer, -INT64_MAX, INT64_MAX) : given);
}

detail::index_item to_index_item(const value& item) {
    if (const auto* range = item.as<slice>()) return *range;
    if (item.as<none_t>() != nullptr) return newaxis;
    if (item.as<ellipsis_t>() != nullptr) return ellipsis;
    if (const auto* list = item.as<sequence>(); list != nullptr && list->items->empty())
        return lazy_array<std::int64_t>();
    if (item.as<any_array>() != nullptr || item.as<sequence>() != nullptr) return to_array(item);
    return to_position(item);
}

value slice_of_sequence(const sequence& list, const slice& range) {
    const std::int64_t size = std::ssize(*list.items);
    const std::int64_t step = std::clamp(range.step.value_or(1), -size - 1, size + 1);
    if (step == 0) throw value_error("a slice's step cannot be zero");
    const std::int64_t low = step > 0 ? 0 : -1;
    const std::int64_t high = low + size;
    const auto place = [&](std::optional<std::int64_t> bound, std::int64_t otherwise) {
        return bound ? std::clamp(*bound < 0 ? *bound + size : *bound, low, high) : otherwise;
    };
    const std::int64_t stop = place(range.stop, step > 0 ? high : low);
    std::vector<value> items;
    for (std::int64_t i = place(range.start, step > 0 ? low : high); step > 0 ? i < stop : i > stop; i += step) {
        items.push_back((*list.items)[static_cast<std::size_t>(i)]);
    }
    return make_sequence(std::move(items), list.is_list);
}

value item_of_sequence(const sequence& list, const value& index) {
    if (const auto* range = index.as<slice>()) return slice_of_sequence(list, *range);
    const std::int64_t size = std::ssize(*list.items);
    const std::int64_t position = to_position(index);
    if (position < -size || position >= size) {
        throw index_error(fmt::format("index {} is outside a sequence of length {}", position, size));
    }
    return (*list.items)[static_cast<std::size_t>(position < 0 ? position + size : position)];
}

}  // namespace

value subscript(const value& object, const value& index) {
    if (const auto* list = object.as<sequence>()) return item_of_sequence(*list, index);
    const auto* array = object.as<any_array>();
    if (array == nullptr) throw type_error(fmt::format("{} cannot be indexed", object.description()));
    if (const auto* field = index.as<std::string>()) return (*array)[*field];

    detail::index_list items;
    if (const auto* tuple = index.as<sequence>(); tuple != nullptr && !tuple->is_list) {
        for (const value& item : *tuple->items) items.push_back(to_index_item(item));
    } else {
        items.push_back(to_index_item(index));
    }
    return any_array(detail::unchecked, detail::read_part(*array, std::move(items)));
}

void assign(value& array, const shape& positions, const value& given) {
    auto* const target = std::get_if<any_array>(&array);
    if (target == nullptr)
        throw type_error(fmt::format("only an array can be written to, not {}", array.description()));
    detail::index_list items;
    for (const std::int64_t each : positions) items.push_back(each);
    detail::operand source = registry::to_operand(given);
    detail::write_part(detail::path_from(*target, std::move(items)), detail::no_elements(target->dtype()),
                       std::move(source));
}

value attribute(const value& object, std::string_view name) {
    const any_array array = to_array(object);
    if (name == "T") return array.transpose();
    if (name == "shape") return make_tuple(array.shape());
    if (name == "size") return wide_integer{array.size()};
    if (name == "ndim") return wide_integer{array.ndim()};
    if (name == "dtype") return array.dtype();
    if (name == "real" || name == "imag") {
        if (detail::is_complex(array.dtype().id())) return array[name];
        return name == "real" ? array : zeros_like(array);
    }
    throw type_error(
        fmt::format("arrays have no attribute '{}'; they have T, shape, size, ndim, dtype, real and imag", name));
}

value make_slice(const value& start, const value& stop, const value& step) {
    const auto bound = [](const value& given) {
        return given.as<none_t>() != nullptr ? std::nullopt : std::optional(to_position(given));
    };
    return slice(bound(start), bound(stop), bound(step));
}

}  // namespace lazy::language
