// Heat spreading through a square plate with insulated edges, by explicit finite differences.

#include <cmath>
#include <numbers>

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

#include "size_argument.hpp"

namespace {

using lazy::none, lazy::slice;

bool simulate(std::int64_t cells) {
    constexpr int steps = 500;
    constexpr double rate = 0.2;

    // A border of ghost cells mirrors the cells beside it. A cosine keeps its shape and only fades.
    const double wavenumber =
        std::numbers::pi * std::ceil(static_cast<double>(cells) / 64) / static_cast<double>(cells);
    const auto wave = cos((lazy::arange<float>(cells + 2) - 0.5) * wavenumber);
    auto u = outer(wave, wave);

    const slice inner(1, -1);
    const slice before(none, -2);
    const slice after(2, none);
    for (int step = 0; step < steps; ++step) {
        u(inner, inner) +=
            rate * (u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after) - 4 * u(inner, inner));
        u(0, slice()) = u(1, slice());
        u(-1, slice()) = u(-2, slice());
        u(slice(), 0) = u(slice(), 1);
        u(slice(), -1) = u(slice(), -2);
    }

    const double fading = std::pow(1 - 4 * rate * (1 - std::cos(wavenumber)), steps);
    const float error = max(abs(u - fading * outer(wave, wave))).item();
    fmt::print("{0} x {0} cells, {1} steps: amplitude {2:.5f}, largest error {3:.1e}\n", cells, steps, fading, error);
    keep_result({{"plate", u}});
    return error < 1e-4;
}

}  // namespace

int main(int count, char** words) { return run_with_size(count, words, "cells along a side", 2, 2048, simulate); }
