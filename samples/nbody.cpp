// Gravity between all pairs of bodies, each a float4 of position and mass. No table of pairs is stored.

#include <cmath>

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

#include "size_argument.hpp"

namespace {

using lazy::float4, lazy::lazy_array, lazy::newaxis, lazy::slice;

constexpr float4 spatial{1, 1, 1, 0};
constexpr double softening = 0.01;

/// From each body, down the rows, to each other one.
lazy_array<float4> separations(const lazy_array<float4>& bodies) {
    return (bodies - bodies(slice(), newaxis)) * spatial;
}

lazy_array<float4> accelerations(const lazy_array<float4>& bodies) {
    const auto apart = separations(bodies);
    const auto closeness = rsqrt(dot(apart, apart) + softening);
    return sum(apart * (bodies[&float4::w] * pow(closeness, 3)), 1);
}

struct energies {
    float kinetic;
    float potential;
};

energies measure(const lazy_array<float4>& bodies, const lazy_array<float4>& velocities) {
    const auto mass = bodies[&float4::w];
    const auto apart = separations(bodies);
    return {sum(mass * dot(velocities, velocities)).item() / 2,
            -sum(outer(mass, mass) * rsqrt(dot(apart, apart) + softening)).item() / 2};
}

bool simulate(std::int64_t count) {
    constexpr int steps = 50;
    constexpr double time_step = 0.01;

    lazy::random::generator random(7);
    const auto coordinate = [&] { return random.uniform<float>(-1, 1, count); };
    const auto x = coordinate();
    const auto y = coordinate();
    auto bodies = lazy::pack<float4>(x, y, coordinate(), 1 / static_cast<double>(count));
    auto velocities = lazy::pack<float4>(-y, x, 0, 0) * 0.2;
    lazy::eval(bodies, velocities);
    const energies start = measure(bodies, velocities);

    for (int step = 0; step < steps; ++step) {
        bodies += velocities * (time_step / 2);
        lazy::eval(bodies);
        velocities += accelerations(bodies) * time_step;
        bodies += velocities * (time_step / 2);
        lazy::eval(bodies, velocities);
    }

    // The cloud falls inward: what it gains in motion it must lose in potential.
    const energies end = measure(bodies, velocities);
    const float gained = end.kinetic - start.kinetic;
    const float lost = start.potential - end.potential;
    fmt::print("{} bodies, {} steps: kinetic energy rose by {:.6f}, potential energy fell by {:.6f}\n", count, steps,
               gained, lost);
    keep_result({{"bodies", bodies}});
    return std::abs(gained - lost) < 0.01 * std::abs(gained);
}

}  // namespace

int main(int count, char** words) { return run_with_size(count, words, "bodies", 16, 8192, simulate); }
