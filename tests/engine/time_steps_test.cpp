// Time steps as people write them: their values against plain loops, and how many launches and how much memory they
// take.
#include <array>
#include <random>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

using ints = std::vector<int>;
constexpr int rows = 35;
constexpr int columns = 70;
constexpr int cells = rows * columns;
const slice middle(1, -1);
const slice before(none, -2);
const slice after(2, none);

ints noise(int count, unsigned seed) {
    std::mt19937 generator(seed);
    ints values(count);
    for (int& each : values) each = static_cast<int>(generator() % 64);
    return values;
}

/// The position of a cell on a torus.
int at(int row, int column) { return (row + rows) % rows * columns + (column + columns) % columns; }

/// Five populations that move to their neighbours, mix, and turn round at solid cells.
constexpr int down[] = {0, 0, 1, 0, -1};
constexpr int right[] = {0, 1, 0, -1, 0};
constexpr int opposite[] = {0, 3, 4, 1, 2};

ints plain_lattice(ints f, const ints& solid, int steps) {
    for (ints next = f; steps > 0; --steps, f.swap(next)) {
        for (int cell = 0; cell < cells; ++cell) {
            std::array<int, 5> moved{};
            int total = 0;
            for (int k = 0; k < 5; ++k)
                total += moved[k] = f[k * cells + at(cell / columns - down[k], cell % columns - right[k])];
            for (int k = 0; k < 5; ++k)
                next[k * cells + cell] = solid[cell] < 4 ? moved[opposite[k]] : (total * total + 3 * moved[k]) & 63;
        }
    }
    return f;
}

lazy_array<int> rolled(const lazy_array<int>& slab, int k) { return roll(slab, {down[k], right[k]}, {0, 1}); }

lazy_array<int> collide(const lazy_array<int>& moved, const lazy_array<bool>& solid) {
    const auto total = sum(moved, 0).astype<int>();
    return where(solid, moved(from_host(opposite)), (total * total + 3 * moved) & 63);
}

}  // namespace

TEST_SUITE("time steps") {
    TEST_CASE("an interior with fixed borders is one launch a step, of one kernel") {
        constexpr int steps = 60;
        ints want = noise(cells, 1);
        auto u = from_host(want, {rows, columns});
        const stats_change change;
        for (int step = 0; step < steps; ++step) {
            u(middle, middle) = (u(before, middle) + u(after, middle) + 3 * u(middle, before) + u(middle, after)) & 63;
            u(0, slice()) = step;
            u(slice(), -1) = 7;
            const ints old = want;
            for (int cell = 0; cell < cells; ++cell) {
                const int row = cell / columns;
                const int column = cell % columns;
                if (row % (rows - 1) != 0 && column % (columns - 1) != 0)
                    want[cell] = (old[cell - columns] + old[cell + columns] + 3 * old[cell - 1] + old[cell + 1]) & 63;
                if (row == 0) want[cell] = step;
                if (column == columns - 1) want[cell] = 7;
            }
        }
        CHECK(u.to_vector() == want);
        CHECK(change.launches() <= steps);
        CHECK(change.kernels() <= 3);
        CHECK(change.peak_bytes() <= 2 * cells * std::int64_t{sizeof(int)});
    }

    TEST_CASE("a stencil is right wherever its rows end among a group's vectors") {
        for (const std::int64_t columns : {3, 33, 64, 127, 128, 129, 200, 256, 1030}) {
            const std::int64_t width = columns + 2;
            std::vector<float> plain(7 * width);
            for (std::size_t i = 0; i < plain.size(); ++i) plain[i] = static_cast<float>(i * i % 101);
            const auto u = lazy::from_host(plain, {7, width});
            const auto part = [&](int down, int right) {
                return u(slice(down, down + 5), slice(right, right + columns));
            };
            std::vector<float> wanted;
            for (std::int64_t at = width; at < 6 * width; ++at) {
                if (at % width == 0 || at % width > columns) continue;
                wanted.push_back(plain[at - width] + plain[at + width] - plain[at - 1] * plain[at + 1] + plain[at]);
            }
            CHECK((part(0, 1) + part(2, 1) - part(1, 0) * part(1, 2) + part(1, 1)).to_vector() == wanted);
        }
    }

    TEST_CASE("the interior of a stencil over padding has no test and no clamp") {
        const auto x = from_host(noise(cells, 2), {rows, columns});
        for (const pad_mode mode : {pad_mode::constant, pad_mode::edge, pad_mode::wrap, pad_mode::reflect}) {
            const auto padded = pad(x, 1, mode);
            const std::string text = explain(padded(before, middle) + padded(after, after), {.source = true});
            CHECK(kernels_in(text) == 1);
            CHECK(text.find("and its edges") != std::string::npos);
            CHECK(text.find("operations: 2 load, 1 add\n") != std::string::npos);
            CHECK(text.find("load_within") == std::string::npos);
        }
    }

    TEST_CASE("two arrays that feed each other share a pass, whichever is read") {
        constexpr int steps = 40;
        ints a = noise(cells, 3);
        ints b = noise(cells, 4);
        auto u = from_host(a, {rows, columns});
        auto v = from_host(b, {rows, columns});
        const stats_change change;
        for (int step = 0; step < steps; ++step) {
            const auto mixed = u ^ v;
            u ^= (roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + 3 * roll(u, -1, 1) + mixed) & 63;
            v ^= (roll(v, 1, 0) + roll(v, -1, 0) + roll(v, 1, 1) + 5 * roll(v, -1, 1) - mixed) & 63;
            const auto around = [](const ints& old, int cell, int weight) {
                const int row = cell / columns;
                const int column = cell % columns;
                return old[at(row - 1, column)] + old[at(row + 1, column)] + old[at(row, column - 1)] +
                       weight * old[at(row, column + 1)];
            };
            const ints old_a = a;
            const ints old_b = b;
            for (int cell = 0; cell < cells; ++cell) {
                a[cell] ^= (around(old_a, cell, 3) + (old_a[cell] ^ old_b[cell])) & 63;
                b[cell] ^= (around(old_b, cell, 5) - (old_a[cell] ^ old_b[cell])) & 63;
            }
        }
        CHECK(u.to_vector() == a);
        CHECK(v.to_vector() == b);
        CHECK(change.launches() <= steps + 1);
    }

    TEST_CASE("a lattice takes one launch a step, however its populations are held") {
        constexpr int steps = 20;
        const ints start = noise(5 * cells, 5);
        const ints marks = noise(cells, 6);
        const ints want = plain_lattice(start, marks, steps);
        const auto solid = copy(from_host(marks, {rows, columns}) < 4);
        auto f = from_host(start, {5, rows, columns});
        std::vector<lazy_array<int>> slabs;
        for (std::size_t k = 0; k < 5; ++k)
            slabs.push_back(from_host(std::span(start).subspan(k * cells, cells), {rows, columns}));
        const stats_change change;
        SUBCASE("written to slabs") {
            for (int step = 0; step < steps; ++step) {
                for (int k = 0; k < 5; ++k) f(k) = rolled(f(k), k);
                f = collide(f, solid);
            }
        }
        SUBCASE("stacked") {
            for (int step = 0; step < steps; ++step) {
                for (int k = 0; k < 5; ++k) slabs[k] = rolled(f(k), k);
                f = collide(stack(slabs), solid);
            }
        }
        SUBCASE("as separate arrays") {
            for (int step = 0; step < steps; ++step) {
                std::vector<lazy_array<int>> moved;
                for (int k = 0; k < 5; ++k) moved.push_back(rolled(slabs[k], k));
                const auto total = moved[0] + moved[1] + moved[2] + moved[3] + moved[4];
                for (int k = 0; k < 5; ++k)
                    slabs[k] = where(solid, moved[opposite[k]], (total * total + 3 * moved[k]) & 63);
            }
            f = stack(slabs);
        }
        CHECK(f.to_vector() == want);
        CHECK(change.launches() <= steps + 1);
    }

    TEST_CASE("a large stack of slabs is stored at each step, though each source is a ninth of it") {
        auto f = copy(ones<float>({9, 1024, 2048}));
        eval(f);
        for (int step = 0; step < 3; ++step) {
            std::vector<lazy_array<float>> moved;
            for (int k = 0; k < 9; ++k) moved.push_back(roll(f(k), {k % 3 - 1, k / 3 - 1}, {0, 1}));
            const auto all = stack(moved);
            f = all * 0.5f + sum(all, 0);
        }
        const std::string plan = explain(f);
        REQUIRE(plan.starts_with("3 kernels, "));
        // Each step reads and writes 72 MiB, and a little more at the edges.
        CHECK(std::stod(plan.substr(plan.find(',') + 1)) == doctest::Approx(6 * 72).epsilon(0.02));
    }

    TEST_CASE("a loop that writes to a slice of the whole array holds few versions of it") {
        constexpr int count = 64;
        ints shortest = noise(count * count, 9);
        auto distance = from_host(shortest, {count, count});
        const auto others = stats().bytes_in_use;
        reset_peak_bytes();
        for (int k = 0; k < 24; ++k) {
            distance(slice()) = minimum(distance, distance(slice(), slice(k, k + 1)) + distance(k));
            for (int i = 0; i < count * count; ++i)
                shortest[i] = std::min(shortest[i], shortest[i / count * count + k] + shortest[k * count + i % count]);
        }
        CHECK(distance.to_vector() == shortest);
        CHECK(stats().peak_bytes - others <= 2 * count * count * std::int64_t{sizeof(int)});
    }

    TEST_CASE("a reduction that is written to two places is computed once") {
        const ints values = noise(200 * 100, 3);
        const auto terms = from_host(values, {200, 100});
        auto table = from_host(ints(100 * 100), {100, 100});
        const auto largest = max(terms, 0);
        table(7) = largest;
        eval(table);
        CHECK(largest.is_evaluated());
        table(slice(), 7) = largest;
        int expected = 0;
        for (int row = 0; row < 200; ++row) expected = std::max(expected, values[row * 100 + 30]);
        CHECK(table(30, 7).item() == expected);
    }

    TEST_CASE("a write to one slab of a stored array costs that slab") {
        auto f = from_host(noise(5 * cells, 7), {5, rows, columns});
        const stats_change change;
        f(2) = 1;
        CHECK(explain(f).find("in place") != std::string::npos);
        synchronize();
        CHECK(change.peak_bytes() == 0);
    }

    TEST_CASE("a write to an interior that reads no neighbours is in place") {
        ints want = noise(cells, 8);
        auto u = from_host(want, {rows, columns});
        const stats_change change;
        u(middle, middle) += 2;
        synchronize();
        CHECK(u.is_evaluated());
        CHECK(change.peak_bytes() == 0);
        for (int cell = columns; cell < cells - columns; ++cell)
            want[cell] += (cell % columns) % (columns - 1) != 0 ? 2 : 0;
        CHECK(u.to_vector() == want);
    }

    TEST_CASE("a loop that reads a residual stores its sums as it goes, with a fixed set of kernels") {
        const auto run = [](int steps) {
            const ints start = noise(cells, 9);
            auto r = from_host(start);
            auto total = copy(zeros<int>(cells));
            const stats_change change;
            for (int step = 0; step < steps; ++step) {
                r = (r * 5 + 1) & 63;
                total += r;
                CHECK(sum(r).item() > 0);
            }
            const std::int64_t peak = change.peak_bytes();
            ints want(cells);
            for (int cell = 0; cell < cells; ++cell) {
                for (int step = 0, value = start[cell]; step < steps; ++step)
                    want[cell] += value = (value * 5 + 1) & 63;
            }
            CHECK(total.to_vector() == want);
            return std::pair(peak, change.kernels());
        };
        const std::int64_t peak = run(12).first;
        CHECK(run(120) == std::pair(peak, std::int64_t{0}));
        CHECK(peak <= 2 * cells * std::int64_t{sizeof(int)});
    }

    TEST_CASE("a bad index in a read does not spoil an array that is pending beside it") {
        const ints start = noise(cells, 10);
        const auto source = from_host(start);
        auto total = from_host(start);
        total += source;
        CHECK_THROWS_AS(source(source + cells).to_vector(), index_error);
        CHECK(total.to_vector()[5] == 2 * start[5]);
    }

    TEST_CASE("a mask after whole axes selects and writes without a count") {
        const ints values = noise(3 * cells, 11);
        const ints marks = noise(cells, 12);
        const auto mask = copy(from_host(marks, {rows, columns}) < 9);
        auto f = from_host(values, {3, rows, columns});
        const auto g = f + 100;
        const stats_change change;
        f(slice(), mask) = g(slice(), mask);
        ints want = values;
        ints chosen;
        for (int i = 0; i < 3 * cells; ++i) {
            if (marks[i % cells] < 9) chosen.push_back(want[i] += 100);
        }
        CHECK(f.to_vector() == want);
        CHECK(change.launches() == 1);
        CHECK(f(ellipsis, mask).to_vector() == chosen);
        CHECK(f(slice(), mask).shape() == shape{3, std::ssize(chosen) / 3});
        CHECK_THROWS_AS(f(mask, slice()), index_error);
    }
}
