// Fills the templates of codegen/schedules with a kernel's statements.
#include "codegen/generate.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <bit>

#include "codegen/algorithm_kernel.hpp"
#include "codegen/edges.hpp"
#include "codegen/foreign_functions.hpp"
#include "codegen/kept_values.hpp"
#include "codegen/main_operations.hpp"
#include "codegen/reduction_pass.hpp"
#include "codegen/text_template.hpp"
#include "lib/core/cpu_tuning.hpp"
#include "lib/core/gpu_tuning.hpp"

namespace lazy::detail {
namespace {

std::vector<int> stored_values(const kernel_context& kernel) {
    std::vector<int> ids;
    for (const store& each : kernel.spec.stores) add_needed_values(each, ids);
    return ids;
}

std::string compute_and_write(scope& block, const std::vector<const store*>& stores) {
    std::vector<int> sources;
    for (const store* each : stores) add_needed_values(*each, sources);
    std::string statements = block.compute(sources);
    for (const store* each : stores) statements += block.write(*each);
    return statements;
}

/// The stores outside any pass of a reduction.
std::vector<const store*> result_stores(const kernel_context& kernel) {
    std::vector<const store*> stores;
    for (const store& each : kernel.spec.stores) {
        if (!stores_elements(kernel, each)) stores.push_back(&each);
    }
    return stores;
}

std::string pass_body(const reduction_pass& pass, scope& block) {
    std::string statements = block.compute(pass.targets());
    statements += pass.step(block);
    return statements + compute_and_write(block, pass.stores());
}

/// How many iterations a GPU work-item issues together.
int unroll_count(const kernel_spec& spec) {
    return cost_of(spec.values) * spec.lanes <= gpu_tuning.most_unrolled_cost ? gpu_tuning.unrolled_rounds : 1;
}

/// The loads whose stride along the rows the planner has left as a literal 1, which asks for staging.
std::vector<int> staged_loads(const kernel_spec& spec) {
    std::vector<int> ids;
    for (int id = 0; spec.kind == skeleton::map && spec.kept_loops >= 2 && id < static_cast<int>(spec.values.size());
         ++id) {
        const affine& place = spec.values[id].place;
        if (std::count(place.begin(), place.end(), term{loop_source(spec.lane_loop() - 1), -1, 1}) > 0)
            ids.push_back(id);
    }
    return ids;
}

/// Under the CPU schedule, adjacent stores go through spools wherever a row may end in the middle of a cache line.
void add_spools(const kernel_context& kernel, scope& block, holes& parts) {
    const kernel_spec& spec = kernel.spec;
    std::string declarations;
    std::string emptying;
    const std::size_t most = kernel.device.gpu_schedule || spec.lane_loop() == 0 ? 0 : cpu_tuning.most_spools;
    for (std::size_t i = 0; i < std::min(most, spec.stores.size()); ++i) {
        const auto [declared, emptied] = block.spool(spec.stores[i]);
        declarations += declared;
        emptying += emptied;
    }
    parts.set("spools", declarations).set("empty_spools", emptying);
}

/// Whether asking how many lanes are live, as the loop and each load do, is much of a body's work.
bool has_many_tests(const kernel_spec& spec) {
    const auto loads = std::ranges::count(spec.values, opcode::load, &value::code);
    return cost_of(spec.values) <=
           std::max<std::int64_t>(cpu_tuning.cheap_body_cost, loads * cpu_tuning.cheap_cost_per_load);
}

/// Under the CPU schedule, the loop that runs the `body` among `parts` for a row's columns from `first` up to `last`.
std::string column_loop(const kernel_context& kernel, holes parts, std::string first, std::string last) {
    if (kernel.device.gpu_schedule) return "";
    parts.set("first", std::move(first)).set("last", std::move(last)).when("keeps", kernel.spec.kept_vectors > 0);
    parts.when("cheap", has_many_tests(kernel.spec));
    parts.when("one_vector", kernel.spec.rows == row_class::one_vector);
    parts.set("step", parts.fill(find_template("column_step", kernel.device)));
    return parts.fill(find_template("column_loop", kernel.device));
}

std::string gate_statement(const kernel_spec& spec) {
    if (spec.gate == store_gate::none) return "";
    return fmt::format("if ({}[0] {} 0) return;\n", buffer_name(spec, spec.fault_buffer),
                       spec.gate == store_gate::if_clean ? "!=" : "==");
}

/// Whether a map has many accesses whose lanes lie a warp apart, and none that goes across rows.
bool is_crowded_stencil(const kernel_spec& spec) {
    std::int64_t accesses = 0;
    bool is_near = true;
    const auto take = [&](const affine& place) {
        const term* const lane = std::ranges::find(place, loop_source(spec.lane_loop()), &term::source);
        accesses += lane != place.end() ? 1 : 0;
        is_near = is_near && (lane == place.end() || lane->argument < 0);
    };
    for (const value& each : spec.values) {
        if (each.code == opcode::load) take(each.place);
    }
    for (const store& each : spec.stores) take(each.place);
    return spec.interleaved && spec.kept_loops > 1 && is_near && accesses >= gpu_tuning.least_crowding_accesses;
}

/// The holes of a stencil's two bodies: for whole vectors, and for one element.
void add_stencil_bodies(kernel_context& kernel, scope& block, holes& parts) {
    const bool is_stencil = is_crowded_stencil(kernel.spec);
    parts.when("stencil", is_stencil);
    if (!is_stencil) return;
    block.space_lanes(gpu_tuning.warp);
    scope single(kernel, 1, 0);
    parts.set("warp", std::to_string(gpu_tuning.warp));
    parts.set("element", split_index(kernel.spec, "row", 0, kernel.spec.lane_loop()) +
                             compute_and_write(single, result_stores(kernel)));
}

std::string map_kernel(kernel_context& kernel) {
    const kernel_spec& spec = kernel.spec;
    const axis_set lane = axis_bit(spec.lane_loop());
    scope block(kernel, spec.lanes, lane);
    holes parts;
    add_spools(kernel, block, parts);
    add_stencil_bodies(kernel, block, parts);
    block.prefetch_by("p.ahead");
    parts.when("rows", spec.kept_loops > 1)
        .set("uniform", gate_statement(spec) + block.compute(stored_values(kernel), 0));
    const std::vector<int> staged = staged_loads(spec);
    const std::size_t plane_loops = staged.empty() ? 0 : spec.lane_loop() - 1;
    parts.set("plane", split_index(spec, "plane", 0, plane_loops));
    parts.set("row",
              split_index(spec, "row", plane_loops, spec.lane_loop()) + block.compute(stored_values(kernel), ~lane));
    std::string tiles;
    std::string strips;
    for (const int id : staged) {
        const auto [tile, strip] = block.stage(id, staged_rows(element_bytes(spec.values, staged), kernel.device));
        tiles += tile;
        strips += strip;
    }
    parts.set("stage", tiles).set("strips", strips).set("body", compute_and_write(block, result_stores(kernel)));
    const affine& first = spec.stores.front().place;
    const bool aligns = spec.kept_loops == plane_loops + 2 && spec.lanes > 1 && spec.rows == row_class::any;
    parts.set("first_store", aligns ? block.first_lane(first) : "");
    parts.set("edges", edge_statements(kernel)).set("past_edges", spec.edges ? " - p.edge_share" : "");
    parts.set("look_ahead", "").set("column_loop", column_loop(kernel, parts, "first", "last"));
    return parts.fill(find_template("map", kernel.device));
}

/// Memory would rest during all but the first of several passes over a row, so the last ones each fetch a share of the
/// next row.
std::string look_ahead(const kernel_context& kernel, scope& body, std::size_t pass, std::size_t passes) {
    const std::size_t shares = std::bit_floor(passes - 1);
    if (kernel.device.gpu_schedule || pass < passes - shares) return "";
    const std::string elements =
        fmt::format("p.next_row + {} * p.columns / {} + (size_t)column / {}", pass - (passes - shares), shares, shares);
    std::string statements;
    for (std::size_t id = 0; id < kernel.spec.values.size(); ++id) {
        statements += body.prefetch_row(static_cast<int>(id), elements);
    }
    return statements;
}

/// The template of rows.cl that takes a work-item through its share of a row's elements.
std::string_view row_elements_template(const kernel_context& kernel) {
    const kernel_spec& spec = kernel.spec;
    const bool has_lines = spec.reduced_loops > 1;
    if (kernel.device.gpu_schedule)
        return has_lines ? "slots_of_lines" : spec.kept_vectors > 0 ? "kept_slots" : "slots_of_row";
    if (spec.rows != row_class::any) return "whole_row";
    return spec.partials_buffer >= 0 && !has_lines ? "block_of_runs" : "block_of_row";
}

std::string rows_kernel(kernel_context& kernel, const std::vector<reduction_pass>& passes) {
    const kernel_spec& spec = kernel.spec;
    const axis_set lane = axis_bit(spec.lane_loop());
    const kept_values kept(kernel, passes);
    const bool is_short = spec.rows != row_class::any;
    scope row(kernel, spec.lanes, lane);
    holes parts;
    add_spools(kernel, row, parts);
    parts.when("splits", spec.partials_buffer >= 0).when("lines", spec.reduced_loops > 1);
    parts.when("broadcasts", passes.size() > 1);
    parts.set("unroll", std::to_string(spec.kept_vectors > 0 ? spec.kept_vectors : unroll_count(spec)));
    parts.set("kept_count", spec.interleaved ? "COUNT_AT(column)" : "LANES");
    parts.set("block_vectors", std::to_string(cpu_tuning.block_vectors));
    const auto fill = [&](std::string_view name) { return parts.fill(find_template(name, kernel.device)); };
    std::string text;
    for (std::size_t number = 0; number < passes.size(); ++number) {
        const reduction_pass& pass = passes[number];
        parts.set("n", std::to_string(number));
        // With one lane, a user's code may have side effects.
        parts.when("only_loads", number == 0 && pass.stores().empty() && spec.lanes > 1);
        parts.set("before", row.compute(pass.targets(), ~spec.reduced_set()));
        scope body = row;
        kept.recall(number, body);
        body.prefetch_by(number == 0 ? "p.ahead" : "");
        parts.set("look_ahead", is_short ? "" : look_ahead(kernel, body, number, passes.size()));
        parts.set("line",
                  split_index(spec, "line", spec.kept_loops, spec.lane_loop()) + body.compute(pass.targets(), ~lane));
        const std::string statements = pass_body(pass, body);
        parts.set("body", statements + kept.save(number, body));
        parts.set("column_loop", is_short ? column_loop(kernel, parts, "0", "p.columns")
                                          : column_loop(kernel, parts, "first_column", "last_column"));
        parts.set("elements", fill(row_elements_template(kernel)));
        if (kernel.device.gpu_schedule) parts.set("team_merge", fill("team_merge"));
        text += is_short ? fill(pass.reduces() ? "short_rows_pass" : "short_rows_storing_pass")
                         : fill(pass.reduces() ? "rows_pass" : "rows_storing_pass");
        pass.bind_results(row, fmt::format("result{}", number));
    }
    parts.set("row", split_index(spec, "row", 0, spec.kept_loops) + kept.declarations()).set("passes", text);
    parts.set("results", compute_and_write(row, result_stores(kernel)));
    return fill("rows");
}

int cost_for_each_element(const kernel_context& kernel) {
    int cost = 0;
    for (std::size_t id = 0; id < kernel.spec.values.size(); ++id) {
        if ((kernel.dependencies[id] & (kernel.spec.reduced_set() | depends_on_parameter)) != 0)
            cost += cost_of(kernel.spec.values[id]);
    }
    return cost;
}

std::string columns_kernel(kernel_context& kernel, const std::vector<reduction_pass>& passes) {
    const kernel_spec& spec = kernel.spec;
    scope column(kernel, spec.lanes, axis_bit(spec.lane_loop()));
    holes parts;
    parts.when("splits", spec.partials_buffer >= 0).when("broadcasts", passes.size() > 1);
    parts.set("unroll", std::to_string(unroll_count(spec)))
        .set("panel_vectors", std::to_string(cpu_tuning.panel_vectors));
    parts.when("light", passes.size() == 1 && spec.lanes > 1 && cost_for_each_element(kernel) <= cpu_tuning.light_cost)
        .set("light_rows", std::to_string(cpu_tuning.light_block_rows));
    parts.set("is_whole", spec.interleaved ? "" : "count == LANES && ");
    parts.set("row", split_index(spec, "row", spec.kept_loops, spec.kept_loops + spec.reduced_loops));
    std::string text;
    for (std::size_t number = 0; number < passes.size(); ++number) {
        const reduction_pass& pass = passes[number];
        parts.set("n", std::to_string(number)).when("reduces", pass.reduces()).when("ordered", pass.is_ordered());
        scope body = column;
        body.prefetch_by(number == 0 ? "p.ahead" : "");
        parts.set("before", body.compute(pass.targets(), ~spec.reduced_set()));
        parts.set("body", pass_body(pass, body));
        parts.set("elements", parts.fill(find_template("column_elements", kernel.device)));
        text += parts.fill(find_template("columns_pass", kernel.device));
        pass.bind_results(column, fmt::format("result{}{}", number, kernel.device.gpu_schedule ? "" : "[vector]"));
    }
    parts.set("line", split_index(spec, "line", 0, spec.lane_loop())).set("passes", text);
    parts.set("results", compute_and_write(column, result_stores(kernel)));
    return parts.fill(find_template("columns", kernel.device));
}

/// The pragmas, types and macros that every program starts with.
std::string program_header(const kernel_spec& spec, const device_traits& device) {
    std::string fields;
    for (const argument& each : spec.arguments) {
        fields += fmt::format("{} {};\n", opencl_type(register_type(each.type)), argument_field(each));
    }
    std::string parameters;
    std::string arguments;
    for (std::size_t i = 0; i < spec.buffers.size(); ++i) {
        const std::string name = buffer_name(spec, static_cast<std::int64_t>(i));
        parameters += fmt::format("global {}{}* {}, ", spec.buffers[i].written ? "" : "const ",
                                  opencl_type(spec.buffers[i].type), name);
        arguments += name + ", ";
    }
    holes parts;
    parts.when("general", spec.is_general).when("nvidia", device.is_nvidia);
    parts.set("foreign", foreign_definitions(spec));
    parts.set("fields", fields).set("parameters", parameters).set("arguments", arguments).when("spilled", spec.spilled);
    parts.set("index", opencl_type(spec.index_type)).set("index_lanes", opencl_type(spec.index_type, spec.lanes));
    parts.set("lanes", std::to_string(spec.lanes)).set("group", std::to_string(spec.group_on(device)));
    parts.when("float64", uses_float64(spec)).when("gpu", device.gpu_schedule).when("interleaved", spec.interleaved);
    return parts.fill(find_template("header", device));
}

}  // namespace

int staged_rows(std::size_t bytes, const device_traits& device) {
    const int run = device.has_large_stack ? cpu_tuning.staged_run_bytes : cpu_tuning.small_stack_staged_run_bytes;
    return run / static_cast<int>(std::max(bytes, sizeof(float))) / strip_rows * strip_rows;
}

std::string skeleton_name(const kernel_spec& spec) {
    if (spec.form != nullptr) return spec.form->kernel;
    return spec.kind == skeleton::map ? "map" : spec.kind == skeleton::rows ? "reduce_rows" : "reduce_columns";
}

bool uses_float64(const kernel_spec& spec) {
    const auto has_doubles = [](const kernel_spec& body) {
        return std::ranges::count(body.values, type_id::float64, &value::type) > 0;
    };
    return has_doubles(spec) || (spec.edges && has_doubles(*spec.edges));
}

generated_kernel generate_kernel(const kernel_spec& spec, const device_traits& device) {
    kernel_context kernel(spec, device);
    const std::vector<reduction_pass> passes = reduction_pass::split(kernel);
    std::string functions;
    for (const reduction_pass& pass : passes) functions += pass.definitions();
    std::string body = spec.form != nullptr          ? algorithm_kernel(kernel)
                       : spec.kind == skeleton::map  ? map_kernel(kernel)
                       : spec.kind == skeleton::rows ? rows_kernel(kernel, passes)
                                                     : columns_kernel(kernel, passes);
    if (spec.spilled) functions.insert(0, holes().fill(find_template("spilled_arguments", device)));
    const std::string front = program_header(spec, device) + '\n' + kernel.snippets.text() + functions;

    const std::string plain = skeleton_name(spec);
    const XXH64_hash_t hash = XXH3_64bits_withSeed(body.data(), body.size(), XXH3_64bits(front.data(), front.size()));
    std::string name = fmt::format("{}{}_{:06x}", plain, main_operations(spec), hash & 0xffffff);
    const std::string heading = fmt::format("KERNEL({})", plain);
    for (std::size_t at = 0; (at = body.find(heading, at)) != std::string::npos; ++at)
        body.replace(at, heading.size(), fmt::format("KERNEL({})", name));
    return {std::move(name), front + body};
}

}  // namespace lazy::detail
