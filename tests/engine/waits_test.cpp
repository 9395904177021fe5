// A thread that waits for its device must not hold up the others.
#define CL_TARGET_OPENCL_VERSION 120
#include <chrono>
#include <future>
#include <thread>

#include <lazy_array/opencl.hpp>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using namespace std::chrono_literals;

namespace {

/// Nothing that is queued on a device runs while this lives.
class stall {
public:
    explicit stall(const device& stalled) : event_(clCreateUserEvent(native_context(stalled), nullptr)) {
        REQUIRE(clEnqueueBarrierWithWaitList(native_queue(stalled), 1, &event_, nullptr) == CL_SUCCESS);
    }
    stall(const stall&) = delete;
    stall& operator=(const stall&) = delete;
    ~stall() {
        clSetUserEventStatus(event_, CL_COMPLETE);
        clReleaseEvent(event_);
    }

private:
    cl_event event_;
};

/// Calls `work`, which ends up waiting for its queue, and has another thread use the graph meanwhile.
void check_others_go_on(const device& own, const std::function<void()>& work) {
    const auto on_own_queue = [&] {
        const device_scope scope(own);
        work();
    };
    // The kernels are built first.
    on_own_queue();
    std::future<void> waiting;
    std::future<std::string> other;
    const stall stalled(own);
    waiting = std::async(std::launch::async, on_own_queue);
    REQUIRE(waiting.wait_for(500ms) == std::future_status::timeout);
    other = std::async(std::launch::async, [] { return explain(arange(4) + 1); });
    CHECK(other.wait_for(60s) == std::future_status::ready);
}

}  // namespace

TEST_SUITE("waits") {
    TEST_CASE("no wait holds the graph's lock") {
        const device own = current_device().new_queue();
        const auto start = [&] {
            const device_scope scope(own);
            return copy(arange(16));
        }();
        SUBCASE("for a backlog of launches") {
            check_others_go_on(own, [&] {
                for (int i = 0; i < 2000; ++i) eval(start + i);
            });
        }
        SUBCASE("for many verdicts on indices") {
            check_others_go_on(own, [&] {
                auto x = start;
                for (int i = 0; i < 100; ++i) eval(x = x(start));
            });
        }
        SUBCASE("for the verdict on a write's operand") {
            check_others_go_on(own, [&] {
                auto x = start;
                x(start) = 1;
                eval(x);
            });
        }
        SUBCASE("for the last use of borrowed memory") {
            check_others_go_on(own, [&] {
                std::vector<int> memory(16);
                const auto doubled = borrow(memory) * 2;
                eval(doubled);
            });
        }
        SUBCASE("for memory to come free") {
            set_memory_limit(stats().bytes_in_use + (1 << 20));
            check_others_go_on(own, [] { CHECK_THROWS_AS(eval(arange(1 << 20)), out_of_memory); });
            set_memory_limit(0);
        }
    }
}
