// Random chains of writes, with readers held in between, against plain loops.
#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <random>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/seeds.hpp"
#include "tests/support/tiers.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

using values = std::vector<std::uint32_t>;
using numbers = lazy_array<std::uint32_t>;

constexpr int rows = 12;
constexpr int columns = 400;

/// An array, and what it should hold.
struct twin {
    numbers actual;
    values expected;
};

/// Some rows by some columns, and the positions of those elements.
struct window {
    slice down;
    slice across;
    std::vector<std::size_t> positions;
};

class program {
public:
    explicit program(unsigned seed) : random_(seed) {
        for (int i = 0; i < 2; ++i) {
            values start(static_cast<std::size_t>(rows) * columns);
            for (std::uint32_t& each : start) each = static_cast<std::uint32_t>(below(1000));
            arrays_.push_back({from_host(start, {rows, columns}), start});
        }
    }

    void run(int statements) {
        for (int i = 0; i < statements; ++i) {
            CAPTURE(i);
            twin& target = arrays_[below(2)];
            const twin& source = arrays_[below(2)];
            switch (below(9)) {
                case 0:
                case 1:
                case 2: write_window(target, source); break;
                case 3: write_computed_row(target, source); break;
                case 4: write_picked_rows(target, source); break;
                case 5: write_held(target); break;
                case 6:
                case 7: hold(source); break;
                default: read_one();
            }
        }
        while (!held_.empty()) read_one();
        for (const twin& each : arrays_) REQUIRE(each.actual.to_vector() == each.expected);
    }

private:
    int below(std::size_t limit) {
        tier_scope::switch_at_random();
        return static_cast<int>(random_() % limit);
    }

    std::pair<slice, std::vector<int>> run_of(int count, int extent, int step) {
        const int span = (count - 1) * std::abs(step);
        const int start = below(extent - span) + (step < 0 ? span : 0);
        std::vector<int> taken(count);
        for (int i = 0; i < count; ++i) taken[i] = start + i * step;
        const int stop = taken.back() + step;
        return {stop < 0 ? slice(start, none, step) : slice(start, stop, step), taken};
    }

    /// The few sizes and steps keep the kernels few.
    window window_of(int size) {
        constexpr int heights[] = {1, 3, rows - 1};
        constexpr int widths[] = {columns, 37, columns - 3};
        const auto [down, taken_rows] = run_of(heights[size], rows, size == 1 && below(2) == 0 ? -2 : 1);
        const auto [across, taken_columns] = run_of(widths[size], columns, size == 1 && below(3) == 0 ? 7 : 1);
        window chosen{down, across, {}};
        for (const int row : taken_rows) {
            for (const int column : taken_columns) chosen.positions.push_back(row * columns + column);
        }
        return chosen;
    }

    static twin part_of(const twin& whole, const window& chosen) {
        twin part{whole.actual(chosen.down, chosen.across), {}};
        for (const std::size_t position : chosen.positions) part.expected.push_back(whole.expected[position]);
        return part;
    }

    static void add_into(twin& target, const window& chosen, const twin& value) {
        target.actual(chosen.down, chosen.across) += value.actual;
        for (std::size_t i = 0; i < chosen.positions.size(); ++i)
            target.expected[chosen.positions[i]] += value.expected[i];
    }

    void write_window(twin& target, const twin& source) {
        const int size = below(3);
        add_into(target, window_of(size), part_of(source, window_of(size)));
    }

    /// Adds a row to the one that holds a column's largest element, or to the one before that.
    void write_computed_row(twin& target, const twin& source) {
        const int column = below(columns);
        int largest = 0;
        for (int row = 0; row < rows; ++row) {
            if (source.expected[row * columns + column] > source.expected[largest * columns + column]) largest = row;
        }
        const int back = below(2);
        const auto found = argmax(source.actual(slice(), column));
        const twin value = part_of(source, window_of(0));
        target.actual(back == 0 ? found : found - 1) = value.actual(0) + 1;
        const int row = (largest - back + rows) % rows;
        for (int i = 0; i < columns; ++i) target.expected[row * columns + i] = value.expected[i] + 1;
    }

    void write_picked_rows(twin& target, const twin& source) {
        const std::vector<int> picked{below(rows), below(rows) - rows, below(rows)};
        const twin value = part_of(source, window_of(1));
        target.actual(picked, slice(5, 42)) = value.actual;
        for (std::size_t i = 0; i < value.expected.size(); ++i)
            target.expected[(picked[i / 37] + rows) % rows * columns + 5 + i % 37] = value.expected[i];
    }

    void write_held(twin& target) {
        const auto is_row = [](const twin& each) { return each.expected.size() == columns; };
        if (const auto row = std::ranges::find_if(held_, is_row); row != held_.end())
            add_into(target, window_of(0), *row);
    }

    void hold(const twin& source) {
        const int kind = below(5);
        twin reader = kind == 0 ? source : part_of(source, window_of(below(3)));
        if (kind == 1) {
            reader.actual = reader.actual * 3;
            for (std::uint32_t& each : reader.expected) each *= 3;
        } else if (kind == 2) {
            reader = {max(source.actual), {std::ranges::max(source.expected)}};
        }
        held_.push_back(std::move(reader));
    }

    void read_one() {
        if (held_.empty() || below(4) == 0) return eval(arrays_[below(2)].actual);
        const auto chosen = held_.begin() + below(held_.size());
        REQUIRE(chosen->actual.to_vector() == chosen->expected);
        held_.erase(chosen);
    }

    std::mt19937 random_;
    std::vector<twin> arrays_;
    std::vector<twin> held_;
};

}  // namespace

TEST_SUITE("update programs") {
    TEST_CASE("chains of overlapping, strided and computed writes agree with plain loops") {
        for (const unsigned seed : test_seeds(12, 6)) {
            CAPTURE(seed);
            program(seed).run(40);
        }
    }

    TEST_CASE("they do so on the host too, and with the tier switched at random points") {
        check_on_each_tier(300, 4, [](unsigned seed) {
            CAPTURE(seed);
            program(seed).run(40);
        });
    }
}
