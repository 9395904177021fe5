// How many kernels, launches and bytes an evaluation takes.
#include <pthread.h>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

lazy_array<float> filled(const shape& extents, float value = 1) {
    return from_host(std::vector<float>(extents.elements(), value), extents);
}

void on_small_stack(std::function<void()> work) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_t thread;
    const auto entry = [](void* call) -> void* {
        (*static_cast<std::function<void()>*>(call))();
        return nullptr;
    };
    REQUIRE(pthread_create(&thread, &attributes, entry, &work) == 0);
    pthread_join(thread, nullptr);
}

lazy_array<float> expression_of_locals() {
    const lazy_array<float> a{1, 2, 3};
    const std::vector<float> scale{10};
    const auto b = a(slice(none, none, -1));
    return a * scale[0] + b;
}

}  // namespace

TEST_SUITE("fusion") {
    TEST_CASE("the mean gradient of real terrain is one kernel with no temporary") {
        const auto file = test_data("real/jacksboro_fault_dem.npz");
        if (!file) return;
        const auto z = load<std::int16_t>(file->string(), "elevation").astype<float>();
        const slice inner(1, -1);
        const auto gx = (z(inner, slice(2, none)) - z(inner, slice(-2))) / 2;
        const auto gy = (z(slice(2, none), inner) - z(slice(-2), inner)) / 2;
        const auto slope = mean(sqrt(gx * gx + gy * gy));
        CHECK(kernels_in(explain(slope)) == 1);
        const stats_change change;
        CHECK(slope.item() == doctest::Approx(20.029745).epsilon(1e-6));
        CHECK(change.kernels() <= 1);
        CHECK(change.launches() <= 2);
        // Only partial sums; a temporary would take 548 kB.
        CHECK(change.peak_bytes() < 8192);
    }

    TEST_CASE("scalars and lengths are arguments, and a warm evaluation makes no plan") {
        const auto x = filled(600);
        const stats_change change;
        for (int t = 0; t < 10000; ++t) eval(x * t);
        CHECK(change.plans() <= 1);
        for (int length = 2; length < 502; ++length) REQUIRE(sum(x(slice(length)) * 2).item() == 2 * length);
        // One product, the sums of 2, 3 and 4 elements written out, and the looped sum in either lane layout.
        CHECK(change.kernels() <= 6);
    }

    TEST_CASE("a value that a loop carries and reads is stored, so rounds stay alike") {
        auto x = filled(8, 0);
        const auto w = filled(8, 2);
        const stats_change change;
        for (int round = 1; round <= 10000; ++round) {
            x = x + 0.5;
            REQUIRE((x * w).to_vector()[7] == round);
        }
        CHECK(change.kernels() <= 4);
        CHECK(change.plans() <= 8);
    }

    TEST_CASE("a million steps need no deep stack to be built, explained, evaluated or dropped") {
        const stats_change change;
        const auto count_to = [](int steps) {
            lazy_array<int> x{0, 1};
            for (int i = 0; i < steps; ++i) x = x + 1;
            CHECK(kernels_in(explain(x)) == 1);
            CHECK(x.to_vector() == std::vector{steps, steps + 1});
            std::vector<lazy_array<int>> chain{x};
            for (int i = 0; i < 4000; ++i) chain.push_back(std::move(chain.back()) + 1);
            CHECK(kernels_in(explain(chain.back())) < 40);
        };
        on_small_stack([&] { count_to(1000000); });
        CHECK(change.kernels() <= 3);
    }

    TEST_CASE("deep and wide graphs are cut into a few distinct kernels") {
        const stats_change change;
        auto doubled = filled(5);
        for (int i = 0; i < 64; ++i) doubled = doubled + doubled;
        CHECK(doubled.item(0) == 0x1p64F);

        std::vector<lazy_array<float>> totals{filled(20, 0)};
        for (int i = 1; i <= 2000; ++i) totals.push_back(std::move(totals.back()) + filled(20, static_cast<float>(i)));
        CHECK(totals.back().item(19) == 2000 * 2001 / 2);

        auto grid = filled({6, 7}, 0);
        for (int i = 0; i < 120; ++i) grid = grid + (i % 2 == 0 ? filled({6, 1}, 1) : filled(7, 2));
        CHECK(grid.to_vector() == std::vector<float>(42, 180));
        CHECK(change.kernels() <= 12);
    }

    TEST_CASE("a thousand stencil steps need no eval") {
        std::vector<double> host(2100);
        for (std::size_t i = 0; i < host.size(); ++i) host[i] = static_cast<double>(i * i % 17);
        auto u = from_host(host);
        const stats_change change;
        for (int step = 0; step < 1000; ++step) {
            u = (u(slice(-2)) + u(slice(1, -1)) * 2 + u(slice(2, none))) / 4;
            for (std::size_t i = 0; i + 2 < host.size(); ++i) host[i] = (host[i] + host[i + 1] * 2 + host[i + 2]) / 4;
            host.resize(host.size() - 2);
        }
        CHECK(u.to_vector() == host);
        CHECK(change.kernels() <= 5);
        CHECK(change.launches() <= 1000);
    }

    TEST_CASE("a loop with a reduction in it repeats its kernels") {
        auto x = filled(100000, 3);
        const stats_change change;
        for (int round = 0; round < 300; ++round) x = x / max(x) + 1;
        CHECK(x.item(5) == 2);
        CHECK(change.kernels() <= 10);
    }

    TEST_CASE("an expression owns its operands") {
        CHECK(expression_of_locals().to_vector() == std::vector<float>{13, 22, 31});
    }

    TEST_CASE("graphs that differ only in wiring or in a type get their own kernels") {
        const lazy_array<float> a{2, 2};
        const lazy_array<float> b{5, 5};
        CHECK(((a - b) * a).to_vector()[0] == -6);
        CHECK(((a - b) * b).to_vector()[0] == -15);
        CHECK(((a - a) * b).to_vector()[0] == 0);
        CHECK((lazy_array<std::int8_t>{-1, -1} * a).to_vector()[0] == -2);
        CHECK((lazy_array<std::uint8_t>{255, 255} * a).to_vector()[0] == 510);
        CHECK((a * 3 + a * 3).to_vector()[0] == 12);
        CHECK((a * 3 + a * 4).to_vector()[0] == 14);
    }

    TEST_CASE("common subexpressions, several outputs and sibling reductions share one kernel") {
        const any_array m = detail::stand_in(type_id::float32, {5000, 3000});
        const std::string shared = explain(exp(m) + 1, exp(m) * m);
        CHECK(kernels_in(shared) == 1);
        CHECK(shared.find("1 load, 1 exp") != std::string::npos);
        CHECK(kernels_in(explain(min(m), max(m), mean(m), var(m), m * 2)) == 1);
        const any_array e = exp(m - max(m, {.axis = 1, .keepdims = true}));
        CHECK(kernels_in(explain(e / sum(e, {.axis = 1, .keepdims = true}))) == 1);
        CHECK_THROWS_AS(eval(e), value_error);
    }

    TEST_CASE("a reduction that is broadcast runs once, and explain says why it is stored") {
        const any_array x = detail::stand_in(type_id::float32, {8, 500, 600});
        for (const std::string& plan :
             {explain(x - mean(x)), explain(x / max(x, {.axis = {1, 2}, .keepdims = true}))}) {
            CHECK(kernels_in(plan) == 2);
            CHECK(plan.find("1 reduce") == plan.rfind("1 reduce"));
            CHECK(plan.find("a cut: its users do not run over the same loops") != std::string::npos);
        }
    }

    TEST_CASE("costly work on the result of each column is done once, not in every row") {
        const auto m = copy(ones<float>({100, 50}));
        const std::string plan = explain(m / sqrt(mean(m * m, 0)));
        CHECK(plan.starts_with("2 kernels"));
        CHECK(plan.find("sqrt") < plan.find("kernel 2"));
    }

    TEST_CASE("a reduction over an outer product stores no matrix") {
        const auto u = filled(20000, 0);
        const stats_change change;
        CHECK(sum(exp(u(slice(), newaxis) * u(newaxis))).item() == 4e8F);
        CHECK(change.peak_bytes() < 1 << 20);
    }

    TEST_CASE("a reduction over five hundred live values is cut to bounded kernels") {
        const auto x = from_host(std::vector<int>(40, 1));
        std::vector<lazy_array<int>> up{x};
        std::vector<lazy_array<int>> down{x};
        {
            std::vector<lazy_array<int>> terms;
            for (int i = 0; i < 500; ++i) terms.push_back(x + i);
            for (int i = 0; i < 500; ++i) up.push_back(std::move(up.back()) + terms[i]);
            for (int i = 0; i < 500; ++i) down.push_back(terms[499 - i] ^ std::move(down.back()));
        }
        int mixed = 1;
        for (int i = 1; i <= 500; ++i) mixed ^= i;
        const stats_change change;
        CHECK(sum(up.back() - down.back()).item() == 40 * (1 + 500 * 501 / 2 - mixed));
        CHECK(change.kernels() <= 16);
    }

    TEST_CASE("sizes are 64-bit and checked") {
        CHECK(sum(broadcast_to(lazy_array<std::uint8_t>{1}, (1LL << 32) + 5)).item() == 4294967301U);
        CHECK(max(arange((1LL << 40) + 5)(slice(-3, none))).item() == (1LL << 40) + 4);
        CHECK_THROWS_AS(zeros({1LL << 40, 1LL << 40}), shape_error);
        CHECK_THROWS_AS(zeros({1LL << 40, 1}) + zeros(1LL << 40), shape_error);
        CHECK_THROWS_AS(zeros(-1), shape_error);
        CHECK_THROWS_AS(zeros(std::vector<int>(33, 1)), shape_error);
        CHECK((ones(std::vector<int>(32, 1)) + 1).item() == 2);
    }
}
