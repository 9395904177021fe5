#include <algorithm>
#include <cmath>
#include <list>
#include <numeric>
#include <set>

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

#include "lib/prewarm/lines.hpp"
#include "lib/prewarm/manifest.hpp"
#include "lib/prewarm/summary.hpp"
#include "tests/cache/temporary_cache.hpp"

using lazy::lazy_array, lazy::slice;
using namespace lazy::test;

namespace {

struct strict_scope {
    strict_scope() { lazy::set_strict(true); }
    strict_scope(const strict_scope&) = delete;
    strict_scope& operator=(const strict_scope&) = delete;
    ~strict_scope() { lazy::set_strict(false); }
};

std::string refusal_of(const lazy::any_array& array) {
    const strict_scope strict;
    try {
        lazy::eval(array);
    } catch (const lazy::compile_error& failure) {
        return failure.what();
    }
    return "evaluated";
}

std::vector<int> pattern(std::int64_t count) {
    std::vector<int> values(count);
    for (std::int64_t i = 0; i < count; ++i) values[i] = static_cast<int>(i * 7 % 13);
    return values;
}

/// Reduces along both axes and broadcasts both results back.
lazy_array<std::int64_t> centred(const lazy_array<int>& m) {
    return m - sum(m, {.axis = 1, .keepdims = true}) + max(m, 0);
}

void check_centred(std::int64_t rows, std::int64_t columns) {
    const std::vector<int> values = pattern(rows * columns);
    std::vector<std::int64_t> sums(rows);
    std::vector<int> largest(columns);
    for (std::int64_t i = 0; i < rows * columns; ++i) {
        sums[i / columns] += values[i];
        largest[i % columns] = std::max(largest[i % columns], values[i]);
    }
    std::vector<std::int64_t> expected(values.size());
    for (std::int64_t i = 0; i < rows * columns; ++i)
        expected[i] = values[i] - sums[i / columns] + largest[i % columns];
    CHECK_MESSAGE(centred(lazy::from_host(values, {rows, columns})).to_vector() == expected, rows, " by ", columns);
}

}  // namespace

/// Evaluates a shared expression, one of its own size, and a whole kernel.
CHILD_PROGRAM(recorded_program) {
    auto shared = lazy::from_host(std::vector<int>(5, 123456789)) + 987654321;
    const auto own = lazy::from_host(pattern(std::stoi(args.at(0)))) + 1;
    lazy::eval(shared);
    lazy::eval(own);
    lazy::kernel("kernel void halve(global int* x) { x[get_global_id(0)] /= 2; }", "halve")({5}, shared);
    return shared.to_vector()[4] == 555555555 ? 0 : 1;
}

TEST_SUITE("precompile") {
    TEST_CASE_FIXTURE(temporary_cache, "a formula needs no memory to compile, and then no compile, in place or not") {
        using namespace lazy::placeholders;
        const auto formula = _1 * _2 - _1;
        lazy::reset_peak_bytes();
        lazy::precompile<int, int>(formula, {100'000'000}, {100'000'000});
        CHECK(lazy::stats().peak_bytes == lazy::stats().bytes_in_use);
        const strict_scope strict;
        for (const int size : {1, 3, 16, 100'003}) {
            const auto kept = lazy::from_host(pattern(size));
            const int last = pattern(size).back();
            CHECK(formula(kept, lazy::from_host(pattern(size))).to_vector().back() == last * last - last);
            auto spent = lazy::from_host(pattern(size));
            spent = formula(spent, kept);
            CHECK(spent.to_vector().back() == last * last - last);
        }
    }

    TEST_CASE_FIXTURE(temporary_cache, "general kernels give the right values where the plan would be another") {
        lazy::precompile<int>(centred, {64, 64});
        const strict_scope strict;
        for (const std::int64_t rows : {2, 5, 64, 301}) {
            for (const std::int64_t columns : {2, 3, 17, 64, 1001}) check_centred(rows, columns);
        }
        check_centred(2, 70'001);
        check_centred(70'001, 3);
    }

    TEST_CASE_FIXTURE(temporary_cache, "a lambda may write, read and select, and what it captures is unharmed") {
        const auto captured = lazy::from_host(pattern(4)) * 3;
        const auto steps = [&](lazy_array<int>& x) {
            x(slice(0, 4)) = captured;
            const int total = max(x).item();
            return lazy_array<int>(x(x < total));
        };
        lazy::precompile<int>(steps, {1000});
        {
            const strict_scope strict;
            lazy_array<int> x{1, 1, 1, 1, 30, 9, 2};
            CHECK(steps(x).to_vector() == std::vector{0, 21, 3, 24, 9, 2});
        }
        CHECK(captured.to_vector() == std::vector{0, 21, 3, 24});
    }

    TEST_CASE("recording an algorithm leaves real what its operator has captured") {
        const scratch_directory scratch;
        const auto sums = cumsum(lazy_array<int>{1, 2, 3});
        const lazy_array<int> limit = sums(2).astype<int>();
        lazy::set_record(scratch / "app.manifest");
        const auto capped =
            lazy::inclusive_scan(lazy_array<int>{4, 1, 3}, [&](auto a, auto b) { return minimum(a + b, limit); });
        CHECK(capped.to_vector() == std::vector{4, 5, 6});
        lazy::set_record("");
        CHECK(sums.to_vector() == std::vector<std::int64_t>{1, 3, 6});
        CHECK(read_file(scratch / "app.manifest").find(R"("name":"scan")") != std::string::npos);
    }

    TEST_CASE_FIXTURE(temporary_cache, "in strict mode the operations of one graph serve any other") {
        lazy::precompile<int>([](const auto& m) { return m - max(m, 0) + roll(m, 3, 1); }, {8, 8});
        const strict_scope strict;
        for (const auto& [rows, columns] : {std::pair{1, 5}, {7, 2}, {33, 40}}) {
            std::vector<int> expected = pattern(std::int64_t{rows} * columns);
            auto m = lazy::from_host(expected, {columns, 1, rows}).transpose();
            for (int round = 0; round < 9; ++round) {
                m = roll(m, 1, 2) + m - max(m, {.axis = 2, .keepdims = true});
                const std::vector<int> old = expected;
                for (int i = 0; i < rows * columns; ++i) {
                    int largest = INT32_MIN;
                    for (int column = 0; column < columns; ++column)
                        largest = std::max(largest, old[column * rows + i % rows]);
                    expected[i] = old[(i + rows * (columns - 1)) % (rows * columns)] + old[i] - largest;
                }
            }
            CHECK(m.transpose().to_vector() == expected);
        }
    }

    TEST_CASE_FIXTURE(temporary_cache, "a divisor or an exponent that shapes a kernel has a general twin") {
        const std::vector<float> values{0.3F, 7, 1e-3F, 123.5F};
        const auto x = lazy::from_host(values);
        const auto check = [&](const lazy_array<float>& result, const auto& of_one) {
            std::vector<float> expected;
            std::ranges::transform(values, std::back_inserter(expected), of_one);
            CHECK(result.to_vector() == expected);
        };
        lazy::precompile<float>([](const auto& a) { return a / 64 - a; }, {100});
        lazy::precompile<float>([](const auto& a) { return pow(a, 0.8) / 10; }, {100});
        const strict_scope strict;
        for (const float divisor : {100.F, 0.5F, 1.F, 3.F}) {
            const std::int64_t launched = lazy::stats().kernels_launched;
            check(x / divisor - x, [&](float each) { return each / divisor - each; });
            CHECK(lazy::stats().kernels_launched == launched + 1);
        }
        check(pow(x, 0.5) / 4, [](float each) { return std::sqrt(each) / 4; });
        check(pow(x, 3) / 4, [](float each) { return each * each * each / 4; });
        check(pow(x, -1) / 4, [](float each) { return 1 / each / 4; });
    }

    TEST_CASE_FIXTURE(temporary_cache, "strict mode names the expression, the line and the cause, and loses nothing") {
        const auto x = lazy::from_host(std::vector<std::uint16_t>{1, 2, 3});
        const auto simple = (x * x) ^ x;
        CHECK(refusal_of(simple).find("bitwise_xor(a * a, a) with a=uint16[3]") != std::string::npos);
        CHECK(refusal_of(simple).find(folder.string()) != std::string::npos);
        CHECK(simple.to_vector() == std::vector<std::uint16_t>{0, 6, 10});
        CHECK(refusal_of(x * x * x).find("never prewarmed") != std::string::npos);

        lazy::precompile<std::uint16_t>([](const auto& a) { return a + a; }, {3});
        auto looped = x;
        for (int round = 0; round < 40; ++round) looped = looped + x;
        const int line = __LINE__ + 2;
        looped = [&] {
            const lazy::label stage("correction");
            return looped - x;
        }();
        const std::string message = refusal_of(looped + x);
        INFO(message);
        CHECK(message.find("no subtract of uint16 was prewarmed") != std::string::npos);
        CHECK(message.find(fmt::format("precompile_test.cpp:{},", line)) != std::string::npos);
        CHECK(std::ranges::count(message, '\n') == 3);
        CHECK(message.size() < 700);

        const strict_scope strict;
        CHECK_THROWS_WITH(lazy::kernel("kernel void idle() {}", "idle")({1}),
                          doctest::Contains("compiling kernel idle"));
    }

    TEST_CASE("processes record to one manifest at once: each line once, and no data") {
        const scratch_directory scratch;
        const environment recording{{"LAZY_ARRAY_RECORD", scratch / "app.manifest"}};
        write_file(scratch / "app.manifest", "# no line end");
        REQUIRE(run(child("recorded_program", {"10"})).status == 0);
        std::list<process> programs;
        for (int i = 0; i < 8; ++i)
            programs.emplace_back(child("recorded_program", {std::to_string(10 + i / 2)}), recording);
        for (process& each : programs) CHECK(each.wait().status == 0);

        const std::string text = read_file(scratch / "app.manifest");
        std::multiset<std::string> found;
        for (const auto& line : lazy::detail::lines_of(text)) {
            const auto entry = lazy::detail::read_entry(line.text);
            found.insert(entry.graph.nodes.empty() ? entry.kernel_name : lazy::detail::summary_of(entry.graph));
        }
        std::multiset<std::string> expected{"halve"};
        for (const int size : {5, 10, 11, 12, 13}) expected.insert(fmt::format("a + scalar with a=int32[{}]", size));
        CHECK(found == expected);
        CHECK(text.find("123456789") == std::string::npos);
        CHECK(text.find("987654321") == std::string::npos);

        const process_result unwritable =
            run(child("recorded_program", {"10"}), {{"LAZY_ARRAY_RECORD", "/dev/null/x"}});
        CHECK(unwritable.status == 0);
        CHECK(std::ranges::count(unwritable.errors, '\n') == 1);
    }

    TEST_CASE("recording can start late, and a walk through sizes does not fill the manifest") {
        const scratch_directory scratch;
        const auto work = [](int size) { lazy::eval(lazy::from_host(pattern(size)) + 1); };
        work(2);
        lazy::set_record(scratch / "app.manifest");
        for (int size = 2; size < 200; ++size) work(size);
        lazy::set_record("");
        lazy::eval(lazy::from_host(pattern(5)) * 2);
        const std::string text = read_file(scratch / "app.manifest");
        CHECK(text.find("a=int32[2]") != std::string::npos);
        CHECK(lazy::detail::lines_of(text).size() == 8);
    }
}
