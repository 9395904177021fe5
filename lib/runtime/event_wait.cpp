// OpenCL's own waits have no time limit, so one that can be interrupted is made of a callback or of polling.
#include "lib/runtime/event_wait.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "lib/core/interruption.hpp"
#include "lib/runtime/opencl.hpp"

namespace lazy::detail {
namespace {

constexpr std::string_view waiting = "waiting for the device";

bool has_ended(cl_event event) {
    cl_int state = CL_COMPLETE;
    check_status(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr), waiting);
    return state <= CL_COMPLETE;
}

struct completion {
    std::mutex mutex;
    std::condition_variable reached;
    bool is_reached = false;
    staging_bytes staging;
};

void CL_CALLBACK note_completion(cl_event /*unused*/, cl_int /*unused*/, void* owned) {
    const std::unique_ptr<std::shared_ptr<completion>> state(static_cast<std::shared_ptr<completion>*>(owned));
    {
        const std::lock_guard lock((*state)->mutex);
        (*state)->is_reached = true;
    }
    (*state)->reached.notify_one();
}

/// On a CPU, polling would take a core from the kernels.
void sleep_until_called(cl_event event, staging_bytes staging) {
    const auto state = std::make_shared<completion>();
    state->staging = std::move(staging);
    auto* const owned = new std::shared_ptr<completion>(state);
    if (clSetEventCallback(event, CL_COMPLETE, note_completion, owned) != CL_SUCCESS) {
        delete owned;
        return;
    }
    const auto is_called_soon = [&] {
        std::unique_lock lock(state->mutex);
        return state->reached.wait_for(lock, interruption_period, [&] { return state->is_reached; });
    };
    // PoCL makes no call for a command that fails.
    while (!is_called_soon() && !has_ended(event)) check_interruption();
}

/// A GPU's driver spins in its own waits too, and is slow to call back. Sleeping adds a hundredth at most.
void poll(cl_event event) {
    const auto start = std::chrono::steady_clock::now();
    for (auto next_check = start + interruption_period; !has_ended(event);) {
        const auto now = std::chrono::steady_clock::now();
        if (now >= next_check) {
            check_interruption();
            next_check = now + interruption_period;
        }
        if (now - start < interruption_period) {
            std::this_thread::yield();
        } else {
            std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>((now - start) / 200, interruption_period));
        }
    }
}

}  // namespace

void wait_for_event(const hardware& device, cl_event event, staging_bytes staging) {
    if (is_interruptible() && !has_ended(event))
        device.traits().is_cpu ? sleep_until_called(event, std::move(staging)) : poll(event);
    check_status(clWaitForEvents(1, &event), waiting);
}

}  // namespace lazy::detail
