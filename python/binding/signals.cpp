#include "python/binding/signals.hpp"

#include <nanobind/nanobind.h>
#include <pthread.h>

#include <csignal>
#include <memory>
#include <utility>

#include "lib/graph/node.hpp"
#include "lib/runtime/process_life.hpp"

namespace lazy::python {
namespace {

namespace nb = nanobind;

unsigned long main_thread = 0;
// Only the main thread uses these.
int writes_in_progress = 0;
/// What a handler has raised, on its way out of the engine.
nb::python_error* raised = nullptr;

bool is_main_thread() { return PyThread_get_thread_ident() == main_thread; }

/// The interpreter's lock must not be taken under the engine's, and a change of the graph not be left half made.
bool is_graph_locked() {
    pthread_mutex_t* const mutex = detail::graph_mutex().native_handle();
    if (pthread_mutex_trylock(mutex) != 0) return true;
    pthread_mutex_unlock(mutex);
    return false;
}

/// Does what Python's own handler of SIGINT would, if that is the handler, and runs no code of the program's.
void heed_ctrl_c() {
    const nb::object signals = nb::module_::import_("_signal");
    if (signals.attr("getsignal")(SIGINT).is(signals.attr("default_int_handler")) && PyOS_InterruptOccurred() != 0) {
        PyErr_SetNone(PyExc_KeyboardInterrupt);
        throw nb::python_error();
    }
}

/// The engine drops a failure of an evaluation that nobody has asked for, so the interpreter asks for it too.
int raise_if_dropped(void* /*unused*/) {
    if (raised == nullptr) return 0;
    raise_interruption();
    return -1;
}

bool has_handler_raised(bool may_reenter) {
    if (is_graph_locked()) return false;
    if (raised != nullptr) return true;
    const nb::gil_scoped_acquire acquired;
    try {
        if (!may_reenter || writes_in_progress > 0) {
            heed_ctrl_c();
        } else if (PyErr_CheckSignals() != 0) {
            throw nb::python_error();
        }
        return false;
    } catch (nb::python_error& exception) {
        raised = new nb::python_error(std::move(exception));  // NOLINT(bugprone-throw-keyword-missing)
        Py_AddPendingCall(raise_if_dropped, nullptr);
        return true;
    }
}

}  // namespace

void watch_signals() {
    main_thread = nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
    pthread_atfork(nullptr, nullptr, [] { main_thread = PyThread_get_thread_ident(); });
    Py_AtExit(detail::leave_abandoned_work_at_exit);
}

detail::interruption_policy signal_policy() noexcept { return {is_main_thread() ? has_handler_raised : nullptr}; }

void raise_interruption() noexcept {
    const std::unique_ptr<nb::python_error> exception(std::exchange(raised, nullptr));
    exception ? exception->restore() : PyErr_SetNone(PyExc_KeyboardInterrupt);
}

write_in_progress::write_in_progress() noexcept {
    if (is_main_thread()) ++writes_in_progress;
}

write_in_progress::~write_in_progress() {
    if (is_main_thread()) --writes_in_progress;
}

}  // namespace lazy::python
