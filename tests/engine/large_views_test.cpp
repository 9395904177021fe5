// Seeded chains of views of arrays that are large enough for staged tiles, split loops and written-out loops.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <random>

#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

/// An array beside its plain copy. Each step changes both.
struct twins {
    any_array device;
    reference host;

    void permute(std::mt19937& random) {
        coordinates order(host.extents.size());
        std::iota(order.begin(), order.end(), 0);
        for (std::size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[random() % i]);
        coordinates extents;
        for (const std::int64_t axis : order) extents.push_back(host.extents[axis]);
        coordinates from(order.size());
        device = permute_dims(device, order);
        host = tabulate(host.type, extents, [&](const coordinates& at) {
            for (std::size_t i = 0; i < order.size(); ++i) from[order[i]] = at[i];
            return host(from);
        });
    }

    void drop_first_or_flip(std::mt19937& random) {
        const std::size_t axis = random() % host.extents.size();
        const bool flips = host.extents[axis] < 8 || random() % 3 == 0;
        coordinates extents = host.extents;
        extents[axis] -= flips ? 0 : 1;
        device = moveaxis(moveaxis(device, axis, 0)(flips ? slice(none, none, -1) : slice(1, none)), 0, axis);
        host = tabulate(host.type, extents, [&](coordinates at) {
            at[axis] = flips ? extents[axis] - 1 - at[axis] : at[axis] + 1;
            return host(at);
        });
    }

    void join_axes(std::mt19937& random) {
        if (host.extents.size() < 2) return;
        const std::size_t axis = random() % (host.extents.size() - 1);
        host.extents[axis + 1] *= host.extents[axis];
        host.extents.erase(host.extents.begin() + static_cast<std::ptrdiff_t>(axis));
        device = device.reshape(host.extents);
    }

    void sum_axis(std::mt19937& random) {
        const std::size_t axis = random() % host.extents.size();
        coordinates extents = host.extents;
        extents[axis] = 1;
        device = sum(device, {.axis = axis, .keepdims = true});
        host = tabulate(host.type, extents, [&](coordinates at) {
            exact total = 0;
            for (at[axis] = 0; at[axis] < host.extents[axis]; ++at[axis]) total += host(at);
            return total;
        });
    }
};

twins random_array(std::mt19937& random) {
    const coordinates choices{2, 3, 4, 7, 16, 19, 64, 150};
    coordinates extents(2 + random() % 2);
    std::int64_t elements = 1;
    for (std::int64_t& extent : extents) elements *= extent = choices[random() % choices.size()];
    extents.insert(extents.begin() + static_cast<std::ptrdiff_t>(random() % extents.size()), 90'000 / elements + 2);
    const reference host = tabulate(random() % 4 == 0 ? type_id::int64 : type_id::float32, extents,
                                    [&](const coordinates& /*unused*/) { return exact(random() % 50); });
    return {upload(host), host};
}

}  // namespace

TEST_SUITE("large views") {
    TEST_CASE("random permutations, slices, reshapes and sums agree with a plain evaluation") {
        for (unsigned seed = 0; seed < 40; ++seed) {
            CAPTURE(seed);
            std::mt19937 random(seed);
            twins array = random_array(random);
            if (random() % 2 == 0) array.drop_first_or_flip(random);
            array.permute(random);
            for (unsigned joins = random() % 3; joins > 0; --joins) array.join_axes(random);
            if (random() % 4 == 0) array.permute(random);
            if (random() % 3 == 0) array.sum_axis(random);
            for (exact& x : array.host.values) x += 1;
            CHECK(difference(array.device + 1, array.host) == "");
        }
    }

    TEST_CASE("tile and repeat divide no index, and argmax of a ravel still finds the first") {
        const auto a = copy(arange<std::int32_t>(300));
        const auto both = tile(a, 400) * 1000 + repeat(a, 400);
        CHECK(difference(both, tabulate(type_id::int32, {120'000}, [](const coordinates& at) {
                             const std::int64_t repeated = at[0] / 400;
                             return exact(at[0] % 300 * 1000 + repeated);
                         })) == "");
        for (const any_array& one : {any_array(tile(a, 400) + 1), any_array(repeat(a, 400) + 1)})
            CHECK(explain(one, {.source = true}).find("quotient") == std::string::npos);
        auto marks = zeros<float>({300, 400});
        marks(7, 2) = 1.0F;
        marks(3, 9) = 1.0F;
        CHECK(argmax(marks.transpose().reshape(-1)).item() == 2 * 300 + 7);
    }
}
