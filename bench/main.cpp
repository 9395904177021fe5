// Checks each workload's result, then times it: building the expression, allocating its output, running and waiting.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <fstream>
#include <memory>

#include <lazy_array/kernel.hpp>

#include "bench/timing.hpp"
#include "bench/workload.hpp"

namespace {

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

/// A hand-written copy kernel in the device's best shape, into a buffer that is already there.
std::function<void()> copy_kernel(const bench::inputs& in) {
    const bool gpu = lazy::current_device().is_gpu();
    auto target = std::make_shared<lazy::lazy_array<float>>(lazy::zeros<float>(in.size));
    const auto run = [&in, gpu, target, copy = lazy::kernel(yardsticks, gpu ? "copy_items" : "copy_chunks")] {
        if (gpu) {
            copy({in.size / 4, 256}, *target, in.device[0]);
        } else {
            copy({256, 1}, *target, in.device[0], in.size / 16 / 256);
        }
        lazy::synchronize();
    };
    run();
    bench::expect_samples(*target, 0, [&](std::int64_t i) { return in.host[0][i]; });
    return run;
}

std::function<void()> bare_launch_and_read() {
    return [touch = lazy::kernel(yardsticks, "touch"), target = lazy::zeros<float>(1)]() mutable {
        touch({1, 1}, target);
        target.item();
    };
}

void run_and_wait(const bench::workload& work) {
    const bench::results out = work.run();
    if (work.reads_result) {
        out[0].item<float>();
    } else {
        lazy::eval(out);
        lazy::synchronize();
    }
}

struct footprint {
    std::int64_t launches;
    /// Beyond the inputs.
    std::int64_t peak_bytes;
};

/// It also builds the kernels, so that no time is that of the host standing in for them.
footprint check(const bench::workload& work) {
    lazy::set_host(lazy::host_use::never);
    lazy::reset_peak_bytes();
    const lazy::statistics before = lazy::stats();
    const bench::results out = work.run();
    lazy::eval(out);
    const lazy::statistics after = lazy::stats();
    work.check(out);
    lazy::set_host(lazy::host_use::automatic);
    return {after.kernels_launched - before.kernels_launched, after.peak_bytes - before.bytes_in_use};
}

/// Prints a workload's line, and returns its time.
using reporter = std::function<double(const bench::named_workload&)>;

reporter beside_yardstick(const bench::inputs& in, double seconds) {
    fmt::print("{:<22}{:>10}{:>9}{:>9}{:>11}{:>10}\n", "workload", "ms", "GB/s", "of copy", "copy GB/s", "launches");
    return [&in, seconds, copy = copy_kernel(in), bare = bare_launch_and_read()](const bench::named_workload& named) {
        const bench::workload work = named.make(in);
        const std::int64_t launches = check(work).launches;
        const auto [time, yardstick] =
            bench::time_in_turns([&] { run_and_wait(work); }, work.reads_result ? bare : copy, seconds);
        if (work.reads_result) {
            fmt::print("{:<22}{:>10.4f}   {:.2f} times a bare launch and read\n", named.name, time * 1e3,
                       time / yardstick);
        } else {
            const double rate = work.bytes / time / 1e9;
            const double copy_rate = 8.0 * static_cast<double>(in.size) / yardstick / 1e9;
            fmt::print("{:<22}{:>10.4f}{:>9.1f}{:>8.0f}%{:>11.1f}{:>10}\n", named.name, time * 1e3, rate,
                       100 * rate / copy_rate, copy_rate, launches);
        }
        return time;
    };
}

reporter beside_a_tenth(const bench::inputs& in, double seconds) {
    constexpr std::int64_t whole_rows = 4096;
    const auto tenth =
        std::make_shared<bench::inputs>(std::max(in.size / 10 / whole_rows, std::int64_t{1}) * whole_rows);
    fmt::print("Growth from a tenth of the size, which is {:.2f} times the work\n{:<22}{:>10}{:>13}\n",
               static_cast<double>(in.size) / static_cast<double>(tenth->size), "workload", "time", "peak memory");
    return [&in, tenth, seconds](const bench::named_workload& named) {
        const bench::workload full = named.make(in);
        const bench::workload part = named.make(*tenth);
        const auto full_bytes = static_cast<double>(check(full).peak_bytes);
        const auto part_bytes = static_cast<double>(check(part).peak_bytes);
        const auto [time, part_time] =
            bench::time_in_turns([&] { run_and_wait(full); }, [&] { run_and_wait(part); }, seconds);
        fmt::print("{:<22}{:>10.2f}{:>13.2f}\n", named.name, time / part_time, full_bytes / part_bytes);
        return time;
    };
}

}  // namespace

int main(int argc, char** argv) try {
    CLI::App app("Times lazy_array's workloads on the device that LAZY_ARRAY_DEVICE selects.");
    std::vector<std::string> chosen;
    int power = 0;
    bool sweeps = false;
    bool scales = false;
    double seconds = 0.5;
    std::string csv_path;
    app.add_option("workloads", chosen, "Only the workloads whose names contain one of these");
    app.add_option("--log2-size", power, "2^N elements; the default is 28 on a GPU and 25 on a CPU")
        ->check(CLI::Range(15, 31));
    app.add_flag("--sweep", sweeps, "Run the sweep over shapes, offsets and types instead");
    app.add_flag("--scaling", scales, "Compare each workload with itself at a tenth of the size");
    app.add_option("--seconds", seconds, "How long to time each workload")->check(CLI::Range(0.0, 60.0));
    app.add_option("--csv", csv_path, "Also write each name and time in milliseconds to this file");
    CLI11_PARSE(app, argc, argv);

    const lazy::device device = lazy::current_device();
    if (power == 0) power = device.is_gpu() ? 28 : 25;
    const bench::inputs in(std::int64_t{1} << power);
    fmt::print("{} ({}), 2^{} elements\n\n", device.name(), device.driver_version(), power);
    const reporter report = scales ? beside_a_tenth(in, seconds) : beside_yardstick(in, seconds);
    std::ofstream csv(csv_path);
    int failures = 0;
    for (const bench::named_workload& named : sweeps ? bench::sweep_workloads() : bench::standard_workloads()) {
        const auto is_named = [&](const std::string& part) { return named.name.find(part) != std::string::npos; };
        if (!chosen.empty() && std::none_of(chosen.begin(), chosen.end(), is_named)) continue;
        try {
            csv << fmt::format("\"{}\",{}\n", named.name, report(named) * 1e3);
        } catch (const std::exception& failure) {
            fmt::print("{:<22}FAILED: {}\n", named.name, failure.what());
            ++failures;
        }
        std::fflush(stdout);
    }
    return failures > 0 ? 1 : 0;
} catch (const std::exception& failure) {
    fmt::print(stderr, "lazy_array_bench: {}\n", failure.what());
    return 1;
}
