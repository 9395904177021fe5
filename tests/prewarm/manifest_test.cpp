#include "lib/prewarm/manifest.hpp"

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

#include "lib/plan/plan.hpp"
#include "lib/prewarm/lines.hpp"
#include "tests/support/harness.hpp"

using namespace lazy::detail;
using namespace lazy::test;

namespace {

/// A line whose node 0 is a stored float32 array of shape (4, 3).
std::string after_a_matrix(std::string_view node) {
    return fmt::format(R"({{"version":1,"nodes":[{},{{"root":true,{}}}]}})",
                       R"({"kind":"stored","type":"float32","shape":[4,3],"numbers":[0,12,4],"buffer":0})", node);
}

std::string refusal_of(const std::string& line) {
    try {
        read_entry(line);
    } catch (const lazy::error& failure) {
        return failure.what();
    }
    return "accepted";
}

}  // namespace

TEST_SUITE("manifest") {
    TEST_CASE("format 1 is read, planned and written as the fixtures have it") {
        const std::string text = read_file(source_path("tests/fixtures/v1.manifest")) +
                                 read_file(source_path("tests/fixtures/v1_kinds.manifest")) +
                                 read_file(source_path("tests/fixtures/v1_algorithms.manifest"));
        REQUIRE(lines_of(text).size() >= 49);
        for (const manifest_line& line : lines_of(text)) {
            const manifest_entry entry = read_entry(line.text);
            // A form's declarations are written in another order.
            const bool has_step = !entry.graph.nodes.empty() && entry.graph.nodes.back().form != nullptr;
            if (has_step)
                CHECK(read_entry(write_entry(entry)).graph.nodes.back().form == entry.graph.nodes.back().form);
            if (!has_step) CHECK(write_entry(entry) == line.text);
            CHECK(make_plan(entry.graph, {}).steps.empty() == (!entry.kernel_name.empty() || entry.transform));
        }
    }

    TEST_CASE("source that is not UTF-8 comes back byte for byte") {
        const std::string source = "// caf\xe9 \"#\\\n";
        const std::string line = write_entry({.kernel_name = "k", .kernel_source = source});
        CHECK(read_entry(lines_of(line).at(0).text).kernel_source == source);
    }

    TEST_CASE("line ends, a byte-order mark, blank lines, tabs and comments change nothing") {
        const auto lines =
            lines_of("\xef\xbb\xbf# it's a title\r\n\r\n\t a + 1 \t# why\r\n{\"a\":\"\\\"#\"} # too\rlast");
        REQUIRE(lines.size() == 3);
        CHECK((lines[0].number == 3 && lines[0].text == "a + 1"));
        CHECK((lines[1].number == 4 && lines[1].text == R"({"a":"\"#"})"));
        CHECK((lines[2].number == 5 && lines[2].text == "last"));
        CHECK_THROWS_WITH(lines_of("\xff\xfe#"), doctest::Contains("UTF-16"));
    }

    TEST_CASE("an expression is told from its inputs, quoted or not") {
        for (const std::string_view line :
             {"c=a; sum(c ==b, axis=1)\ta=int8[2, 3]  b=2", "-e 'c=a; sum(c ==b, axis=1)' \"a=int8[2, 3]\" b=2"}) {
            const expression_line parts = split_expression_line(line);
            CHECK(parts.expression == "c=a; sum(c ==b, axis=1)");
            CHECK(parts.inputs == std::vector<std::string>{"a=int8[2, 3]", "b=2"});
        }
    }

    TEST_CASE("a line that the planner could not trust is refused with its cause") {
        const std::string same = R"("type":"float32","shape":[4,3],)";
        CHECK(refusal_of(after_a_matrix(same + R"("kind":"elementwise","op":"exp","inputs":[0])")) == "accepted");
        const std::vector<std::pair<std::string, const char*>> cases{
            {"{\"version\":1,}", "not JSON at column 14"},
            {"{\"nodes\":[]}", "\"version\" is missing"},
            {"{\"version\":2,\"new\":0}", "format 2"},
            {"{\"version\":1,\"nodes\":[]}", "no node is a root"},
            {"{\"version\":1e999}", "too large"},
            {"{\"nodes\":" + std::string(100000, '['), "nested more than 100"},
            {after_a_matrix(same + R"("kind":"magic")"), "node 1: \"magic\" is no kind"},
            {after_a_matrix(same + R"("kind":"elementwise","op":"frob","inputs":[0])"), "\"frob\" is no op"},
            {after_a_matrix(same + R"("kind":"elementwise","op":"add","inputs":[0])"), "takes 2 inputs"},
            {after_a_matrix(same + R"("kind":"elementwise","op":"invert","inputs":[0])"), "does not take this type"},
            {after_a_matrix(same + R"("kind":"cast","inputs":[1])"), "does not come before"},
            {after_a_matrix(same + R"("kind":"cast","inputs":[2])"), "integers from 0 to 1"},
            {after_a_matrix(R"("type":"int8","shape":[3],"kind":"cast","inputs":[0])"), "does not broadcast"},
            {after_a_matrix(R"("type":"int8","shape":[4294967296,4294967296],"kind":"constant")"), "node 1"},
            {after_a_matrix(same + R"("kind":"view","inputs":[0],"numbers":[0,1])"), "6 numbers"},
            {after_a_matrix(same + R"("kind":"view","inputs":[0],"numbers":[1,1,0,0,0,1])"), "outside its input"},
            {after_a_matrix(same + R"("kind":"gather","inputs":[0],"numbers":[0,-1,1])"), "does not have"},
            {after_a_matrix(same + R"("kind":"reduce","op":"add","inputs":[0],"numbers":[4,1,0,0,0,0])"), "an axis"},
            {after_a_matrix(same + R"("kind":"deferred")"), "resolved before"},
            {after_a_matrix(R"("type":"int8","shape":[],"kind":"parameter","numbers":[0])"), "free parameter"},
            {after_a_matrix(R"("type":"int8","shape":[2],"kind":"skeleton","text":"returns x")"), "out of place"},
        };
        for (const auto& each : cases) {
            const std::string message = refusal_of(each.first);
            CHECK_MESSAGE(message.find(each.second) != std::string::npos, each.second, ": ", message);
        }
    }
}
