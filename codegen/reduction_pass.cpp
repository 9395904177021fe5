#include "codegen/reduction_pass.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/text_template.hpp"

namespace lazy::detail {
namespace {

/// A member of `a` with its lanes `distance` apart swapped. Oclgrind takes the same as a swizzle for uninitialised.
std::string swap_lanes(int lanes, int distance) {
    std::string list;
    for (int lane = 0; lane < lanes; ++lane)
        list += fmt::format("{}a.{{0}}.s{:x}", lane > 0 ? ", " : "", lane ^ distance);
    return "($T)(" + list + ")";
}

}  // namespace

bool stores_elements(const kernel_context& kernel, const store& target) {
    return (loop_dependencies(target.place, kernel.dependencies) & kernel.spec.reduced_set()) != 0;
}

std::vector<reduction_pass> reduction_pass::split(kernel_context& kernel) {
    const std::vector<value>& values = kernel.spec.values;
    const std::vector<int> levels = reduction_levels(values);
    std::vector<reduction_pass> passes;
    const auto reach = [&](int level) {
        while (static_cast<int>(passes.size()) <= level) passes.push_back({kernel, static_cast<int>(passes.size())});
    };
    for (int id = 0; id < static_cast<int>(values.size()); ++id) {
        if (values[id].code != opcode::reduce) continue;
        reach(levels[id]);
        passes[levels[id]].reductions_.push_back(id);
        for (const int identity : reduce_operands(values[id]).identities)
            passes[levels[id]].members_.push_back(values[identity].type);
    }
    // Every store waits for the last pass, because it may overwrite what the earlier ones read.
    for (const store& each : kernel.spec.stores) {
        if (stores_elements(kernel, each)) reach(levels[each.source]);
    }
    for (const store& each : kernel.spec.stores) {
        if (stores_elements(kernel, each)) passes.back().stores_.push_back(&each);
    }
    return passes;
}

bool reduction_pass::is_ordered() const {
    return std::ranges::any_of(reductions_, [&](int id) { return is_ordered_reduction(kernel_->spec.values[id]); });
}

std::vector<int> reduction_pass::elements() const {
    std::vector<int> ids;
    for (const int id : reductions_) {
        const std::span<const int> own = reduce_operands(kernel_->spec.values[id]).elements;
        ids.insert(ids.end(), own.begin(), own.end());
    }
    return ids;
}

std::vector<int> reduction_pass::targets() const {
    std::vector<int> ids = elements();
    for (const store* each : stores_) add_needed_values(*each, ids);
    return ids;
}

std::string reduction_pass::for_members(std::string_view pattern, int lanes) const {
    std::string lines;
    for (std::size_t i = 0; i < members_.size(); ++i) {
        const std::string line =
            fmt::format(fmt::runtime(pattern), fmt::format("m{}", i), members_[i] == type_id::bool_ ? " != 0" : "");
        lines += kernel_->snippets.expand(line, register_type(members_[i]), lanes) + '\n';
    }
    return lines;
}

std::string reduction_pass::function_body(function which, int lanes) const {
    const std::vector<value>& values = kernel_->spec.values;
    std::string text;
    std::size_t first_member = 0;
    std::size_t first_element = 0;
    for (const int id : reductions_) {
        const reduce_operands operands(values[id]);
        const std::size_t size = operands.steps.size();
        scope body(*kernel_, lanes, depends_on_parameter);
        for (int other = 0; other < id; ++other) {
            if (values[other].code != opcode::parameter) continue;
            const std::size_t position = values[other].as<parameter_value>().position;
            body.bind(other, position < size           ? fmt::format("a.m{}", first_member + position)
                             : which == function::step ? fmt::format("x{}", first_element + position - size)
                                                       : fmt::format("b.m{}", first_member + position - size));
        }
        const std::span<const int> results = which == function::identity ? operands.identities
                                             : which == function::step   ? operands.steps
                                                                         : operands.merges;
        std::string block = body.compute(results);
        for (const int result : results)
            block += fmt::format("next.m{} = {};\n", first_member++, body.at(result, lanes));
        first_element += operands.elements.size();
        // Reductions can share the values of their functions, so each of several has a block of its own.
        text += reductions_.size() == 1 ? block : holes().set("body", block).fill("{\n    ${body}\n}");
    }
    return text;
}

std::string reduction_pass::definitions() const {
    if (!reduces()) return "";
    const kernel_spec& spec = kernel_->spec;
    const bool folds = spec.kind == skeleton::rows;
    const bool gpu = kernel_->device.gpu_schedule;
    std::string element_parameters;
    int position = 0;
    for (const int id : elements()) {
        element_parameters +=
            fmt::format("{} x{}, ", opencl_type(register_type(spec.values[id].type), spec.lanes), position++);
    }
    std::string fold_steps;
    for (int distance = spec.lanes / 2; folds && distance > 0; distance /= 2) {
        fold_steps += for_members(fmt::format("b.{{0}} = {};", swap_lanes(spec.lanes, distance)), spec.lanes);
        fold_steps += fmt::format("a = merge{}(a, b, ARGUMENTS);\n", number_);
    }
    holes parts;
    parts.set("n", std::to_string(number_))
        .when("folds", folds)
        .when("gpu", gpu)
        .when("warps", kernel_->device.is_nvidia)
        .when("masks", folds && spec.lanes > 1);
    parts.set("members", for_members("$T {0};", spec.lanes)).set("elements", element_parameters);
    parts.set("identity", function_body(function::identity, spec.lanes));
    parts.set("step", function_body(function::step, spec.lanes));
    parts.set("merge", function_body(function::merge, spec.lanes));
    if (folds) {
        if (spec.lanes > 1)
            parts.set("mask", for_members("next.{0} = @is_live(count) ? next.{0} : a.{0};", spec.lanes));
        parts.set("scalar_members", for_members("$T {0};", 1)).set("fold", fold_steps);
        parts.set("first_lane", for_members(spec.lanes > 1 ? "first.{0} = a.{0}.s0{1};" : "first.{0} = a.{0};", 1));
    }
    if (gpu) {
        parts.set("exchanged_state", fmt::format("{}state{}", folds ? "scalar_" : "", number_));
        parts.set("exchange", for_members("a.{0} = @exchange(a.{0}, source, scratch);", folds ? 1 : spec.lanes));
    }
    if (gpu && folds) {
        parts.set("scalar_merge", function_body(function::merge, 1));
        if (kernel_->device.is_nvidia) parts.set("shuffle", for_members("a.{0} = @warp_exchange(a.{0}, source);", 1));
    }
    return parts.fill(find_template("reduction_state", kernel_->device)) + '\n';
}

std::string reduction_pass::step(const scope& body) const {
    if (!reduces()) return "";
    std::string arguments;
    for (const int id : elements()) arguments += body.at(id, kernel_->spec.lanes) + ", ";
    return fmt::format("sum = step{}(sum, {}count, ARGUMENTS);\n", number_, arguments);
}

void reduction_pass::bind_results(scope& target, const std::string& state) const {
    const std::vector<value>& values = kernel_->spec.values;
    std::size_t first_member = 0;
    for (const int reduction : reductions_) {
        for (int id = reduction; id < static_cast<int>(values.size()); ++id) {
            if (values[id].code != opcode::result || values[id].operands[0] != reduction) continue;
            target.bind(id, fmt::format("{}.m{}", state, first_member + values[id].as<part_value>().part));
        }
        first_member += state_size(values[reduction]);
    }
}

}  // namespace lazy::detail
