// Heat spreading through a square plate with insulated edges, whose rows are split over the ranks of an MPI job:
//     mpirun -n 4 heat 2048
// It writes the plate to heat.npy, and checks it against the same steps on one device.

#include <fmt/format.h>
#include <lazy_array/mpi.hpp>

#include "../size_argument.hpp"

namespace {

namespace mpi = lazy::mpi;
using lazy::lazy_array, lazy::newaxis, lazy::none, lazy::pad_mode, lazy::slice;

constexpr int steps = 200;
constexpr slice inner(1, -1);

/// A hot ring on a slope.
lazy_array<float> initial_plate(std::int64_t cells) {
    const auto x = lazy::arange<float>(cells) / cells;
    const auto y = x(slice(), newaxis);
    return where(abs(square(x - 0.4) + square(y - 0.5) - 0.1) < 0.03, 1.0f, x * y);
}

/// One step for the cells inside a border of ghost cells.
lazy_array<float> advance(const lazy_array<float>& u) {
    const slice before(none, -2);
    const slice after(2, none);
    return u(inner, inner) +
           0.2 * (u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after) - 4 * u(inner, inner));
}

lazy_array<float> on_one_device(std::int64_t cells) {
    auto u = initial_plate(cells);
    for (int step = 0; step < steps; ++step) u = advance(copy(pad(u, 1, pad_mode::edge)));
    return u;
}

mpi::sharded_array<float> on_all_ranks(std::int64_t cells) {
    const auto plate = mpi::shard(initial_plate(cells));
    auto u = copy(pad(plate.local(), 1));
    auto next = copy(u);
    for (int step = 0; step < steps; ++step) {
        mpi::exchange_halo(u, 1, pad_mode::edge);
        u(slice(), 0) = u(slice(), 1);
        u(slice(), -1) = u(slice(), -2);
        next(inner, inner) = advance(u);
        std::swap(u, next);
    }
    return plate.with_local(u(inner, inner));
}

bool simulate(std::int64_t cells) {
    const auto u = on_all_ranks(cells);
    save("heat.npy", u);

    const float average = mean(u).item();
    const lazy_array<float> whole = gather(u);
    if (mpi::world().rank() != 0) return true;
    const auto different = count_nonzero(whole != on_one_device(cells)).item();
    fmt::print("{0} x {0} cells, {1} steps on {2} ranks: mean {3:.5f}, {4} cells differ from one device's\n", cells,
               steps, mpi::world().size(), average, different);
    return different == 0;
}

}  // namespace

int main(int count, char** words) {
    return mpi::run([&] { return run_with_size(count, words, "cells along a side", 1, 1024, simulate); });
}
