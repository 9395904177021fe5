// Values are compared with NumPy's in tests/scripts/numpy_linalg_test.py. Here are types, laziness and costs.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <numbers>
#include <thread>

#include "lib/prewarm/manifest.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

namespace {

using lazy::lazy_array, lazy::slice, lazy::test::stats_change;
namespace fft = lazy::fft;
namespace linalg = lazy::linalg;
using cfloat = std::complex<float>;

/// Reports a skip if so.
bool lacks(std::string_view feature) {
    const char* const missing = std::getenv("LAZY_ARRAY_BUILT_WITHOUT");
    if (missing == nullptr || std::string_view(missing).find(feature) == std::string_view::npos) return false;
    lazy::test::skip("built without " + std::string(feature));
    return true;
}

/// Small integers, whose products and sums are exact.
std::vector<float> pattern(std::size_t count) {
    std::vector<float> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<float>(i * i % 13) - 6;
    return values;
}

template <class T, class Array>
constexpr bool holds = std::is_same_v<Array, lazy_array<T>>;

}  // namespace

TEST_SUITE("linalg") {
    TEST_CASE("a large product of transposed views copies nothing") {
        const bool is_gpu = lazy::current_device().is_gpu();
        if (!is_gpu && lacks("openblas")) return;
        constexpr std::size_t n = 512;
        const std::vector<float> values = pattern(n * n);
        const auto a = lazy::from_host(values, {n, n});
        const stats_change change;
        const auto square = matmul(a.transpose(), a);
        const auto product = matmul(square.transpose(), a.transpose());
        CHECK(!square.is_evaluated());
        CHECK(lazy::explain(product).find(is_gpu ? "product" : "on the host with OpenBLAS") != std::string::npos);
        lazy::eval(product);
        CHECK(change.peak_bytes() == 2 * n * n * sizeof(float));
        CHECK(change.launches() == (is_gpu ? 2 : 0));
        std::vector<float> expected(8 * n);
        for (std::size_t i = 0; i < expected.size(); ++i) {
            for (std::size_t k = 0; k < n; ++k) expected[i] += values[k * n + i / n] * values[k * n + i % n];
        }
        CHECK(square(slice(8)).to_vector() == expected);
    }

    TEST_CASE("a product with a vector is one kernel with the work around it") {
        const auto a = lazy::from_host(pattern(600 * 600), {600, 600});
        CHECK(lazy::test::kernels_in(lazy::explain(tanh(matmul(a * 2, a(0)) + 1))) == 1);
        lazy::set_matmul_method(lazy::matmul_method::fused);
        const auto product = matmul(a, a);
        lazy::set_matmul_method(lazy::matmul_method::automatic);
        CHECK(lazy::test::kernels_in(lazy::explain(product + 1)) == 1);
    }

    TEST_CASE("a bad index is still reported after a library has used its values") {
        if (lacks("vkfft")) return;
        const auto a = lazy::from_host(pattern(512 * 512), {512, 512});
        std::vector<int> rows(512);
        rows[2] = 512;
        const auto picked = [&] { return a(lazy::from_host(rows)); };
        CHECK_THROWS_AS(matmul(picked(), a).to_vector(), lazy::index_error);
        CHECK_THROWS_AS(fft::rfft(picked()(slice(4), slice(12))).to_vector(), lazy::index_error);
    }

    TEST_CASE("shapes that do not fit are refused where they are written") {
        const auto a = lazy::ones<float>({2, 3});
        CHECK_THROWS_WITH_AS(matmul(a, a), "matmul: shapes (2, 3) and (2, 3) differ in the extent that is summed",
                             lazy::shape_error);
        CHECK_THROWS_AS(matmul(a, a(0, 0)), lazy::shape_error);
        CHECK_THROWS_AS(matmul(lazy::ones({2, 3, 3}), lazy::ones({4, 3, 3})), lazy::shape_error);
        CHECK_THROWS_AS(tensordot(a, a, 3), lazy::shape_error);
        CHECK_THROWS_AS(tensordot(a, a, {0, 1}, {1, 0}), lazy::shape_error);
        CHECK_THROWS_AS(cross(a, a, 0), lazy::shape_error);
        CHECK_THROWS_AS(trace(a(0)), lazy::shape_error);
        CHECK_THROWS_AS(linalg::inv(a), lazy::shape_error);
        CHECK_THROWS_AS(linalg::vector_norm(a, {.ord = "nuc"}), lazy::value_error);
        CHECK_THROWS_AS(fft::fft(a, {.axis = 2}), lazy::shape_error);
    }

    TEST_CASE("factorisations are typed and lazy, and a singular matrix fails when it is read") {
        if (lacks("lapacke")) return;
        const lazy_array<int> a{{2, 0}, {0, -4}};
        const lazy_array<cfloat> z{{cfloat(0, 2)}};
        const auto [u, s, vh] = linalg::svd(z);
        static_assert(holds<float, std::remove_const_t<decltype(s)>> && holds<cfloat, decltype(linalg::qr(z).Q)>);
        CHECK(!s.is_evaluated());
        CHECK(s.item() == 2);
        CHECK(u.item() * vh.item() == cfloat(0, 1));
        CHECK(linalg::solve(a, lazy_array<float>{1, 1}).to_vector() == std::vector<double>{0.5, -0.25});
        CHECK(linalg::slogdet(a).sign.item() == -1);
        CHECK(linalg::eigh(a).eigenvalues.to_vector() == std::vector<double>{-4, 2});
        CHECK(linalg::eig(z).eigenvalues.item() == cfloat(0, 2));
        CHECK(norm(a, "nuc").item() == 6);
        CHECK(linalg::matrix_rank(a, {.rtol = 0.6}).item() == 1);
        CHECK(linalg::matrix_rank(a, 0.6).item() == 2);
        CHECK(linalg::matrix_rank(a, 3).item() == 1);
        CHECK_THROWS_AS(linalg::matrix_power(a, -1), lazy::type_error);

        const auto inverse = linalg::inv(lazy_array<double>{{1, 2}, {2, 4}});
        for (int attempt = 0; attempt < 2; ++attempt)
            CHECK_THROWS_WITH_AS(inverse.to_vector(), "inv: the matrix is singular", lazy::linalg_error);
    }

    TEST_CASE("a transform keeps its line in a manifest") {
        using lazy::detail::read_entry;
        const std::string line =
            R"({"version":2,"fft":{"shape":[4,12,1],"real":true,"double":false,"inverse":true,"divides":true}})";
        CHECK((read_entry(line).transform == lazy::detail::transform_spec{4, 12, 1, true, false, true, true}));
        CHECK(write_entry(read_entry(line)) == line);
        for (const std::string rest : {"[4,12]", "[0,12,1]", "[4,1,1]", R"([4,12,2],"real":true)"})
            CHECK_THROWS_AS(read_entry(R"({"version":1,"fft":{"shape":)" + rest + "}}"), lazy::value_error);
    }

    TEST_CASE("a transform is lazy, and is one launch from any thread") {
        if (lacks("vkfft")) return;
        constexpr int n = 12;
        const std::vector<float> values = pattern(4 * n);
        const auto signal = lazy::from_host(values, {4, n});
        const stats_change change;
        const auto spectrum = fft::rfft(signal);
        const auto power = square(abs(spectrum));
        static_assert(holds<cfloat, decltype(fft::rfft(signal))> && holds<float, decltype(fft::irfft2(spectrum))>);
        CHECK(change.launches() == 0);
        const std::vector<cfloat> found = spectrum.to_vector();
        CHECK(change.launches() == 1);
        CHECK(change.peak_bytes() == spectrum.size() * 8);
        for (int k = 0; k <= n / 2; ++k) {
            std::complex<double> expected;
            for (int i = 0; i < n; ++i)
                expected += std::polar(1.0, -2 * std::numbers::pi * i * k / n) * double{values[i]};
            CHECK(std::abs(std::complex<double>(found[k]) - expected) < 1e-4);
        }

        std::vector<std::vector<cfloat>> results(4);
        std::vector<std::thread> threads;
        for (auto& each : results) {
            threads.emplace_back([&] {
                const lazy::device_scope scope(lazy::current_device().new_queue());
                each = fft::rfft(signal).to_vector();
            });
        }
        for (std::thread& each : threads) each.join();
        CHECK(std::ranges::count(results, found) == 4);
    }

    TEST_CASE("vectors are refused where LAPACK could not count their workspace in 32 bits") {
        if (lacks("lapacke")) return;
        // The results stay pending, so these matrices take no memory.
        const auto refused = doctest::Contains("more than LAPACK can count");
        CHECK_NOTHROW(linalg::eigh(lazy::zeros({32766, 32766})));
        CHECK_THROWS_WITH_AS(linalg::eigh(lazy::zeros({32767, 32767})), refused, lazy::shape_error);
        CHECK(linalg::eigvalsh(lazy::zeros({32767, 32767})).size() == 32767);
        const std::tuple<const char*, lazy::shape, lazy::shape> limits[] = {
            {"float64", {26753, 26753}, {26754, 26754}},
            {"float32", {23169, 50000}, {23170, 50000}},
            {"complex128", {20723, 20723}, {20724, 20724}},
            {"complex64", {1'000'000, 1072}, {1'000'000, 1073}},
        };
        for (const auto& [name, largest, too_large] : limits) {
            const lazy::dtype type = lazy::dtype::from_name(name);
            const lazy::any_array past = lazy::zeros(too_large, type);
            const lazy::any_array within = lazy::zeros(largest, type);
            CHECK_NOTHROW(linalg::svd(within));
            CHECK_THROWS_WITH_AS(linalg::svd(past), refused, lazy::shape_error);
            CHECK_NOTHROW(linalg::svdvals(past));
        }
    }
}
