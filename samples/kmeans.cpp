// Lloyd's k-means on points scattered round known centres. The distances to all centres are never stored.

#include <cmath>

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

#include "size_argument.hpp"

namespace {

using lazy::lazy_array, lazy::newaxis, lazy::slice;

bool cluster(std::int64_t count) {
    constexpr int clusters = 8;
    constexpr int dimensions = 3;
    constexpr int most_rounds = 100;

    // The true centres are the corners of a cube.
    lazy::random::generator random(1);
    const auto corners =
        10 * (lazy::arange<int>(clusters)(slice(), newaxis) >> lazy::arange<int>(dimensions) & 1).astype<float>();
    const auto points = random.normal<float>(take(corners, random.integers<int>(0, clusters, count), 0));
    lazy_array<float> centres = corners + random.uniform<float>(-3, 3, {clusters, dimensions});
    lazy::eval(points, centres);

    int rounds = 0;
    for (bool moved = true; moved && rounds < most_rounds; ++rounds) {
        const auto nearest = argmin(sum(square(points(slice(), newaxis) - centres), -1), 1);
        lazy::eval(nearest);
        const auto members = (nearest(slice(), newaxis) == lazy::arange(clusters)).astype<float>();
        const auto next = dot(transpose(members), points) / maximum(sum(members, 0), 1)(slice(), newaxis);
        lazy::eval(next);
        moved = !allclose(next, centres);
        centres = next;
    }

    const float error = max(abs(centres - corners)).item();
    fmt::print("{} points, {} rounds: the centres are within {:.4f} of the true ones\n{}\n", count, rounds, error,
               centres);
    keep_result({{"points", points}, {"centres", centres}});
    return rounds < most_rounds && error < 5 / std::sqrt(static_cast<double>(count) / clusters);
}

}  // namespace

int main(int count, char** words) { return run_with_size(count, words, "points", 100, 4'000'000, cluster); }
