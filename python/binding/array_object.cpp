#include "python/binding/array_object.hpp"

#include "lib/exec/evaluate.hpp"
#include "lib/exec/growth.hpp"
#include "lib/ops/handles.hpp"

namespace lazy::python {
namespace {

using namespace detail;

nb::handle array_converter;

/// Each operator makes an array, and most die at the next.
struct dead_objects {
    bool is_full() const { return count == objects.size(); }
    void keep(PyObject* object) {
        objects[count++] = object;
        Py_DECREF(array_class);
    }
    nb::object revive() { return nb::steal(PyObject_Init(objects[--count], array_class)); }

    std::array<PyObject*, 64> objects{};
    std::size_t count = 0;
};
/// The first have no values, and the second still have their constants.
constinit dead_objects spare_arrays;
constinit dead_objects spare_numbers;

/// The subclass adds nothing to destroy, so this can take the place of Python's own way to its base.
void recycle(PyObject* array) {
    array_object& state = state_of(array);
    if (!state.is_ready) return array_class->tp_base->tp_dealloc(array);
    PyObject_ClearWeakRefs(array);
    if (state.is_number && state.is_scalar && !spare_numbers.is_full()) {
        const node& value = *handle_access::raw(state.value);
        if (value.references.load(std::memory_order_acquire) == 1 && value.kind() == node_kind::constant &&
            handle_access::tie_of(state.value) == nullptr)
            return spare_numbers.keep(array);
    }
    std::destroy_at(&state);
    new (&state) array_object;
    spare_arrays.is_full() ? array_class->tp_base->tp_dealloc(array) : spare_arrays.keep(array);
}

/// A call that meets one of NumPy's arrays of strings, as our functions give them, goes on to NumPy.
[[noreturn]] void refuse_other(nb::handle object, const char* message) {
    nb::module_::import_("lazy_array._errors").attr("require_held_by")(object);
    throw type_error(message);
}

array_object& await_writes(nb::handle array) {
    if (!is_array(array)) refuse_other(array, "this is not an initialised array; make one with asarray");
    array_object& state = state_of(array);
    std::atomic<bool>& is_being_written = state_of(base_of(array)).is_being_written;
    while (is_being_written) without_gil([&] { is_being_written.wait(true); });
    return state;
}

handle value_of(const array_object& state) {
    if (!state.is_sliced) return state.value;
    return handle(read_sliced(*handle_access::raw(state_of(base_of(state.base)).value), state.part).release());
}

bool is_borrowed(const node& value) { return value.is_stored() && value.memory->is_borrowed; }

/// Whether an array lives only for the call that it is an argument of. Nothing else in the binding looks at a reference
/// count, and this decides only where a long graph is cut: at a value with a name, which is where a loop repeats, so
/// that its rounds share kernels. A wrong answer changes no value, no view and no error.
bool is_temporary(nb::handle array) {
#if PY_VERSION_HEX >= 0x030E0000
    return PyUnstable_Object_IsUniqueReferencedTemporary(array.ptr()) != 0;
#else
    return Py_REFCNT(array.ptr()) == 1;
#endif
}

}  // namespace

constinit PyTypeObject* array_class = nullptr;
constinit std::ptrdiff_t state_offset = 0;

void set_array_class(nb::handle subclass, nb::handle converter) {
    array_class = reinterpret_cast<PyTypeObject*>(subclass.inc_ref().ptr());
    {
        const nb::object probe = nb::inst_alloc(subclass);
        state_offset = nb::inst_ptr<std::byte>(probe) - reinterpret_cast<std::byte*>(probe.ptr());
    }
    array_class->tp_dealloc = recycle;
    array_converter = converter.inc_ref();
}

bool is_scalar_type(dtype type) { return type.id() < type_id::vector || type.is_date() || type.is_duration(); }

nb::object to_array(nb::handle object) {
    return Py_IS_TYPE(object.ptr(), array_class) ? nb::borrow(object) : array_converter(object);
}

array_object& await(nb::handle array) {
    array_object& state = await_writes(array);
    if (!state.is_sliced || state.place) return state;
    const handle& whole = state_of(base_of(array)).value;
    part_path path = path_to(whole);
    path.steps.push_back(state.part.index());
    layout place = part_of(dense_layout(whole.dtype(), whole.shape(), axis_order()), path.steps.back());
    adopt_alias(state.value, make_alias(std::move(path)));
    state.place = std::move(place);
    return state;
}

PyObject* unready_array(PyTypeObject* type, PyObject* /*arguments*/, PyObject* /*keywords*/) {
    return in_slot([&] {
        nb::object array = nb::inst_alloc(type);
        (new (nb::inst_ptr<array_object>(array)) array_object)->is_ready = false;
        return array;
    });
}

nb::object blank_array() {
    if (spare_arrays.count > 0) return spare_arrays.revive();
    nb::object array = nb::inst_alloc(array_class);
    // The collector could follow nothing from an array, and must not meet a spare one.
    if (PyObject_IS_GC(array.ptr()) != 0) PyObject_GC_UnTrack(array.ptr());
    new (nb::inst_ptr<array_object>(array)) array_object;
    nb::inst_mark_ready(array);
    return array;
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
    nb::object array = blank_array();
    array_object& state = state_of(array);
    handle_access::raw(state.value) = result.release();
    state.is_scalar = is_single;
    return array;
}

nb::object new_scalar(type_id type, std::uint64_t bits) {
    const bool is_revived = spare_numbers.count > 0;
    nb::object array = is_revived ? spare_numbers.revive() : blank_array();
    array_object& state = state_of(array);
    node*& constant = handle_access::raw(state.value);
    if (!is_revived) {
        constant = make_node(node_kind::constant, type, {}).release();
        constant->written_at = nullptr;
        state.is_scalar = state.is_number = true;
    }
    constant->type = type;
    constant->bits = bits;
    constant->index_bound = 0;
    return array;
}

nb::object as_writable(nb::handle array) {
    return is_scalar(array) ? new_borrowing_array(snapshot(array)) : nb::borrow(array);
}

void require_writable(nb::handle object) {
    if (!is_array(object)) refuse_other(object, "only a lazy_array array can be written to");
    if (is_scalar(object))
        throw type_error(
            "a scalar, such as a reduction or an element, cannot be written to; asarray makes a 0-d array of it");
}

handle snapshot(nb::handle array) { return value_of(await_writes(array)); }

layout layout_of(nb::handle array) {
    const array_object& state = await(array);
    if (state.place) return *state.place;
    const node& value = *handle_access::raw(state.value);
    if (value.kind() != node_kind::masked) return dense_layout(value.type, value.extents, state.order);
    const node_ref counted = without_gil([pending = state.value] { return node_of(pending); });
    return dense_layout(counted->type, counted->extents, state.order);
}

bool may_block(const handle& value) {
    const node& target = *handle_access::raw(value);
    const node_kind kind = target.kind();
    return kind == node_kind::masked || kind == node_kind::primitive || kind == node_kind::leaf ||
           target.depth > deepest_graph / 2;
}

handle use(nb::handle array, bool always) {
    if (!always && is_temporary(array)) return snapshot(array);
    array_object& state = await_writes(array);
    array_object& whole = state_of(base_of(array));
    if (std::exchange(whole.has_bounded_growth, true) || !may_have_outgrown(*handle_access::raw(whole.value)))
        return value_of(state);
    without_gil([grown = peek(whole.value)] { bound_growth(*grown); });
    return snapshot(array);
}

// A chain of temporaries, such as Python's `sum` makes, pins more memory only by taking in a stored one.
bool takes_in_memory(std::span<PyObject* const> operands) {
    const auto is_unnamed = [](PyObject* each) { return is_temporary(each) && is_array(each); };
    return operands.size() == 2 && is_unnamed(operands[0]) && is_unnamed(operands[1]) &&
           !state_of(operands[1]).base.is_valid() && snapshot(operands[1]).is_evaluated();
}

write_access::write_access(nb::handle array) : target_(&await(array)), base_(&state_of(base_of(array))) {
    if (base_->stands_for_other_memory) {
        throw value_error(
            "assignment: the array is read-only, since no write would reach the file or buffer that it came from; "
            "write to a copy of it, or share writable memory with asarray(..., copy=False)");
    }
    if (target_->is_read_only) {
        throw value_error(
            "assignment: the array is read-only, as a broadcast, a diagonal, sliding windows and their views are; "
            "write to a copy of it, or to its base");
    }
    base_->is_being_written = true;
}

write_access::~write_access() {
    base_->is_being_written = false;
    base_->is_being_written.notify_all();
}

}  // namespace lazy::python
