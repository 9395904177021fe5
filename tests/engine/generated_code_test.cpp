// The text and the names of kernels, and graphs whose kernels lose a value or have more arguments than can be passed.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "codegen/snippets.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

/// The word that starts at `at`.
std::string word_at(const std::string& text, std::size_t at) {
    return text.substr(at, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", at) - at);
}

std::string first_kernel_name(const any_array& array) {
    const std::string text = explain(array);
    return word_at(text, text.find("kernel 1: ") + 10);
}

using name_set = std::set<std::string>;

/// The fields of a kernel's arguments that the geometry fills. The others are numbered.
void add_if_scheduled(name_set& names, const std::string& name) {
    if (std::isdigit(name.back()) == 0) names.insert(name);
}

name_set declared_arguments(const std::string& source) {
    const std::size_t end = source.find("} arguments;");
    const std::size_t start = source.rfind('{', end) + 1;
    std::istringstream fields(source.substr(start, end - start));
    name_set names;
    for (std::string type, field; fields >> type >> field;) add_if_scheduled(names, word_at(field, 0));
    return names;
}

name_set used_arguments(const std::string& source) {
    name_set names;
    for (std::size_t at = 0; (at = source.find("p.", at)) != std::string::npos; at += 2) {
        if (std::isalnum(source[at - 1]) == 0) add_if_scheduled(names, word_at(source, at + 2));
    }
    return names;
}

/// Between them, they take every branch of the schedules that reads an argument.
std::vector<any_array> kernels_of_each_schedule() {
    const any_array table = lazy::detail::stand_in(type_id::float32, {600, 4096});
    const any_array across = lazy::detail::stand_in(type_id::float32, {4096, 5, 600}).transpose();
    const any_array ragged = table(slice(), slice(1, none));
    return {table * 2,
            ragged * 2,
            across + table(slice(), newaxis),
            table.transpose() * 2,
            sum(table),
            sum(ragged),
            sum(table, 0),
            sum(ragged, 0),
            table - sum(table, {.axis = 1, .keepdims = true})};
}

}  // namespace

TEST_SUITE("generated code") {
    TEST_CASE("each schedule reads exactly the arguments that its geometry gives") {
        for (const schedule chosen : {schedule::cpu, schedule::gpu}) {
            set_schedule(chosen);
            std::map<name_set, name_set> used_by_declared;
            for (const any_array& array : kernels_of_each_schedule()) {
                const std::string source = explain(array, {.source = true});
                used_by_declared[declared_arguments(source)].merge(used_arguments(source));
            }
            CHECK(used_by_declared.size() == 3);
            for (const auto& [declared, used] : used_by_declared) CHECK(used == declared);
        }
        set_schedule(schedule::automatic);
    }

    TEST_CASE("each branch of a kernel template holds whole statements") {
        int branches = 0;
        for (const std::string_view file : lazy::detail::embedded_kernel_files()) {
            std::istringstream lines{std::string(file)};
            std::vector<std::ptrdiff_t> depths_at_if;
            std::ptrdiff_t depth = 0;
            for (std::string line, previous; std::getline(lines, line); previous = line) {
                depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
                if (line.starts_with("$if ")) depths_at_if.push_back(depth);
                if (line != "$else" && line != "$end") continue;
                ++branches;
                CHECK_MESSAGE((depth == depths_at_if.back() && !previous.ends_with("else")), previous);
                if (line == "$end") depths_at_if.pop_back();
            }
        }
        CHECK(branches > 0);
    }

    TEST_CASE("a kernel is named after its skeleton, its main operations and its structure") {
        const any_array x = lazy::detail::stand_in(type_id::float32, {640, 4096});
        const any_array e = exp(x - max(x, {.axis = 1, .keepdims = true}));
        CHECK(first_kernel_name(e / sum(e, {.axis = 1, .keepdims = true})).starts_with("reduce_rows_max_exp_sum_"));
        CHECK(first_kernel_name(prod(x, 0)).starts_with("reduce_columns_prod_"));
        const std::string name = first_kernel_name(sin(x) + 1);
        CHECK(name.starts_with("map_sin_add_"));
        CHECK(explain(sin(x) + 1, {.source = true}).find("KERNEL(" + name + ")") != std::string::npos);
        CHECK(first_kernel_name(sin(x(slice(320))) + 2) == name);
        CHECK(first_kernel_name(sin(x) + x) != name);
    }

    TEST_CASE("an index is checked even where the array does not vary with it") {
        const lazy_array<int> bad{0, 7};
        const lazy_array<float> row{1, 2};
        CHECK_THROWS_AS(zeros<float>(3)(bad).to_vector(), index_error);
        CHECK_THROWS_AS(broadcast_to(row, {3, 2})(bad).to_vector(), index_error);
        CHECK_THROWS_AS((row + zeros<float>({3, 1}))(bad).to_vector(), index_error);
        CHECK_THROWS_AS(sum(take(ones<bool>(3), bad)).item(), index_error);
        CHECK(ones<float>(8)(bad).to_vector() == std::vector<float>{1, 1});
    }

    TEST_CASE("a constant can be indexed by a reduction") {
        const auto scores = copy(arange<double>(18).reshape({3, 6}));
        CHECK(full(6, 2.5)(argmax(scores, 1)).to_vector() == std::vector{2.5, 2.5, 2.5});
        CHECK(full(6, 2.5)(argmax(scores(0))).item() == 2.5);
        CHECK_THROWS_AS(full(5, 2.5)(argmax(scores, 1)).to_vector(), index_error);
    }

    TEST_CASE("a kernel whose constants come in a buffer can call every math function") {
        // Broadcast, it is too large to store, so the series is not cut.
        const lazy_array<double> x{0.01, 0.05};
        const auto wide = broadcast_to(x, {4'500'000, 2});
        auto series = zeros<double>({});
        double expected[2] = {};
        for (int k = 0; k < 150; ++k) {
            series = series * wide + 1.0 / (k + 2);
            expected[0] = expected[0] * 0.01 + 1.0 / (k + 2);
            expected[1] = expected[1] * 0.05 + 1.0 / (k + 2);
        }
        const auto total = sum(exp(series) + log(series) + sin(series) + erf(series) + atan(series));
        // A CPU takes 1 KiB of arguments; a GPU may take them all.
        if (!current_device().is_gpu()) REQUIRE(explain(total, {.source = true}).find("spilled") != std::string::npos);
        double pair = 0;
        for (const double v : expected) pair += std::exp(v) + std::log(v) + std::sin(v) + std::erf(v) + std::atan(v);
        CHECK(total.item() == doctest::Approx(4'500'000 * pair).epsilon(1e-12));
    }

    TEST_CASE("a running count of many tests can be read") {
        auto accepted = zeros<std::int64_t>({});
        std::int64_t expected = 0;
        for (int round = 0; round < 30; ++round) {
            std::vector<double> u(64);
            std::vector<double> level(64);
            for (int i = 0; i < 64; ++i) {
                u[i] = (i * 37 + round * 11) % 64 / 64.0 + 0.001;
                level[i] = i / 64.0;
                expected += std::log(u[i]) < level[i] / 3 - level[i] ? 1 : 0;
            }
            accepted = accepted + sum(log(from_host(u)) < from_host(level) / 3 - from_host(level));
        }
        CHECK(accepted.item() == expected);
    }
}
