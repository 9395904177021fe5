// What a manifest holds of a program, and what it must not. Nothing here is compiled twice: kernels are compared as
// text.
#include <set>

#include <lazy_array/lazy_array.hpp>

#include "codegen/generate.hpp"
#include "lib/graph/axes.hpp"
#include "lib/linalg/availability.hpp"
#include "lib/ops/handles.hpp"
#include "lib/plan/plan.hpp"
#include "lib/prewarm/hidden_offsets.hpp"
#include "lib/prewarm/lines.hpp"
#include "lib/prewarm/manifest.hpp"
#include "lib/prewarm/prewarming.hpp"
#include "lib/prewarm/rehearsal.hpp"
#include "tests/support/harness.hpp"

using lazy::lazy_array, lazy::none, lazy::slice;
using namespace lazy::detail;
using namespace lazy::test;

namespace {

using array = lazy_array<float>;

std::string manifest_of(const std::function<void()>& program) {
    const scratch_directory scratch;
    lazy::set_record(scratch / "app.manifest");
    program();
    lazy::synchronize();
    lazy::set_record("");
    return read_file(scratch / "app.manifest");
}

array numbers(const lazy::shape& extents) {
    return lazy::from_host(std::vector<float>(extents.elements(), 1), extents);
}

std::vector<std::string> kernels_of(const flat_graph& graph, const device_traits& device) {
    std::vector<std::string> sources;
    for (const plan_step& step : make_plan(graph, device).steps)
        sources.push_back(generate_kernel(step.spec, device).source);
    return sources;
}

/// Runs a program dry on a matrix, and compares each of its evaluations with the same one as it would be recorded.
void check_same_kernels(const std::function<array(array&)>& program) {
    for (const device_traits device : {device_traits{}, device_traits{.gpu_schedule = true, .is_cpu = false}}) {
        rehearsal trial(device);
        array matrix(lazy::detail::unchecked, stand_in(lazy::dtype::of<float>(), {600, 512}));
        lazy::eval(program(matrix));
        REQUIRE(!trial.graphs().empty());
        for (const flat_graph& graph : trial.graphs()) {
            manifest_entry entry{graph};
            hide_offsets(entry.graph);
            const std::string line = write_entry(entry);
            flat_graph reread = read_entry(line).graph;
            reread.buffer_is_spent = graph.buffer_is_spent;
            CHECK_MESSAGE((kernels_of(reread, device) == kernels_of(graph, device)), line);
        }
    }
}

std::string key_of(const kernel_spec& spec, const device_traits& device) { return generate_kernel(spec, device).name; }

/// Checks that prewarming a program at the first shape gives the general kernels that it runs on at the others.
void check_covers(const std::function<array(const array&)>& program, std::initializer_list<lazy::shape> shapes) {
    for (const device_traits device :
         {device_traits{},
          device_traits{.gpu_schedule = true, .is_cpu = false, .is_nvidia = true, .compute_units = 100}}) {
        std::set<std::string> prewarmed;
        for (const lazy::shape& extents : shapes) {
            rehearsal trial(device);
            trial.covers_other_sizes = prewarmed.empty();
            lazy::eval(program(array(lazy::detail::unchecked, stand_in(lazy::dtype::of<float>(), extents))));
            if (prewarmed.empty()) {
                for (const prewarmed_kernel& each : work_to_prewarm(trial).kernels)
                    prewarmed.insert(key_of(each.spec, device));
            }
            for (const flat_graph& graph : trial.graphs()) {
                for (const plan_step& step : make_plan(graph, device, generality::operations).steps)
                    CHECK_MESSAGE(prewarmed.contains(key_of(step.spec, device)), skeleton_name(step.spec), " at ",
                                  extents);
            }
        }
    }
}

}  // namespace

TEST_SUITE("recording") {
    TEST_CASE("a manifest is the same for other indices, shifts and scalars") {
        const auto recorded = [](int index, float scalar) {
            return manifest_of([&] {
                array salary = numbers(40'000), table = numbers({40'000, 4});
                lazy::eval(salary(index) * scalar);
                lazy::eval((salary + scalar)(index) + salary(index / 2));
                lazy::eval(salary(slice(index, index + 20'000)) * scalar);
                lazy::eval(roll(salary, index));
                salary(index) = scalar;
                table(index) = table(index / 2) * scalar;
                lazy::eval(salary, table);
                lazy::eval(cumsum(salary(slice(index, index + 20'000))));
            });
        };
        const std::string text = recorded(13'337, 2.7F);
        CHECK(lines_of(text).size() >= 7);
        CHECK(text == recorded(4'241, 9.1F));
    }

    TEST_CASE("a moving slice adds a line for each set of kernels, not for each offset") {
        const std::string text = manifest_of([] {
            array table = numbers({300, 7});
            const array line = numbers(4000);
            for (int i = 1; i < 300; ++i) {
                table(i) = table(i - 1) + line(slice(11 * i, 11 * i + 7));
                lazy::eval(table);
            }
        });
        CHECK(lines_of(text).size() <= 2);
    }

    TEST_CASE("stand-ins for offsets give the kernels that the offsets do") {
        const slice inner(1, -1), before(none, -2), after(2, none);
        const auto step = [&](const array& u) {
            return u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after) - u(inner, inner);
        };
        check_same_kernels([&](array& u) { return step(step(u)); });
        check_same_kernels([&](array& u) { return step(step(exp(u))); });
        check_same_kernels([&](array& u) { return sum(u(slice(100, 400), slice(33, 433)), 1); });
        check_same_kernels([&](array& u) { return sum(u(slice(100, 400), slice(64, 464)), 1); });
        check_same_kernels([&](array& u) { return u(77) * u(77) + u(301) - u(slice(none, none, -1))(5); });
        check_same_kernels([&](array& u) { return roll(u, 100, 0) + roll(u, 100, 0) * roll(u, {7, -50}, {0, 1}); });
        check_same_kernels([&](array& u) { return step(pad(u, 1, lazy::pad_mode::wrap)); });
        check_same_kernels([&](array& u) {
            u(inner, inner) += step(u);
            u(slice(), -1) = u(slice(), -2);
            u(slice(1, -1, 2)) = u(slice(0, -2, 2)) + u(slice(2, none, 2));
            u(slice(150, 400)) *= 2;
            u(slice(50, 250)) = u(slice(350, 550));
            u(slice(50, 250)) = u(slice(170, 370));
            u(slice(), 300) = u(slice(), 100);
            return u;
        });
    }

    TEST_CASE("the kernels of a solver or a sort at one size serve every other") {
        if (!is_available(library::lapack)) return skip("built without lapacke");
        const std::function<array(const array&)> solvers[] = {
            [](const array& a) { return lazy::linalg::solve(a, a(0, 0)); },
            [](const array& a) { return lazy::linalg::inv(a); },
            [](const array& a) { return lazy::linalg::det(a); },
            [](const array& a) { return lazy::linalg::cholesky(a); },
        };
        for (const auto& each : solvers) {
            check_covers(each, {{2, 3, 3}, {500, 7, 7}, {1, 65, 65}, {2, 700, 700}});
            check_covers(each, {{1, 200, 200}, {500, 7, 7}});
        }
        const auto by_lambda = [](const array& a) {
            return 2 * sort(a, [](auto x, auto y) { return abs(x) < abs(y); });
        };
        check_covers(by_lambda, {{2, 20}, {9, 300}, {9, 5000}, {2, 100'000}});
        check_covers([](const array& a) { return sort(a); }, {{2, 20}, {9, 300}, {9, 5000}});
    }

    TEST_CASE("an algorithm is one line, whatever kernels it takes") {
        const std::string text = manifest_of([] { lazy::eval(sort(numbers(20'000))); });
        REQUIRE(lines_of(text).size() == 1);
        const manifest_entry entry = read_entry(lines_of(text)[0].text);
        CHECK(name_of(entry.primitive.value().attributes) == "sort");
        CHECK(text.find("\"step\"") == std::string::npos);
    }
}
