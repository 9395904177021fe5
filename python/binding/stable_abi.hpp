#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <span>
#include <string>

// What the binding needs of Python's objects and the stable ABI does not offer. Where a call would be too slow, Python
// is asked at import where the fields lie. No other file may use more than the limited API.
namespace lazy::python {

namespace nb = nanobind;

/// Call this before anything below. Throws if this Python's objects are not laid out as it says they are.
void learn_layouts();

/// Byte offsets from the start of an object.
struct field_offsets {
    std::ptrdiff_t tuple_items = 0;
    std::ptrdiff_t slice_start = 0;
    std::ptrdiff_t slice_stop = 0;
    std::ptrdiff_t slice_step = 0;
};
extern constinit field_offsets offsets;

inline PyObject* const* field_of(nb::handle object, std::ptrdiff_t offset) {
    return reinterpret_cast<PyObject* const*>(reinterpret_cast<const std::byte*>(object.ptr()) + offset);
}

inline std::span<PyObject* const> tuple_items(nb::handle tuple) {
    return {field_of(tuple, offsets.tuple_items), static_cast<std::size_t>(Py_SIZE(tuple.ptr()))};
}

/// The items of a list or a tuple; any other object by itself. They last only while this and the object do.
class spread_items : public std::span<PyObject* const> {
public:
    explicit spread_items(PyObject* const& object);

private:
    nb::object copy_;
};

/// A slice's own references.
struct slice_fields {
    explicit slice_fields(nb::handle slice)
        : start(*field_of(slice, offsets.slice_start)),
          stop(*field_of(slice, offsets.slice_stop)),
          step(*field_of(slice, offsets.slice_step)) {}

    PyObject* start;
    PyObject* stop;
    PyObject* step;
};

/// The name of the object's type, for a message.
std::string type_name_of(nb::handle object);

/// A function bound to an instance. Null if Python has an error pending instead.
PyObject* new_method(PyObject* function, PyObject* instance) noexcept;

/// Where a frame is in its code.
int instruction_of(PyFrameObject* frame);
/// Invalid for the outermost frame.
nb::object caller_of(PyFrameObject* frame);

/// A `ContextVar` that is never freed.
class context_variable {
public:
    void create(const char* name);
    /// Invalid until it is created.
    nb::handle object() const { return variable_; }
    nb::object value_or_none() const;

private:
    nb::handle variable_;
    nb::handle getter_;
};

/// Gives a class another `tp_dealloc`. Where that cannot be done it keeps its own, so only speed may depend on this.
void replace_deallocator(PyTypeObject* type, destructor replacement);

/// From Python 3.14, whose stack borrows references, the test for an object that only a call holds. Otherwise null.
extern constinit inquiry is_unique_temporary;

}  // namespace lazy::python
