#include "python/binding/memory_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "python/binding/bind.hpp"
#include "python/binding/traced_numbers.hpp"

namespace lazy::python {
namespace {

using detail::index_item;
using detail::index_list;

nb::handle host_array_class;

axis_order axes_upto(std::size_t rank, order direction = order::row_major) {
    axis_order all;
    for (std::size_t axis = 0; axis < rank; ++axis)
        all.push_back(static_cast<std::int64_t>(direction == order::row_major ? axis : rank - 1 - axis));
    return all;
}

bool has_growing_strides(const spacing& array) {
    std::int64_t previous = INT64_MAX;
    for (std::size_t axis = 0; axis < array.extents.size(); ++axis) {
        if (array.extents[axis] == 1) continue;
        if (std::abs(array.strides[axis]) > previous) return true;
        previous = std::abs(array.strides[axis]);
    }
    return false;
}

/// The size of an operand's step along an axis of the result; 0 if it does not move.
std::int64_t pace(const spacing& operand, std::size_t rank, std::int64_t axis) {
    const std::int64_t own = axis + std::ssize(operand.extents) - static_cast<std::int64_t>(rank);
    return own < 0 || operand.extents[own] == 1 ? 0 : std::abs(operand.strides[own]);
}

/// Whether all the operands that move along both axes move less along `axis`; nothing if there are none.
std::optional<bool> lies_inside(std::int64_t axis, std::int64_t other, std::size_t rank,
                                std::span<const spacing> operands) {
    std::optional<bool> verdict;
    for (const spacing& each : operands) {
        const std::int64_t own = pace(each, rank, axis);
        const std::int64_t others = pace(each, rank, other);
        if (own != 0 && others != 0) verdict = verdict.value_or(true) && own < others;
    }
    return verdict;
}

bool is_mask(const index_item& item) {
    const auto* const array = std::get_if<handle>(&item);
    return array != nullptr && array->dtype() == type_id::bool_;
}

/// Where the axes of the index arrays stand in the result: in their place if they and the integers are neighbours.
std::size_t place_of_picked_axes(const index_list& items, std::size_t rank) {
    const auto picks = [](const index_item& item) {
        return std::holds_alternative<handle>(item) || std::holds_alternative<std::int64_t>(item);
    };
    const auto* const first = std::ranges::find_if(items, picks);
    if (std::any_of(std::find_if_not(first, items.end(), picks), items.end(), picks)) return 0;
    std::size_t place = first - items.begin();
    const auto is_ellipsis = [](const index_item& item) { return std::holds_alternative<ellipsis_t>(item); };
    if (std::none_of(items.begin(), first, is_ellipsis)) return place;
    for (const index_item& item : items) {
        if (!is_ellipsis(item) && !std::holds_alternative<none_t>(item))
            rank -= is_mask(item) ? std::get<handle>(item).ndim() : 1;
    }
    return place - 1 + rank;
}

/// A copy in another type, or with None in the same.
nb::object converted(nb::handle object, nb::handle type, nb::handle letter) {
    const nb::object array = to_array(object);
    const auto name = from_python<std::string>(letter);
    const bool is_plain = name == "C" || (name == "K" && !may_reorder(array));
    axis_order chosen = is_plain ? axis_order() : order_of_copy(spacing_of(array), name);
    handle values = use(array);
    const dtype wanted = type.is_none() ? values.dtype() : from_python<dtype>(type);
    nb::object copy =
        new_array(without_gil_if(may_block(values), [&] { return detail::astype(std::move(values), wanted); }));
    set_order(copy, std::move(chosen));
    return copy;
}

const module_part part([](nb::module_& module) {
    host_array_class = nb::getattr(nb::module_::import_("numpy"), "ndarray").release();
    bind_raw(module, "converted", converted);
    bind_raw(module, "order_of_copy", [](nb::handle source, nb::handle letter) {
        return to_python(order_of_copy(spacing_of(source), from_python<std::string>(letter)));
    });
    bind_raw(module, "iteration_order", [](nb::handle operands) {
        std::vector<spacing> all;
        std::size_t rank = 0;
        for (const nb::handle each : operands) rank = std::max(rank, all.emplace_back(spacing_of(each)).extents.size());
        return to_python(iteration_order(rank, all));
    });
    bind_raw(module, "in_order", [](nb::handle result, nb::handle order) {
        if (await(result).base.is_valid()) throw value_error("a view has the memory order of its base");
        set_order(result, from_python<axis_order>(order));
        return nb::borrow(result);
    });
    bind_raw(module, "is_contiguous", [](nb::handle array, bool is_column_major) {
        return is_contiguous(layout_of(array), is_column_major ? order::column_major : order::row_major);
    });
});

}  // namespace

bool may_reorder(nb::handle operand) {
    if (is_array(operand)) {
        const array_object& state = state_of(operand);
        return state.place ? has_growing_strides(*state.place) : !state.order.empty();
    }
    if (PyFloat_CheckExact(operand.ptr()) || PyLong_CheckExact(operand.ptr())) return false;
    return PyObject_TypeCheck(operand.ptr(), reinterpret_cast<PyTypeObject*>(host_array_class.ptr())) != 0 &&
           has_growing_strides(spacing_of(operand));
}

spacing spacing_of(nb::handle operand) {
    if (is_array(operand)) return layout_of(operand);
    if (PyFloat_Check(operand.ptr()) || PyLong_Check(operand.ptr()) || operand.is_none()) return {};
    if (as_traced_number(operand) != nullptr) return {};
    if (!nb::isinstance(operand, host_array_class)) return layout_of(to_array(operand));
    return {from_python<shape>(operand.attr("shape")), from_python<shape>(operand.attr("strides")),
            from_python<std::int64_t>(operand.attr("itemsize"))};
}

axis_order iteration_order(std::size_t rank, std::span<const spacing> operands) {
    // From the last axis on, each moves inward past those that it lies inside, and past those that nothing compares
    // it with.
    axis_order sorted = axes_upto(rank);
    for (std::size_t from = rank; from-- > 0;) {
        std::size_t to = from;
        for (std::size_t other = from + 1; other < rank; ++other) {
            const std::optional<bool> verdict = lies_inside(sorted[from], sorted[other], rank, operands);
            if (verdict == false) break;
            if (verdict == true) to = other;
        }
        std::rotate(&sorted[from], &sorted[from] + 1, &sorted[to] + 1);
    }
    return sorted;
}

axis_order order_of_copy(const spacing& source, std::string_view letter) {
    if (letter.size() != 1 || std::string_view("CFAK").find(letter) == std::string_view::npos)
        throw value_error(fmt::format(R"(the order is "C", "F", "A" or "K", not "{}")", letter));
    const std::size_t rank = source.extents.size();
    if (letter == "F") return axes_upto(rank, order::column_major);
    if (letter == "C" || is_contiguous(source, order::row_major)) return axes_upto(rank);
    if (is_contiguous(source, order::column_major)) return axes_upto(rank, order::column_major);
    return letter == "A" ? axes_upto(rank) : order_by_stride(source);
}

void set_order(nb::handle result, axis_order order) {
    array_object& state = state_of(result);
    const bool applies = !std::ranges::is_sorted(order) && std::ssize(order) == state.value.ndim();
    if (applies && !std::ranges::is_permutation(order, axes_upto(order.size())))
        throw value_error(fmt::format("{} is no order of axes", to_string(order)));
    state.order = applies ? std::move(order) : axis_order();
}

void follow_operands(nb::handle result, std::span<PyObject* const> operands) {
    const auto rank = static_cast<std::size_t>(state_of(result).value.ndim());
    if (rank < 2) return;
    std::vector<spacing> all;
    for (PyObject* each : operands) {
        if (spacing own = spacing_of(each); !own.extents.empty() && own.extents.size() <= rank) all.push_back(own);
    }
    // This differs from the general rule only in the strides of axes of extent 1.
    const auto is_column_major = [&](const spacing& each) {
        return each.extents == all[0].extents && is_contiguous(each, order::column_major) &&
               !is_contiguous(each, order::row_major);
    };
    const bool is_fortran = !all.empty() && all[0].extents.size() == rank && std::ranges::all_of(all, is_column_major);
    set_order(result, is_fortran ? axes_upto(rank, order::column_major) : iteration_order(rank, all));
}

void follow_call(nb::handle result, nb::handle ordering, bool always, std::span<PyObject* const> arguments,
                 PyObject* names) {
    const auto reorders = [](PyObject* const& each) { return std::ranges::any_of(spread_items(each), may_reorder); };
    const auto has_order = [](PyObject* each) { return is_array(each) && state_of(each).value.ndim() > 1; };
    PyObject* const made = result.ptr();
    if (std::ranges::none_of(spread_items(made), has_order) || (!always && std::ranges::none_of(arguments, reorders)))
        return;
    const std::size_t positional = arguments.size() - (names != nullptr ? Py_SIZE(names) : 0);
    const auto order =
        from_python<axis_order>(checked(PyObject_Vectorcall(ordering.ptr(), arguments.data(), positional, names)));
    for (PyObject* each : spread_items(made)) {
        if (has_order(each)) set_order(each, order);
    }
}

void follow_index(nb::handle result, nb::handle source, const index_list& items, std::span<PyObject* const> objects) {
    const auto rank = static_cast<std::size_t>(state_of(result).value.ndim());
    if (rank < 2) return;
    const layout whole = layout_of(source);
    const std::size_t place = place_of_picked_axes(items, whole.extents.size());
    if (place == 0 && !may_reorder(source) && std::ranges::none_of(objects, may_reorder)) return;

    index_list others;
    std::vector<spacing> positions;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (is_mask(items[i])) {
            others.resize(others.size() + std::get<handle>(items[i]).ndim(), index_item(0));
            continue;
        }
        others.push_back(items[i]);
        if (std::holds_alternative<handle>(items[i])) positions.push_back(spacing_of(objects[i]));
    }
    const layout rest = part_of(whole, others);
    // The index arrays' own order counts only where they pick single elements.
    if (rest.extents.elements() != 1) positions.clear();
    const auto picked = static_cast<std::int64_t>(rank - rest.extents.size());
    const auto start = static_cast<std::int64_t>(place);
    axis_order chosen;
    for (const std::int64_t axis : iteration_order(picked, positions)) chosen.push_back(start + axis);
    for (const std::int64_t axis : order_by_stride(rest)) chosen.push_back(axis < start ? axis : axis + picked);
    set_order(result, std::move(chosen));
}

}  // namespace lazy::python
