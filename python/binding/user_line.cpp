// Every operator asks for its line, and Python finds a line by decoding a table. So the answers are remembered.
#include "python/binding/user_line.hpp"

#include <array>
#include <cstdint>
#include <string_view>

#include "python/binding/bind.hpp"

namespace lazy::python {
namespace {

/// An instruction, under a label or None.
struct site {
    PyObject* code = nullptr;
    int instruction = 0;
    PyObject* label = nullptr;

    friend bool operator==(const site&, const site&) = default;
};

/// It holds references to its site's objects, so that no others take their addresses. The origin is null in a library.
struct known_site {
    site where;
    const detail::origin* origin = nullptr;
};

/// Under the interpreter's lock. A site replaces any other with its hash.
constinit std::array<known_site, 2048> known_sites;

/// Holds an interned `str`, so that each thread and each coroutine has its own label.
context_variable open_label;

/// As a message is decoded, so that any file's name comes back as it was.
nb::object encoded(nb::handle text) {
    if (nb::object bytes = nb::steal(PyUnicode_EncodeFSDefault(text.ptr())); bytes.is_valid()) return bytes;
    PyErr_Clear();
    return checked(PyUnicode_AsEncodedString(text.ptr(), "ascii", "backslashreplace"));
}

std::string_view view_of(const nb::object& bytes) { return {PyBytes_AsString(bytes.ptr()), nb::len(bytes)}; }

bool is_in_library(nb::handle frame) {
    const nb::handle module = PyDict_GetItemString(nb::getattr(frame, "f_globals").ptr(), "__name__");
    if (!module.is_valid() || !nb::isinstance<nb::str>(module)) return false;
    const nb::object name = encoded(module);
    const std::string_view package = view_of(name).substr(0, view_of(name).find('.'));
    return package == "lazy_array" || package == "numpy";
}

const detail::origin* look_up(PyFrameObject* frame, const site& where) {
    const nb::error_scope pending_error;
    if (is_in_library(reinterpret_cast<PyObject*>(frame))) return nullptr;
    const nb::object label = encoded(where.label == Py_None ? nb::str("") : nb::borrow<nb::str>(where.label));
    const nb::object file = encoded(nb::getattr(where.code, "co_filename"));
    return detail::intern_origin({view_of(label), view_of(file), std::max(PyFrame_GetLineNumber(frame), 0)});
}

const detail::origin* origin_in(PyFrameObject* frame, nb::handle label) {
    const nb::object code = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(frame)));
    const site where{code.ptr(), instruction_of(frame), label.ptr()};
    const auto number_of = [](PyObject* object) { return reinterpret_cast<std::uintptr_t>(object) / sizeof(PyObject); };
    known_site& known =
        known_sites[(number_of(where.code) + number_of(where.label) + where.instruction) % known_sites.size()];
    if (known.where == where) return known.origin;

    const detail::origin* const found = look_up(frame, where);
    code.inc_ref();
    label.inc_ref();
    const site replaced = std::exchange(known, {where, found}).where;
    Py_XDECREF(replaced.code);
    Py_XDECREF(replaced.label);
    return found;
}

const detail::origin* user_origin() {
    const nb::object label = open_label.value_or_none();
    nb::object frame = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
    while (frame.is_valid()) {
        auto* const raw = reinterpret_cast<PyFrameObject*>(frame.ptr());
        if (const detail::origin* const found = origin_in(raw, label)) return found;
        frame = caller_of(raw);
    }
    return nullptr;
}

const module_part part([](nb::module_& module) {
    open_label.create("lazy_array.label");
    module.attr("open_label") = open_label.object();
});

}  // namespace

const detail::origin* enter_user_line() noexcept {
    const detail::origin* const outer = detail::current_origin;
    try {
        if (open_label.object().is_valid()) detail::current_origin = user_origin();
    } catch (const std::exception&) {
        // Memory has run out, which the call itself will report if it matters.
        detail::current_origin = nullptr;
    }
    return outer;
}

}  // namespace lazy::python
