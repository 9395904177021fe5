#include "python/binding/views.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/creation.hpp>

#include "lib/graph/deferred_work.hpp"
#include "lib/ops/handles.hpp"
#include "lib/ops/indexing.hpp"
#include "lib/ops/mapped_parts.hpp"
#include "python/binding/bind.hpp"

namespace lazy::python {
namespace {

using namespace detail;
using step_list = decltype(part_path::steps);

/// A view is found again from its base at each use. Past this many steps, as in a loop over `x = x[1:]`, they give way
/// to the few that its layout needs.
constexpr std::size_t most_steps = 8;

/// Throws what reading the part would, and counts a pending extent.
void check_step(handle source, const access_step& step) {
    const node& value = *handle_access::raw(source);
    const auto* const items = std::get_if<index_list>(&step);
    if (items != nullptr && !may_block(source) && !is_compound(value.type.id()) && !has_index_arrays(step))
        return void(resolve_index(value.extents, *items));
    without_gil_if(may_block(source), [&] { read_part(handle_of(node_of(std::move(source))), step); });
}

nb::object part_of_scalar(nb::handle scalar, const access_step& step) {
    nb::object part = new_array(read_part(snapshot(scalar), step));
    return std::holds_alternative<index_list>(step) ? as_writable(part) : part;
}

/// The extents of a layout in memory order, with the axes that continue each other joined.
shape joined_extents(const layout& whole) {
    shape joined;
    std::int64_t previous = 0;
    for (std::size_t axis = 0; axis < whole.extents.size(); ++axis) {
        if (whole.extents[axis] == 1) continue;
        if (joined.empty() || previous != whole.strides[axis] * whole.extents[axis]) joined.push_back(1);
        joined.back() *= whole.extents[axis];
        previous = whole.strides[axis];
    }
    return joined;
}

/// The steps from a base to the elements at `wanted`, which are those of the fields that `taken` leads through.
std::optional<step_list> steps_to(const layout& wanted, layout whole, const step_list& taken) {
    step_list steps;
    const auto take = [&](access_step step) {
        whole = part_of(whole, step);
        steps.push_back(std::move(step));
    };
    for (const access_step& step : taken) {
        if (std::holds_alternative<retype_step>(step)) return std::nullopt;
        if (std::holds_alternative<field_step>(step)) take(step);
    }
    std::optional<map_step> last = step_between(whole, wanted);
    if (!last) {
        // A stride that runs from one row into the next needs the rows as one axis.
        take(transpose_step{order_by_stride(whole)});
        take(reshape_step{joined_extents(whole)});
        last = step_between(whole, wanted);
    }
    if (!last) return std::nullopt;
    steps.push_back(std::move(*last));
    return steps;
}

/// A view of the same base as `source`, which no other thread is writing to.
nb::object view_at(nb::handle source, part_path path, layout place) {
    nb::object view = blank_array();
    array_object& state = state_of(view);
    adopt_alias(state.value, make_alias(std::move(path)));
    state.base = nb::borrow(base_of(source));
    state.place = std::move(place);
    state.is_read_only = state_of(source).is_read_only;
    return view;
}

nb::object read_only_unless(bool is_writable, nb::object view) {
    state_of(view).is_read_only |= !is_writable;
    return view;
}

nb::object as_strided(nb::handle object, nb::handle extents, nb::handle strides, bool is_writable) {
    const nb::object array = as_writable(to_array(object));
    const layout whole = layout_of(base_of(array));
    layout wanted = layout_of(array);
    wanted.extents = from_python<shape>(extents);
    wanted.strides = from_python<shape>(strides);
    const auto refusal = [&](std::string_view reason) {
        return fmt::format("as_strided: shape {} with strides {} {}", to_string(wanted.extents),
                           to_string(wanted.strides), reason);
    };
    check_shape("as_strided", wanted.extents, wanted.type.itemsize());
    if (wanted.strides.size() != wanted.extents.size()) throw shape_error(refusal("needs one stride for each axis"));
    const auto is_too_large = [](std::int64_t stride) { return stride < -INT64_MAX / 2 || stride > INT64_MAX / 2; };
    if (std::ranges::any_of(wanted.strides, is_too_large)) throw index_error(refusal("is too large to address"));
    wanted.offset = offset_of(array);

    const byte_range reach = reach_of(wanted);
    const std::int64_t bytes = whole.extents.elements() * whole.itemsize;
    if (wanted.extents.elements() > 0 && (*wanted.offset + reach.start < 0 || *wanted.offset + reach.end > bytes))
        throw index_error(refusal(fmt::format("reaches outside the {} bytes of the array's base", bytes)));
    part_path path = path_to(await(array).value);
    std::optional<step_list> steps = steps_to(wanted, whole, path.steps);
    if (!steps) throw value_error(refusal("leads between the elements, or to another field or type"));
    path.steps = std::move(*steps);
    return read_only_unless(is_writable, view_at(array, std::move(path), std::move(wanted)));
}

nb::object reshape_array(nb::handle object, nb::handle wanted, nb::handle copies) {
    const nb::object array = to_array(object);
    const layout place = layout_of(array);
    const shape extents = complete_shape("reshape", from_python<shape>(wanted), place.extents.elements());
    check_shape("reshape", extents, place.type.itemsize());
    const auto copy = from_python<std::optional<bool>>(copies);
    if (copy != true && reshaped_strides(place, extents)) return new_view(array, reshape_step{extents});
    if (copy == false) throw value_error("reshape: this array cannot take the shape without a copy");
    return as_writable(new_array(without_gil([source = use(array), &extents] { return reshape(source, extents); })));
}

nb::object retyped_view(nb::handle array, nb::handle wanted) {
    const layout place = layout_of(array);
    const auto type = from_python<dtype>(wanted);
    if (is_packed(place.type) || is_packed(type))
        throw type_error("view: the device holds a packed struct aligned, so its bytes lie elsewhere than in NumPy");
    const bool has_gaps = !place.extents.empty() && place.extents.back() != 1 && place.extents.elements() > 0 &&
                          place.strides.back() != place.itemsize;
    if (has_gaps && numpy_itemsize(type) != place.itemsize)
        throw value_error("view: for elements of another size, the last axis must have no gaps; take a copy first");
    return new_view(array, retype_step{type});
}

/// Gives a base's values, with the views of them, to a new base, which only `array` will know.
nb::object hand_to_new_base(nb::handle array) {
    nb::object whole = blank_array();
    array_object& from = await(array);
    array_object& to = state_of(whole);
    move_alias(from.value, to.value);
    to.order = std::exchange(from.order, {});
    to.lender = std::move(from.lender);
    to.stands_for_other_memory = from.stands_for_other_memory;
    from.hides_base = true;
    return from.base = std::move(whole);
}

/// The view that the step from `make_step`, given the array's type and extents, leads to.
template <class MakeStep>
nb::object mapped_view(nb::handle object, bool is_writable, const MakeStep& make_step) {
    const nb::object array = as_writable(to_array(object));
    const layout place = layout_of(array);
    return read_only_unless(is_writable, new_view(array, make_step(place.type, place.extents)));
}

const module_part part([](nb::module_& module) {
    bind_raw(module, "transpose", [](nb::handle array, nb::handle permutation) {
        return new_view(to_array(array), transpose_step{from_python<axes>(permutation)});
    });
    bind_raw(module, "reshape", reshape_array);
    bind_raw(module, "place_of", [](nb::handle array) {
        const std::int64_t offset = offset_of(array);
        return nb::make_tuple(base_of(array), offset);
    });
    bind_raw(module, "retyped_view", retyped_view);
    bind_raw(module, "strided_view", as_strided);
    bind_raw(module, "broadcast_view", [](nb::handle array, nb::handle wanted, bool is_writable) {
        return mapped_view(array, is_writable, [&](dtype type, const shape& extents) {
            return broadcast_part(type, extents, from_python<shape>(wanted));
        });
    });
    bind_raw(module, "diagonal_view",
             [](nb::handle array, nb::handle offset, nb::handle first, nb::handle second, bool is_writable) {
                 return mapped_view(array, is_writable, [&](dtype /*type*/, const shape& extents) {
                     return diagonal_part(extents, from_python<std::int64_t>(offset), from_python<std::int64_t>(first),
                                          from_python<std::int64_t>(second));
                 });
             });
    bind_raw(module, "windows_view", [](nb::handle array, nb::handle window, nb::handle axis, bool is_writable) {
        return mapped_view(array, is_writable, [&](dtype type, const shape& extents) {
            return windows_part(type, extents, from_python<shape>(window), from_python<axes>(axis));
        });
    });
});

}  // namespace

nb::object new_view(nb::handle array, access_step step) {
    if (is_scalar(array)) return part_of_scalar(array, step);
    handle source = use(array);
    check_step(std::move(source), step);
    layout place = part_of(layout_of(array), step);

    part_path path = path_to(await(array).value);
    path.steps.push_back(std::move(step));
    if (path.steps.size() > most_steps && place.offset) {
        if (auto direct = steps_to(place, layout_of(base_of(array)), path.steps)) path.steps = std::move(*direct);
    }
    return view_at(array, std::move(path), std::move(place));
}

void assign_shape(nb::handle array, nb::handle wanted) {
    require_writable(array);
    if (is_tracing_function()) throw value_error("compile: a shape cannot be assigned to here; use reshape");
    const layout place = layout_of(array);
    const reshape_step step{complete_shape("shape", from_python<shape>(wanted), place.extents.elements())};
    check_shape("shape", step.extents, place.type.itemsize());
    if (step.extents == place.extents) return;
    if (!reshaped_strides(place, step.extents)) {
        PyErr_SetString(PyExc_AttributeError, "this array cannot take the shape without a copy; use reshape");
        throw nb::python_error();
    }
    array_object& state = await(array);
    part_path path = path_to(state.base.is_valid() ? state.value : state_of(hand_to_new_base(array)).value);
    path.steps.push_back(step);
    std::destroy_at(&state.value);
    adopt_alias(*std::construct_at(&state.value, nullptr), make_alias(std::move(path)));
    state.place = part_of(place, step);
    state.is_sliced = false;
}

bool is_view_at(nb::handle value, nb::handle array, const access_step& step) {
    if (!is_array(value) || !state_of(value).base.is(base_of(array)) || has_index_arrays(step)) return false;
    check_step(snapshot(array), step);
    const layout wanted = part_of(layout_of(array), step);
    const layout given = layout_of(value);
    return given.offset && given.offset == wanted.offset && given.type == wanted.type &&
           given.extents == wanted.extents && given.strides == wanted.strides;
}

std::int64_t offset_of(nb::handle array) {
    if (const std::optional<std::int64_t> known = layout_of(array).offset) return *known;
    layout place = layout_of(base_of(array));
    without_gil([&, steps = path_to(await(array).value).steps]() mutable {
        for (access_step& step : steps) {
            if (auto* const items = std::get_if<index_list>(&step)) {
                for (index_item& item : *items) {
                    if (const auto* const position = std::get_if<handle>(&item))
                        item = any_array(unchecked, handle(*position)).item<std::int64_t>();
                }
                // This checks the positions.
                read_part(detail::zeros(place.extents, type_id::bool_), step);
            }
            place = part_of(place, step);
        }
    });
    return place.offset.value();
}

}  // namespace lazy::python
