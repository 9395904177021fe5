#include "bench/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace bench {

inputs::inputs(std::int64_t count) : size(count), host(4, std::vector<float>(count)) {
    std::mt19937_64 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp): the same inputs in every run
    for (float& x : host[0]) x = 0.1F + static_cast<float>(random() >> 40) * 0x1p-24F;
    for (std::size_t i = 0; i < host.size(); ++i) {
        if (i > 0)
            std::rotate_copy(host[0].begin(), host[0].begin() + 1000 * static_cast<std::int64_t>(i) + 7, host[0].end(),
                             host[i].begin());
        device.push_back(lazy::from_host(host[i]));
    }
}

void expect_near(double actual, double expected, double tolerance) {
    if (std::fabs(actual - expected) <= tolerance * std::max(1.0, std::fabs(expected))) return;
    throw std::runtime_error(fmt::format("a result is {}, but should be {}", actual, expected));
}

void expect_samples(const lazy::any_array& actual, double tolerance,
                    const std::function<double(std::int64_t)>& expected, std::int64_t samples) {
    const std::int64_t size = actual.size();
    std::vector<std::int64_t> positions{size - 1};
    for (std::int64_t i = 0; i < size; i += size / samples | 1) positions.push_back(i);
    const std::vector<double> values = actual.reshape(-1)(positions).to_vector<double>();
    for (std::size_t i = 0; i < positions.size(); ++i) expect_near(values[i], expected(positions[i]), tolerance);
}

}  // namespace bench
