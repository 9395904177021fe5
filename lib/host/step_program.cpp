#include "lib/host/step_program.hpp"

#include <algorithm>

#include "lib/core/step_form.hpp"

namespace lazy::detail::host {
namespace {

struct twin {
    std::string_view kernel;
    launcher (*make)(routine_builder&);
    /// For each element, beside its functions.
    int cost;
};

constexpr twin twins[] = {
    {"scan", scan_launcher, 24},
    {"scan_columns", column_scan_launcher, 4},
    {"fold_segments", segment_fold_launcher, 200},
    {"compact", compact_launcher, 8},
    {"count_slots", count_launcher, 8},
    {"scatter", scatter_launcher, 16},
    {"scatter_sorted", scatter_launcher, 16},
    {"scatter_rows", row_scatter_launcher, 16},
    {"order", order_launcher, 400},
};

const twin* twin_of(const step_form& form) {
    const twin* const found = std::ranges::find(twins, form.kernel, &twin::kernel);
    return found != std::end(twins) ? found : nullptr;
}

launcher own_launcher(routine_builder& builder, const plan_step& step) {
    if (step.spec.form != nullptr) return twin_of(*step.spec.form)->make(builder);
    return step.spec.kind == skeleton::map ? map_launcher(builder, step) : reduction_launcher(builder, step);
}

/// The lanes of a row's state take room in a tile, however short the row.
std::int64_t widest_tile(const plan_step& step) {
    const std::int64_t spare = step.spec.kind == skeleton::rows ? step.spec.lanes : 1;
    return std::min(std::min(step.extents.elements(), tile_elements) * spare, tile_elements);
}

}  // namespace

fitness fitness_for(const plan_step& step) {
    const kernel_spec& spec = step.spec;
    if (spec.form != nullptr && twin_of(*spec.form) == nullptr) return fitness::none;
    const std::vector<axis_set> dependencies = loop_dependencies(spec.values, 0);
    fitness found = fitness::exact;
    for (std::size_t id = 0; id < spec.values.size(); ++id) {
        const value& each = spec.values[id];
        const auto* const applied = each.find<apply_value>();
        // Only in a function is it certain which products a kernel fuses.
        if (applied != nullptr && applied->is_fast_math && (dependencies[id] & depends_on_parameter) == 0)
            found = std::min(found, fitness::approximate);
        if (each.code == opcode::loop) found = std::min(found, fitness::unbounded);
        if (each.code == opcode::foreign) return fitness::none;
    }
    const auto is_fast = [](const value& each) {
        return each.code == opcode::apply && each.as<apply_value>().is_fast_math;
    };
    return spec.edges && std::ranges::any_of(spec.edges->values, is_fast) ? std::min(found, fitness::approximate)
                                                                          : found;
}

double work_in(const plan_step& step) {
    const kernel_spec& spec = step.spec;
    std::int64_t elements = step.extents.elements();
    double cost = 0;
    for (const value& each : spec.values) cost += cost_of(each) * (each.type == type_id::float64 ? 2 : 1);
    if (spec.form == nullptr) return static_cast<double>(elements) * (cost + static_cast<double>(spec.stores.size()));
    // A skeleton's one loop covers its largest array, of which a scatter touches few elements.
    const auto size = std::ranges::find(spec.arguments, std::string_view("size"), &argument::name);
    if (size != spec.arguments.end()) {
        const std::size_t offset = argument_offsets(spec.arguments)[size - spec.arguments.begin()];
        elements = integer_argument{offset, size_of(size->type)}.in(step.launches.back().arguments.data());
    }
    const twin* const own = twin_of(*spec.form);
    return static_cast<double>(elements) * (cost + (own != nullptr ? own->cost : 0));
}

step_program::step_program(const plan_step& step) : step_program(step, own_launcher) {
    if (!step.spec.edges) return;
    plan_step edges = step;
    edges.spec = *step.spec.edges;
    edges.extents = step.edges.extents;
    edges_.reset(new step_program(edges, edge_launcher));
}

step_program::step_program(const plan_step& step, launcher_maker* make)
    : width_(widest_tile(step)),
      gate_(step.spec.gate),
      fault_buffer_(step.spec.fault_buffer),
      needs_one_launch_(step.spec.form == nullptr) {
    routine_builder builder(step, width_);
    launch_ = make(builder, step);
    uniform_ = builder.build_uniform();
    for (const instruction& each : uniform_) {
        if (each.value >= 0 && each.what != instruction::kind::pointer && builder.is_spread(each.value))
            spread_.push_back(&each);
    }
    values_ = builder.value_count();
    scratch_bytes_ = builder.scratch_bytes();
}

void step_program::run(machine& runner, std::byte* const* buffers, const std::byte* arguments,
                       std::int64_t groups) const {
    if (gate_ != store_gate::none) {
        const bool is_faulty = integer_argument::read_integer(buffers[fault_buffer_], sizeof(std::int64_t)) != 0;
        if (is_faulty != (gate_ == store_gate::if_faulty)) return;
    }
    run_body(runner, buffers, arguments, groups);
    if (edges_) edges_->run_body(runner, buffers, arguments, groups);
}

void step_program::run_body(machine& runner, std::byte* const* buffers, const std::byte* arguments,
                            std::int64_t groups) const {
    runner.start(values_, scratch_bytes_, buffers, arguments);
    runner.run(uniform_, machine::unplaced(1));
    for (const instruction* each : spread_)
        fill(each->size, runner.register_at(each->home), runner.register_at(each->home), width_);
    launch_(runner, groups);
}

}  // namespace lazy::detail::host
