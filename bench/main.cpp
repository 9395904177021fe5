// Checks each workload's result, then times it: building the expression, allocating its output, running and waiting.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <fstream>

#include <lazy_array/kernel.hpp>

#include "bench/workload.hpp"

namespace {

using seconds = std::chrono::duration<double>;

/// The median over about half a second of runs.
template <class Run>
double median_seconds(const Run& run) {
    run();
    std::vector<double> times;
    for (double total = 0; times.size() < 7 || (total < 0.5 && times.size() < 2000); total += times.back()) {
        const auto start = std::chrono::steady_clock::now();
        run();
        times.push_back(seconds(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

constexpr const char* yardsticks = R"(
kernel void copy_items(global float4* to, global const float4* from) { to[get_global_id(0)] = from[get_global_id(0)]; }

kernel void copy_chunks(global float16* to, global const float16* from, long share) {
    for (long i = share * get_global_id(0), end = i + share; i < end; ++i) {
#if defined(__clang__) && defined(__SSE2__)
        __builtin_nontemporal_store(from[i], to + i);
#else
        to[i] = from[i];
#endif
    }
}

kernel void touch(global float* to) { to[0] = 1; }
)";

/// Bytes a second of a hand-written copy kernel in the device's best shape, into a buffer that is already there.
double copy_bandwidth(const bench::inputs& in) {
    const bool gpu = lazy::current_device().is_gpu();
    const lazy::kernel copy(yardsticks, gpu ? "copy_items" : "copy_chunks");
    auto target = lazy::zeros<float>(in.size);
    const double time = median_seconds([&] {
        if (gpu) {
            copy({in.size / 4, 256}, target, in.device[0]);
        } else {
            copy({256, 1}, target, in.device[0], in.size / 16 / 256);
        }
        lazy::synchronize();
    });
    bench::expect_samples(target, 0, [&](std::int64_t i) { return in.host[0][i]; });
    return 8.0 * static_cast<double>(in.size) / time;
}

double bare_launch_seconds() {
    const lazy::kernel touch(yardsticks, "touch");
    auto target = lazy::zeros<float>(1);
    return median_seconds([&] {
        touch({1, 1}, target);
        target.item();
    });
}

double time_workload(const bench::workload& work) {
    {
        const bench::results out = work.run();
        lazy::eval(out);
        work.check(out);
    }
    return median_seconds([&] {
        const bench::results out = work.run();
        if (work.reads_result) {
            out[0].item<float>();
        } else {
            lazy::eval(out);
            lazy::synchronize();
        }
    });
}

}  // namespace

int main(int argc, char** argv) try {
    CLI::App app("Times lazy_array's workloads on the device that LAZY_ARRAY_DEVICE selects.");
    std::vector<std::string> chosen;
    int power = 0;
    bool sweeps = false;
    std::string csv_path;
    app.add_option("workloads", chosen, "Only the workloads whose names contain one of these");
    app.add_option("--log2-size", power, "2^N elements; the default is 28 on a GPU and 25 on a CPU")
        ->check(CLI::Range(15, 31));
    app.add_flag("--sweep", sweeps, "Run the sweep over shapes, offsets and types instead");
    app.add_option("--csv", csv_path, "Also write each name and time in milliseconds to this file");
    CLI11_PARSE(app, argc, argv);

    const lazy::device device = lazy::current_device();
    if (power == 0) power = device.is_gpu() ? 28 : 25;
    const bench::inputs in(std::int64_t{1} << power);
    const double copy_rate = copy_bandwidth(in);
    fmt::print("{} ({}), 2^{} elements\ncopy kernel: {:.1f} GB/s; bare launch and read: {:.1f} us\n\n", device.name(),
               device.driver_version(), power, copy_rate / 1e9, bare_launch_seconds() * 1e6);
    fmt::print("{:<22}{:>10}{:>9}{:>9}{:>10}\n", "workload", "ms", "GB/s", "of copy", "launches");
    std::ofstream csv(csv_path);
    int failures = 0;
    for (const auto& [name, make] : sweeps ? bench::sweep_workloads() : bench::standard_workloads()) {
        const auto is_named = [&title = name](const std::string& part) {
            return title.find(part) != std::string::npos;
        };
        if (!chosen.empty() && std::none_of(chosen.begin(), chosen.end(), is_named)) continue;
        try {
            const bench::workload work = make(in);
            const double time = time_workload(work);
            const std::int64_t before = lazy::stats().kernels_launched;
            lazy::eval(work.run());
            fmt::print("{:<22}{:>10.4f}{:>9.1f}{:>8.0f}%{:>10}\n", name, time * 1e3, work.bytes / time / 1e9,
                       100 * work.bytes / time / copy_rate, lazy::stats().kernels_launched - before);
            csv << fmt::format("\"{}\",{}\n", name, time * 1e3);
        } catch (const std::exception& failure) {
            fmt::print("{:<22}FAILED: {}\n", name, failure.what());
            ++failures;
        }
        std::fflush(stdout);
    }
    return failures > 0 ? 1 : 0;
} catch (const std::exception& failure) {
    fmt::print(stderr, "lazy_array_bench: {}\n", failure.what());
    return 1;
}
