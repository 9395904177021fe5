#pragma once

#include <atomic>

#include <lazy_array/array.hpp>

#include "python/binding/interpreter.hpp"

// Python's arrays. The engine runs without the interpreter's lock, so it gets either a snapshot of an array or, for a
// write, sole use of it. These are also the only parts of the binding that look at nodes.
namespace lazy::python {

using detail::handle;

struct array_object {
    /// For a view, the array that it is a part of, which is never a view itself.
    nb::object base;
    /// For a view, an alias.
    handle value{nullptr};
    /// For a base: whether it stands for memory elsewhere that a write would not reach.
    bool is_read_only = false;
    std::atomic<bool> is_being_written{false};
    bool has_bounded_growth = false;
    bool keeps_base = false;
    /// Whether this was a view of an array with one axis.
    bool comes_from_vector = false;
    /// Whether this stands for one of NumPy's scalars, which never change.
    bool is_scalar = false;
};

/// Names the subclass whose instances the binding makes, and the function that makes one from any other object.
void set_array_class(nb::handle subclass, nb::handle converter);
bool is_array(nb::handle object);
bool is_scalar(nb::handle object);
/// Whether one element of the type is a scalar. A struct or a vector is not: it has fields to write to.
bool is_scalar_type(dtype type);
/// The object if it is an array, else `asarray` of it.
nb::object to_array(nb::handle object);

/// A new array, which shares no writes with any other. A single number or date is a scalar.
nb::object new_array(handle value);
/// The array itself, or for a scalar, a new 0-d array with its value.
nb::object as_writable(nb::handle array);
/// Throws unless the object is an array that takes writes.
void require_writable(nb::handle object);
/// A new array whose writes reach the borrowed memory that `value` lies in.
nb::object new_borrowing_array(handle value);
/// The part of an array that a step without index arrays leads to, tied to it. A part of a scalar is a copy.
nb::object new_view(nb::handle array, detail::access_step step);
/// Whether NumPy would call the array C-contiguous. Every array but a view counts as that.
bool is_row_major(nb::handle array);
/// The strides that NumPy would have. Throws `value_error` unless the array is a vector or a view of one.
shape layout_strides(nb::handle array);
/// Whether NumPy could reshape the array without a copy, by the same rule.
bool reshapes_as_view(nb::handle array, const shape& extents);

/// The values that an array has now.
handle snapshot(nb::handle array);
/// A snapshot that is to be built on. Python has no assignment for a loop's growth to be bounded at, so that happens
/// when an array that has a name is first used, or any array if `always` is set.
handle use(nb::handle array, bool always = false);
/// What evaluating the array stores: for a view, its base.
handle stored_part(nb::handle array);
/// Whether an array lives only for the call that it is an argument of.
bool is_temporary(nb::handle array);
/// Whether building on a value can make the engine compile or wait, as counting a selection does.
bool may_block(const handle& value);

/// Sole use of an array, and of the other views of its base, while this lives. Take snapshots first.
class write_access {
public:
    explicit write_access(nb::handle array);
    write_access(const write_access&) = delete;
    write_access& operator=(const write_access&) = delete;
    ~write_access();

    handle& target() const { return target_->value; }
    /// Whether the target is a small part of a stored array that something else reads, so that writing would copy it.
    bool would_copy_base() const;

private:
    write_in_progress in_progress_;
    array_object* target_;
    array_object* root_;
};

}  // namespace lazy::python
