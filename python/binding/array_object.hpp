#pragma once

#include <atomic>
#include <optional>
#include <span>

#include <lazy_array/array.hpp>

#include "lib/ops/sliced_parts.hpp"
#include "python/binding/interpreter.hpp"
#include "python/binding/layout.hpp"

// Python's arrays. The engine runs without the interpreter's lock, so it gets either a snapshot of an array or, for a
// write, sole use of it.
namespace lazy::python {

using detail::handle;

/// A base, which has values of its own, or a view of one.
struct array_object {
    array_object() noexcept {}  // NOLINT(modernize-use-equals-default): spares clearing `place` for each new array

    /// For a view, the array that it is a part of. That is a view itself only if a shape has since been assigned to it.
    nb::object base;
    /// For a view, an alias.
    handle value{nullptr};
    /// For a base: the order of its axes in NumPy's memory.
    axis_order order;
    /// For a view: where it lies in that memory.
    std::optional<layout> place;
    /// For a base that lies over host memory: a `memoryview` of that.
    nb::object lender;
    /// A view starts with that of the array that it is made from.
    bool is_read_only = false;
    /// For a base: whether it stands for memory elsewhere that a write would not reach, and so stays read-only.
    bool stands_for_other_memory = false;
    /// For a base.
    std::atomic<bool> is_being_written{false};
    bool has_bounded_growth = false;
    /// Whether this was a base until a shape was assigned to it, and is now the only name for its `base`.
    bool hides_base = false;
    /// Whether this stands for one of NumPy's scalars, which never change.
    bool is_scalar = false;
    /// Whether `new_scalar` made it.
    bool is_number = false;
    /// False in an instance that Python has allocated by itself.
    bool is_ready = true;
    /// For a view of a row-major base: whether `part` says which it is. It then gets its alias and its `place` only
    /// when `await` is first called, since most views are read or written once, and need neither.
    bool is_sliced = false;
    detail::sliced_part part;
};

/// Names the subclass whose instances the binding makes, and the function that makes one from any other object.
void set_array_class(nb::handle subclass, nb::handle converter);
/// Whether one element of the type is a scalar. A struct or a vector is not: it has fields to write to.
bool is_scalar_type(dtype type);
/// The object if it is an array, else `asarray` of it.
nb::object to_array(nb::handle object);

/// The subclass, and where an `array_object` lies in its instances.
extern constinit PyTypeObject* array_class;
extern constinit std::ptrdiff_t state_offset;
/// The state of an object that is known to be an array. Its `value` may be in use by a write in another thread.
inline array_object& state_of(nb::handle array) {
    return *reinterpret_cast<array_object*>(reinterpret_cast<std::byte*>(array.ptr()) + state_offset);
}
inline bool is_array(nb::handle object) { return Py_IS_TYPE(object.ptr(), array_class) && state_of(object).is_ready; }
inline bool is_scalar(nb::handle object) { return is_array(object) && state_of(object).is_scalar; }
/// The array's state, once no other thread is writing to it. That lasts until the interpreter's lock is let go.
array_object& await(nb::handle array);
/// The base of a view; any other array itself.
inline nb::handle base_of(nb::handle array) {
    while (state_of(array).base.is_valid()) array = state_of(array).base;
    return array;
}

/// The base class's `__new__`, whose result is no array.
PyObject* unready_array(PyTypeObject* type, PyObject* arguments, PyObject* keywords);
/// An array with no value yet.
nb::object blank_array();
/// A new row-major array, which shares no writes with any other. A single number or date is a scalar.
nb::object new_array(handle value);
/// A scalar with the bits that a constant of a real type has.
nb::object new_scalar(type_id type, std::uint64_t bits);
/// The array itself, or for a scalar, a new 0-d array with its value.
nb::object as_writable(nb::handle array);
/// Throws unless the object is an array, and no scalar.
void require_writable(nb::handle object);
/// A new array whose writes reach the borrowed memory that `value` lies in.
nb::object new_borrowing_array(handle value);

/// The values that an array has now.
handle snapshot(nb::handle array);
/// Where NumPy would keep its elements. If an extent is pending, this runs the count.
layout layout_of(nb::handle array);
/// Whether building on a value can make the engine compile or wait, as counting a selection does.
bool may_block(const handle& value);

/// A snapshot that is to be built on. Python has no assignment for a loop's growth to be bounded at, so that happens
/// when an array that has a name is first used, or any array if `always` is set.
handle use(nb::handle array, bool always = false);
/// Whether an operator's operands must be used with `always`, since a loop may be at work although they have no names.
bool takes_in_memory(std::span<PyObject* const> operands);

/// Sole use of an array, and of the other views of its base, while this lives. Take snapshots first.
/// Throws `value_error` if the array is read-only.
class write_access {
public:
    explicit write_access(nb::handle array);
    write_access(const write_access&) = delete;
    write_access& operator=(const write_access&) = delete;
    ~write_access();

    handle& target() const { return target_->value; }
    handle& whole() const { return base_->value; }

private:
    write_in_progress in_progress_;
    array_object* target_;
    array_object* base_;
};

}  // namespace lazy::python
