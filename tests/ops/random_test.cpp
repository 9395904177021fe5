#include <array>
#include <cmath>
#include <cstdint>
#include <thread>
#include <vector>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

namespace {

using lazy::lazy_array, lazy::slice, lazy::uint4, lazy::random::generator;
using lazy::test::stats_change;

/// Philox4x32-10 as its paper gives it.
uint4 philox(std::uint64_t position, std::uint64_t stream, std::uint64_t seed) {
    const auto low = [](std::uint64_t bits) { return static_cast<std::uint32_t>(bits); };
    uint4 x{low(position), low(position >> 32), low(stream), low(stream >> 32)};
    std::array key{low(seed), low(seed >> 32)};
    for (int round = 0; round < 10; ++round, key[0] += 0x9e3779b9, key[1] += 0xbb67ae85) {
        const std::uint64_t p = std::uint64_t{0xd2511f53} * x.x;
        const std::uint64_t q = std::uint64_t{0xcd9e8d57} * x.z;
        x = {low(q >> 32) ^ x.y ^ key[0], low(q), low(p >> 32) ^ x.w ^ key[1], low(p)};
    }
    return x;
}

std::uint64_t joined(std::uint32_t high, std::uint32_t low) { return std::uint64_t{high} << 32 | low; }

/// The whole part of `count` times the block, read as a fraction.
std::uint64_t scaled(uint4 block, std::uint64_t count) {
    const __uint128_t carry = __uint128_t{joined(block.w, block.z)} * count >> 64;
    return static_cast<std::uint64_t>((__uint128_t{joined(block.y, block.x)} * count + carry) >> 64);
}

template <class T>
void check_normal_distribution() {
    constexpr int count = 1 << 20;
    const std::vector<T> values = generator(5).normal<T>(3, 2, count).to_vector();
    const double error = 1 / std::sqrt(count);
    for (const double limit : {-3.0, -2.0, -1.0, -0.3, 0.0, 0.5, 1.5, 2.5}) {
        double below = 0;
        for (const T each : values) below += each < 3 + 2 * limit ? 1.0 / count : 0;
        const double expected = std::erfc(-limit / std::sqrt(2)) / 2;
        CHECK(std::abs(below - expected) < 4 * error * std::sqrt(expected * (1 - expected)));
    }
    double correlation = 0;
    for (int i = 1; i < count; ++i) correlation += (values[i] - 3) * (values[i - 1] - 3) / 4 / count;
    CHECK(std::abs(correlation) < 4 * error);
}

}  // namespace

TEST_SUITE("random") {
    TEST_CASE("blocks match the known answers that Random123 publishes") {
        const auto block_at = [](std::uint64_t position, std::uint64_t stream, std::uint64_t seed) {
            generator source(seed, stream);
            source.advance(position);
            const uint4 block = source.blocks().item();
            CHECK(block == philox(position, stream, seed));
            return block;
        };
        CHECK(block_at(0, 0, 0) == uint4{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
        CHECK(block_at(UINT64_MAX, UINT64_MAX, UINT64_MAX) == uint4{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
        CHECK(block_at(0x85a308d3243f6a88, 0x0370734413198a2e, 0x299f31d0a4093822) ==
              uint4{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
    }

    TEST_CASE("each draw is a fixed function of its blocks") {
        constexpr int count = 1003;
        constexpr std::uint64_t start = (std::uint64_t{1} << 32) - 500;
        constexpr std::uint64_t many = 0xc000000000000001;
        generator source(42, 7);
        source.advance(start);
        const auto blocks = source.blocks(count);
        const auto floats = source.random<float>(count);
        const auto doubles = source.uniform(-1, 3, count);
        const auto dice = source.integers<std::int8_t>(-3, 3, count, true);
        const auto large = source.integers<std::uint64_t>(0, many, count);
        const auto whole = source.integers(INT64_MIN, INT64_MAX, count, true);
        const auto halves = source.random<lazy::float16>(count);
        CHECK(source.position() == start + 7 * count);
        lazy::eval(blocks, floats, doubles, dice, large, whole, halves);
        const auto check = [&]<class T>(const lazy_array<T>& drawn, int draw, auto from_block) {
            std::vector<T> expected;
            for (int i = 0; i < count; ++i) expected.push_back(from_block(philox(start + draw * count + i, 7, 42)));
            CAPTURE(draw);
            CHECK(drawn.to_vector() == expected);
        };
        check(blocks, 0, [](uint4 x) { return x; });
        check(floats, 1, [](uint4 x) { return static_cast<float>(x.y >> 8) * 0x1p-24F; });
        check(doubles, 2, [](uint4 x) { return static_cast<double>(joined(x.y, x.x) >> 11) * 0x1p-51 - 1; });
        check(dice, 3, [](uint4 x) { return static_cast<std::int8_t>(scaled(x, 7) - 3); });
        check(large, 4, [](uint4 x) { return scaled(x, many); });
        check(whole, 5, [](uint4 x) { return static_cast<std::int64_t>(joined(x.y, x.x) ^ std::uint64_t{1} << 63); });
        check(halves, 6, [](uint4 x) { return (x.y >> 21) * 0x1p-11; });
    }

    TEST_CASE("the values do not depend on how they are fused") {
        const auto draw = [] { return generator(9).integers<int>(0, 1000, {37, 41}); };
        std::vector<std::int64_t> sums(41);
        for (int i = 0; i < 37 * 41; ++i) sums[i % 41] += static_cast<std::int64_t>(scaled(philox(i, 0, 9), 1000));
        CHECK(sum(draw(), 0).to_vector() == sums);
        CHECK(transpose(draw())(slice(3, 5), -1).to_vector<std::uint64_t>() ==
              std::vector{scaled(philox(36 * 41 + 3, 0, 9), 1000), scaled(philox(36 * 41 + 4, 0, 9), 1000)});
    }

    TEST_CASE("normal draws have the normal distribution") {
        check_normal_distribution<float>();
        check_normal_distribution<double>();
    }

    TEST_CASE("seeds, positions and bounds are arguments") {
        const stats_change change;
        for (int seed = 0; seed < 20; ++seed) {
            generator source(seed);
            source.advance(seed * 1000);
            CHECK(min(source.uniform<float>(seed, seed + 1, 5000)).item() == doctest::Approx(seed).epsilon(0.01));
        }
        CHECK(change.kernels() <= 2);
    }

    TEST_CASE("threads that share a generator never take the same position") {
        generator source(3);
        {
            std::vector<std::jthread> threads(4);
            for (std::jthread& each : threads) {
                each = std::jthread([&source] {
                    for (int round = 0; round < 5000; ++round) source.random(3);
                });
            }
        }
        CHECK(source.position() == 4 * 5000 * 3);
    }

    TEST_CASE("a negative spread in an array throws when the draw is read") {
        const lazy_array<double> spreads{1, -1};
        CHECK_THROWS_AS(generator(3).normal(0, spreads).to_vector(), lazy::value_error);
        CHECK_THROWS_AS(generator(3).uniform(0, spreads).to_vector(), lazy::value_error);
    }

    TEST_CASE("parameters broadcast, and bad ones leave the generator as it was") {
        generator source(3);
        const lazy_array<double> centres{0, 100, 200};
        CHECK(allclose(generator(3).normal(centres), centres, {.atol = 9}));
        CHECK(generator(3).uniform(centres, 300, {2, 3}).shape() == lazy::shape{2, 3});
        CHECK(generator(3).random({0, 4}).to_vector().empty());
        CHECK_THROWS_AS(source.normal(centres, 1, 2), lazy::shape_error);
        CHECK_THROWS_AS(source.normal(0, -1), lazy::value_error);
        CHECK_THROWS_AS(source.uniform(0, INFINITY), lazy::value_error);
        CHECK_THROWS_AS(source.random<int>(3), lazy::type_error);
        CHECK_THROWS_AS(source.random(-3), lazy::shape_error);
        CHECK_THROWS_AS(source.integers(5, 5), lazy::value_error);
        CHECK_THROWS_AS(source.integers<std::uint8_t>(0, 257), lazy::value_error);
        CHECK_THROWS_AS(source.integers(0, 2.5), lazy::type_error);
        CHECK(source.position() == 0);
        CHECK(lazy::random::default_rng().blocks().item() != lazy::random::default_rng().blocks().item());
    }
}
