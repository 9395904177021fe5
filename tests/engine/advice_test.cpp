// Each mistake that a profile advises on is planted, beside the same program without it.
#include <fmt/format.h>

#include <lazy_array/lazy_array.hpp>

#include "tests/support/harness.hpp"

using namespace lazy;

namespace {

lazy_array<float> stored_ones(std::size_t length = 100'000) { return from_host(std::vector<float>(length, 1)); }

std::vector<profile_advice> advice_of_kind(const profile& measured, std::string_view kind) {
    std::vector<profile_advice> advice = measured.advice();
    std::erase_if(advice, [&](const profile_advice& each) { return each.kind != kind; });
    return advice;
}

std::string here(int line) { return fmt::format("{}:{}", __FILE__, line); }

}  // namespace

TEST_SUITE("advice") {
    TEST_CASE("a read inside a loop is named, and a read after it, or of a stored value, is not") {
        const auto x = stored_ones();
        const auto stored = stored_ones(1);
        const profile measured;
        const int line = __LINE__ + 2;
        for (int round = 0; round < 10; ++round) {
            CHECK(sum(x).item() == 100'000);
            CHECK(stored.item() == 1);
        }
        CHECK(sum(x).item() == 100'000);
        const auto advice = advice_of_kind(measured, "read");
        REQUIRE(advice.size() == 1);
        CHECK(advice[0].lines == here(line));
        CHECK(advice[0].count == 10);
    }

    TEST_CASE("a float64 constant that widens float32 work is named, and a plain number or astype is not") {
        const auto x = stored_ones();
        const profile measured;
        eval(x * 2.0);
        eval(x.astype<double>() * 2.0);
        CHECK(advice_of_kind(measured, "float64").empty());
        const int line = __LINE__ + 2;
        const auto widened = [&] {
            const label stage("scale");
            return x * full({}, 2.0);
        }();
        eval(widened);
        const auto advice = advice_of_kind(measured, "float64");
        REQUIRE(advice.size() == 1);
        CHECK(advice[0].lines == here(line));
        CHECK(advice[0].label == "scale");
        CHECK(advice[0].text.find("a float64 scalar") != std::string::npos);
    }

    TEST_CASE("a write that copies for another name is named, and one in place is not") {
        auto x = stored_ones();
        const profile measured;
        x(slice(100, 200)) = 2.0F;
        eval(x);
        CHECK(advice_of_kind(measured, "copy").empty());
        const auto before = x;
        const int line = __LINE__ + 2;
        {
            const label stage("write");
            x(slice(100, 200)) = 3.0F;
        }
        eval(x);
        const auto advice = advice_of_kind(measured, "copy");
        REQUIRE(advice.size() == 1);
        CHECK(advice[0].lines == here(line));
        CHECK(advice[0].count == 1);
    }

    TEST_CASE("a loop that is not rolled is named with the reason, and one that is rolled is not") {
        const auto run_loop = [](lazy_array<float>& x) {
            for (int k = 1; k < 600; ++k) x(k) = x(k - 1) * 2;
            synchronize();
        };
        auto own = stored_ones(600 * 64).reshape({600, 64});
        // Where a driver has no rolled kernels, the advice is due here too.
        const std::int64_t before = stats().kernels_launched;
        const profile measured;
        run_loop(own);
        if (stats().kernels_launched - before < 100) CHECK(advice_of_kind(measured, "loop").empty());

        std::vector<float> memory(600 * 64, 1);
        auto borrowed = borrow(std::span(memory), {600, 64});
        const profile second;
        const int line = __LINE__ + 1;
        const label stage("rows");
        run_loop(borrowed);
        const auto advice = advice_of_kind(second, "loop");
        REQUIRE(advice.size() == 1);
        CHECK(advice[0].lines == here(line));
        CHECK(advice[0].count == 599);
        CHECK(advice[0].text.find("borrowed") != std::string::npos);
    }
}
