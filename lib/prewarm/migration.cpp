// All that is known of format 1. Its nodes have `numbers` in place of named attributes, a write is an `assign` to a
// strided target, and a step of an algorithm is a `skeleton` whose form is a text.
#include "lib/prewarm/migration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include <lazy_array/error.hpp>

namespace lazy::detail {
namespace {

/// Format 1 has a string for UTF-8, and a list of bytes for any other text.
std::string text_of(const json& given) {
    if (given.is_string()) return given.get<std::string>();
    const auto bytes = given.get<std::vector<unsigned char>>();
    return {bytes.begin(), bytes.end()};
}

/// One declaration a line:
///
///     kernel NAME LANES
///     option NAME VALUE
///     number NAME
///     record NAME TYPE...
///     load|store|function|buffer NAME LANES STORES
///     returns RECORD                  belongs to the function above,
///     takes RECORD PARAMETER...       and so does this
json form_of(const std::string& text) {
    json form = json::object();
    for (const char* list : {"options", "records", "functions", "arguments"}) form[list] = json::array();
    std::istringstream lines(text);
    for (std::string line, keyword, name; std::getline(lines, line);) {
        std::istringstream words(line);
        words.imbue(std::locale::classic());
        words >> keyword >> name;
        const auto rest = [&]<class Word>(Word /*model*/) {
            return json(std::vector<Word>(std::istream_iterator<Word>(words), {}));
        };
        json& functions = form["functions"];
        if (keyword == "kernel") {
            form.update({{"kernel", name}, {"lanes", rest(0).at(0)}});
        } else if (keyword == "option") {
            form["options"].push_back({{"name", name}, {"value", rest(std::int64_t()).at(0)}});
        } else if (keyword == "number") {
            form["arguments"].push_back(name);
        } else if (keyword == "record") {
            form["records"].push_back({{"name", name}, {"members", rest(std::string())}});
        } else if (keyword != "returns" && keyword != "takes") {
            const json counts = rest(0);
            functions.push_back({{"role", keyword},
                                 {"name", name},
                                 {"lanes", counts.at(0)},
                                 {"stores", counts.at(1)},
                                 {"returns", json::array()},
                                 {"takes", json::array()}});
        } else if (functions.empty()) {
            throw value_error("a skeleton has an operand outside any function");
        } else {
            functions.back()[keyword].push_back(keyword == "returns" ? json(name)
                                                                     : json{{"record", name}, {"parameters", rest(0)}});
        }
    }
    return form;
}

integers tail(const integers& numbers) { return {numbers.begin() + (numbers.empty() ? 0 : 1), numbers.end()}; }

json map_of(const integers& numbers, std::size_t view_rank) {
    if (numbers.size() % (view_rank + 1) != 0) throw value_error("its map needs a step for each axis");
    json axes = json::array();
    for (auto row = std::span(numbers); !row.empty(); row = row.subspan(view_rank + 1))
        axes.push_back({{"start", row[0]}, {"steps", to_integers(row.subspan(1, view_rank))}});
    return axes;
}

/// The numbers are a bit for each reduced axis, the count of elements, the parts of the state, this node's part, and
/// whether the order matters. An identity may follow, which the op implies.
json reduction_of(const json& old, const json& numbers) {
    integers axes;
    for (int axis = 0; axis < 64; ++axis) {
        if ((numbers.at(0).get<std::uint64_t>() >> axis & 1) != 0) axes.push_back(axis);
    }
    if (numbers.at(2) == 0) return {{"op", old.at("op")}, {"axes", axes}};
    return {{"axes", axes}, {"state", numbers.at(2)}, {"part", numbers.at(3)}, {"ordered", numbers.at(4) != 0}};
}

/// Gives a step what its skeleton has come to need since.
void update_skeleton(json& step) {
    // That kernel only stored the sums of a scan. The nearest with its functions stores each element.
    if (step.at("kernel") == "scatter_runs") step["kernel"] = "scatter_each_run";
    if (step.at("kernel") != "fold_segments") return;
    for (const char* name : {"ROWS", "TEAMS", "COMMUTES"}) step["options"].push_back({{"name", name}, {"value", 0}});
    const std::pair<const char*, int> added[] = {{"width", 1}, {"parts", 1}, {"direct", 64}, {"team_shift", 0}};
    const std::size_t per_launch = 1 + step.at("arguments").size();
    json launches = json::array();
    for (std::size_t i = 0; i < step.at("launches").size(); ++i) {
        launches.push_back(step.at("launches").at(i));
        if ((i + 1) % per_launch != 0) continue;
        for (const auto& [name, value] : added) launches.push_back(value);
    }
    step["launches"] = launches;
    for (const auto& [name, value] : added) step["arguments"].push_back(name);
}

json attributes_of(const std::string& kind, const json& old) {
    static const std::map<std::string, std::vector<const char*>> plain_numbers{
        {"literal", {"bits"}},          {"call", {"cost"}},          {"parameter", {"position"}},
        {"carried", {"level", "part"}}, {"loop", {"level", "part"}}, {"foreign", {"leaf"}}};
    const json numbers = old.value("numbers", json::array());
    if (const auto names = plain_numbers.find(kind); names != plain_numbers.end()) {
        json named = json::object();
        for (std::size_t i = 0; i < names->second.size(); ++i) named[names->second[i]] = numbers.at(i);
        if (old.contains("text")) named["text"] = bytes_to_json(text_of(old.at("text")));
        return named;
    }
    const auto list = numbers.get<integers>();
    if (kind == "stored") return {{"buffer", old.at("buffer")}, {"offset", numbers.at(0)}, {"strides", tail(list)}};
    if (kind == "elementwise") return {{"op", old.value("op", "positive")}};
    if (kind == "view" || kind == "overhang") return {{"map", map_of(list, old.at("shape").size())}};
    if (kind == "gather") return {{"sources", tail(list)}, {"checked", numbers.at(0) != 0}};
    if (kind == "reduce") return reduction_of(old, numbers);
    if (kind == "pointer") return {{"written", numbers.at(0) != 0}};
    // A date was written as the one int64 that it holds.
    if (kind == "pack" && old.at("type") == "int64") return {{"kind", "elementwise"}, {"op", "positive"}};
    if (kind != "skeleton") return json::object();
    json step = form_of(text_of(old.at("text")));
    step.update({{"kind", "step"}, {"launches", numbers}});
    update_skeleton(step);
    return step;
}

json node_of(const json& old) {
    json node = json::object();
    for (const char* name : {"kind", "type", "shape", "inputs", "fast_math", "root"}) {
        if (old.contains(name)) node[name] = old.at(name);
    }
    node.update(attributes_of(old.at("kind").get<std::string>(), old));
    return node;
}

/// Appends a flat array over the targets' buffer, and one `update` of it. There are several assignments for the leaves
/// of a compound value, whose targets differ only in their offsets; the array is then one of bytes.
void add_update(json& nodes, const json& assignments) {
    constexpr std::int64_t furthest = std::int64_t{1} << 53;
    const auto target_of = [&](const json& each) { return nodes.at(each.at("inputs").at(1).get<std::size_t>()); };
    const json first = target_of(assignments.at(0));
    const json type = assignments.size() == 1 ? first.at("type") : json("uint8");
    const auto size = static_cast<std::int64_t>(type_from_json(type).itemsize());
    const auto bounded = [](const __int128_t number) {
        if (number < -furthest || number > furthest) throw value_error("a write reaches further than any device");
        return static_cast<std::int64_t>(number);
    };
    const auto offset_of = [&](const json& target) { return bounded(target.at("offset").get<std::int64_t>()); };

    std::int64_t last = offset_of(first) / size;
    integers steps;
    for (const json& extent : first.at("shape")) {
        steps.push_back(first.at("strides").at(steps.size()).get<std::int64_t>() / size);
        last = bounded(last + std::max<__int128_t>(steps.back(), 0) * (__int128_t{extent.get<std::int64_t>()} - 1));
    }
    json inputs = json::array({nodes.size()});
    integers leaf_offsets;
    for (const json& each : assignments) {
        inputs.push_back(each.at("inputs").at(0));
        leaf_offsets.push_back(offset_of(target_of(each)) - offset_of(first));
    }
    // With room to spare, the write is never taken for one of the whole array.
    const json extents = json::array({2 * (last + 1)});
    nodes.push_back({{"kind", "stored"},
                     {"type", type},
                     {"shape", extents},
                     {"buffer", first.at("buffer")},
                     {"offset", 0},
                     {"strides", json::array({size})}});
    nodes.push_back({{"kind", "update"},
                     {"type", type},
                     {"shape", extents},
                     {"inputs", inputs},
                     {"seen", extents},
                     {"inner_strides", json::array()},
                     {"region", first.at("shape")},
                     {"map", json::array({{{"start", offset_of(first) / size}, {"steps", steps}}})},
                     {"leaf_offsets", leaf_offsets},
                     {"shared", false},
                     {"passes_faults", false},
                     {"root", true}});
}

json nodes_of(const json& old_nodes) {
    json nodes = json::array();
    json assignments = json::array();
    for (const json& old : old_nodes) {
        try {
            const bool assigns = old.at("kind") == "assign";
            if (assigns) assignments.push_back(old);
            // Nothing reads an assignment, so any node can keep its position.
            nodes.push_back(assigns ? json{{"kind", "constant"}, {"type", "bool"}, {"shape", json::array()}}
                                    : node_of(old));
        } catch (const std::exception& failure) {
            throw value_error(fmt::format("node {}: {}", nodes.size(), cause_of(failure)));
        }
    }
    if (!assignments.empty()) add_update(nodes, assignments);
    return nodes;
}

}  // namespace

json migrate_format_1(const json& line) {
    json migrated = line;
    migrated["version"] = 2;
    for (const char* name : {"kernel", "source"}) {
        if (line.contains(name)) migrated[name] = bytes_to_json(text_of(line.at(name)));
    }
    if (line.contains("nodes")) migrated["nodes"] = nodes_of(line.at("nodes"));
    return migrated;
}

}  // namespace lazy::detail
