#include "codegen/kept_values.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lib/core/cpu_tuning.hpp"
#include "lib/core/loop_tuning.hpp"

namespace lazy::detail {

kept_values::kept_values(const kernel_context& kernel, const std::vector<reduction_pass>& passes) : spec_(kernel.spec) {
    if (spec_.kept_vectors == 0) return;
    const std::size_t count = spec_.values.size();
    const auto varies = [&](std::size_t id) { return contains(kernel.dependencies[id], spec_.lane_loop()); };
    std::vector<int> cost(count);
    for (std::size_t id = 0; id < count; ++id) {
        if (!varies(id)) continue;
        cost[id] = cost_of(spec_.values[id]);
        for_each_operand(spec_.values[id], [&](int operand) {
            cost[id] = std::min(cost[id] + cost[operand], cpu_tuning.least_kept_cost);
        });
    }
    std::vector<std::size_t> first_pass(count, passes.size());
    std::vector<bool> is_kept(count);
    for (std::size_t pass = 0; pass < passes.size(); ++pass) {
        std::vector<bool> needed(count);
        for (const int target : passes[pass].targets()) needed[target] = true;
        for (std::size_t id = count; id-- > 0;) {
            if (!needed[id] || !varies(id) || is_kept[id]) continue;
            const opcode code = spec_.values[id].code;
            const bool is_plain =
                code != opcode::loop && code != opcode::foreign && (kernel.dependencies[id] & depends_on_any_loop) == 0;
            const bool worthwhile = is_plain && (kernel.device.gpu_schedule || cost[id] >= cpu_tuning.least_kept_cost);
            if (first_pass[id] < pass && worthwhile && std::ssize(kept_) < loop_tuning.most_kept_values) {
                is_kept[id] = true;
                kept_.push_back({static_cast<int>(id), first_pass[id]});
                continue;
            }
            first_pass[id] = std::min(first_pass[id], pass);
            for_each_operand(spec_.values[id], [&](int operand) { needed[operand] = true; });
        }
    }
}

std::string kept_values::declarations() const {
    std::string statements;
    for (const entry each : kept_) {
        statements +=
            fmt::format("{} kept{}[{}];\n", opencl_type(register_type(spec_.values[each.id].type), spec_.lanes),
                        each.id, spec_.kept_vectors);
    }
    return statements;
}

void kept_values::recall(std::size_t pass, scope& body) const {
    for (const entry each : kept_) {
        if (each.pass < pass) body.bind(each.id, fmt::format("kept{}[k]", each.id));
    }
}

std::string kept_values::save(std::size_t pass, const scope& body) const {
    std::string statements;
    for (const entry each : kept_) {
        if (each.pass == pass) statements += fmt::format("kept{}[k] = {};\n", each.id, body.at(each.id, spec_.lanes));
    }
    return statements;
}

}  // namespace lazy::detail
