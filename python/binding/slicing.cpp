#include "python/binding/slicing.hpp"

#include <algorithm>

#include "lib/exec/growth.hpp"
#include "lib/exec/shortcuts.hpp"
#include "lib/exec/small_work.hpp"
#include "lib/graph/update.hpp"
#include "lib/ops/small_arrays.hpp"
#include "python/binding/conversions.hpp"
#include "python/binding/elements.hpp"

namespace lazy::python {
namespace {

using namespace detail;
using object_span = std::span<PyObject* const>;

bool read_integer(PyObject* object, std::int64_t& number) {
    if (!PyLong_CheckExact(object)) {
        const std::optional<std::int64_t> known = known_integer(object);
        return number = known.value_or(0), known.has_value();
    }
    int overflows = 0;
    number = PyLong_AsLongLongAndOverflow(object, &overflows);
    return overflows == 0;
}

/// Narrows an axis to a slice of it that is not empty, and moves the coordinate of its first element.
bool take_slice(const slice_fields& given, sliced_part::axis& along, std::int64_t& first) {
    // The product of two steps up to this cannot overflow.
    constexpr std::int64_t longest_step = INT32_MAX;
    std::int64_t step = 1;
    if (given.step != Py_None && (!read_integer(given.step, step) || step == 0 || step > longest_step ||
                                  step < -longest_step || std::abs(along.step) > longest_step))
        return false;
    const std::int64_t lowest = step > 0 ? 0 : -1;
    const auto read_bound = [&](PyObject* object, std::int64_t& bound) {
        if (object == Py_None) return true;
        if (!read_integer(object, bound)) return false;
        bound = std::clamp(bound < 0 ? bound + along.extent : bound, lowest, along.extent + lowest);
        return true;
    };
    std::int64_t start = step > 0 ? 0 : along.extent - 1;
    std::int64_t stop = step > 0 ? along.extent : -1;
    if (!read_bound(given.start, start) || !read_bound(given.stop, stop)) return false;
    const std::int64_t span = step > 0 ? stop - start : start - stop;
    first += start * along.step;
    along.extent = step == 1 ? span : divide_up(span, std::abs(step));
    along.step *= step;
    return span > 0;
}

/// Finds the part of `whole` that a key picks. It has no axes only if the key is made of integers.
bool pick(const sliced_part& whole, object_span key, sliced_part& part) {
    part.source_rank = whole.source_rank;
    part.starts = whole.starts;
    part.rank = 0;
    std::size_t next = 0;
    bool has_ellipsis = false;
    const auto add = [&](const sliced_part::axis& along) {
        return part.rank < part.axes.size() && (part.axes[part.rank++] = along, true);
    };
    for (PyObject* const& item : key) {
        if (item == Py_None) {
            if (!add({1, 0, 0})) return false;
        } else if (item == Py_Ellipsis) {
            const auto named =
                std::count_if(&item + 1, key.data() + key.size(), [](auto* each) { return each != Py_None; });
            if (std::exchange(has_ellipsis, true)) return false;
            while (next + named < whole.rank) {
                if (!add(whole.axes[next++])) return false;
            }
        } else if (next == whole.rank) {
            return false;
        } else if (sliced_part::axis along = whole.axes[next++]; PySlice_Check(item)) {
            if (!take_slice(slice_fields(item), along, part.starts[along.source]) || !add(along)) return false;
        } else {
            std::int64_t position = 0;
            if (!read_integer(item, position) || position < -along.extent || position >= along.extent) return false;
            part.starts[along.source] += (position < 0 ? position + along.extent : position) * along.step;
        }
    }
    while (next < whole.rank) {
        if (!add(whole.axes[next++])) return false;
    }
    return part.rank > 0 || !has_ellipsis;
}

/// The same for the commonest key of all: one of Python's integers for each axis of a base.
bool pick_element(const shape& extents, object_span key, sliced_part& part) {
    if (key.size() != extents.size() || !PyLong_CheckExact(key.back())) return false;
    for (std::size_t axis = 0; axis < key.size(); ++axis) {
        std::int64_t position = 0;
        if (!PyLong_CheckExact(key[axis]) || !read_integer(key[axis], position) || position < 0 ||
            position >= extents[axis])
            return false;
        part.starts[axis] = position;
    }
    part.source_rank = key.size();
    part.rank = 0;
    return true;
}

/// Gives the base's node too.
node* find_part(nb::handle array, object_span key, sliced_part& part) {
    node* const whole = sliceable_node(array);
    if (whole == nullptr || !takes_shortcuts()) return nullptr;
    const array_object& state = state_of(array);
    if (!state.is_sliced && pick_element(whole->extents, key, part)) return whole;
    const bool is_found =
        state.is_sliced ? pick(state.part, key, part) : pick(sliced_part::whole(whole->extents), key, part);
    return is_found ? whole : nullptr;
}

nb::object read_element(nb::handle array, node* whole, const sliced_part& part) {
    if (!is_within_reach(*whole)) {
        if (whole->kind() != node_kind::stored && whole->kind() != node_kind::update) return {};
        const auto bring = [held = node_ref(whole)] {
            return bring_to_hand(std::array{held.get()}, urgency::statement);
        };
        // Another thread may write to the array meanwhile.
        if (!without_gil(bring) || sliceable_node(array) != whole || !is_within_reach(*whole)) return {};
    }
    const type_id type = whole->type.id();
    return new_scalar(type, loaded_bits(type, whole->memory->host + offset_in(*whole, part)));
}

/// The node of a value that needs no conversion to `type`, or null.
node_ref value_in(nb::handle value, type_id type) {
    if (is_array(value)) {
        node_ref given = peek(use(value));
        return given->type == type && given->kind() != node_kind::masked ? std::move(given) : node_ref();
    }
    std::uint64_t bits = 0;
    if (!read_bits(value.ptr(), type, bits)) return {};
    node_ref constant = make_node(node_kind::constant, type, {});
    constant->bits = bits;
    return constant;
}

bool write_value(nb::handle array, const sliced_part& part, nb::handle value, type_id type, std::optional<op> update) {
    // Both this and a wait may let other threads write to the array.
    const node_ref source = value_in(value, type);
    for (node* whole = nullptr; source && (whole = sliceable_node(array)) != nullptr;) {
        const attempt outcome = write_sliced(*whole, part, *source, update);
        if (outcome != attempt::must_wait) return outcome == attempt::done;
        const auto bring = [&source, held = node_ref(whole)] {
            return bring_to_hand(std::array{held.get(), source.get()}, urgency::statement, true);
        };
        if (!without_gil(bring)) break;
    }
    return false;
}

bool is_writable(nb::handle array) {
    return !state_of(array).is_read_only && !state_of(base_of(array)).stands_for_other_memory;
}

}  // namespace

node* sliceable_node(nb::handle array) {
    if (!is_array(array)) return nullptr;
    const array_object& state = state_of(array);
    const array_object& whole = state.is_sliced ? state_of(state.base) : state;
    if (whole.base.is_valid() || whole.is_being_written) return nullptr;
    node* const value = handle_access::raw(whole.value);
    return !value->extents.empty() && sliced_part::suits(*value) ? value : nullptr;
}

nb::object try_to_get_part(nb::handle array, object_span key) {
    sliced_part part;
    node* const whole = find_part(array, key, part);
    if (whole == nullptr) return {};
    if (part.rank == 0) return read_element(array, whole, part);
    const array_object& base = state_of(base_of(array));
    if (!base.order.empty() || (!base.has_bounded_growth && may_have_outgrown(*whole))) return {};
    nb::object view = blank_array();
    array_object& state = state_of(view);
    state.base = nb::borrow(base_of(array));
    state.is_read_only = state_of(array).is_read_only;
    state.is_sliced = true;
    state.part = part;
    return view;
}

bool try_to_set_part(nb::handle array, object_span key, nb::handle value) {
    sliced_part part;
    node* const whole = find_part(array, key, part);
    if (whole == nullptr || !is_writable(array)) return false;
    // `a[k] += b` has written through the view `a[k]`, and ends by assigning that view to its own place.
    if (is_array(value) && state_of(value).is_sliced && state_of(value).base.is(base_of(array)) &&
        state_of(value).part.is_same(part))
        return true;
    if (!whole->is_stored()) return false;
    if (std::uint64_t bits = 0; part.rank == 0 && read_bits(value.ptr(), whole->type.id(), bits))
        return store_element(*whole, offset_in(*whole, part), bits);
    return write_value(array, part, value, whole->type.id(), std::nullopt);
}

bool try_to_update_part(op operation, nb::handle view, nb::handle value) {
    const node* const whole = sliceable_node(view);
    if (whole == nullptr || !state_of(view).is_sliced || !whole->is_stored() || !is_writable(view)) return false;
    const type_id type = whole->type.id();
    return result_on_host(operation, type) == type && write_value(view, state_of(view).part, value, type, operation);
}

}  // namespace lazy::python
