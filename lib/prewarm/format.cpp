// Manifest entries as JSON.
#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/error.hpp>
#include <nlohmann/json.hpp>

#include "lib/core/extents.hpp"
#include "lib/core/structs.hpp"
#include "lib/core/time_type.hpp"
#include "lib/prewarm/form_text.hpp"
#include "lib/prewarm/manifest.hpp"
#include "lib/prewarm/summary.hpp"

namespace lazy::detail {
namespace {

using json = nlohmann::ordered_json;

constexpr int most_nesting = 100;
constexpr std::size_t most_members = 16;
constexpr std::int64_t largest_struct = 1 << 20;

/// JSON holds only UTF-8, and source must come back byte for byte, so any other text is a list of its bytes.
json from_text(const std::string& text) {
    try {
        json result = text;
        static_cast<void>(result.dump());
        return result;
    } catch (const json::type_error&) {
        return std::vector<unsigned char>(text.begin(), text.end());
    }
}

json from_type(dtype type) {  // NOLINT(misc-no-recursion)
    if (type.id() < type_id::vector) return type.name();
    if (type.id() == type_id::vector)
        return {{"vector", type.fields()[0].type.name()}, {"count", type.fields().size()}};
    if (is_time(type)) return dtype(type_id::int64).name();
    json fields = json::array();
    if (const sub_array* inner = sub_array_of(type)) {
        for (std::size_t offset = 0; offset < type.itemsize(); offset += inner->element.itemsize())
            fields.push_back(
                {{"name", std::to_string(fields.size())}, {"type", from_type(inner->element)}, {"offset", offset}});
    }
    for (const field_info& field : type.fields()) {
        fields.push_back({{"name", from_text(field.name)}, {"type", from_type(field.type)}, {"offset", field.offset}});
    }
    return {{"fields", std::move(fields)}, {"size", type.itemsize()}};
}

template <class Range>
json from_list(const Range& numbers) {
    return std::vector<std::int64_t>(numbers.begin(), numbers.end());
}

json from_node(const flat_node& each) {
    json result = {{"kind", kind_names.at(static_cast<std::size_t>(each.kind))}};
    const bool is_stored = each.kind == node_kind::stored;
    if (!is_stored && each.operation != op::positive) result["op"] = info(each.operation).name;
    result["type"] = from_type(each.type);
    result["shape"] = from_list(each.extents);
    if (!each.inputs.empty()) result["inputs"] = from_list(each.inputs);
    if (!each.numbers.empty()) result["numbers"] = from_list(each.numbers);
    if (is_stored) result["buffer"] = each.buffer;
    if (!is_stored && each.text != nullptr) result["text"] = from_text(*each.text);
    if (each.form != nullptr) result["text"] = form_text(*each.form);
    if (!is_stored && each.fast_math) result["fast_math"] = true;
    if (each.is_root) result["root"] = true;
    return result;
}

/// The members of one object, each checked as it is read.
class members {
public:
    members(const json& object, std::initializer_list<std::string_view> known) : object_(object) {
        if (!object.is_object()) throw value_error(fmt::format("expected an object, not {}", object.type_name()));
        for (const auto& item : object.items()) {
            if (std::find(known.begin(), known.end(), item.key()) == known.end())
                throw value_error(fmt::format("\"{:.40}\" is not a member here", item.key()));
        }
    }

    bool has(const char* name) const { return object_.contains(name); }

    const json& any(const char* name) const {
        if (!has(name)) throw value_error(fmt::format("\"{}\" is missing", name));
        return object_.at(name);
    }

    const json& list(const char* name) const {
        if (!any(name).is_array()) throw value_error(fmt::format("\"{}\" must be a list", name));
        return any(name);
    }

    bool flag(const char* name) const {
        if (has(name) && !any(name).is_boolean()) throw value_error(fmt::format("\"{}\" must be true or false", name));
        return has(name) && any(name).get<bool>();
    }

    std::int64_t integer(const char* name, std::int64_t low, std::int64_t high) const {
        return checked(any(name), name, low, high);
    }

    /// Empty if the member is absent.
    std::vector<std::int64_t> integers(const char* name, std::int64_t low, std::int64_t high) const {
        std::vector<std::int64_t> result;
        if (!has(name)) return result;
        for (const json& item : list(name)) result.push_back(checked(item, name, low, high));
        return result;
    }

    std::string text(const char* name) const {
        if (any(name).is_string()) return any(name).get<std::string>();
        if (!any(name).is_array()) throw value_error(fmt::format("\"{}\" must be a string", name));
        const std::vector<std::int64_t> bytes = integers(name, 0, 255);
        return {bytes.begin(), bytes.end()};
    }

private:
    static std::int64_t checked(const json& item, const char* name, std::int64_t low, std::int64_t high) {
        const bool fits =
            item.is_number_integer() && !(item.is_number_unsigned() && item.get<std::uint64_t>() >> 63 != 0);
        if (!fits || item.get<std::int64_t>() < low || item.get<std::int64_t>() > high)
            throw value_error(fmt::format("\"{}\" takes integers from {} to {}", name, low, high));
        return item.get<std::int64_t>();
    }

    const json& object_;
};

dtype to_type(const json& given) {  // NOLINT(misc-no-recursion): the parser has bounded the nesting
    if (given.is_string()) return dtype::from_name(given.get<std::string>());
    if (given.contains("vector")) {
        const members vector(given, {"vector", "count"});
        return dtype::vector(dtype::from_name(vector.text("vector")), static_cast<int>(vector.integer("count", 2, 16)));
    }
    const members record(given, {"fields", "size"});
    std::vector<field_info> fields;
    for (const json& item : record.list("fields")) {
        const members field(item, {"name", "type", "offset"});
        fields.push_back({field.text("name"), to_type(field.any("type")),
                          static_cast<std::size_t>(field.integer("offset", 0, largest_struct))});
    }
    return dtype::record(std::move(fields), static_cast<std::size_t>(record.integer("size", 1, largest_struct)));
}

template <class Table, class Name>
std::ptrdiff_t position_in(const Table& table, std::string_view wanted, Name name, std::string_view what) {
    const auto found = std::ranges::find(table, wanted, name);
    if (found == std::end(table)) throw value_error(fmt::format("\"{:.40}\" is no {}", wanted, what));
    return found - std::begin(table);
}

flat_node to_node(const json& given, std::int64_t node_count) {
    const members read(given,
                       {"kind", "op", "type", "shape", "inputs", "numbers", "buffer", "text", "fast_math", "root"});
    flat_node each;
    each.kind = static_cast<node_kind>(position_in(kind_names, read.text("kind"), std::identity(), "kind of node"));
    if (read.has("op")) each.operation = static_cast<op>(position_in(op_table, read.text("op"), &op_info::name, "op"));
    each.type = to_type(read.any("type"));
    read.list("shape");
    each.extents.append(read.integers("shape", 0, INT64_MAX));
    for (const std::int64_t input : read.integers("inputs", 0, node_count - 1))
        each.inputs.push_back(static_cast<int>(input));
    each.numbers.append(read.integers("numbers", INT64_MIN, INT64_MAX));
    if (each.kind == node_kind::stored) each.buffer = static_cast<int>(read.integer("buffer", 0, node_count - 1));
    if (read.has("text") && each.kind == node_kind::step) {
        each.form = intern_form(parse_form(read.text("text")));
    } else if (read.has("text")) {
        each.text = intern_text(read.text("text"));
    }
    each.fast_math = read.flag("fast_math");
    each.is_root = read.flag("root");
    return each;
}

flat_graph to_graph(const json& nodes) {
    flat_graph graph;
    int buffers = 0;
    for (const json& item : nodes) {
        try {
            graph.nodes.push_back(to_node(item, static_cast<std::int64_t>(nodes.size())));
        } catch (const error& failure) {
            throw value_error(fmt::format("node {}: {}", graph.nodes.size(), failure.what()));
        }
        buffers = std::max(buffers, graph.nodes.back().buffer + 1);
    }
    graph.buffer_is_spent.resize(buffers);
    validate(graph);
    return graph;
}

json from_transform(const transform_spec& spec) {
    return {{"shape", {spec.outer, spec.length, spec.inner}},
            {"real", spec.is_real},
            {"double", spec.is_double},
            {"inverse", spec.is_inverse},
            {"divides", spec.divides}};
}

transform_spec to_transform(const json& given) {
    const members read(given, {"shape", "real", "double", "inverse", "divides"});
    const shape extents = read.integers("shape", 1, INT64_MAX);
    if (extents.size() != 3) throw value_error("the \"shape\" of a transform has three extents");
    check_shape("fft", extents, size_of(type_id::complex128));
    const transform_spec spec{extents[0],          extents[1],           extents[2],          read.flag("real"),
                              read.flag("double"), read.flag("inverse"), read.flag("divides")};
    if (!is_supported(spec)) throw value_error(fmt::format("{} is not one that can be recorded", to_string(spec)));
    return spec;
}

json parse(std::string_view line) {
    // Copying a value recurses, and an ordered object takes quadratic time to fill.
    std::array<std::size_t, most_nesting + 2> keys{};
    const auto limit = [&](int depth, json::parse_event_t event, const json& /*unused*/) {
        if (depth > most_nesting) throw value_error(fmt::format("it is nested more than {} deep", most_nesting));
        if (event == json::parse_event_t::object_start) keys[depth + 1] = 0;
        if (event == json::parse_event_t::key && ++keys[depth] > most_members)
            throw value_error(fmt::format("an object has more than {} members", most_members));
        return true;
    };
    try {
        return json::parse(line, limit);
    } catch (const json::parse_error& failure) {
        throw value_error(failure.byte > line.size() ? "the line ends too early"
                                                     : fmt::format("it is not JSON at column {}", failure.byte));
    } catch (const json::out_of_range&) {
        throw value_error("a number is too large");
    }
}

}  // namespace

std::string write_entry(const manifest_entry& entry) {
    json line = {{"version", manifest_version}};
    if (entry.transform) {
        line["fft"] = from_transform(*entry.transform);
        return line.dump();
    }
    if (entry.graph.nodes.empty()) {
        line["kernel"] = from_text(entry.kernel_name);
        line["source"] = from_text(entry.kernel_source);
        return line.dump();
    }
    line["about"] = summary_of(entry.graph);
    if (!entry.schedule.empty()) line["schedule"] = entry.schedule;
    json& nodes = line["nodes"];
    for (const flat_node& each : entry.graph.nodes) nodes.push_back(from_node(each));
    return line.dump(-1, ' ', false, json::error_handler_t::replace);
}

manifest_entry read_entry(std::string_view line) {
    const json given = parse(line);
    if (given.contains("version") && given["version"] != manifest_version) {
        throw value_error(fmt::format("it is in format {:.20}, and this library reads format {}; record it again",
                                      given["version"].dump(), manifest_version));
    }
    const members read(given, {"version", "about", "schedule", "nodes", "kernel", "source", "fft"});
    read.any("version");
    if (read.has("fft")) return {.transform = to_transform(read.any("fft"))};
    if (read.has("kernel")) return {.kernel_name = read.text("kernel"), .kernel_source = read.text("source")};
    const std::string schedule = read.has("schedule") ? read.text("schedule") : "";
    if (!schedule.empty() && schedule != "cpu" && schedule != "gpu" && schedule != "nvidia")
        throw value_error("\"schedule\" can be cpu, gpu or nvidia");
    return {to_graph(read.list("nodes")), schedule};
}

}  // namespace lazy::detail
