#include <numeric>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::placeholders;
using namespace lazy::test;

namespace {

/// The map x -> scale * x + shift; composing two does not commute.
struct line {
    std::uint32_t scale, shift;
    bool operator==(const line&) const = default;
};
LAZY_ARRAY_STRUCT(line, scale, shift);

struct particle {
    float4 position;
    double mass;
    bool alive;
};
LAZY_ARRAY_STRUCT(particle, position, mass, alive);

std::vector<int> counting(int count) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

}  // namespace

TEST_SUITE("operators") {
    TEST_CASE("a formula gives the same on arrays and on host numbers") {
        const auto formula = _1 * _2 + exp(_1);
        CHECK(formula(0.5, 3.0) == doctest::Approx(0.5 * 3 + std::exp(0.5)).epsilon(1e-15));
        static_assert(std::is_same_v<decltype(formula(0.5F, 3.0F)), float>);
        CHECK(formula(lazy_array<double>{0.5}, lazy_array<double>{3}).item() ==
              doctest::Approx(formula(0.5, 3.0)).epsilon(1e-15));
        CHECK((_1 / _2)(7, 2) == 3.5);
        CHECK((_1 % _2)(-7, 3) == 2);
        CHECK(floor_divide(_1, _2)(5, 0) == 0);
        CHECK((_1 + 1)(std::int8_t{127}) == -128);
        CHECK((_1 << 40)(1) == 0);
        CHECK(where(_1 < _2, _1, -_2)(std::int64_t{-1}, std::int64_t{2}) == -1);
        CHECK((_1 < _2)(std::int64_t{-1}, ~std::uint64_t{0}));
        CHECK((_1 > _2)(~std::uint64_t{0}, ~std::uint64_t{1}));
        CHECK((_1 != 300)(std::uint8_t{44}));
        CHECK((_1 + _2)(true, true));
        CHECK(!(~_1)(true));
        CHECK((_1 - _2)(std::int8_t{-100}, std::uint8_t{200}) == -300);
        CHECK(float{(_1 / 3)(float16(1))} == 0.333251953125F);
        CHECK(where(_1, 1.5, _2)(0.25F, 2) == 1.5);
        CHECK(isnan(sqrt(_1))(-1));
        CHECK_THROWS_AS((_1 + 300)(std::int8_t{1}), type_error);
    }

    TEST_CASE("transform, generate and ufunc broadcast, and captured scalars are arguments") {
        const lazy_array<int> column{{1}, {2}};
        const lazy_array<int> row{10, 20, 30};
        const lazy_array<int> table{5, 6, 7};
        const stats_change change;
        for (int offset = 0; offset < 5; ++offset) {
            const auto sums = transform(column, row, [&](auto a, auto b) { return table(a) + b + offset; });
            const auto grid = generate({2, 3}, [&](auto i, auto j) { return 10 * i + j - offset; });
            const auto pairs = ufunc(ops::minus).outer(column.reshape(2), row);
            eval(sums, grid, pairs);
            CHECK(sums.to_vector() ==
                  std::vector{16 + offset, 26 + offset, 36 + offset, 17 + offset, 27 + offset, 37 + offset});
            CHECK(grid.to_vector()[5] == 12 - offset);
            CHECK(pairs.to_vector() == std::vector{-9, -19, -29, -8, -18, -28});
        }
        CHECK(change.kernels() <= 1);
        CHECK(transform(row, [](auto /*unused*/) { return 1.5F; }).shape() == shape{3});
    }

    TEST_CASE("reduce keeps the order of an operator that does not commute, and uses the initial value once") {
        const auto compose = [](auto f, auto g) {
            lazy_array<line> both = f;
            both[&line::scale] = f[&line::scale] * g[&line::scale];
            both[&line::shift] = f[&line::shift] * g[&line::scale] + g[&line::shift];
            return both;
        };
        for (const int count : {0, 1, 33, 300001}) {
            std::vector<line> lines;
            line expected{3, 4};
            for (std::uint32_t i = 0; i < static_cast<std::uint32_t>(count); ++i) {
                lines.push_back({2 * i + 1, i * i});
                expected = {expected.scale * lines[i].scale, expected.shift * lines[i].scale + lines[i].shift};
            }
            CHECK(reduce(from_host(lines), line{3, 4}, compose).item() == expected);
            for (const int width : {11, 100, 70001}) {
                const int rows = count / width;
                if (rows == 0) continue;
                std::vector<line> folded(rows, {3, 4});
                for (int i = 0; i < rows * width; ++i) {
                    line& f = folded[i / width];
                    f = {f.scale * lines[i].scale, f.shift * lines[i].scale + lines[i].shift};
                }
                const auto table = from_host(lines)(slice(rows * width)).reshape({rows, width});
                CHECK(reduce(table, line{3, 4}, compose, 1).to_vector() == folded);
            }
        }
        const auto matrix = from_host(counting(40 * 37), {40, 37});
        const auto last = ufunc([](auto /*unused*/, auto b) { return b; }).reduce(matrix, 0);
        CHECK(last.to_vector() == matrix(-1).to_vector());
        CHECK(reduce(matrix, 100, ops::plus).item() == 100 + 1479 * 1480 / 2);
        CHECK_THROWS_AS(ufunc(ops::plus).reduce(zeros<int>(0)), shape_error);
    }

    TEST_CASE("an argmax is a reduce over a zip") {
        std::vector<float> values(5000, 1);
        values[1234] = values[4000] = 7;
        const auto best = reduce(zip(arange(5000), from_host(values)), zipped<std::int64_t, float>{-1, -1e30F},
                                 [](auto a, auto b) { return where(b["second"] > a["second"], b, a); });
        CHECK(best.item().first == 1234);
        CHECK(std::get<1>(unzip(best)).item() == 7);
    }

    TEST_CASE("a while loop runs each element for its own number of rounds, in one kernel") {
        const auto steps = transform(arange<int>(1, 200), [](auto start) {
            return std::get<1>(while_loop(
                std::tuple{start, 0}, [](auto n, auto /*unused*/) { return n != 1; },
                [](auto n, auto count) {
                    return std::tuple{where(n % 2 == 0, n >> 1, 3 * n + 1), count + 1};
                }));
        });
        CHECK(kernels_in(explain(steps)) == 1);
        std::vector<int> expected(199);
        for (int start = 1; start < 200; ++start) {
            for (int n = start; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++expected[start - 1];
        }
        CHECK(steps.to_vector() == expected);
    }

    TEST_CASE("counted loops nest, and finished elements index nothing") {
        const auto table = from_host(counting(20));
        const auto counts = from_host(counting(21));
        const lazy_array<int> totals = for_loop(counts, 0, [&](auto i, auto outer) {
            return outer + for_loop(3, 0, [&](auto j, auto inner) { return inner + table(counts - 1 - i) * j; });
        });
        const std::vector<int> actual = totals.to_vector();
        for (int n = 0; n <= 20; ++n) CHECK(actual[n] == 3 * n * (n - 1) / 2);
        CHECK_THROWS_AS(for_loop(3, 0, [](auto /*unused*/, auto x) { return x + 0.5; }), type_error);
    }

    TEST_CASE("OpenCL C functions fuse, take state and structs, and may share a name") {
        const auto lookup =
            cl_function<float(int)>("float f(int i, float scale, global const float* t) { return scale * t[i]; }", "f")
                .with(2.0F, lazy_array<float>{1.5, 2.5});
        const cl_function<bool(float)> is_large("bool f(float x) { return x > 4; }", "f");
        const cl_function<particle(particle, double)> heavier(R"(
            typedef struct { float4 position; double mass; bool alive; } particle;
            particle add(const particle* p, double mass) { particle q = *p; q.mass += mass + q.position.y; q.alive = !q.alive; return q; })",
                                                              "add");
        const auto large = where(is_large(lookup(arange<int>(37) % 2)), 1, 0);
        const auto moved = heavier(full(37, particle{{1, 2, 3, 4}, 10, false}), arange(37));
        CHECK(kernels_in(explain(large, moved)) == 1);
        eval(large, moved);
        for (int i = 0; i < 37; i += 9) {
            CHECK(large.item(i) == i % 2);
            CHECK((moved.item(i).mass == 12 + i && moved.item(i).alive && moved.item(i).position.w == 4));
        }
    }

    TEST_CASE("a function with side effects runs once for each element, even if its result is dropped") {
        lazy_array<int> calls{0};
        const auto count = cl_function<int(int)>("int count(int x, global int* n) { return atomic_inc(n); }", "count")
                               .with(writable(calls));
        count(zeros<int>({7, 11}));
        const auto tickets = count(zeros<int>({7, 11}));
        std::vector<int> sorted = tickets.to_vector();
        std::sort(sorted.begin(), sorted.end());
        CHECK((sorted.front() == 77 && sorted.back() == 153));
        CHECK(calls.item() == 154);
    }

    TEST_CASE("a compile error points at the user's line and says where the source is") {
        const cl_function<int(int)> broken("int g(int x) {\n    return y;\n}", "g");
        const auto result = broken(arange<int>(4));
        std::string message;
        try {
            eval(result);
        } catch (const compile_error& failure) {
            message = failure.what();
        }
        CHECK_MESSAGE(message.find("g:2:") != std::string::npos, message);
        CHECK(message.find("is saved as") != std::string::npos);
        CHECK_FALSE(result.is_evaluated());
        CHECK_THROWS_AS(cl_function<int(int)>("", "a b")(1), value_error);
    }
}
