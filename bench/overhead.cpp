// What a warm evaluation costs on the host, and each size beside Eigen on one core.
#include <dlfcn.h>
#include <fmt/format.h>

#include <Eigen/Core>
#include <array>
#include <vector>

#include <lazy_array/lazy_array.hpp>
#include <lazy_array/opencl.hpp>

#include "bench/timing.hpp"

namespace {

bool drops_launches = false;

using floats = lazy::lazy_array<float>;

void time_host_cost() {
    constexpr int batch = 200;
    lazy::set_host(lazy::host_use::never);
    const floats a = lazy::from_host(std::vector<float>(1024, 1));
    const floats b = lazy::from_host(std::vector<float>(1024, 2));
    const floats c = lazy::from_host(std::vector<float>(1024, 3));
    const auto ten_ops = [&] { return sqrt(a * b + c) * 2 - exp(a - c) / (b + 1); };
    const auto run = [&] {
        for (int i = 0; i < batch; ++i) lazy::eval(ten_ops());
    };
    run();
    drops_launches = true;
    const auto [whole, building] = bench::time_in_turns(
        run,
        [&] {
            for (int i = 0; i < batch; ++i) ten_ops();
        },
        1);
    drops_launches = false;
    lazy::set_host(lazy::host_use::automatic);
    fmt::print("10 ops, all but the driver's launch: {:.2f} us, of which building and freeing the graph: {:.2f} us\n",
               whole / batch * 1e6, building / batch * 1e6);
}

void time_compiled_step() {
    constexpr int batch = 200;
    lazy::set_host(lazy::host_use::never);
    floats u = lazy::from_host(std::vector<float>(1024, 1));
    const floats source = lazy::from_host(std::vector<float>(1024, 2));
    const auto plain = [](auto& field, const auto& heat, auto dt) {
        using lazy::slice, lazy::none;
        const auto in = slice(1, -1);
        field(in) += dt * (field(slice(2, none)) - 2.0F * field(in) + field(slice(none, -2)) + heat(in));
        field(0) = field(1);
    };
    const auto step = lazy::compile(plain);
    const auto calls = [&] {
        for (int i = 0; i < batch; ++i) step(u, source, 0.1F);
    };
    const auto rounds = [&] { step.repeat(batch, u, source, 0.1F); };
    calls();
    drops_launches = true;
    const auto [called, repeated] = bench::time_in_turns(calls, rounds, 1);
    drops_launches = false;
    lazy::set_host(lazy::host_use::automatic);
    fmt::print("a compiled heat step, all but the driver's launches: {:.2f} us a call, {:.2f} us a round of repeat\n",
               called / batch * 1e6, repeated / batch * 1e6);
}

void time_eight_floats() {
    constexpr int batch = 1000;
    const floats a = lazy::from_host(std::vector<float>(8, 1));
    const floats b = lazy::from_host(std::vector<float>(8, 2));
    std::array<float, 8> out{};
    const auto run = [&] {
        for (int i = 0; i < batch; ++i) (2.5F * a + b).copy_to(out);
    };
    fmt::print("2.5 * a + b on 8 floats, from being written to being read: {:.2f} us\n",
               bench::median_seconds(run, 0.3) / batch * 1e6);
}

/// Of one call, from a batch that is long enough for the clock.
double microseconds_of(const auto& work, std::int64_t size) {
    const std::int64_t batch = 1 + (1 << 14) / size;
    const auto run = [&] {
        for (std::int64_t i = 0; i < batch; ++i) work();
    };
    return bench::median_seconds(run, 0.05) / static_cast<double>(batch) * 1e6;
}

template <class Formula>
void time_beside_eigen(const char* name, const Formula& formula) {
    fmt::print("\n{:<22}{:>14}{:>14}\n", name, "lazy_array us", "Eigen us");
    for (std::int64_t size = 1 << 3; size <= 1 << 25; size *= 4) {
        const Eigen::ArrayXf x = Eigen::ArrayXf::Constant(size, 0.5F);
        const Eigen::ArrayXf y = Eigen::ArrayXf::Constant(size, 1.5F);
        Eigen::ArrayXf out(size);
        const floats a = lazy::from_host(x);
        const floats b = lazy::from_host(y);
        const auto ours = [&] {
            lazy::eval(formula(a, b));
            lazy::synchronize();
        };
        const auto eigen = [&] {
            out = formula(x, y);
            asm volatile("" : : "r"(out.data()) : "memory");
        };
        // This builds the kernel, for the sizes that take it.
        lazy::set_host(lazy::host_use::never);
        lazy::eval(formula(lazy::from_host(x), lazy::from_host(y)));
        lazy::set_host(lazy::host_use::automatic);
        fmt::print("{:<22}{:>14.2f}{:>14.2f}\n", size, microseconds_of(ours, size), microseconds_of(eigen, size));
    }
}

}  // namespace

/// The library's launches come here first, so that its own time can be told from the driver's.
extern "C" cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                                         const size_t* global_work_offset, const size_t* global_work_size,
                                         const size_t* local_work_size, cl_uint num_events_in_wait_list,
                                         const cl_event* event_wait_list, cl_event* event) {
    static auto* const real = reinterpret_cast<decltype(&clEnqueueNDRangeKernel)>(dlsym(RTLD_NEXT, __func__));
    if (drops_launches) return CL_SUCCESS;
    return real(command_queue, kernel, work_dim, global_work_offset, global_work_size, local_work_size,
                num_events_in_wait_list, event_wait_list, event);
}

int main() try {
    fmt::print("{}\n", lazy::current_device().name());
    time_host_cost();
    time_compiled_step();
    time_eight_floats();
    time_beside_eigen("2.5 * a + b", [](const auto& a, const auto& b) { return 2.5F * a + b; });
    time_beside_eigen("exp(a) * b", [](const auto& a, const auto& b) { return exp(a) * b; });
} catch (const std::exception& failure) {
    fmt::print(stderr, "overhead: {}\n", failure.what());
    return 1;
}
