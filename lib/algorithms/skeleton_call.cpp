#include "lib/algorithms/skeleton_call.hpp"

#include <algorithm>

#include "lib/core/cpu_tuning.hpp"
#include "lib/core/gpu_tuning.hpp"

namespace lazy::detail {

skeleton_call::skeleton_call(executor& place, std::string_view kernel, int lanes)
    : place_(place), form_{std::string(kernel), lanes} {}

skeleton_call skeleton_call::for_matrices(executor& place, std::string_view kernel, int group_size) {
    skeleton_call call(place, kernel, 1);
    call.form_.takes_matrices = true;
    call.form_.group_size = group_size;
    return call;
}

void skeleton_call::option(std::string_view name, std::int64_t value) {
    form_.options.push_back({std::string(name), value});
}

void skeleton_call::declare(record_of record) {
    if (std::ranges::count(form_.records, record.name, &step_form::record::name) > 0) return;
    form_.records.push_back({std::string(record.name)});
    for (const node_ref& leaf : record.leaves) form_.records.back().members.push_back(leaf->type.id());
}

void skeleton_call::start_function(step_form::role kind, std::string_view name, width handled, std::size_t stores) {
    form_.functions.push_back({kind, std::string(name), handled == width::one ? 1 : form_.lanes, stores});
}

void skeleton_call::add_result(record_of result) {
    declare(result);
    form_.functions.back().returns.emplace_back(result.name);
    inputs_.append(result.leaves);
}

void skeleton_call::add_argument(record_of argument) {
    declare(argument);
    step_form::argument taken{std::string(argument.name)};
    for (const node_ref& leaf : argument.leaves)
        taken.parameters.push_back(static_cast<std::int64_t>(as_parameter(*leaf).position));
    form_.functions.back().takes.push_back(std::move(taken));
}

void skeleton_call::buffer(std::string_view name, const node_ref& stored) {
    start_function(step_form::role::buffer, name, width::one, 1);
    inputs_.append(std::array{make_literal(0, stored->type.id()), stored});
}

void skeleton_call::load(std::string_view name, width handled, std::initializer_list<record_of> results,
                         std::initializer_list<record_of> arguments) {
    start_function(step_form::role::load, name, handled, 0);
    for (const record_of& result : results) add_result(result);
    for (const record_of& argument : arguments) add_argument(argument);
}

void skeleton_call::function(std::string_view name, width handled, record_of result,
                             std::initializer_list<record_of> arguments) {
    start_function(step_form::role::function, name, handled, 0);
    add_result(result);
    for (const record_of& argument : arguments) add_argument(argument);
}

void skeleton_call::store(std::string_view name, width handled, record_of argument, const node_list& values,
                          const node_list& targets) {
    start_function(step_form::role::store, name, handled, targets.size());
    add_argument(argument);
    for (std::size_t i = 0; i < targets.size(); ++i) inputs_.append(std::array{values[i], targets[i]});
}

void skeleton_call::launch(std::int64_t groups, const std::vector<number>& numbers) {
    const bool is_first = form_.numbers.empty();
    launches_.push_back(groups);
    for (const auto& [name, value] : numbers) {
        if (is_first) form_.numbers.emplace_back(name);
        launches_.push_back(value);
        largest_number_ = std::max(largest_number_, value);
    }
}

void skeleton_call::launch_units(std::int64_t units, std::int64_t elements, std::vector<number> numbers) {
    const device_traits& device = place_.traits();
    const std::int64_t share = device.gpu_schedule
                                   ? device.group_size
                                   : divide_up(units, items_for(place_, elements, cpu_tuning.algorithm_items_per_core));
    numbers.insert(numbers.end(), {{"units", units}, {"share", share}});
    launch(divide_up(units, share), numbers);
}

shape skeleton_call::loop_extents() const {
    // At least 2, because an axis of extent 1 has no loop.
    shape extents = form_.takes_matrices ? shape{2, 2} : shape{std::max<std::int64_t>(2, largest_number_)};
    for (const node_ref& input : inputs_) {
        const shape& own = input->extents;
        while (extents.size() < own.size()) extents.insert_at(0, 1);
        std::ranges::transform(own, std::span(extents).last(own.size()), extents.end() - own.size(), std::ranges::max);
    }
    return extents;
}

void skeleton_call::run() {
    const node_ref call = make_step(form_, loop_extents(), std::exchange(launches_, {}), inputs_);
    // The algorithm itself holds its operands, which is no reason to store them.
    place_.launch({call}, keep_held::none);
}

std::int64_t items_for(const executor& place, std::int64_t count, std::int64_t per_core) {
    return std::clamp<std::int64_t>(count / cpu_tuning.least_algorithm_share, 1,
                                    per_core * place.traits().compute_units);
}

int lanes_for(const executor& place) {
    return place.traits().gpu_schedule ? gpu_tuning.default_lanes : cpu_tuning.lanes;
}

}  // namespace lazy::detail
