#include "python/binding/deferral.hpp"

#include <algorithm>
#include <span>

#include "python/binding/bind.hpp"
#include "python/binding/slots.hpp"
#include "python/binding/traced_numbers.hpp"

namespace lazy::python {
namespace {

nb::handle answer;
nb::handle answer_for_lacking;
nb::handle lacking_type;
nb::handle host_array_class;

bool is_plain(PyObject* object) {
    return is_array(object) || PyLong_Check(object) || PyFloat_Check(object) || object == Py_None ||
           nb::handle(object).type().is(host_array_class) || PyType_Check(object) || PyUnicode_Check(object) ||
           PyComplex_Check(object) || PyList_Check(object) || PyTuple_Check(object) || known_dtype(object) ||
           known_dtype(nb::handle(object).type()) || as_traced_number(object) != nullptr;
}

std::span<PyObject* const> items_of(PyObject* sequence) {
    return {PySequence_Fast_ITEMS(sequence), static_cast<std::size_t>(PySequence_Fast_GET_SIZE(sequence))};
}

/// Like NumPy, this looks one level into a list of arrays.
bool is_plain_argument(PyObject* object) {
    if (!PyList_Check(object) && !PyTuple_Check(object)) return is_plain(object);
    return std::ranges::all_of(items_of(object), is_plain);
}

bool are_plain(PyObject* arguments, PyObject* keywords) {
    if (!std::ranges::all_of(items_of(arguments), is_plain_argument)) return false;
    PyObject* value = nullptr;
    for (Py_ssize_t place = 0; keywords != nullptr && PyDict_Next(keywords, &place, nullptr, &value) != 0;) {
        if (!is_plain_argument(value)) return false;
    }
    return true;
}

nb::object ask(nb::handle whom, PyObject* function, PyObject* arguments, PyObject* keywords) {
    nb::object result =
        whom(nb::handle(function), nb::handle(arguments), keywords != nullptr ? nb::borrow(keywords) : nb::dict());
    return result.is(Py_NotImplemented) ? nb::object() : result;
}

nb::object ask(nb::handle whom, PyObject* function, std::span<PyObject* const> arguments, PyObject* names) {
    const auto keys = names != nullptr ? items_of(names) : std::span<PyObject* const>();
    nb::list positional;
    for (PyObject* each : arguments.first(arguments.size() - keys.size())) positional.append(nb::handle(each));
    nb::dict keywords;
    for (std::size_t i = 0; i < keys.size(); ++i)
        keywords[nb::handle(keys[i])] = nb::handle(arguments.last(keys.size())[i]);
    return ask(whom, function, checked(PyList_AsTuple(positional.ptr())).ptr(), keywords.ptr());
}

struct deferring_function {
    nb::object wrapped;
};

PyObject* call_slot(PyObject* function, PyObject* arguments, PyObject* keywords) {
    return in_slot([&] {
        if (!nb::inst_ready(function)) throw type_error("this function has not been initialised");
        return ours_or_numpys(function, arguments, keywords, [&] {
            return checked(
                PyObject_Call(nb::inst_ptr<deferring_function>(function)->wrapped.ptr(), arguments, keywords));
        });
    });
}

const module_part part([](nb::module_& module) {
    static const PyType_Slot slots[] = {slot(Py_tp_call, call_slot), {0, nullptr}};
    nb::class_<deferring_function>(module, "deferring_function", nb::type_slots(slots)).def(nb::init<nb::object>());
    host_array_class = nb::getattr(nb::module_::import_("numpy"), "ndarray").release();
    bind_raw(module, "set_deferral", [](nb::handle for_others, nb::handle for_lacking, nb::handle error_class) {
        answer = for_others.inc_ref();
        answer_for_lacking = for_lacking.inc_ref();
        lacking_type = error_class.inc_ref();
    });
});

}  // namespace

nb::object deferred_answer(PyObject* function, PyObject* arguments, PyObject* keywords) {
    return are_plain(arguments, keywords) ? nb::object() : ask(answer, function, arguments, keywords);
}

nb::object deferred_answer(PyObject* function, std::span<PyObject* const> arguments, PyObject* names) {
    return std::ranges::all_of(arguments, is_plain_argument) ? nb::object() : ask(answer, function, arguments, names);
}

nb::object answer_after(const nb::python_error& failure, PyObject* function, PyObject* arguments, PyObject* keywords) {
    return failure.matches(lacking_type) ? ask(answer_for_lacking, function, arguments, keywords) : nb::object();
}

nb::object answer_after(const nb::python_error& failure, PyObject* function, std::span<PyObject* const> arguments,
                        PyObject* names) {
    return failure.matches(lacking_type) ? ask(answer_for_lacking, function, arguments, names) : nb::object();
}

}  // namespace lazy::python
