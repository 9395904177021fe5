// Apart from the other tests of random numbers, because the GPU schedule would take minutes over it on a CPU.
#include <cmath>
#include <cstdint>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

TEST_SUITE("monte_carlo") {
    TEST_CASE("Monte Carlo over 2^32 samples allocates no array") {
        const lazy::test::stats_change change;
        const auto x = lazy::random::generator(1).random<float>(std::int64_t{1} << 32);
        const auto hits = static_cast<double>(count_nonzero(x * x < 0.25F).item());
        CHECK(std::abs(hits - 0x1p31) < 4 * 0x1p15);
        CHECK(change.peak_bytes() < 1 << 20);
    }
}
