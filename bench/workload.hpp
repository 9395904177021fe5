#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <lazy_array/lazy_array.hpp>

namespace bench {

/// Four vectors of uniform numbers in [0.1, 1.1), on the host and on the device.
struct inputs {
    explicit inputs(std::int64_t count);

    std::int64_t size;
    std::vector<std::vector<float>> host;
    std::vector<lazy::lazy_array<float>> device;
};

using results = std::vector<lazy::any_array>;

struct workload {
    /// The least memory traffic of one run.
    double bytes;
    /// Builds the expression, as a user would write it.
    std::function<results()> run;
    /// Compares the results with plain C++, and throws if they differ.
    std::function<void(const results&)> check;
    /// Whether the time runs until the result is on the host, rather than until the device is done.
    bool reads_result = false;
};

struct named_workload {
    std::string name;
    std::function<workload(const inputs&)> make;
};

std::vector<named_workload> standard_workloads();
/// Reductions and maps over many aspect ratios, offsets and types, to look for cliffs.
std::vector<named_workload> sweep_workloads();

/// Throws unless `actual` is within `tolerance` of `expected`, relative to the larger of that and 1.
void expect_near(double actual, double expected, double tolerance);
/// Compares some thousands of an array's elements, the first and last among them, with `expected(flat position)`.
void expect_samples(const lazy::any_array& actual, double tolerance,
                    const std::function<double(std::int64_t)>& expected, std::int64_t samples = 4000);

}  // namespace bench
