// Flow past a cylinder in a channel, by the lattice Boltzmann method with nine directions.
// `size` is the channel's height, `scalar` the relaxation time, and `rounds` the number of steps.

#include <array>
#include <vector>

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

#include "named_arguments.hpp"

namespace {

using array = lazy::lazy_array<float>;

constexpr int directions = 9;
constexpr std::array<int, directions> right{0, 1, 0, -1, 0, 1, -1, -1, 1}, down{0, 0, 1, 0, -1, 1, 1, -1, -1};
constexpr std::array<int, directions> opposite{0, 3, 4, 1, 2, 7, 8, 5, 6};
constexpr std::array<float, directions> weight{4.F / 9,  1.F / 9,  1.F / 9,  1.F / 9, 1.F / 9,
                                               1.F / 36, 1.F / 36, 1.F / 36, 1.F / 36};
constexpr float push = 1e-5F;

// Each of these serves both numbers and arrays.
auto is_solid(const auto& y, const auto& x, int height, int width) {
    const auto across = x - width / 4, along = y - height / 2;
    return y == 0 || y == height - 1 || across * across + along * along < height * height / 64;
}

auto equilibrium(const auto& share, const auto& projected, const auto& ux, const auto& uy) {
    return share * (1 + projected + 0.5F * projected * projected - 1.5F * (ux * ux + uy * uy));
}

/// `f` holds a plane of populations for each direction.
array simulate(array f, const arguments& given) {
    const int height = given.size, width = 4 * height;
    const auto [y, x] = meshgrid(lazy::indexing::ij, lazy::arange<int>(height), lazy::arange<int>(width));
    const lazy::lazy_array<bool> solid = is_solid(y, x, height, width);
    const array cx = lazy::from_host(right, {directions, 1, 1}).astype<float>();
    const array cy = lazy::from_host(down, {directions, 1, 1}).astype<float>();
    const array weights = lazy::from_host(weight, {directions, 1, 1});
    const auto reversed = lazy::from_host(opposite);
    lazy::eval(solid);
    for (int step = 0; step < given.rounds; ++step) {
        for (int i = 0; i < directions; ++i) f(i) = roll(f(i), {down[i], right[i]}, {0, 1});
        const array density = sum(f, 0);
        const array ux = sum(f * cx, 0) / density + push, uy = sum(f * cy, 0) / density;
        const array settled = equilibrium(density * weights, 3 * (cx * ux + cy * uy), ux, uy);
        f = where(solid, f(reversed), f - (f - settled) / given.scalar);
        if (given.eval != 0) lazy::eval(f);
    }
    return f;
}

std::vector<float> step_with_loops(const std::vector<float>& f, const arguments& given) {
    const int height = given.size, width = 4 * height, cells = height * width;
    std::vector<float> next(f.size());
    for (int cell = 0; cell < cells; ++cell) {
        const int y = cell / width, x = cell % width;
        std::array<float, directions> arrived{};
        float density = 0, ux = 0, uy = 0;
        for (int i = 0; i < directions; ++i) {
            arrived[i] = f[i * cells + (y - down[i] + height) % height * width + (x - right[i] + width) % width];
            density += arrived[i];
            ux += arrived[i] * static_cast<float>(right[i]);
            uy += arrived[i] * static_cast<float>(down[i]);
        }
        ux = ux / density + push;
        uy /= density;
        for (int i = 0; i < directions; ++i) {
            const float projected = 3 * (static_cast<float>(right[i]) * ux + static_cast<float>(down[i]) * uy);
            const float excess = arrived[i] - equilibrium(density * weight[i], projected, ux, uy);
            next[i * cells + cell] =
                is_solid(y, x, height, width) ? arrived[opposite[i]] : arrived[i] - excess / given.scalar;
        }
    }
    return next;
}

bool compare(const arguments& given) {
    const int height = given.size, width = 4 * height;
    std::vector<float> f;
    for (int i = 0; i < directions; ++i)
        f.insert(f.end(), std::size_t(height) * width, weight[i] * (1 + 0.15F * static_cast<float>(right[i])));
    const array populations = simulate(lazy::from_host(f, {directions, height, width}), given);
    const std::vector<float> result = populations.to_vector();
    keep_result({{"populations", populations}});
    for (int step = 0; step < given.rounds; ++step) f = step_with_loops(f, given);
    const double error = largest_difference(result, f);
    fmt::print("{} x {} cells, {} steps: within {:.1e} of plain loops\n", width, height, given.rounds, error);
    return error < 2e-5;
}

}  // namespace

int main(int count, char** words) {
    return run_with_arguments(count, words, {.size = 128, .scalar = 0.625F, .rounds = 100}, compare);
}
