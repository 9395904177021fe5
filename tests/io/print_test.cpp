#include <clocale>
#include <iostream>
#include <locale>
#include <sstream>

#include <fmt/ranges.h>
#include <lazy_array/lazy_array.hpp>

#include "tests/support/process.hpp"

using lazy::lazy_array;
using namespace lazy::test;

CHILD_PROGRAM(print_and_save_in_locale) {
    std::locale::global(std::locale(args[0]));
    std::cout.imbue(std::locale());
    const auto values = lazy::from_host(std::vector<double>(1234, 1234.5));
    lazy::save(args[1], values);
    std::cout << 0.5 << ' ' << lazy::load(args[1]) << fmt::format(" {:.1e}", lazy_array<float>{1500});
    return 0;
}

// The expected texts are NumPy's. tests/scripts/numpy_printing_test.py compares many more with NumPy itself.
TEST_SUITE("print") {
    TEST_CASE("streams and fmt print the same") {
        lazy_array<float> m{{1, 2.5}, {-3, 4}};
        std::ostringstream stream;
        stream << m;
        CHECK(stream.str() == "[[ 1.   2.5]\n [-3.   4. ]]");
        CHECK(fmt::format("{}", m) == stream.str());
        CHECK(fmt::format("{}", lazy::any_array(m)) == stream.str());
        CHECK(fmt::format("{} {} {}", m(0), m.shape(), m.dtype()) == "[1.  2.5] (2, 2) float32");
    }

    TEST_CASE("a specification applies to each number") {
        CHECK(fmt::format("{:.2f}", lazy_array<double>{1, -20.126}) == "[  1.00 -20.13]");
        CHECK(fmt::format("{:#x}", lazy_array<std::uint8_t>{1, 255}) == "[ 0x1 0xff]");
    }

    TEST_CASE("options") {
        const lazy_array<double> v{1e-7, 1, 2.125, 3, 4};
        CHECK(to_string(v, {.precision = 2, .suppress = true}) == "[0.   1.   2.12 3.   4.  ]");
        CHECK(to_string(v, {.threshold = 4, .edgeitems = 1}) == "[1.e-07 ... 4.e+00]");
        CHECK(to_string(lazy_array<int>{10, 20, 30}, {.linewidth = 8}) == "[10 20\n 30]");
        CHECK_THROWS_AS(to_string(v, {.precision = -1}), lazy::value_error);
    }

    TEST_CASE("vectors print as a last axis") {
        CHECK(to_string(lazy::from_host(std::vector<lazy::int3>{{1, 2, 3}, {4, 5, 60}})) ==
              "[[ 1  2  3]\n [ 4  5 60]]");
    }

    TEST_CASE("only the edges of a huge expression are computed") {
        const auto before = lazy::stats();
        CHECK(to_string(lazy::arange(std::int64_t{1} << 40) * 2, {.edgeitems = 1}) ==
              "[            0 ... 2199023255550]");
        CHECK(lazy::stats().kernels_launched - before.kernels_launched <= 2);
    }

    TEST_CASE_FIXTURE(scratch_directory, "a locale with decimal commas changes neither text nor files") {
        if (run({"sh", "-c", "localedef -i de_DE -f ISO-8859-1 \"$0\"", path() / "commas"}).status != 0) {
            return skip("localedef cannot make a German locale");
        }
        const std::string rest = " [1234.5 1234.5 1234.5 ... 1234.5 1234.5 1234.5] [1.5e+03]";
        const environment locales{{"LOCPATH", path()}};
        CHECK(run(child("print_and_save_in_locale", {"commas", path() / "a.npy"}), locales).output == "0,5" + rest);
        CHECK(run(child("print_and_save_in_locale", {"C", path() / "b.npy"})).output == "0.5" + rest);
        CHECK(read_file(path() / "a.npy") == read_file(path() / "b.npy"));
    }
}
