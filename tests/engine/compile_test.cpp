// `compile`, against plain loops.
#include <array>
#include <cmath>
#include <thread>
#include <utility>
#include <vector>

#include <lazy_array/lazy_array.hpp>

#include "lib/graph/build.hpp"
#include "lib/graph/walk.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/tiers.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

using floats = lazy_array<float>;
using values = std::vector<float>;

values ramp(std::size_t count, float scale = 1) {
    values made(count);
    for (std::size_t i = 0; i < count; ++i) made[i] = scale * static_cast<float>(i * i % 17);
    return made;
}

const auto heat = [](auto& u, const auto& source, auto dt) {
    const auto in = slice(1, -1);
    u(in) += dt * (u(slice(2, none)) - 2.0F * u(in) + u(slice(none, -2)) + source(in));
    u(0) = u(1);
};

void heat_by_loop(values& u, const values& source, float dt, int rounds = 1) {
    for (int round = 0; round < rounds; ++round) {
        const values old = u;
        for (std::size_t i = 1; i + 1 < u.size(); ++i) u[i] += dt * (old[i + 1] - 2 * old[i] + old[i - 1] + source[i]);
        u[0] = u[1];
    }
}

/// `function`, with a count of its calls.
auto counting(int& calls, auto function) {
    return compile([&calls, function](auto&&... arguments) -> decltype(auto) {
        ++calls;
        return function(arguments...);
    });
}

void on_each_tier(const auto& check) {
    for (const host_use chosen : {host_use::never, host_use::automatic, host_use::always}) {
        const tier_scope scope(chosen);
        CAPTURE(chosen);
        check();
    }
}

struct memory_limit {
    explicit memory_limit(std::int64_t spare) { set_memory_limit(stats().bytes_in_use + spare); }
    memory_limit(const memory_limit&) = delete;
    memory_limit& operator=(const memory_limit&) = delete;
    ~memory_limit() { set_memory_limit(0); }
};

}  // namespace

TEST_SUITE("compile") {
    TEST_CASE("a step is traced and planned once, whatever its numbers") {
        on_each_tier([] {
            values expected = ramp(300);
            const values given = ramp(300, 0.5F);
            floats u = from_host(expected);
            const floats source = from_host(given);
            int traces = 0;
            const auto step = counting(traces, heat);
            step(u, source, 0.1F);
            const std::int64_t plans = stats().plans_made;
            step(u, source, 0.25F);
            step.repeat(40, u, source, 0.125F);
            step.repeat(0, u, source, 9.0F);
            CHECK(stats().plans_made == plans);
            CHECK(traces == 1);
            heat_by_loop(expected, given, 0.1F);
            heat_by_loop(expected, given, 0.25F);
            heat_by_loop(expected, given, 0.125F, 40);
            CHECK(u.to_vector() == expected);
            CHECK_THROWS_AS(step.repeat(-1, u, source, 0.1F), value_error);
        });
    }

    TEST_CASE("a warm call walks no graph") {
        on_each_tier([] {
            // Each walk leaves its number in the nodes that it reaches.
            const auto walks_so_far = [probe = detail::make_position(1)] {
                const std::lock_guard lock(detail::graph_mutex());
                detail::walk().run(std::array{probe.get()}, detail::keep_held::none);
                return probe->walk_number;
            };
            floats u = from_host(ramp(300));
            const floats source = from_host(ramp(300));
            const auto step = compile(heat);
            step.repeat(3, u, source, 0.1F);
            const std::uint64_t before = walks_so_far();
            step(u, source, 0.2F);
            step.repeat(5, u, source, 0.3F);
            CHECK(walks_so_far() == before + 1);
        });
    }

    TEST_CASE("another shape is traced again, with the same kernels") {
        int traces = 0;
        const auto step = counting(traces, heat);
        std::int64_t kernels = 0;
        for (const std::size_t size : {300, 310, 300}) {
            values expected = ramp(size);
            floats u = from_host(expected);
            step(u, floats(from_host(ramp(size, 2))), 0.1F);
            heat_by_loop(expected, ramp(size, 2), 0.1F);
            CHECK(u.to_vector() == expected);
            const std::int64_t now = stats().kernels_compiled + stats().kernels_loaded;
            CHECK((kernels == 0 || now == kernels));
            kernels = now;
        }
        CHECK(traces == 2);
    }

    TEST_CASE("precompile builds the kernels of a compiled step") {
        const auto step = compile([](auto& u, auto dt) { u(slice(1, none)) -= dt * cbrt(u(slice(-1))); });
        precompile<float>([&](floats u) { return step.repeat(2, u, 0.5F), u; }, shape{3});
        floats u{8, 4, 1};
        const statistics before = stats();
        step(u, 1.5F);
        CHECK(u(1).item() == doctest::Approx(1));
        CHECK(stats().kernels_compiled + stats().kernels_loaded == before.kernels_compiled + before.kernels_loaded);
    }

    TEST_CASE("copies and expressions from before a call keep their values") {
        on_each_tier([] {
            const values given = ramp(300, 0.5F);
            values expected = ramp(300);
            floats u = from_host(expected);
            const floats source = from_host(given);
            const auto step = compile(heat);
            for (int round = 0; round < 9; ++round) {
                const values before = expected;
                const floats kept = round % 3 == 0 ? u : round % 3 == 1 ? floats(+u) : floats(u(slice(3)));
                step.repeat(1 + round % 2, u, source, 0.1F);
                heat_by_loop(expected, given, 0.1F, 1 + round % 2);
                CHECK(kept.to_vector() == values(before.begin(), before.begin() + kept.size()));
                CHECK(u.to_vector() == expected);
            }
        });
    }

    TEST_CASE("arrays that swap are right in every round, and memory does not grow with the rounds") {
        on_each_tier([] {
            const auto step = compile([](auto& now, auto& before) {
                before = 0.5F * now - before;
                std::swap(now, before);
            });
            values a = ramp(500);
            values b = ramp(500, 3);
            floats now = from_host(a);
            floats before = from_host(b);
            std::vector<std::int64_t> peaks;
            for (const int rounds : {3, 31, 310}) {
                reset_peak_bytes();
                step.repeat(rounds, now, before);
                peaks.push_back(stats().peak_bytes);
                for (int round = 0; round < rounds; ++round) {
                    for (std::size_t i = 0; i < a.size(); ++i) b[i] = 0.5F * a[i] - b[i];
                    std::swap(a, b);
                }
                CHECK(now.to_vector() == a);
                CHECK(before.to_vector() == b);
            }
            CHECK(peaks[2] == peaks[1]);
            CHECK(peaks[2] <= stats().bytes_in_use + now.nbytes());
        });
    }

    TEST_CASE("numbers are weak, and arithmetic on them is C++'s") {
        const tier_scope scope(host_use::automatic);
        int traces = 0;
        const auto scale = counting(traces, [](const auto& x, auto dt, auto n) {
            auto rate = -dt / (n / 2);
            rate += 1;
            return dt > 0 ? x * rate : x / dt;
        });
        const floats x{1, 2};
        static_assert(std::is_same_v<decltype(scale(x, 0.5, 5)), floats>);
        CHECK(scale(x, 0.5, 5).to_vector() == values{0.75, 1.5});
        CHECK(scale(x, 6.0, 7).to_vector() == values{-1, -2});
        CHECK(traces == 1);
        CHECK(scale(x, -4.0, 7).to_vector() == values{-0.25, -0.5});
        CHECK(scale(x, -5.0, 7).to_vector() == values{1 / -5.0F, 2 / -5.0F});
        CHECK(traces == 2);
    }

    TEST_CASE("a number whose value is needed has each value traced") {
        const tier_scope scope(host_use::automatic);
        int traces = 0;
        const auto head =
            counting(traces, [](const floats& x, auto n, float factor) { return x(slice(n)) * std::sqrt(factor); });
        const floats x{1, 2, 3};
        CHECK(head(x, 2, 4.0F).to_vector() == values{2, 4});
        CHECK(head(x, 1, 4.0F).to_vector() == values{2});
        CHECK(head(x, 2, 9.0F).to_vector() == values{3, 6});
        CHECK(head(x, 2, 4.0F).to_vector() == values{2, 4});
        CHECK(traces == 3);
    }

    TEST_CASE("an integer indexes without another trace, and is checked at the call") {
        const tier_scope scope(host_use::automatic);
        int traces = 0;
        const auto carry = counting(traces, [](auto& a, auto i) { a(i) += a(i - 1); });
        floats a{1, 2, 3, 4};
        for (int i = 0; i < 4; ++i) carry(a, i);
        CHECK(traces == 1);
        CHECK_THROWS_AS(carry(a, 4), index_error);
        CHECK(a.to_vector() == values{5, 7, 10, 14});
    }

    TEST_CASE("it returns tuples, vectors and selections, through primitives") {
        const tier_scope scope(host_use::automatic);
        const auto summary =
            compile([](const auto& x, auto least) { return std::tuple(cumsum(sort(x)), sum(x), x(x > least)); });
        const auto rows = compile([](const auto& x) { return std::vector<floats>{x(0), x(1) * 2}; });
        for (const float first : {3.0F, 7.0F, 0.0F}) {
            const auto [sums, total, large] = summary(floats{first, 1, 2}, 1.5F);
            CHECK(sums.to_vector() == (first == 0 ? values{0, 1, 3} : values{1, 3, 3 + first}));
            CHECK(total.item() == 3 + first);
            CHECK(large.to_vector() == (first == 0 ? values{2} : values{first, 2}));
            CHECK(rows(floats{{first, 1}, {2, first}})[1].to_vector() == values{4, 2 * first});
        }
    }

    TEST_CASE("repeat_until counts the calls") {
        const tier_scope scope(host_use::automatic);
        const auto halve = compile([](auto& x, auto bound) {
            x *= 0.5F;
            return max(x) < bound;
        });
        floats x{1, 64};
        CHECK(halve.repeat_until(100, x, 1.0F) == 7);
        CHECK(halve.repeat_until(3, x, 0.0F) == 3);
        CHECK(x.to_vector() == values{1.0F / 1024, 1.0F / 16});
        CHECK_THROWS_AS(compile([](auto& y) { return y += 1; }).repeat_until(3, x), shape_error);
        CHECK(x(1).item() == 1.0F / 16);
    }

    TEST_CASE("arguments that are one array, or aliases of one, see each other's writes") {
        const tier_scope scope(host_use::automatic);
        const auto step = compile([](auto& a, auto& b) {
            a += 1;
            b *= a;
        });
        floats x{1, 2, 3};
        floats y{1, 1, 1};
        step(x, y);
        CHECK(y.to_vector() == values{2, 3, 4});
        step.repeat(2, y, y);
        CHECK(y.to_vector() == values{100, 289, 676});
        step(x.view(slice(2)), x.view(slice(1, 3)));
        CHECK(x.to_vector() == values{3, 12, 16});
        step.repeat(2, x.view(0), y.view(slice(1, 3)));
        CHECK(x.to_vector() == values{5, 12, 16});
        CHECK(y.to_vector() == values{100, 289 * 20, 676 * 20});
    }

    TEST_CASE("an argument may change its shape from round to round") {
        const tier_scope scope(host_use::automatic);
        floats x{1, 2, 3, 4};
        compile([](auto& a) { a = a(slice(1, none)) + a(slice(-1)); }).repeat(3, x);
        CHECK(x.to_vector() == values{20});
    }

    TEST_CASE("writes reach borrowed memory") {
        const tier_scope scope(host_use::automatic);
        values memory{1, 2, 3};
        floats x = borrow(std::span(memory));
        const auto step = compile([](auto& a) { a(slice(1, none)) += a(slice(-1)); });
        step.repeat(2, x);
        synchronize();
        CHECK(memory == values{1, 4, 8});
        memory[0] = 10;
        step(x);
        synchronize();
        CHECK(memory == values{10, 14, 12});
    }

    TEST_CASE("generators advance as in the plain function") {
        const tier_scope scope(host_use::automatic);
        random::generator captured(7);
        const auto walk = [](auto& x, auto& given, random::generator& other) {
            random::generator own(3);
            x += given.template normal<float>(0, 1, x.shape()) + own.random<float>(x.shape());
            other.advance(2);
            x *= other.random<float>();
        };
        int traces = 0;
        const auto step = counting(traces, [&](auto& x, auto& given) { walk(x, given, captured); });
        random::generator passed(1);
        std::array plain{passed, captured};
        floats x = zeros<float>(5);
        floats expected = x;
        for (int turn = 0; turn < 3; ++turn) {
            step.repeat(3, x, passed);
            for (int round = 0; round < 3; ++round) walk(expected, plain[0], plain[1]);
            CHECK(x.to_vector() == expected.to_vector());
            CHECK(captured.position() == plain[1].position());
            passed = plain[0] = random::generator(turn + 10);
        }
        CHECK(traces == 1);
    }

    TEST_CASE("what it captures is fixed, and cannot be changed") {
        const tier_scope scope(host_use::automatic);
        floats weights{1, 2};
        const auto weigh = compile([&](const auto& x) { return x * weights; });
        const floats x{3, 4};
        CHECK(weigh(x).to_vector() == values{3, 8});
        weights(0) = 5;
        CHECK(weigh(x).to_vector() == values{3, 8});
        CHECK(weigh(std::as_const(weights)).to_vector() == values{5, 4});
        const auto spoil = compile([&](const auto& y) { weights(1) = y(0); });
        CHECK_THROWS_WITH_AS(spoil(x), doctest::Contains("is not an argument"), value_error);
        CHECK(weights.to_vector() == values{5, 2});
    }

    TEST_CASE("reading a value names the line, and changes nothing") {
        floats x{1, 2};
        const std::string place = "compile_test.cpp:" + std::to_string(__LINE__ + 3);
        const auto peek = compile([](auto& a) {
            a(0) = 9;
            if (sum(a).item() > 0) a += 1;
        });
        CHECK_THROWS_WITH_AS(peek(x), doctest::Contains(place.c_str()), value_error);
        CHECK(x.to_vector() == values{1, 2});
    }

    TEST_CASE("a bad index raises once, and the write is left out") {
        on_each_tier([] {
            const auto shuffle = compile([](auto& x, const auto& order) { x.fill(x(order)); });
            floats x{1, 2, 3};
            shuffle.repeat(4, x, lazy_array<int>{1, 2, 0});
            CHECK(x.to_vector() == values{2, 3, 1});
            shuffle(x, lazy_array<int>{1, 7, 0});
            CHECK_THROWS_AS(x.to_vector(), index_error);
            CHECK(x.to_vector() == values{2, 3, 1});
        });
    }

    TEST_CASE("a call without room changes no array, cold or warm") {
        // Beside a GPU, the limit is not on the host's memory.
        const tier_scope scope(current_device().is_gpu() ? host_use::never : host_use::always);
        values expected = ramp(1 << 16);
        const values given = ramp(1 << 16, 0.5F);
        floats u = from_host(expected);
        const floats source = from_host(given);
        const auto step = compile(heat);
        for (int round = 0; round < 3; ++round) {
            {
                const memory_limit tight(8 << 10);
                CHECK_THROWS_AS(step(u, source, 0.1F), out_of_memory);
            }
            CHECK(u.to_vector() == expected);
            step(u, source, 0.1F);
            heat_by_loop(expected, given, 0.1F);
        }
        CHECK(u.to_vector() == expected);
    }

    TEST_CASE("a failure after the first store leaves the rest pending") {
        // Beside a GPU, the limit is not on the host's memory.
        const tier_scope scope(current_device().is_gpu() ? host_use::never : host_use::always);
        const auto step = compile([](auto& a) {
            a(0) = 5;
            eval(a);
            return a * 2;
        });
        floats a = from_host(values(1 << 17, 1));
        floats doubled;
        {
            const memory_limit tight(8 << 10);
            doubled = step(a);
            CHECK_THROWS_AS(eval(doubled), out_of_memory);
        }
        CHECK(doubled(slice(2)).to_vector() == values{10, 2});
        CHECK(a(slice(2)).to_vector() == values{5, 1});
    }

    TEST_CASE("one compiled function calls another, and threads share one") {
        const tier_scope scope(host_use::automatic);
        const auto inner = compile(heat);
        const auto outer = compile([&](auto& u, const auto& source, auto dt) { inner.repeat(12, u, source, dt / 2); });
        const floats source = from_host(ramp(300, 0.5F));
        std::array<values, 3> found;
        {
            std::vector<std::jthread> threads;
            for (int i = 0; i < 3; ++i) {
                threads.emplace_back([&, i] {
                    floats u = from_host(ramp(300));
                    outer.repeat(20, u, source, 0.1F * static_cast<float>(i));
                    found[i] = u.to_vector();
                });
            }
        }
        for (int i = 0; i < 3; ++i) {
            values expected = ramp(300);
            heat_by_loop(expected, ramp(300, 0.5F), 0.1F * static_cast<float>(i) / 2, 240);
            CHECK(found[i] == expected);
        }
    }
}
