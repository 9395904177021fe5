// Random programs, run on the device and by plain loops. Every op used here has one exact answer.
#include <algorithm>
#include <cmath>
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

struct twin {
    any_array device;
    reference host;
};

class program {
public:
    explicit program(unsigned seed) : random_(seed) {
        const coordinates sizes{1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 31, 33, 64, 100, 257, 1024, 1031, 4099, 70001};
        coordinates extents;
        for (std::int64_t room = 300000, rank = 1 + below(4); rank > 0; --rank) {
            std::int64_t extent = pick(sizes);
            while (extent > room) extent = pick(sizes);
            extents.push_back(extent);
            room /= extent;
        }
        std::shuffle(extents.begin(), extents.end(), random_);
        values_.push_back(input(extents));
        for (int step = 0; step < 12; ++step) values_.push_back(next());
    }

    /// Evaluates the last values together, with the earlier ones let go.
    void check() {
        values_.erase(values_.begin(), values_.end() - 1 - below(4));
        std::vector<any_array> results;
        for (const twin& each : values_) results.push_back(each.device);
        INFO(explain(results));
        eval(results);
        for (const twin& each : values_) CHECK(difference(each.device, each.host) == "");
    }

private:
    std::int64_t below(std::size_t count) {
        tier_scope::switch_at_random();
        return static_cast<std::int64_t>(random_() % count);
    }
    template <class T>
    T pick(const std::vector<T>& choices) {
        return choices[below(choices.size())];
    }
    type_id any_type() {
        using enum type_id;
        return pick<type_id>(
            {bool_, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float32, float32, float64});
    }

    twin input(const coordinates& extents) {
        const type_id type = any_type();
        const reference host = tabulate(type, extents, [&](const coordinates&) {
            return converted(static_cast<exact>(below(801) - 400) / 8, type_id::float64, type);
        });
        return {upload(host), host};
    }

    twin next() {
        const twin a = below(3) > 0 ? values_.back() : pick(values_);
        switch (below(12)) {
            case 0: return cast(a, any_type());
            case 1: return sliced(a);
            case 2: return transposed(a);
            case 3: return reshaped(a);
            case 4: return reduced(a, false);
            case 5: return combined(a, reduced(a, true));
            case 6: return written(a);
            case 7: return gathered(a);
            default: return combined(a, partner(a));
        }
    }

    /// An earlier value or a new input that broadcasts with `a`.
    twin partner(const twin& a) {
        twin earlier = pick(values_);
        if (earlier.host.extents == a.host.extents && below(2) == 0) return earlier;
        coordinates extents(a.host.extents.begin() + (below(3) == 0 ? below(a.host.extents.size() + 1) : 0),
                            a.host.extents.end());
        for (std::int64_t& extent : extents) extent = below(4) == 0 ? 1 : extent;
        if (below(4) > 0) return input(extents);
        std::reverse(extents.begin(), extents.end());
        const twin flipped = input(extents);
        return {flipped.device.transpose(),
                tabulate(flipped.host.type, {extents.rbegin(), extents.rend()}, [&](const coordinates& at) {
                    return flipped.host({at.rbegin(), at.rend()});
                })};
    }

    static twin cast(const twin& a, type_id type) {
        return {a.device.astype(type), tabulate(type, a.host.extents, [&](const coordinates& at) {
                    return converted(a.host(at), a.host.type, type);
                })};
    }

    twin combined(const twin& first, const twin& second) {
        const type_id type = below(2) == 0                       ? any_type()
                             : first.host.type == type_id::bool_ ? type_id::int32
                                                                 : first.host.type;
        const twin a = cast(first, type == type_id::bool_ ? type_id::int16 : type);
        const twin b = cast(second, a.host.type);
        const auto binary = [&](const any_array& device, const auto& on_host, type_id result) {
            return twin{device, tabulate(result, a.host.extents, [&](const coordinates& at) -> exact {
                            const exact x = a.host(at);
                            const exact y = b.host(at);
                            if (a.host.type == type_id::float32)
                                return on_host(static_cast<float>(x), static_cast<float>(y));
                            if (a.host.type == type_id::float64)
                                return on_host(static_cast<double>(x), static_cast<double>(y));
                            const auto wide = static_cast<__int128_t>(x);
                            // Half of the 128 bits suffice, and keep a product from overflowing.
                            const auto bits = static_cast<std::uint64_t>(on_host(wide, static_cast<__int128_t>(y)));
                            return converted(bits, type_id::uint64, result);
                        })};
        };
        const any_array& x = a.device;
        const any_array& y = b.device;
        switch (below(6)) {
            case 0:
                return binary(
                    x - y, [](auto u, auto v) { return u - v; }, a.host.type);
            case 1:
                return binary(
                    x * y + 3, [](auto u, auto v) { return multiplied(u, v) + 3; }, a.host.type);
            case 2:
                return binary(
                    maximum(x, y), [](auto u, auto v) { return u > v || u != u ? u : v; }, a.host.type);
            case 3:
                return binary(
                    x < y, [](auto u, auto v) { return u < v; }, type_id::bool_);
            case 4:
                return binary(
                    where(x >= y || x == 2, x, y + x), [](auto u, auto v) { return u >= v || u == 2 ? u : u + v; },
                    a.host.type);
            default:
                return binary(
                    x + y, [](auto u, auto v) { return u + v; }, a.host.type);
        }
    }

    template <class T>
    static T multiplied(T u, T v) {
        if constexpr (std::is_floating_point_v<T>) {
            return u * v;
        } else {
            return static_cast<std::uint64_t>(u) * static_cast<std::uint64_t>(v);
        }
    }

    struct box {
        detail::index_list items;
        coordinates starts, steps, extents;

        coordinates source(coordinates at) const {
            for (std::size_t axis = 0; axis < at.size(); ++axis) at[axis] = starts[axis] + steps[axis] * at[axis];
            return at;
        }
        void add(std::int64_t start, std::int64_t step, std::int64_t count) {
            const std::int64_t stop = start + step * count;
            items.push_back(stop < 0 ? slice(start, none, step) : slice(start, stop, step));
            starts.push_back(start);
            steps.push_back(step);
            extents.push_back(count);
        }
    };

    box random_box(const coordinates& extents) {
        box chosen;
        for (const std::int64_t extent : extents) {
            const std::int64_t step = pick<std::int64_t>({1, 1, 1, 1, 1, -1, 2, -3, 5});
            const std::int64_t skipped = below(2) * below(std::min<std::int64_t>(extent, 4));
            const std::int64_t count = (extent - skipped + std::abs(step) - 1) / std::abs(step);
            chosen.add(step > 0 ? skipped : extent - 1 - skipped, step, count > 1 ? count - below(2) : 1);
        }
        return chosen;
    }

    static twin part(const twin& a, const box& chosen) {
        return {
            {detail::unchecked, detail::read_part(a.device, chosen.items)},
            tabulate(a.host.type, chosen.extents, [&](const coordinates& at) { return a.host(chosen.source(at)); })};
    }

    twin sliced(const twin& a) { return part(a, random_box(a.host.extents)); }

    /// A private copy, so that the write can go in place, with a box set from a shifted box of the same array.
    twin written(const twin& a) {
        twin target{below(2) == 0 ? upload(a.host) : a.device, a.host};
        const box to = random_box(a.host.extents);
        box from;
        for (std::size_t axis = 0; axis < to.extents.size(); ++axis) {
            const bool stays = below(2) == 0;
            from.add(stays ? to.starts[axis] : 0, stays ? to.steps[axis] : 1, to.extents[axis]);
        }
        twin value = part(target, from);
        if (below(3) > 0) value = cast(combined(value, partner(value)), a.host.type);
        selection<detail::dynamic>(target.device, to.items) = std::move(value.device);
        tabulate(a.host.type, to.extents, [&](const coordinates& at) {
            return target.host.values[target.host.position(to.source(at))] = value.host(at);
        });
        return target;
    }

    twin gathered(const twin& a) {
        if (a.host.extents.empty()) return a;
        const bool is_first = below(2) == 0;
        coordinates extents = a.host.extents;
        std::int64_t& extent = is_first ? extents.front() : extents.back();
        coordinates indices(1 + below(extent + 2));
        for (std::int64_t& index : indices) index = below(2 * extent) - extent;
        const std::int64_t length = std::exchange(extent, indices.size());
        return {is_first ? a.device(indices) : a.device(ellipsis, indices),
                tabulate(a.host.type, extents, [&](coordinates at) {
                    std::int64_t& index = is_first ? at.front() : at.back();
                    index = (indices[index] + length) % length;
                    return a.host(at);
                })};
    }

    twin transposed(const twin& a) {
        coordinates order(a.host.extents.size());
        std::iota(order.begin(), order.end(), 0);
        std::shuffle(order.begin(), order.end(), random_);
        coordinates extents;
        for (const std::int64_t axis : order) extents.push_back(a.host.extents[axis]);
        return {a.device.transpose(order), tabulate(a.host.type, extents, [&](const coordinates& at) {
                    coordinates source(at.size());
                    for (std::size_t axis = 0; axis < at.size(); ++axis) source[order[axis]] = at[axis];
                    return a.host(source);
                })};
    }

    twin reshaped(const twin& a) {
        coordinates extents;
        auto rest = static_cast<std::int64_t>(a.host.values.size());
        for (std::int64_t axis = below(3); axis > 0; --axis) {
            std::int64_t extent = 1 + below(std::min<std::int64_t>(rest, 40));
            while (rest % extent != 0) --extent;
            extents.push_back(extent);
            rest /= extent;
        }
        extents.insert(extents.begin() + below(extents.size() + 1), rest);
        return {a.device.reshape(extents), {a.host.type, extents, a.host.values}};
    }

    twin reduced(const twin& any, bool keepdims) {
        const std::int64_t kind = below(4);
        // Small whole numbers add up exactly in any order.
        const twin a = kind == 0 ? cast(cast(cast(any, type_id::int8), type_id::bool_),
                                        pick<type_id>({type_id::float32, type_id::int64}))
                                 : any;
        const std::size_t rank = a.host.extents.size();
        coordinates chosen;
        coordinates kept = a.host.extents;
        coordinates across(rank, 1);
        coordinates squeezed;
        for (std::size_t axis = 0; axis < rank; ++axis) {
            if (below(2) == 0 || (axis + 1 == rank && chosen.empty())) {
                chosen.push_back(static_cast<std::int64_t>(axis));
                std::swap(kept[axis], across[axis]);
            } else {
                squeezed.push_back(kept[axis]);
            }
        }
        reference host =
            tabulate(kind == 3 ? type_id::int64 : a.host.type, kept, [&](const coordinates& outer) -> exact {
                const std::vector<exact> row = tabulate(a.host.type, across, [&](coordinates at) {
                                                   for (std::size_t axis = 0; axis < rank; ++axis)
                                                       at[axis] += outer[axis];
                                                   return a.host(at);
                                               }).values;
                if (kind == 0) return std::accumulate(row.begin(), row.end(), exact{0});
                auto best = std::find_if(row.begin(), row.end(), [](exact x) { return std::isnan(x); });
                if (best == row.end())
                    best =
                        kind == 1 ? std::max_element(row.begin(), row.end()) : std::min_element(row.begin(), row.end());
                return kind == 3 ? static_cast<exact>(best - row.begin()) : *best;
            });
        if (!keepdims) host.extents = squeezed;
        const reduce_options options{.axis = chosen, .keepdims = keepdims};
        return {kind == 0   ? sum(a.device, options)
                : kind == 1 ? max(a.device, options)
                : kind == 2 ? min(a.device, options)
                            : argmin(a.device, options),
                host};
    }

    std::mt19937 random_;
    std::vector<twin> values_;
};

}  // namespace

TEST_SUITE("random graphs") {
    TEST_CASE("programs of casts, views, broadcasts, gathers, writes and reductions agree with plain loops") {
        for (const unsigned seed : test_seeds(20, 8)) {
            CAPTURE(seed);
            program(seed).check();
        }
    }

    TEST_CASE("they do so on the host too, and with the tier switched at random points") {
        check_on_each_tier(50, 3, [](unsigned seed) {
            CAPTURE(seed);
            program(seed).check();
        });
    }
}
