// Labels and source lines, as `explain` shows them.
#include <fmt/format.h>

#include <sstream>
#include <thread>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

using texts = std::vector<std::string>;

/// For each kernel, what `explain` says of where its work was written.
texts origins(const any_array& array) {
    texts found;
    std::istringstream lines(explain(array));
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("kernel ")) found.emplace_back();
        if (line.starts_with("  written ")) found.back() += line.substr(2) + '\n';
    }
    return found;
}

std::string under(std::string_view text, int line) {
    return fmt::format("written under the label \"{}\" at {}:{}\n", text, __FILE__, line);
}

}  // namespace

TEST_SUITE("labels") {
    TEST_CASE("each kernel shows the labels of its own work, and of no earlier kernel's") {
        const any_array x = lazy::detail::stand_in(type_id::float32, {3000, 3000});
        const int line = __LINE__;
        const auto labelled = [](std::string_view text, const auto& make) {
            const label stage(text);
            return any_array(make());
        };
        const any_array total = labelled("total", [&] { return sum(x); });
        const any_array share = labelled("share", [&] { return x / total; });
        const any_array root = labelled("root", [&] { return sqrt(share); });
        CHECK(origins(root) == texts{under("total", line + 2), under("share", line + 2) + under("root", line + 2)});
        CHECK(origins(x * 2) == texts{""});
    }

    TEST_CASE("labels nest, end with their scope, and belong to their thread") {
        const any_array x = lazy::detail::stand_in(type_id::float32, {100});
        const int line = __LINE__;
        const label outer("filter");
        {
            const label inner("blur");
            CHECK(origins(x * 2) == texts{under("filter/blur", line + 3)});
        }
        CHECK(origins(x * 2) == texts{under("filter", line + 1)});
        std::thread([&] { CHECK(origins(x * 2) == texts{""}); }).join();
    }

    TEST_CASE("a label makes no new plan or kernel") {
        const lazy_array<float> x{1, 2, 3};
        eval(x * 2);
        const stats_change change;
        const label stage("again");
        CHECK((x * 2).to_vector() == std::vector<float>{2, 4, 6});
        CHECK(change.plans() == 0);
        CHECK(change.kernels() == 0);
    }
}
