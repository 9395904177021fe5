#include "lib/prewarm/manifest.hpp"

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

#include "lib/prewarm/lines.hpp"
#include "lib/prewarm/migration.hpp"
#include "lib/prewarm/prewarming.hpp"
#include "tests/support/harness.hpp"

using namespace lazy::detail;
using namespace lazy::test;

namespace {

/// A line whose node 0 is a stored float32 array of shape (4, 3).
std::string after_a_matrix(std::string_view node) {
    return fmt::format(R"({{"version":2,"nodes":[{},{{"root":true,{}}}]}})",
                       R"({"kind":"stored","type":"float32","shape":[4,3],"offset":0,"strides":[12,4],"buffer":0})",
                       node);
}

std::string fixture(const std::string& name) { return read_file(source_path("tests/fixtures/" + name + ".manifest")); }

/// The nodes of a line of format 1, migrated.
json migrated(std::string_view nodes) {
    const std::string line = fmt::format(R"({{"version":1,"nodes":[{}]}})", nodes);
    read_entry(line);
    return migrate_format_1(parse_line(line)).at("nodes");
}

/// Unlike `==`, this minds no order of members.
bool is_same(const json& given, std::string_view expected) {
    return nlohmann::json::parse(given.dump()) == nlohmann::json::parse(expected);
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
    TEST_CASE("every line of format 1 opens, keeps its nodes, and gives kernels on the devices that it is for") {
        const std::string text =
            fixture("v1") + fixture("v1_kinds") + fixture("v1_algorithms") + fixture("v1_ordered_sums");
        REQUIRE(lines_of(text).size() >= 51);
        for (const manifest_line& line : lines_of(text)) {
            CAPTURE(line.number);
            const json old = parse_line(line.text);
            const manifest_entry entry = read_entry(line.text);
            CHECK(write_entry(read_entry(write_entry(entry))) == write_entry(entry));
            CHECK(entry.kernel_source == old.value("source", ""));
            CHECK(entry.transform.has_value() == old.contains("fft"));
            if (!old.contains("nodes")) continue;
            for (std::size_t i = 0; i < old.at("nodes").size(); ++i) {
                const json& node = old.at("nodes")[i];
                if (node.at("kind") == "assign") continue;
                integers numbers = node.value("numbers", integers());
                // Each launch of this skeleton had seven numbers, and has gained four.
                const bool has_grown = node.at("kind") == "skeleton" &&
                                       node.at("text").get<std::string>().starts_with("kernel fold_segments");
                for (std::ptrdiff_t end = std::ssize(numbers); has_grown && end > 0; end -= 7)
                    numbers.insert(numbers.begin() + end, {1, 1, 64, 0});
                CHECK(to_integers(entry.graph.nodes.at(i).numbers) == numbers);
                CHECK(to_integers(entry.graph.nodes.at(i).inputs) == node.value("inputs", integers()));
            }
            const bool is_gpu = entry.schedule == "gpu" || entry.schedule == "nvidia";
            const device_traits device{.gpu_schedule = is_gpu, .is_nvidia = entry.schedule == "nvidia"};
            CHECK(work_to_prewarm(entry, device).kernels.size() >= 3);
        }
    }

    TEST_CASE("every line of format 2 opens, is written back as it was, and can be planned") {
        const std::string text = fixture("v2") + fixture("v2_fused");
        REQUIRE(lines_of(text).size() >= 49);
        for (const manifest_line& line : lines_of(text)) {
            CAPTURE(line.number);
            const manifest_entry entry = read_entry(line.text);
            json given = parse_line(line.text);
            json written = parse_line(write_entry(entry));
            given["about"] = written["about"];
            CHECK(written == given);
            if (entry.kernel_name.empty()) CHECK_NOTHROW(work_to_prewarm(entry, {}));
        }
    }

    TEST_CASE("an assignment of format 1 becomes an update of a flat buffer") {
        const json reversed = migrated(R"({"kind":"constant","type":"int16","shape":[]},
            {"kind":"stored","type":"int16","shape":[3,2],"numbers":[40,-20,4],"buffer":0},
            {"kind":"assign","type":"int16","shape":[3,2],"inputs":[0,1],"root":true})");
        CHECK(is_same(reversed.back().at("map"), R"([{"start":20,"steps":[-10,2]}])"));
        CHECK(is_same(reversed.back().at("region"), "[3,2]"));
        CHECK(is_same(reversed.back().at("inputs"), "[3,0]"));
        CHECK(is_same(reversed.at(3).at("strides"), "[2]"));

        const json leaves = migrated(R"({"kind":"constant","type":"float32","shape":[]},
            {"kind":"stored","type":"float32","shape":[5],"numbers":[16,8],"buffer":0},
            {"kind":"assign","type":"float32","shape":[5],"inputs":[0,1],"root":true},
            {"kind":"stored","type":"float32","shape":[5],"numbers":[20,8],"buffer":0},
            {"kind":"assign","type":"float32","shape":[5],"inputs":[0,3],"root":true})");
        CHECK(is_same(leaves.back().at("map"), R"([{"start":16,"steps":[8]}])"));
        CHECK(is_same(leaves.back().at("leaf_offsets"), "[0,4]"));
    }

    TEST_CASE("format 1's dates, names of fields and lists of bytes carry over") {
        const json date = migrated(R"({"kind":"constant","type":"int64","shape":[2]},
            {"kind":"pack","type":"int64","shape":[2],"inputs":[0],"root":true})");
        CHECK(date.back().at("op") == "positive");
        CHECK_NOTHROW(migrated(R"({"kind":"constant","type":"int8","shape":[2]},{"kind":"pack","shape":[2],
            "type":{"fields":[{"name":[233],"type":"int8","offset":0}],"size":1},"inputs":[0],"root":true})"));
        CHECK(read_entry(R"({"version":1,"kernel":"k","source":[47,233]})").kernel_source == "/\xe9");
        CHECK(read_entry(R"({"version":1,"kernel":"k","source":"\u20ac"})").kernel_source == "\xe2\x82\xac");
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
            {"{\"nodes\":[]}", "'version' not found"},
            {"{\"version\":3,\"new\":0}", "format 3"},
            {"{\"version\":1,\"nodes\":[]}", "no node is a root"},
            {"{\"version\":1e999}", "too large"},
            {"{\"version\":1.5}", "1.5 is no integer"},
            {"{\"nodes\":" + std::string(100000, '['), "nested more than 100"},
            {after_a_matrix(same + R"("kind":"magic")"), "node 1: \"magic\" is no kind"},
            {after_a_matrix(same + R"("kind":"elementwise","op":"frob","inputs":[0])"), "\"frob\" is no op"},
            {after_a_matrix(same + R"("kind":"elementwise","op":"add","inputs":[0])"), "number of operands"},
            {after_a_matrix(same + R"("kind":"elementwise","op":"invert","inputs":[0])"), "does not take this type"},
            {after_a_matrix(same + R"("kind":"elementwise","op":"isnan","inputs":[0])"), "type does not follow"},
            {after_a_matrix(same + R"("kind":"cast","inputs":[1])"), "does not come before"},
            {after_a_matrix(same + R"("kind":"cast","inputs":"all")"), "must be array"},
            {after_a_matrix(R"("type":"int8","shape":[3],"kind":"cast","inputs":[0])"), "shape does not follow"},
            {after_a_matrix(R"("type":"int8","shape":[4294967296,4294967296],"kind":"constant")"), "node 1"},
            {after_a_matrix(same + R"("kind":"view","inputs":[0],"map":[{"start":0,"steps":[1,0]}])"), "the axes"},
            {after_a_matrix(same + R"("kind":"view","inputs":[0],
                "map":[{"start":1,"steps":[1,0]},{"start":0,"steps":[0,1]}])"),
             "outside its input"},
            {after_a_matrix(same + R"("kind":"gather","inputs":[0],"sources":[-1,1],"checked":false)"), "not have"},
            {after_a_matrix(same + R"("kind":"reduce","op":"add","inputs":[0],"axes":[2])"), "axis 2"},
            {after_a_matrix(same + R"("kind":"loop","inputs":[0,0,0],"level":0,"part":1)"), "out of range"},
            {after_a_matrix(R"("type":"complex128","shape":[4,3],"kind":"pack","inputs":[0,0])"), "leaves"},
            {after_a_matrix(R"("type":"int8","shape":[],"kind":"parameter","position":0)"), "free parameter"},
            {after_a_matrix(same + R"("kind":"update","inputs":[0,0],"seen":[12],"inner_strides":[],"region":[4,3],
                "map":[{"start":1,"steps":[3,1]}],"leaf_offsets":[0],"shared":false,"passes_faults":false)"),
             "not fit"},
            {R"({"version":2,"nodes":[],"primitive":{"name":"shuffle"}})", "no primitive"},
            {R"({"version":2,"nodes":[],"primitive":{"name":"fold","results":[],"operands":[],"functions":[],
                "held":[],"computed":[]}})",
             "fold does not have"},
            {R"({"version":1,"nodes":[{"type":"int8","shape":[2],"kind":"skeleton","text":"returns x"}]})",
             "outside any"},
            {R"({"version":1,"nodes":[{"type":"int8","shape":[],"kind":"parameter"}]})", "node 0"},
        };
        for (const auto& each : cases) {
            const std::string message = refusal_of(each.first);
            CHECK_MESSAGE(message.find(each.second) != std::string::npos, each.second, ": ", message);
        }
    }
}
