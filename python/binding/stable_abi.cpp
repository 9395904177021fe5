#include "python/binding/stable_abi.hpp"

#include <dlfcn.h>

#include <string_view>

#include "python/binding/interpreter.hpp"

// These need Python.h before them.
#include <frameobject.h>
#include <structmember.h>

namespace lazy::python {
namespace {

nb::handle method_type;
nb::handle instruction_name;
nb::handle caller_name;

std::ptrdiff_t offset_in_slice(std::string_view name) {
    const auto* member = static_cast<const PyMemberDef*>(PyType_GetSlot(&PySlice_Type, Py_tp_members));
    for (; member != nullptr && member->name != nullptr; ++member) {
        if (member->name == name) return member->offset;
    }
    throw nb::import_error("lazy_array cannot read this Python's slices");
}

}  // namespace

constinit field_offsets offsets;
constinit inquiry is_unique_temporary = nullptr;

void learn_layouts() {
    const nb::tuple probe = nb::make_tuple(nb::none(), nb::ellipsis());
    offsets = {.tuple_items = nb::cast<std::ptrdiff_t>(probe.type().attr("__basicsize__")),
               .slice_start = offset_in_slice("start"),
               .slice_stop = offset_in_slice("stop"),
               .slice_step = offset_in_slice("step")};
    if (tuple_items(probe)[0] != Py_None || tuple_items(probe)[1] != Py_Ellipsis)
        throw nb::import_error("lazy_array cannot read this Python's tuples");

    method_type = nb::getattr(nb::module_::import_("types"), "MethodType").release();
    instruction_name = checked(PyUnicode_InternFromString("f_lasti")).release();
    caller_name = checked(PyUnicode_InternFromString("f_back")).release();
    is_unique_temporary =
        reinterpret_cast<inquiry>(dlsym(RTLD_DEFAULT, "PyUnstable_Object_IsUniqueReferencedTemporary"));
}

spread_items::spread_items(PyObject* const& object) : span(&object, 1) {
    span& items = *this;
    if (PyTuple_Check(object)) {
        items = tuple_items(object);
    } else if (PyList_Check(object)) {
        copy_ = checked(PyList_AsTuple(object));
        items = tuple_items(copy_);
    }
}

std::string type_name_of(nb::handle object) { return nb::str(object.type().attr("__name__")).c_str(); }

PyObject* new_method(PyObject* function, PyObject* instance) noexcept {
    return PyObject_CallFunctionObjArgs(method_type.ptr(), function, instance, nullptr);
}

void context_variable::create(const char* name) {
    variable_ = nb::module_::import_("contextvars").attr("ContextVar")(name).release();
    getter_ = nb::getattr(variable_, "get").release();
}

#ifdef Py_LIMITED_API

int instruction_of(PyFrameObject* frame) {
    const nb::object place = checked(PyObject_GetAttr(reinterpret_cast<PyObject*>(frame), instruction_name.ptr()));
    return static_cast<int>(PyLong_AsLong(place.ptr()));
}

nb::object caller_of(PyFrameObject* frame) {
    nb::object caller = checked(PyObject_GetAttr(reinterpret_cast<PyObject*>(frame), caller_name.ptr()));
    return caller.is_none() ? nb::object() : std::move(caller);
}

nb::object context_variable::value_or_none() const {
    PyObject* const otherwise = Py_None;
    return checked(PyObject_Vectorcall(getter_.ptr(), &otherwise, 1, nullptr));
}

void replace_deallocator(PyTypeObject* type, destructor replacement) {
    // Types have begun like this since Python 1, but the stable ABI does not promise it.
    struct type_head {
        PyVarObject base;
        const char* name;
        Py_ssize_t basic_size;
        Py_ssize_t item_size;
        destructor deallocator;
    };
    destructor& field = reinterpret_cast<type_head*>(type)->deallocator;
    if (reinterpret_cast<void*>(field) == PyType_GetSlot(type, Py_tp_dealloc)) field = replacement;
}

#else

int instruction_of(PyFrameObject* frame) {
#if PY_VERSION_HEX >= 0x030b0000
    return PyFrame_GetLasti(frame);
#else
    return frame->f_lasti;
#endif
}

nb::object caller_of(PyFrameObject* frame) { return nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetBack(frame))); }

nb::object context_variable::value_or_none() const {
    PyObject* value = nullptr;
    PyContextVar_Get(variable_.ptr(), Py_None, &value);
    return checked(value);
}

void replace_deallocator(PyTypeObject* type, destructor replacement) { type->tp_dealloc = replacement; }

#endif

}  // namespace lazy::python
