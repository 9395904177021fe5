// Times `matmul` and `fft` beside the library that they call, used directly on buffers that are already there. A
// GPU's products call none.
// The arguments are cases, such as matmul:1,2048,2048,2048 (count, rows, depth, columns), dmatmul:... in double,
// fft:65536,1024 or rfft:16,512,512 (count, then the extents that are transformed).
#include <cblas.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <sstream>

#include <lazy_array/opencl.hpp>

#include "bench/linalg/direct_vkfft.hpp"

namespace {

using lazy::lazy_array;
using run = std::function<void()>;

const std::vector<std::string> cpu_cases{"matmul:1,2048,2048,2048", "dmatmul:1,2048,2048,2048", "matmul:64,256,256,256",
                                         "fft:1024,1024"};
const std::vector<std::string> gpu_cases{
    "matmul:1,2048,2048,2048",  "matmul:1,4096,4096,4096",  "matmul:1,8192,8192,8192", "dmatmul:1,2048,2048,2048",
    "dmatmul:1,4096,4096,4096", "dmatmul:1,8192,8192,8192", "matmul:256,256,256,256",  "matmul:1,1048576,64,16",
    "matmul:1,64,1048576,64",   "fft:65536,1024",           "fft:1,16777216",          "fft:16384,1009",
    "fft:4,4096,4096",          "rfft:65536,1024"};

/// Median milliseconds to run and wait. The two take turns, so that noise meets both alike.
std::array<double, 2> medians(const run& first, const run& second) {
    std::vector<double> times[2];
    for (double total = 0; times[0].size() < 15 || (total < 1000 && times[0].size() < 1000);) {
        for (const int side : {0, 1}) {
            const auto start = std::chrono::steady_clock::now();
            (side == 0 ? first : second)();
            lazy::synchronize();
            total += times[side].emplace_back(
                std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
        }
    }
    for (std::vector<double>& each : times) std::ranges::sort(each);
    return {times[0][times[0].size() / 2], times[1][times[1].size() / 2]};
}

void expect_close(const lazy::any_array& ours, const lazy::any_array& theirs) {
    if (!(max(abs(ours - theirs)) <= 1e-4 * max(abs(theirs)))) throw std::runtime_error("the results differ");
}

template <class T>
lazy_array<T> noise(const lazy::shape& extents, int seed) {
    std::vector<T> values(extents.elements());
    std::uint32_t state = seed;
    const auto next = [&] { return static_cast<float>((state = state * 1664525 + 1013904223) >> 8) * 0x1p-24F - 0.5F; };
    for (T& each : values) {
        if constexpr (std::is_floating_point_v<T>) {
            each = next();
        } else {
            each = {next(), next()};
        }
    }
    return lazy::from_host(values, extents);
}

template <class T>
std::array<double, 2> time_on_openblas(const run& ours, const lazy_array<T>& a, const lazy_array<T>& b) {
    const std::vector<T> left = a.to_vector();
    const std::vector<T> right = b.to_vector();
    const auto [count, m, k, n] = std::array{a.shape()[0], a.shape()[1], a.shape()[2], b.shape()[2]};
    std::vector<T> result(count * m * n);
    const auto gemm = std::get < std::is_same_v<T, float> ? 0 : 1 > (std::pair(&cblas_sgemm, &cblas_dgemm));
    const run direct = [&, count = count, m = m, k = k, n = n] {
        for (std::int64_t i = 0; i < count; ++i) {
            gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, &left[i * m * k], k, &right[i * k * n], n, 0,
                 &result[i * m * n], n);
        }
    };
    direct();
    expect_close(matmul(a, b), lazy::from_host(result, {count, m, n}));
    return medians(ours, direct);
}

template <class T>
std::array<double, 2> time_matmul(const lazy::shape& size) {
    if (size.size() != 4) throw std::runtime_error("a product takes four numbers");
    const auto a = noise<T>({size[0], size[1], size[2]}, 1);
    const auto b = noise<T>({size[0], size[2], size[3]}, 2);
    const run ours = [&] { lazy::eval(matmul(a, b)); };
    if (!lazy::current_device().is_gpu()) return time_on_openblas(ours, a, b);
    // One row is a reduction, which shares no code with the tiles.
    const auto product = matmul(a, b);
    lazy::eval(product);
    expect_close(product(-1, -1), matmul(a(-1, -1), b(-1)));
    return {medians(ours, [] {})[0], std::numeric_limits<double>::quiet_NaN()};
}

template <class T>
std::array<double, 2> time_fft(const lazy::shape& size) {
    if (size.size() < 2 || size.size() > 4) throw std::runtime_error("a transform takes two to four numbers");
    constexpr bool is_real = std::is_same_v<T, float>;
    const auto signal = noise<T>(size, 1);
    const lazy::fft::nd_options over{.s = std::span(size).subspan(1)};
    const auto transform = [&] { return is_real ? lazy::fft::rfftn(signal, over) : lazy::fft::fftn(signal, over); };
    auto input = signal;
    auto output = lazy::zeros_like(transform());
    const run direct = bench::direct_vkfft(lazy::native_queue(lazy::current_device()), size, is_real,
                                           lazy::native_buffer(input), lazy::native_buffer(output));
    direct();
    expect_close(transform(), output);
    return medians([&] { lazy::eval(transform()); }, direct);
}

std::array<double, 2> time_case(const std::string& text) {
    std::istringstream stream(text);
    std::string kind;
    std::getline(stream, kind, ':');
    lazy::shape size;
    for (std::string number; std::getline(stream, number, ',');) size.push_back(std::stoll(number));
    if (kind == "matmul") return time_matmul<float>(size);
    if (kind == "dmatmul") return time_matmul<double>(size);
    if (kind == "fft") return time_fft<std::complex<float>>(size);
    if (kind == "rfft") return time_fft<float>(size);
    throw std::runtime_error("the kinds are matmul, dmatmul, fft and rfft");
}

}  // namespace

int main(int argc, char** argv) try {
    const lazy::device device = lazy::current_device();
    std::vector<std::string> cases(argv + 1, argv + argc);
    if (cases.empty()) cases = device.is_gpu() ? gpu_cases : cpu_cases;
    fmt::print("{}\n{:<28}{:>12}{:>12}{:>8}\n", device.name(), "case", "ours, ms", "direct, ms", "ratio");
    for (const std::string& each : cases) {
        const auto [ours, direct] = time_case(each);
        fmt::print("{:<28}{:>12.4f}{:>12.4f}{:>8.2f}\n", each, ours, direct, ours / direct);
        std::fflush(stdout);
    }
} catch (const std::exception& failure) {
    fmt::print(stderr, "linalg_bench: {}\n", failure.what());
    return 1;
}
