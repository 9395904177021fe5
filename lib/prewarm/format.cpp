// A manifest's lines as JSON.
#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/error.hpp>

#include "lib/core/roll_tuning.hpp"
#include "lib/graph/axes.hpp"
#include "lib/graph/walk.hpp"
#include "lib/prewarm/manifest.hpp"
#include "lib/prewarm/migration.hpp"
#include "lib/prewarm/node_format.hpp"
#include "lib/prewarm/summary.hpp"
#include "lib/primitives/rules.hpp"

namespace lazy::detail {
namespace {

using method = factorisation_attributes::method;

json primitive_to_json(recorded_primitive primitive) {
    json attributes = json::object();
    const auto write = [&]<class Field>(const char* name, const Field& field) {
        if constexpr (std::same_as<Field, method>) {
            attributes[name] = factorisation_attributes::method_names.at(static_cast<std::size_t>(field));
        } else {
            attributes[name] = field;
        }
    };
    std::visit([&](auto& each) { each.fields(write); }, primitive.attributes);
    json results = json::array();
    for (const auto& [type, extents, is_wanted] : primitive.results)
        results.push_back({{"type", type_to_json(type)}, {"shape", to_integers(extents)}, {"wanted", is_wanted}});
    json result = {{"name", name_of(primitive.attributes)}, {"attributes", std::move(attributes)},
                   {"results", std::move(results)},         {"operands", primitive.operands},
                   {"functions", primitive.functions},      {"held", primitive.held},
                   {"computed", primitive.computed}};
    if (primitive.store) result["store"] = *primitive.store;
    return result;
}

template <class... Attributes>
primitive_attributes attributes_named(const std::string& name,
                                      std::type_identity<std::variant<Attributes...>> /*all*/) {
    for (const primitive_attributes& each : {primitive_attributes(Attributes())...}) {
        if (name_of(each) == name) return each;
    }
    throw value_error(fmt::format("\"{:.40}\" is no primitive", name));
}

recorded_primitive primitive_from_json(const json& given) {
    recorded_primitive primitive{
        attributes_named(given.at("name").get<std::string>(), std::type_identity<primitive_attributes>())};
    const auto read = [&]<class Field>(const char* name, Field& field) {
        const json& value = given.at("attributes").at(name);
        if constexpr (std::same_as<Field, method>) {
            const auto& names = factorisation_attributes::method_names;
            const auto* const found = std::ranges::find(names, value.get<std::string>());
            if (found == names.end()) throw value_error(fmt::format("{:.40} is no factorisation", value.dump()));
            field = static_cast<method>(found - names.begin());
        } else {
            value.get_to(field);
        }
    };
    std::visit([&](auto& each) { each.fields(read); }, primitive.attributes);
    for (const json& each : given.at("results")) {
        primitive.results.push_back(
            {type_from_json(each.at("type")), each.at("shape").get<integers>(), each.at("wanted").get<bool>()});
    }
    given.at("operands").get_to(primitive.operands);
    given.at("functions").get_to(primitive.functions);
    given.at("held").get_to(primitive.held);
    given.at("computed").get_to(primitive.computed);
    if (given.contains("store")) primitive.store = given.at("store").get<int>();
    return primitive;
}

json transform_to_json(const transform_spec& spec) {
    return {{"shape", {spec.outer, spec.length, spec.inner}},
            {"real", spec.is_real},
            {"double", spec.is_double},
            {"inverse", spec.is_inverse},
            {"divides", spec.divides}};
}

transform_spec transform_from_json(const json& given) {
    const shape extents = given.at("shape").get<integers>();
    check_shape("fft", extents, size_of(type_id::complex128));
    if (extents.size() != 3 || extents.elements() == 0)
        throw value_error("the \"shape\" of a transform has three extents above 0");
    const transform_spec spec{extents[0],
                              extents[1],
                              extents[2],
                              given.value("real", false),
                              given.value("double", false),
                              given.value("inverse", false),
                              given.value("divides", false)};
    if (!is_supported(spec)) throw value_error(fmt::format("{} is not one that can be recorded", to_string(spec)));
    return spec;
}

/// The nodes in the order of the list, which decides the order of a kernel's arguments. None is a root yet.
flat_graph flattened(const node_list& nodes) {
    const std::lock_guard lock(graph_mutex());
    walk all;
    all.run(addresses_of(nodes), keep_held::none);
    flat_graph graph = all.flatten();
    for (flat_node& each : graph.nodes) each.is_root = false;
    return graph;
}

void mark_roots(flat_graph& graph, const json& nodes) {
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
        flat_node& each = graph.nodes[i];
        const auto require = [&](bool holds, std::string_view otherwise) {
            if (!holds) throw value_error(fmt::format("node {}: {}", i, otherwise));
        };
        each.is_root = nodes[i].value("root", false);
        const bool writes = each.kind == node_kind::step || each.kind == node_kind::update;
        require(!each.is_root || !each.open, "it depends on a free parameter");
        require(!each.is_root || (each.kind != node_kind::stored && each.extents.elements() > 0),
                "a root needs something to compute");
        require(each.is_root || !writes, "it must be a root");
        require(
            !writes || (i + 1 == graph.nodes.size() && std::ranges::count(graph.nodes, true, &flat_node::is_root) == 1),
            "it must be the last node, and the only root");
    }
    if (std::ranges::none_of(graph.nodes, &flat_node::is_root)) throw value_error("no node is a root");
}

replayed_job job_over(const node_list& nodes, const recorded_primitive& primitive) {
    const auto chosen = [&](const std::vector<int>& positions) {
        node_list list;
        for (const int position : positions) {
            if (position < 0 || position >= std::ssize(nodes)) throw value_error("the primitive names no node");
            list.push_back(nodes[position]);
        }
        return list;
    };
    if (std::ranges::any_of(nodes, [](const node_ref& each) {
            return each->kind() == node_kind::step || each->kind() == node_kind::update;
        }))
        throw value_error("an operand of the primitive is not yet written");
    for (const node_ref& each : chosen(primitive.computed)) each->computed_through = true;
    return {
        {std::string(name_of(primitive.attributes)), primitive.attributes, chosen(primitive.operands),
         chosen(primitive.functions), primitive.results, primitive.store ? chosen({*primitive.store})[0] : node_ref()},
        chosen(primitive.held)};
}

json loop_to_json(const std::vector<recorded_body>& loop) {
    json bodies = json::array();
    for (const auto& [graph, step] : loop) {
        const integers spent = to_integers(graph.buffer_is_spent);
        bodies.push_back({{"step", step}, {"spent", spent}, {"nodes", nodes_to_json(graph)}});
    }
    return bodies;
}

std::vector<recorded_body> loop_from_json(const json& bodies) {
    if (!bodies.is_array() || bodies.empty() || bodies.size() > roll_tuning.most_bodies)
        throw value_error(fmt::format("a \"loop\" is a list of 1 to {} kernels", roll_tuning.most_bodies));
    std::vector<recorded_body> loop;
    for (const json& each : bodies) {
        flat_graph graph = flattened(nodes_from_json(each.at("nodes")));
        mark_roots(graph, each.at("nodes"));
        const auto spent = each.at("spent").get<integers>();
        if (spent.size() != graph.buffer_is_spent.size()) throw value_error("\"spent\" has a number for each buffer");
        graph.buffer_is_spent.assign(spent.begin(), spent.end());
        loop.push_back({std::move(graph), each.at("step").get<std::size_t>()});
    }
    return loop;
}

manifest_entry entry_from_json(const json& line) {
    if (line.contains("loop")) return {.loop = loop_from_json(line.at("loop"))};
    if (line.contains("fft")) return {.transform = transform_from_json(line.at("fft"))};
    if (line.contains("kernel"))
        return {.kernel_name = bytes_from_json(line.at("kernel")), .kernel_source = bytes_from_json(line.at("source"))};
    const node_list nodes = nodes_from_json(line.at("nodes"));
    manifest_entry entry{.graph = flattened(nodes), .schedule = line.value("schedule", "")};
    if (!entry.schedule.empty() && entry.schedule != "cpu" && entry.schedule != "gpu" && entry.schedule != "nvidia")
        throw value_error("\"schedule\" can be cpu, gpu or nvidia");
    if (line.contains("primitive")) {
        entry.primitive = primitive_from_json(line.at("primitive"));
        check_primitive(job_over(nodes, *entry.primitive).job);
    } else {
        mark_roots(entry.graph, line.at("nodes"));
    }
    return entry;
}

std::string about(const manifest_entry& entry) {
    if (!entry.primitive) return summary_of(entry.graph);
    flat_graph operands = entry.graph;
    for (const int position : entry.primitive->operands) operands.nodes[position].is_root = true;
    return fmt::format("{} of {}", name_of(entry.primitive->attributes), summary_of(operands));
}

}  // namespace

std::string write_entry(const manifest_entry& entry) {
    json line = {{"version", manifest_version}};
    if (entry.transform) {
        line["fft"] = transform_to_json(*entry.transform);
    } else if (!entry.loop.empty()) {
        line["loop"] = loop_to_json(entry.loop);
    } else if (entry.graph.nodes.empty()) {
        line["kernel"] = bytes_to_json(entry.kernel_name);
        line["source"] = bytes_to_json(entry.kernel_source);
    } else {
        line["about"] = bytes_to_json(about(entry));
        if (!entry.schedule.empty()) line["schedule"] = entry.schedule;
        if (entry.primitive) line["primitive"] = primitive_to_json(*entry.primitive);
        line["nodes"] = nodes_to_json(entry.graph);
    }
    return line.dump();
}

manifest_entry read_entry(std::string_view line) try {
    json given = parse_line(line);
    if (given.at("version") == 1) given = migrate_format_1(given);
    if (given.at("version") != manifest_version) {
        throw value_error(fmt::format("it is in format {:.20}, and this library reads formats 1 to {}; record it again",
                                      given.at("version").dump(), manifest_version));
    }
    return entry_from_json(given);
} catch (const json::exception& failure) {
    throw value_error(std::string(cause_of(failure)));
}

manifest_entry entry_of(const primitive_job& job) {
    const node_list inputs = job.inputs();
    const std::lock_guard lock(graph_mutex());
    walk nodes;
    nodes.run(addresses_of(inputs), keep_held::none);
    manifest_entry entry{nodes.flatten()};
    recorded_primitive& primitive = entry.primitive.emplace(recorded_primitive{job.attributes, job.results});
    const auto position = [](const node_ref& each) { return static_cast<int>(each->walk_position); };
    std::ranges::transform(job.operands, std::back_inserter(primitive.operands), position);
    std::ranges::transform(job.functions, std::back_inserter(primitive.functions), position);
    if (job.store) primitive.store = position(job.store);
    for (int i = 0; i < std::ssize(entry.graph.nodes); ++i) {
        const walk::entry& each = nodes.entries()[i];
        entry.graph.nodes[i].is_root = false;
        if (each.target->inputs.empty()) continue;
        if (each.target->references > each.uses) primitive.held.push_back(i);
        if (each.target->computed_through) primitive.computed.push_back(i);
    }
    return entry;
}

replayed_job job_of(const manifest_entry& entry) {
    return job_over(nodes_from_json(nodes_to_json(entry.graph)), entry.primitive.value());
}

}  // namespace lazy::detail
