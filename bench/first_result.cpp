// The time to the first result of each of several kernels, in a new process, by what the two caches hold.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <functional>

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

namespace {

namespace fs = std::filesystem;
using matrix = lazy::lazy_array<float>;

constexpr std::int64_t side = 256;

/// Each is one kernel.
std::vector<std::function<matrix(const matrix&)>> expressions() {
    return {
        [](const matrix& x) { return x * 2 + 1; },
        [](const matrix& x) { return sum(x * x); },
        [](const matrix& x) { return 0.5 * x * (1 + tanh(0.8 * (x + 0.04 * x * x * x))); },
        [](const matrix& x) { return exp(x) / sum(exp(x), {.axis = 1, .keepdims = true}); },
        [](const matrix& x) { return sqrt(sum(x * x, 0)); },
        [](const matrix& x) { return x + transpose(x); },
        [](const matrix& x) { return max(abs(x - 1), 1); },
        [](const matrix& x) { return where(x > 0, log(x), sin(x)); },
    };
}

template <class Work>
double milliseconds_for(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void measure(std::string_view state) {
    matrix x;
    const double opening = milliseconds_for([&] { x = lazy::from_host(std::vector(side * side, 0.5F), {side, side}); });
    std::vector<double> times;
    for (const auto& expression : expressions()) times.push_back(milliseconds_for([&] { expression(x).to_vector(); }));
    std::sort(times.begin() + 1, times.end());
    fmt::print("{:<22}{:>12.1f}{:>14.1f}{:>14.1f}{:>10}\n", state, opening, times[0], times[times.size() / 2],
               lazy::stats().kernels_compiled);
}

/// Runs `work` in a new process with these directories for our cache and the driver's.
bool in_new_process(const fs::path& ours, const fs::path& drivers, const std::function<void()>& work) {
    std::fflush(stdout);
    if (fork() == 0) {
        for (const char* name : {"POCL_CACHE_DIR", "CUDA_CACHE_PATH"}) setenv(name, drivers.c_str(), 1);
        lazy::set_cache_dir(ours);
        lazy::set_read_only_cache_dirs({});
        lazy::set_host(lazy::host_use::never);
        try {
            work();
        } catch (const lazy::error& failure) {
            fmt::print(stderr, "{}\n", failure.what());
            std::exit(EXIT_FAILURE);
        }
        std::exit(EXIT_SUCCESS);
    }
    int status = 0;
    return wait(&status) > 0 && status == 0;
}

void prewarm() {
    for (const auto& expression : expressions()) lazy::precompile<float>(expression, {side, side});
    fmt::print("{}; milliseconds\n", lazy::current_device().name());
    fmt::print("{:<22}{:>12}{:>14}{:>14}{:>10}\n", "", "open device", "first kernel", "later, median", "compiled");
}

}  // namespace

int main() {
    std::string name = fs::temp_directory_path() / "lazy_array_first_result_XXXXXX";
    if (mkdtemp(name.data()) == nullptr) return EXIT_FAILURE;
    const fs::path root = name;
    const bool succeeded = in_new_process(root / "prewarmed", root / "driver0", prewarm) &&
                           in_new_process(root / "used", root / "driver1", [] { measure("cold"); }) &&
                           in_new_process(root / "empty", root / "driver1", [] { measure("driver's cache warm"); }) &&
                           in_new_process(root / "used", root / "driver2", [] { measure("second process"); }) &&
                           in_new_process(root / "prewarmed", root / "driver3", [] { measure("prewarmed"); });
    fs::remove_all(root);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
