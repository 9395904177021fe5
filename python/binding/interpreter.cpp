#include "python/binding/interpreter.hpp"

#include <atomic>
#include <new>

#include <lazy_array/error.hpp>
#include <lazy_array/linalg.hpp>

#include "lib/core/numpy_class.hpp"

namespace lazy::python {
namespace {

struct dropped_object {
    PyObject* object;
    dropped_object* next = nullptr;
};

// The engine drops memory while it holds its own lock, where waiting for the interpreter's could deadlock.
std::atomic<dropped_object*> dropped{nullptr};

PyObject* device_error_type = nullptr;
PyObject* compile_error_type = nullptr;
PyObject* linalg_error_type = nullptr;
PyObject* class_for = nullptr;

PyObject* python_type_of(const error& failure) {
    if (dynamic_cast<const type_error*>(&failure) != nullptr) return PyExc_TypeError;
    if (dynamic_cast<const index_error*>(&failure) != nullptr) return PyExc_IndexError;
    if (dynamic_cast<const out_of_memory*>(&failure) != nullptr) return PyExc_MemoryError;
    if (dynamic_cast<const io_error*>(&failure) != nullptr) return PyExc_OSError;
    if (dynamic_cast<const device_error*>(&failure) != nullptr) return device_error_type;
    if (dynamic_cast<const compile_error*>(&failure) != nullptr) return compile_error_type;
    if (dynamic_cast<const linalg_error*>(&failure) != nullptr) return linalg_error_type;
    return PyExc_ValueError;
}

/// Invalid if Python has an error pending instead.
nb::object class_to_raise(const error& failure) {
    const auto* const twin = dynamic_cast<const detail::has_numpy_class*>(&failure);
    if (twin == nullptr) return nb::borrow(python_type_of(failure));
    return nb::steal(PyObject_CallFunction(class_for, "iO", static_cast<int>(twin->in_numpy), python_type_of(failure)));
}

}  // namespace

std::shared_ptr<void> keep_alive(nb::object object) {
    return std::shared_ptr<dropped_object>(new dropped_object{object.release().ptr()}, [](dropped_object* entry) {
        entry->next = dropped.load();
        while (!dropped.compare_exchange_weak(entry->next, entry)) {
        }
    });
}

void release_dropped() noexcept {
    if (dropped.load(std::memory_order_relaxed) == nullptr) return;
    for (dropped_object* entry = dropped.exchange(nullptr); entry != nullptr;) {
        Py_DECREF(entry->object);
        delete std::exchange(entry, entry->next);
    }
}

void raise_in_python() noexcept {
    try {
        throw;
    } catch (nb::python_error& pending) {
        pending.restore();
    } catch (const detail::interrupted&) {
        raise_interruption();
    } catch (const error& failure) {
        // A message may quote a path or a file's bytes, which need not be UTF-8.
        const nb::object text = nb::steal(PyUnicode_DecodeFSDefault(failure.what()));
        if (!text.is_valid()) return;
        if (const nb::object type = class_to_raise(failure); type.is_valid()) PyErr_SetObject(type.ptr(), text.ptr());
    } catch (const std::bad_alloc&) {
        PyErr_NoMemory();
    } catch (const std::exception& failure) {
        PyErr_SetString(PyExc_RuntimeError, failure.what());
    }
}

void bind_errors(nb::module_& module) {
    device_error_type = PyErr_NewExceptionWithDoc("lazy_array.DeviceError",
                                                  "There is no usable device, or its driver reports a failure.",
                                                  PyExc_OSError, nullptr);
    compile_error_type = PyErr_NewExceptionWithDoc(
        "lazy_array.CompileError", "A kernel does not build. The message holds the log.", device_error_type, nullptr);
    linalg_error_type = nb::object(nb::module_::import_("numpy.linalg").attr("LinAlgError")).release().ptr();
    class_for = nb::getattr(nb::module_::import_("lazy_array._errors"), "class_for").release().ptr();
    module.attr("DeviceError") = nb::handle(device_error_type);
    module.attr("CompileError") = nb::handle(compile_error_type);
    nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
        try {
            std::rethrow_exception(thrown);
        } catch (const detail::interrupted&) {
            raise_interruption();
        } catch (const error&) {
            raise_in_python();
        }
    });
}

}  // namespace lazy::python
