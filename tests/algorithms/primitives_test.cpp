// Primitives as nodes: what `explain` says of them, how they are rehearsed, and when a write takes its array's memory.
#include <regex>
#include <set>

#include "lib/core/step_form.hpp"
#include "lib/prewarm/dry_executor.hpp"
#include "lib/primitives/rules.hpp"
#include "tests/algorithms/inputs.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

std::int64_t launches_in(const std::string& explanation) {
    const std::regex kernel(R"(kernel \d+: .* lanes?(, in (\d+) launches|, with a finishing launch)?\n)");
    std::int64_t launches = 0;
    for (std::sregex_iterator found(explanation.begin(), explanation.end(), kernel), end; found != end; ++found)
        launches += (*found)[2].matched ? std::stoi((*found)[2]) : (*found)[1].matched ? 2 : 1;
    return launches;
}

detail::primitive_job sort_of(const shape& extents) {
    return {.name = "sort",
            .attributes = detail::sort_attributes{.axis = 1},
            .operands = {detail::make_stand_in(type_id::int32, extents.elements())},
            .results = {{type_id::int32, extents}}};
}

/// The forms of the steps that have been noted, and null if there was any other work.
std::set<const detail::step_form*> forms_in(const detail::dry_executor& dry) {
    std::set<const detail::step_form*> forms;
    for (const detail::flat_graph& graph : dry.graphs()) forms.insert(graph.nodes.back().form);
    return forms;
}

}  // namespace

TEST_SUITE("primitives") {
    TEST_CASE("explain runs nothing, and lists the launches that evaluating then makes") {
        const auto a = from_host(random_values<std::int16_t>(3000, -99, 100));
        const std::pair<std::string_view, any_array> cases[] = {
            {"radix_", sort(a).astype<float>() / 2 + a},
            {"scan", cumsum(a)},
            {"count_slots", histogram_even(a, 2, -99, 300) > 0},
            {"scan", cumsum(a) + sort(a)},
        };
        for (const auto& each : cases) {
            const any_array& result = each.second;
            const stats_change change;
            const std::string text = explain(result);
            INFO(text);
            CHECK(text.find("  kernel 1: " + std::string(each.first)) != std::string::npos);
            CHECK(change.launches() == 0);
            CHECK(!result.is_evaluated());
            eval(result);
            CHECK(change.launches() == launches_in(text));
        }
    }

    TEST_CASE("explain says that a selection waits for its count, and shows a repeated kernel's source once") {
        const auto a = from_host(random_values<float>(3000, -99, 100));
        const std::string selection = explain(filter(a, a > 0));
        CHECK(selection.find("giving at most float32 (3000,)\n  it waits") != std::string::npos);
        CHECK(selection.find("kernel 2: compact") != std::string::npos);
        const std::string sorting = explain(sort(a), {.source = true});
        const std::regex definition(R"(KERNEL\(radix_(pass|move|sweep))");
        CHECK(launches_in(sorting) >= 4);
        CHECK(std::distance(std::sregex_iterator(sorting.begin(), sorting.end(), definition), {}) == 1);
    }

    TEST_CASE("a sort that is rehearsed at one size has the steps of every other") {
        for (const bool gpu : {false, true}) {
            const detail::device_traits device{.gpu_schedule = gpu, .is_cpu = !gpu, .compute_units = 8};
            const shape sizes[] = {{1, 100}, {3, 100}, {100, 1000}, {2, 50'000}, {2, 2'000'000}};
            for (const shape& recorded : sizes) {
                detail::dry_executor all(device);
                all.rehearse(sort_of(recorded));
                all.rehearse_other_sizes(sort_of(recorded));
                for (const shape& other : sizes) {
                    detail::dry_executor one(device);
                    one.rehearse(sort_of(other));
                    CHECK(std::ranges::includes(forms_in(all), forms_in(one)));
                }
            }
        }
    }

    TEST_CASE("a job whose parts do not fit each other is refused") {
        using detail::primitive_job;
        const std::pair<const char*, void (*)(primitive_job&)> faults[] = {
            {"enough columns", [](primitive_job& job) { job.operands.clear(); }},
            {"an axis", [](primitive_job& job) { job.attributes = detail::sort_attributes{.axis = 2}; }},
            {"results' size",
             [](primitive_job& job) {
                 job.results[0].extents = {3, 5};
             }},
            {"like its columns", [](primitive_job& job) { job.results[0].type = type_id::int8; }},
            {"with elements", [](primitive_job& job) { job.results.clear(); }},
            {"it binds", [](primitive_job& job) { job.functions = {detail::make_parameter(2, type_id::bool_)}; }},
            {"its store", [](primitive_job& job) { job.store = detail::make_position(7); }},
            {"number of operands", [](primitive_job& job) { job.attributes = detail::product_attributes{}; }},
        };
        CHECK_NOTHROW(check_primitive(sort_of({3, 4})));
        for (const auto& each : faults) {
            primitive_job job = sort_of({3, 4});
            each.second(job);
            CHECK_THROWS_WITH_AS(check_primitive(job), doctest::Contains(each.first), value_error);
        }
    }

    TEST_CASE("an operator may capture the pending result of another primitive") {
        const lazy_array<std::int32_t> modulus = sort(lazy_array<std::int32_t>{11, 7, 9})(0);
        const auto sums =
            inclusive_scan(lazy_array<std::int32_t>{5, 4, 6, 3}, [&](auto x, auto y) { return (x + y) % modulus; });
        CHECK(sums.to_vector() == std::vector{5, 2, 1, 4});
    }

    TEST_CASE("a write through indices takes the array's memory, unless something else can read it") {
        constexpr std::int64_t size = 1 << 20;
        const lazy_array<std::int32_t> at{7, 2, 7};
        lazy_array<std::int32_t> a = copy(arange<std::int32_t>(size));
        eval(a);
        {
            const stats_change change;
            put(a, at, a(slice(3)));
            add_at(a, at, a(at));
            CHECK(a(slice(8)).to_vector() == std::vector{0, 1, 2, 3, 4, 5, 6, 6});
            CHECK(change.peak_bytes() < size);
        }
        const lazy_array<std::int32_t> before = a;
        put(a, at, -1);
        CHECK(a(slice(8)).to_vector() == std::vector{0, 1, -1, 3, 4, 5, 6, -1});
        CHECK(before(slice(8)).to_vector() == std::vector{0, 1, 2, 3, 4, 5, 6, 6});
    }
}
