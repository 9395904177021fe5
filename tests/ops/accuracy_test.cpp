// Results on outside data: NumPy's tables of correctly rounded values, and some real files.
#include <bit>
#include <cmath>
#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

namespace {

using lazy::any_array, lazy::lazy_array, lazy::test::test_data;

struct function_row {
    const char* name;
    any_array (*apply)(const any_array&);
    /// OpenCL's full-profile limit in ULP.
    int limit;
};

#define ROW(name, limit)                                         \
    function_row {                                               \
#name, [](const any_array& x) { return name(x); }, limit \
    }
constexpr function_row functions[] = {ROW(arccos, 4),  ROW(arccosh, 4), ROW(arcsin, 4), ROW(arcsinh, 4), ROW(arctan, 5),
                                      ROW(arctanh, 5), ROW(cbrt, 2),    ROW(cos, 4),    ROW(cosh, 4),    ROW(exp, 3),
                                      ROW(exp2, 3),    ROW(expm1, 3),   ROW(log, 3),    ROW(log10, 3),   ROW(log1p, 2),
                                      ROW(log2, 3),    ROW(sin, 4),     ROW(sinh, 4),   ROW(tan, 5),     ROW(tanh, 5)};
#undef ROW

template <class T>
using bits_of = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
struct table {
    explicit table(const std::filesystem::path& file) {
        std::istringstream lines(lazy::test::read_file(file));
        const std::string label = fmt::format("np.{},", lazy::dtype::of<T>().name());
        const auto number = [](const std::string& text) {
            return std::bit_cast<T>(static_cast<bits_of<T>>(std::stoull(text, nullptr, 16)));
        };
        for (std::string line; std::getline(lines, line);) {
            if (!line.starts_with(label)) continue;
            inputs.push_back(number(line.substr(label.size())));
            outputs.push_back(number(line.substr(line.find(',', label.size()) + 1)));
        }
    }

    std::vector<T> inputs;
    std::vector<T> outputs;
};

/// How many representable numbers apart two are. A wrong NaN, infinity or sign is infinitely far.
template <class T>
double distance(T actual, T expected) {
    if (std::isnan(actual) || std::isnan(expected)) return std::isnan(actual) && std::isnan(expected) ? 0 : INFINITY;
    if (std::signbit(actual) != std::signbit(expected) || std::isinf(actual) != std::isinf(expected)) return INFINITY;
    const auto a = std::bit_cast<bits_of<T>>(actual);
    const auto b = std::bit_cast<bits_of<T>>(expected);
    return static_cast<double>(a > b ? a - b : b - a);
}

template <class T>
void check_tables(std::size_t expected_rows) {
    const auto folder = test_data("numpy-accuracy");
    if (!folder) return;
    std::vector<table<T>> tables;
    std::vector<any_array> results;
    for (const function_row& function : functions) {
        tables.emplace_back(*folder / fmt::format("umath-validation-set-{}.csv", function.name));
        // With one length, the functions share kernels.
        std::vector<T> inputs = tables.back().inputs;
        REQUIRE(inputs.size() <= 1024);
        inputs.resize(1024, 1);
        results.push_back(function.apply(lazy::from_host(inputs)));
    }
    lazy::eval(results);
    std::string report;
    std::size_t rows = 0;
    for (std::size_t k = 0; k < tables.size(); ++k) {
        const std::vector<T> actual = results[k].template as<T>().to_vector();
        double worst = 0;
        for (std::size_t i = 0; i < tables[k].inputs.size(); ++i, ++rows) {
            const double error = distance(actual[i], tables[k].outputs[i]);
            worst = std::max(worst, error);
            if (error <= functions[k].limit) continue;
            FAIL_CHECK(fmt::format("{}({}) is {}, not {}", functions[k].name, tables[k].inputs[i], actual[i],
                                   tables[k].outputs[i]));
        }
        report += fmt::format(" {}={}", functions[k].name, worst);
    }
    CHECK(rows == expected_rows);
    MESSAGE(fmt::format("worst ULP, {}, {}:{}", lazy::dtype::of<T>().name(), lazy::current_device().name(), report));
}

}  // namespace

TEST_SUITE("accuracy") {
    TEST_CASE("float32 functions keep to OpenCL's limits on NumPy's tables") { check_tables<float>(13181); }
    TEST_CASE("float64 functions keep to OpenCL's limits on NumPy's tables") { check_tables<double>(13429); }

    // The expected values are NumPy 2.4's.
    TEST_CASE("real files load and give NumPy's statistics") {
        const auto folder = test_data("real");
        if (!folder) return;
        const any_array returns = diff(log(lazy::load(*folder / "goog.npz")["close"]));
        CHECK(returns.shape() == lazy::shape{1046});
        CHECK(std::abs(mean(returns).item<double>() / 0.0012285269577896653 - 1) < 1e-12);
        CHECK(std::abs(stddev(returns).item<double>() / 0.023597641480097655 - 1) < 1e-12);

        const auto terrain = lazy::load_all(*folder / "jacksboro_fault_dem.npz");
        CHECK(terrain.at("elevation").shape() == lazy::shape{344, 403});
        CHECK(sum(terrain.at("elevation")).item<std::int64_t>() == 73617913);
        CHECK(terrain.at("xmin").item<double>() == -84.41375);

        const auto coast = lazy::load_all(*folder / "topobathy.npz");
        CHECK(coast.at("topo").shape() == lazy::shape{91, 120});
        CHECK(sum<double>(coast.at("topo")).item() == 2988229);
    }
}
