// A plan serves every offset that passes its guards, so a missing guard gives wrong values and no error. Each random
// program here runs many times with the same structure and other offsets, on the device and by plain loops.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <random>
#include <unordered_map>

#include "lib/graph/walk.hpp"
#include "lib/ops/handles.hpp"
#include "lib/plan/plan.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/seeds.hpp"

using namespace lazy;
using namespace lazy::test;
using detail::flat_graph;
using detail::node_ref;
using detail::plan;
using detail::plan_launch;
using detail::plan_output;
using detail::plan_step;
using detail::structural_key;

namespace {

/// Rows, then columns.
using pair = std::array<std::int64_t, 2>;

struct table {
    pair extents;
    std::vector<std::int64_t> values;

    table(pair size, const auto& element) : extents(size) {
        for (std::int64_t row = 0; row < size[0]; ++row) {
            for (std::int64_t column = 0; column < size[1]; ++column) values.push_back(element(row, column));
        }
    }
    std::int64_t operator()(std::int64_t row, std::int64_t column) const { return values[row * extents[1] + column]; }
};

struct twin {
    any_array device;
    table host;
};

struct window {
    pair extents;
    pair steps;
    pair starts = {};

    std::int64_t at(int axis, std::int64_t position) const { return starts[axis] + steps[axis] * position; }
    slice along(int axis) const {
        const std::int64_t stop = at(axis, extents[axis]);
        return stop < 0 ? slice(starts[axis], none, steps[axis]) : slice(starts[axis], stop, steps[axis]);
    }
};

/// Whatever a plan's key holds comes from `structure_`, and whatever it leaves out from `offsets_`.
class program {
public:
    program(unsigned seed, unsigned round) : structure_(seed), offsets_(round) {
        type_ = pick<type_id>({type_id::int8, type_id::int32, type_id::int32, type_id::float32, type_id::float64});
        extents_ = pick<pair>({{1, 1}, {1, 16}, {1, 67}, {3, 32}, {4, 4}, {5, 3}, {8, 16}, {17, 1}, {20, 24}});
        // In the last of these, a window is most of its array, so that a write may swap buffers.
        const auto room = pick<pair>({{2 * extents_[0] + 6, 2 * extents_[1] + 9},
                                      {2 * extents_[0] + 6, (extents_[1] / 8 + 2) * 16},
                                      {extents_[0] + extents_[0] / 4, extents_[1] + extents_[1] / 4 + 1}});
        for (int i = 0; i < 2; ++i) {
            const table host(room, [&](auto, auto) { return static_cast<std::int64_t>(offsets_() % 101); });
            arrays_.push_back({upload(expected(host)), host});
        }
    }

    /// A result that nothing has evaluated.
    any_array pending_result() {
        if (below(3) == 0) return expression(extents_, 3).device + 1;
        if (below(3) == 0) held_.push_back(arrays_[0]);
        write();
        return arrays_[0].device;
    }

    /// Gives the first difference, or an empty text.
    std::string run() {
        for (std::int64_t statements = 1 + below(3); statements > 0; --statements) statement();
        std::vector<any_array> results;
        for (const twin& each : held_) results.push_back(each.device);
        eval(results);
        held_.insert(held_.end(), arrays_.begin(), arrays_.end());
        std::string found;
        for (const twin& each : held_) found += difference(each.device, expected(each.host));
        return found;
    }

private:
    std::int64_t below(std::int64_t count) { return static_cast<std::int64_t>(structure_() % count); }
    std::int64_t offset_below(std::int64_t count) { return static_cast<std::int64_t>(offsets_() % count); }
    template <class T>
    T pick(const std::vector<T>& choices) {
        return choices[below(std::ssize(choices))];
    }

    reference expected(const table& host) const {
        return {type_, {host.extents[0], host.extents[1]}, {host.values.begin(), host.values.end()}};
    }
    std::int64_t wrapped(std::int64_t value) const {
        return type_ == type_id::int8 ? static_cast<std::int8_t>(value) : value;
    }

    void statement() {
        if (below(3) > 0) return write();
        held_.push_back(below(4) == 0 ? arrays_[0] : expression(extents_, 3));
    }

    void write() { below(4) == 0 ? write_row_at_computed_index() : write_window(); }

    void write_row_at_computed_index() {
        twin& target = arrays_[0];
        const window to = place({1, extents_[1]}, target.host.extents);
        std::vector<int> is_chosen(target.host.extents[0]);
        is_chosen[to.starts[0]] = 1;
        // Only the second of these has to be checked.
        const auto row = below(2) == 0 ? argmax(from_host(is_chosen)) : from_host(coordinates{to.starts[0]}, shape{});
        const twin value = expression(to.extents, static_cast<int>(below(2)));
        target.device(row, to.along(1)) = value.device.reshape(extents_[1]);
        for (std::int64_t column = 0; column < extents_[1]; ++column)
            target.host.values[to.starts[0] * target.host.extents[1] + to.at(1, column)] = value.host(0, column);
    }

    void write_window() {
        twin& target = arrays_[0];
        const window to = place(extents_, target.host.extents);
        twin value = expression(extents_, static_cast<int>(below(3)));
        const bool adds = below(3) == 0;
        if (adds) {
            target.device(to.along(0), to.along(1)) += std::move(value.device);
        } else {
            target.device(to.along(0), to.along(1)) = std::move(value.device);
        }
        for (std::int64_t row = 0; row < extents_[0]; ++row) {
            for (std::int64_t column = 0; column < extents_[1]; ++column) {
                std::int64_t& element = target.host.values[to.at(0, row) * target.host.extents[1] + to.at(1, column)];
                element = wrapped((adds ? element : 0) + value.host(row, column));
            }
        }
    }

    /// Often at an end, aligned, or at or next to the window before it, since those are the edges of guards.
    window place(pair extents, pair room) {
        window chosen{extents, {}};
        for (const int axis : {0, 1}) {
            const auto step = pick<std::int64_t>({1, 1, 1, 1, 1, -1, 2, -2});
            chosen.steps[axis] = std::abs(step) * (extents[axis] - 1) < room[axis] ? step : 1;
            const std::int64_t span = std::abs(chosen.steps[axis]) * (extents[axis] - 1);
            const std::int64_t last = room[axis] - 1 - span;
            const std::array choices{std::int64_t{0},
                                     last,
                                     offset_below(last + 1),
                                     offset_below(last + 1) / 4 * 4,
                                     latest_[axis],
                                     latest_[axis],
                                     latest_[axis],
                                     latest_[axis] + offset_below(3) - 1,
                                     latest_[axis] + (2 * offset_below(2) - 1) * (span + offset_below(2))};
            latest_[axis] = std::clamp<std::int64_t>(choices[offset_below(std::ssize(choices))], 0, last);
            chosen.starts[axis] = latest_[axis] + (chosen.steps[axis] < 0 ? span : 0);
        }
        return chosen;
    }

    twin part(const twin& whole, pair extents) {
        const window from = place(extents, whole.host.extents);
        return {whole.device(from.along(0), from.along(1)),
                {extents, [&](auto row, auto column) { return whole.host(from.at(0, row), from.at(1, column)); }}};
    }

    twin stored(pair extents) {
        const twin& source = arrays_[below(4) / 3];
        const pair room = source.host.extents;
        if (extents[0] <= room[0] && extents[1] <= room[1]) return part(source, extents);
        const twin one = part(source, {extents[0] <= room[0] ? extents[0] : 1, extents[1] <= room[1] ? extents[1] : 1});
        const pair size = one.host.extents;
        return {broadcast_to(one.device, {extents[0], extents[1]}),
                {extents, [&](auto row, auto column) { return one.host(row % size[0], column % size[1]); }}};
    }

    twin subtracted(const twin& a, const twin& b) const {
        return {a.device - b.device, {a.host.extents, [&](auto row, auto column) {
                                          return wrapped(a.host(row, column) - b.host(row, column));
                                      }}};
    }

    static twin transposed(const twin& a) {
        return {a.device.transpose(),
                {{a.host.extents[1], a.host.extents[0]}, [&](auto row, auto column) { return a.host(column, row); }}};
    }

    static twin reshaped(twin a, pair extents) {
        a.device = a.device.reshape({extents[0], extents[1]});
        a.host.extents = extents;
        return a;
    }

    twin expression(pair extents, int depth) {
        if (depth-- == 0) return stored(extents);
        const pair larger{extents[0] + 2, extents[1] + 4};
        switch (below(9)) {
            case 0: return transposed(expression({extents[1], extents[0]}, depth));
            case 1: return stencil(expression(larger, depth), extents);
            case 2: {
                const twin line = reshaped(expression(larger, depth), {1, larger[0] * larger[1]});
                return reshaped(part(line, {1, extents[0] * extents[1]}), extents);
            }
            case 3: return part(padded(expression(extents, depth)), extents);
            case 4: return part(rolled(expression(larger, depth)), extents);
            case 5: return less_row_maxima(extents, depth);
            case 6: return gathered(expression(larger, depth), extents);
            default: {
                const twin first = expression(extents, depth);
                return subtracted(first, expression(extents, depth));
            }
        }
    }

    twin stencil(const twin& source, pair extents) {
        const twin pending = subtracted(source, stored(source.host.extents));
        const twin first = part(pending, extents);
        return subtracted(first, part(pending, extents));
    }

    twin padded(const twin& a) {
        const pair size = a.host.extents;
        const pair before{1 + offset_below(2), 1 + offset_below(7)};
        return {pad(a.device, {{before[0], 3 - before[0]}, {before[1], 8 - before[1]}}, pad_mode::constant, 7),
                {{size[0] + 3, size[1] + 8}, [&](std::int64_t row, std::int64_t column) {
                     row -= before[0];
                     column -= before[1];
                     return row >= 0 && row < size[0] && column >= 0 && column < size[1] ? a.host(row, column) : 7;
                 }}};
    }

    twin rolled(const twin& a) {
        const pair size = a.host.extents;
        const pair shift{below(size[0]), below(size[1])};
        return {roll(a.device, {shift[0], shift[1]}, {0, 1}),
                {size, [&](auto row, auto column) {
                     return a.host((row + size[0] - shift[0]) % size[0], (column + size[1] - shift[1]) % size[1]);
                 }}};
    }

    twin less_row_maxima(pair extents, int depth) {
        const twin rows = expression({extents[0], pick<std::int64_t>({3, extents[1]})}, depth);
        const twin maxima{broadcast_to(max(rows.device, {.axis = 1, .keepdims = true}), {extents[0], extents[1]}),
                          {extents, [&](std::int64_t row, auto) {
                               const auto first = rows.host.values.begin() + row * rows.host.extents[1];
                               return *std::max_element(first, first + rows.host.extents[1]);
                           }}};
        return subtracted(stored(extents), maxima);
    }

    twin gathered(const twin& a, pair extents) {
        const twin rows = part(a, {a.host.extents[0], extents[1]});
        coordinates indices(extents[0]);
        for (std::int64_t& index : indices) index = offset_below(a.host.extents[0]);
        return {rows.device(from_host(indices)),
                {extents, [&](auto row, auto column) { return rows.host(indices[row], column); }}};
    }

    std::mt19937 structure_;
    std::mt19937 offsets_;
    type_id type_;
    pair extents_;
    /// The low corner of the window that was placed last.
    pair latest_ = {};
    std::vector<twin> arrays_;
    std::vector<twin> held_;
};

/// All that running a plan does.
structural_key effects_of(const plan& planned) {
    structural_key key;
    if (planned.update) key.add(planned.update->how, planned.update->slot);
    for (const plan_step& step : planned.steps) {
        describe(step.spec, key);
        key.add_list(step.slots);
        for (const plan_output& output : step.outputs) key.add(output.slot, output.bytes, output.donor);
        for (const plan_launch& launch : step.launches) {
            key.add(launch.groups);
            key.add_list(launch.arguments);
        }
    }
    return key;
}

/// A pending array's graph, as the plan cache and the planner see it.
struct walked {
    structural_key key;
    std::vector<std::int64_t> offsets;
    flat_graph graph;

    explicit walked(const any_array& array) {
        const node_ref root = detail::node_of(array);
        const std::lock_guard lock(detail::graph_mutex());
        detail::walk nodes;
        nodes.run(std::array{root.get()}, detail::keep_held::none);
        nodes.describe(key, offsets);
        graph = nodes.flatten();
    }
};

}  // namespace

TEST_SUITE("replayed plans") {
    TEST_CASE("random programs agree with plain loops wherever their windows lie") {
        constexpr unsigned rounds = 150;
        const std::vector<unsigned> seeds = test_seeds(8, 4);
        unsigned replayed = 0;
        for (const unsigned seed : seeds) {
            CAPTURE(seed);
            for (unsigned round = 0; round < rounds; ++round) {
                CAPTURE(round);
                const stats_change change;
                REQUIRE(program(seed, round).run() == "");
                replayed += change.plans() == 0 ? 1 : 0;
            }
        }
        CHECK(replayed > seeds.size() * rounds / 2);
    }

    // This compiles nothing, so it takes many more programs. It also sees a wrong alignment, which PoCL forgives.
    TEST_CASE("a plan that takes other offsets is the one that planning for them gives") {
        const detail::device_traits traits{.gpu_schedule = std::getenv("LAZY_ARRAY_SCHEDULE") != nullptr};
        constexpr unsigned rounds = 40;
        constexpr unsigned count = 60;
        unsigned moved = 0;
        for (unsigned seed = 0; seed < count; ++seed) {
            CAPTURE(seed);
            std::unordered_map<structural_key, std::vector<plan>, structural_key::hash> plans;
            for (unsigned round = 0; round < rounds; ++round) {
                CAPTURE(round);
                const walked wanted(program(seed, round).pending_result());
                plan fresh = make_plan(wanted.graph, traits);
                std::vector<plan>& earlier = plans[wanted.key];
                const auto taker =
                    std::ranges::find_if(earlier, [&](plan& each) { return try_to_move(each, wanted.offsets); });
                if (taker == earlier.end()) {
                    earlier.push_back(std::move(fresh));
                    continue;
                }
                REQUIRE(effects_of(*taker) == effects_of(fresh));
                ++moved;
            }
        }
        CHECK(moved > count * rounds / 2);
    }

    TEST_CASE("a window that moves past 2^31 or 2^32 gets wider indices") {
        const auto numbers = arange<std::int64_t>(std::int64_t{1} << 33);
        for (const int bit : {4, 30, 31, 32, 8}) {
            for (const std::int64_t start : {(std::int64_t{1} << bit) - 12, (std::int64_t{1} << bit) - 3}) {
                const lazy_array<std::int64_t> part = numbers(slice(start, start + 8));
                std::vector<std::int64_t> expected;
                for (std::int64_t i = 0; i < 8; ++i) expected.push_back(start + i);
                CHECK(part.to_vector() == expected);
            }
        }
    }

    TEST_CASE("a copy between windows is right after either loses its alignment") {
        constexpr int length = 64;
        const auto source = copy(arange<float>(2 * length));
        for (int shift = 0; shift < 25; ++shift) {
            const int from = shift % 5;
            const int to = shift / 5;
            auto target = copy(zeros<float>(2 * length));
            target(slice(to, to + length)) = source(slice(from, from + length));
            std::vector<float> expected(std::size_t{2} * length);
            std::iota(expected.begin() + to, expected.begin() + to + length, static_cast<float>(from));
            CHECK(target.to_vector() == expected);
        }
    }

    TEST_CASE("a short run of a transposed array is right within a row and across rows, in both directions") {
        constexpr int side = 7;
        const auto square = copy(arange<int>(side * side).reshape({side, side}));
        for (const int step : {1, -1, 3, -3}) {
            for (int round = 0; round < 30; ++round) {
                // The first run lies within one row, or in as few as it can.
                const int start = step > 0 ? round : side * side - 1 - round;
                const lazy_array<int> run = ravel(square.transpose())(slice(start, start + 4 * step, step));
                std::vector<int> expected;
                for (int at = start; expected.size() < 4; at += step) expected.push_back(at % side * side + at / side);
                CHECK(run.to_vector() == expected);
            }
        }
    }

    TEST_CASE("a long run of a transposed array is right whether or not it starts with a row") {
        constexpr std::int64_t side = 260;
        constexpr std::int64_t length = 256 * side;
        const auto square = copy(arange<int>(side * side).reshape({side, side}));
        for (const std::int64_t start : coordinates{0, side, 1, 3 * side, side + 7, 2 * side - 1, 0}) {
            CAPTURE(start);
            const std::vector<int> values = (ravel(square.transpose())(slice(start, start + length)) + 1).to_vector();
            std::int64_t wrong = 0;
            for (std::int64_t i = 0; i < length; ++i)
                wrong += values[i] != (start + i) % side * side + (start + i) / side + 1 ? 1 : 0;
            CHECK(wrong == 0);
        }
    }
}
