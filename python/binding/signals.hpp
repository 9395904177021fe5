#pragma once

#include "lib/core/interruption.hpp"

// Python's signal handlers run while the main thread waits for the device or its compiler, as they do in its own
// blocking calls. One that raises ends the wait.
namespace lazy::python {

/// Call it when the module is imported.
void watch_signals();

/// For a call of the engine that this thread is about to make. It holds the interpreter's lock.
detail::interruption_policy signal_policy() noexcept;

/// Makes what the handler raised Python's pending exception, once `detail::interrupted` has been caught.
void raise_interruption() noexcept;

/// While one lives, a handler that touched the array being written would wait for ever, so only Ctrl-C is heeded.
class write_in_progress {
public:
    write_in_progress() noexcept;
    write_in_progress(const write_in_progress&) = delete;
    write_in_progress& operator=(const write_in_progress&) = delete;
    ~write_in_progress();
};

}  // namespace lazy::python
