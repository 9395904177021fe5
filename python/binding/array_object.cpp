#include "python/binding/array_object.hpp"

#include <lazy_array/evaluation.hpp>
#include <lazy_array/memory.hpp>

#include "lib/exec/evaluate.hpp"
#include "lib/ops/handles.hpp"

namespace lazy::python {
namespace {

using namespace detail;

nb::handle array_class;
nb::handle array_converter;

array_object& state_of(nb::handle array) { return *nb::inst_ptr<array_object>(array); }
array_object& root_of(array_object& array) { return array.base.is_valid() ? state_of(array.base) : array; }

/// The array's state, once no other thread is writing to it.
array_object& await(nb::handle array) {
    if (!is_array(array)) throw type_error("this is not an initialised array; make one with asarray");
    array_object& state = state_of(array);
    while (root_of(state).is_being_written) {
        const nb::object root = state.base.is_valid() ? state.base : nb::borrow(array);
        without_gil([&flag = state_of(root).is_being_written] { flag.wait(true); });
    }
    return state;
}

nb::object blank_array() {
    nb::object array = nb::inst_alloc(array_class);
    new (nb::inst_ptr<array_object>(array)) array_object;
    nb::inst_mark_ready(array);
    return array;
}

nb::object part_of_scalar(nb::handle scalar, const access_step& step) {
    nb::object part = new_array(read_part(snapshot(scalar), step));
    return std::holds_alternative<index_list>(step) ? as_writable(part) : part;
}

/// The view that NumPy would have: the same steps, taken from a row-major array.
handle layout_of(const array_object& view) {
    const handle& base = state_of(view.base).value;
    handle layout = stand_in(base.dtype(), base.shape());
    for (const access_step& step : aliased_part(view.value)->steps) layout = read_part(std::move(layout), step);
    return layout;
}

bool is_row_major_view(const array_object& view) {
    const node_ref layout = peek(layout_of(view));
    return layout->is_stored() && is_dense(*layout);
}

/// NumPy's results follow their operands' memory order and ours do not, so only vectors and their views surely agree.
bool has_numpys_order(const array_object& array) {
    const shape extents = peek(array.value)->extents;
    return array.comes_from_vector || std::ranges::count(extents, 1) + 1 >= std::ssize(extents);
}

bool is_borrowed(const node& value) { return value.is_stored() && value.memory->is_borrowed; }

/// A row-major view that is all that is left of its base becomes an ordinary array, whose writes stay lazy.
void outlive_base(array_object& view) {
    if (!view.base.is_valid() || view.keeps_base || Py_REFCNT(view.base.ptr()) > 1) return;
    view.keeps_base = !is_row_major_view(view);
    if (view.keeps_base) return;
    // Assignment could evaluate, which must not happen under the interpreter's lock.
    node_ref part = peek(view.value);
    std::destroy_at(&view.value);
    std::construct_at(&view.value, part.release());
    view.is_read_only = state_of(view.base).is_read_only;
    view.comes_from_vector = has_numpys_order(state_of(view.base));
    view.base.reset();
}

}  // namespace

void set_array_class(nb::handle subclass, nb::handle converter) {
    array_class = subclass.inc_ref();
    array_converter = converter.inc_ref();
}

bool is_array(nb::handle object) { return object.type().is(array_class) && nb::inst_ready(object); }

bool is_scalar_type(dtype type) { return type.id() < type_id::vector || type.is_date() || type.is_duration(); }

bool is_scalar(nb::handle object) { return is_array(object) && state_of(object).is_scalar; }

nb::object to_array(nb::handle object) {
    return object.type().is(array_class) ? nb::borrow(object) : array_converter(object);
}

nb::object new_borrowing_array(handle value) {
    nb::object array = blank_array();
    handle_access::raw(state_of(array).value) = peek(std::move(value)).release();
    return array;
}

nb::object new_array(handle value) {
    node_ref result = peek(std::move(value));
    if (is_borrowed(*result)) {
        // A broadcast of borrowed memory is copied only when it is needed.
        const bool is_small = result->bytes() <= result->memory->bytes;
        result = make_copy(std::move(result));
        if (is_small) without_gil([&] { evaluate(result); });
    }
    const bool is_single = result->extents.empty() && is_scalar_type(result->type);
    nb::object array = new_borrowing_array(handle(result.release()));
    state_of(array).is_scalar = is_single;
    return array;
}

nb::object as_writable(nb::handle array) {
    return is_scalar(array) ? new_borrowing_array(snapshot(array)) : nb::borrow(array);
}

void require_writable(nb::handle object) {
    if (!is_array(object)) throw type_error("only a lazy_array array can be written to");
    if (is_scalar(object))
        throw type_error(
            "a scalar, such as a reduction or an element, cannot be written to; asarray makes a 0-d array of it");
}

nb::object new_view(nb::handle array, access_step step) {
    if (is_scalar(array)) return part_of_scalar(array, step);
    if (handle source = use(array); may_block(source)) without_gil([&] { node_of(std::move(source)); });
    nb::object view = blank_array();
    array_object& source = await(array);
    adopt_alias(state_of(view).value, make_alias(source.value, std::move(step)));
    state_of(view).base = source.base.is_valid() ? source.base : nb::borrow(array);
    return view;
}

bool is_row_major(nb::handle array) {
    const array_object& state = await(array);
    return !state.base.is_valid() || is_row_major_view(state);
}

shape layout_strides(nb::handle array) {
    const array_object& state = await(array);
    if (!has_numpys_order(state) && !(state.base.is_valid() && has_numpys_order(state_of(state.base))))
        throw value_error(R"(the orders "K" and "A" follow NumPy's memory, which this array lacks; use "C" or "F")");
    if (state.base.is_valid()) return layout_of(state).strides();
    return stand_in(state.value.dtype(), state.value.shape()).strides();
}

bool reshapes_as_view(nb::handle array, const shape& extents) {
    const array_object& state = await(array);
    return !state.base.is_valid() || reshape(layout_of(state), extents).is_evaluated();
}

handle snapshot(nb::handle array) { return await(array).value; }

handle use(nb::handle array, bool always) {
    if (!always && is_temporary(array)) return snapshot(array);
    array_object& state = await(array);
    outlive_base(state);
    array_object& root = root_of(state);
    if (std::exchange(root.has_bounded_growth, true) || !may_have_outgrown(*handle_access::raw(root.value)))
        return state.value;
    without_gil([grown = peek(root.value)] { bound_growth(*grown); });
    return snapshot(array);
}

handle stored_part(nb::handle array) {
    array_object& state = await(array);
    outlive_base(state);
    return root_of(state).value;
}

bool is_temporary(nb::handle array) {
#if PY_VERSION_HEX >= 0x030E0000
    return PyUnstable_Object_IsUniqueReferencedTemporary(array.ptr()) != 0;
#else
    return Py_REFCNT(array.ptr()) == 1;
#endif
}

bool may_block(const handle& value) {
    const node& target = *handle_access::raw(value);
    const node_kind kind = target.kind();
    return kind == node_kind::masked || kind == node_kind::primitive || target.depth > deepest_graph / 2;
}

write_access::write_access(nb::handle array) : target_(&await(array)) {
    outlive_base(*target_);
    root_ = &root_of(*target_);
    if (root_->is_read_only) {
        throw value_error(
            "assignment: the array is read-only, since no write would reach the file or buffer that it came from; "
            "write to a copy of it, or share writable memory with asarray(..., copy=False)");
    }
    root_->is_being_written = true;
}

write_access::~write_access() {
    root_->is_being_written = false;
    root_->is_being_written.notify_all();
}

bool write_access::would_copy_base() const {
    node& base = *handle_access::raw(root_->value);
    return root_ != target_ && base.is_stored() && 2 * target().size() <= base.extents.elements() &&
           !is_sole_owner(base);
}

}  // namespace lazy::python
