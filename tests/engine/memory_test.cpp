#include <unistd.h>

#include <fstream>

#include <lazy_array/opencl.hpp>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

using floats = std::vector<float>;

std::int64_t resident_bytes() {
    std::int64_t size = 0;
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> size >> pages;
    return pages * sysconf(_SC_PAGESIZE);
}

/// A context and queue that the application made for itself, on the current device.
struct application {
    application() {
        cl_device_id id = nullptr;
        clGetCommandQueueInfo(native_queue(current_device()), CL_QUEUE_DEVICE, sizeof id, &id, nullptr);
        context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
        queue = clCreateCommandQueue(context, id, 0, nullptr);
    }
    application(const application&) = delete;
    application& operator=(const application&) = delete;
    ~application() {
        clReleaseCommandQueue(queue);
        clReleaseContext(context);
    }

    floats read(cl_mem buffer, std::size_t count) const {
        floats values(count);
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(float), values.data(), 0, nullptr, nullptr);
        return values;
    }

    cl_context context;
    cl_command_queue queue;
};

}  // namespace

TEST_SUITE("memory and devices") {
    TEST_CASE("borrowed memory is read and written where it is, unless it is const") {
        floats host{0, 1, 2, 3};
        std::span<float> tail = std::span(host).subspan(1);
        const stats_change change;
        auto shared = borrow(tail);
        shared += 1;
        CHECK(host_view(std::as_const(shared))[2] == 4);
        CHECK(host == floats{0, 2, 3, 4});
        CHECK(change.peak_bytes() == 0);
        auto fixed = borrow(std::as_const(host));
        fixed(0) = 9;
        CHECK(fixed.to_vector() == floats{9, 2, 3, 4});
        CHECK(host[0] == 0);
    }

    TEST_CASE("writes reach borrowed memory by the next synchronize, or by the array's end") {
        floats host(1000, 1);
        {
            auto shared = borrow(host);
            shared += 1;
            synchronize();
            CHECK(host == floats(1000, 2));
            shared += 1;
        }
        CHECK(host == floats(1000, 3));
    }

    TEST_CASE("an array that is assigned borrowed values does not become borrowed") {
        floats host{0, 1, 2, 3};
        auto own = lazy::zeros<float>(4);
        own(lazy::slice()) = borrow(host);
        own += 1;
        CHECK(own.to_vector() == floats{1, 2, 3, 4});
        CHECK(host == floats{0, 1, 2, 3});
    }

    TEST_CASE("values reach the caller's buffer, and pass through pinned memory") {
        pinned_buffer<float> staging(3);
        std::fill_n(staging.wait().begin(), 3, 2.0F);
        const auto result = staging.upload() + 1;
        CHECK_FALSE(result.is_evaluated());
        staging.download(result);
        CHECK(result.is_evaluated());
        CHECK(staging.wait()[2] == 3);
        floats mine(3);
        result.copy_to(mine);
        CHECK(mine == floats{3, 3, 3});
        CHECK_THROWS_AS(result.copy_to(std::span(mine).first(2)), shape_error);
        CHECK_THROWS_AS(staging.download(zeros<float>(4)), shape_error);
    }

    TEST_CASE("running out of memory frees the pool, then throws, and the array can be tried again") {
        constexpr int count = 1 << 20;
        auto held = from_host(floats(count, 1));
        set_memory_limit(stats().bytes_in_use + 6 * count);
        from_host(floats(count / 2 + count / 4));
        CHECK(stats().bytes_pooled >= 3 * count);
        auto blocker = copy(held + 1);
        const auto wanted = held + 2;
        CHECK_THROWS_WITH_AS(eval(wanted), doctest::Contains("the memory limit"), out_of_memory);
        blocker.release();
        CHECK(wanted.item(7) == 3);
        set_memory_limit(0);
        held.release();
        CHECK_THROWS_AS(eval(zeros<std::uint8_t>(current_device().largest_buffer_bytes() + 1)), out_of_memory);
    }

    TEST_CASE("the pool keeps to its limit and can be emptied") {
        from_host(floats(1000));
        CHECK(stats().bytes_pooled > 0);
        trim();
        CHECK(stats().bytes_pooled == 0);
        set_pool_limit(1000);
        from_host(floats(1000));
        CHECK(stats().bytes_pooled == 0);
        set_pool_limit(current_device().memory_bytes() / 4);
    }

    TEST_CASE("queued writes with no read do not pile up on the host") {
        auto a = from_host(floats(4, 0));
        const auto write = [&](int count) {
            for (int i = 0; i < count; ++i) a(1) += 1;
        };
        write(5000);
        const std::int64_t before = resident_bytes();
        write(200000);
#ifndef __SANITIZE_ADDRESS__
        CHECK(resident_bytes() - before < 16 << 20);
#endif
        CHECK((before > 0 && a.item(1) == 205000));
    }

    TEST_CASE("arrays pass between the queues of a device in order") {
        const device first = current_device();
        const device second = first.new_queue();
        auto x = from_host(floats(1 << 18, 0));
        for (int round = 0; round < 50; ++round) {
            const device_scope scope(round % 2 == 0 ? second : first);
            x = copy(x + 1);
            CHECK(device_of(x) == current_device());
        }
        CHECK(x.to(second).to_vector() == floats(1 << 18, 50));
    }

    TEST_CASE("the application's context, queue and buffers are used as they are") {
        const application mine;
        const auto elsewhere = from_host(floats{10, 20, 30});
        const device adopted = adopt(mine.queue);
        CHECK((adopted == adopt(mine.queue) && native_context(adopted) == mine.context));
        floats start{1, 2, 3};
        cl_mem buffer = clCreateBuffer(mine.context, CL_MEM_COPY_HOST_PTR, 12, start.data(), nullptr);
        CHECK_THROWS_AS(wrap<float>(buffer, 3), device_error);
        CHECK_THROWS_AS(wrap<float>(buffer, 4, adopted), shape_error);
        auto wrapped = wrap<float>(buffer, 3, adopted);
        CHECK_THROWS_WITH_AS(eval(wrapped + elsewhere), doctest::Contains("different devices"), device_error);
        wrapped += elsewhere.to(adopted);
        CHECK(mine.read(buffer, 3) == floats{11, 22, 33});
        auto ours = wrapped * 2;
        CHECK(mine.read(native_buffer(ours), 3) == floats{22, 44, 66});
        clReleaseMemObject(buffer);
    }

    TEST_CASE("a user's own kernel runs on arrays and leaves their copies alone") {
        const kernel add(
            R"(kernel void add(global float4* a, global const float* step, float scale, local float* room) {
            room[get_local_id(0)] = step[get_global_id(0)] * scale;
            a[get_global_id(0)] += room[get_local_id(0)];
        })",
            "add");
        auto points = full(4, float4{1, 0, 0, 0});
        const auto before = points;
        add({4, 2}, points, arange<float>(4), 2.0F, local_memory{8});
        CHECK(points.item(3) == float4{7, 6, 6, 6});
        CHECK(before.item(3) == float4{1, 0, 0, 0});
        CHECK_THROWS_AS(add({4}, points), value_error);
        CHECK_THROWS_AS(kernel("kernel void k() { nonsense }", "k")({1}), compile_error);
    }

    TEST_CASE("a device is found by kind, index or name") {
        const device chosen = current_device();
        CHECK(find_device(chosen.name()) == chosen);
        CHECK(find_device("0") == devices()[0]);
        CHECK_THROWS_WITH_AS(find_device("no such thing"), doctest::Contains(chosen.name().c_str()), device_error);
    }
}
