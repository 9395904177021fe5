#include "lib/algorithms/skeleton_call.hpp"

#include <algorithm>

#include "lib/exec/evaluate.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/prewarm/rehearsal.hpp"

namespace lazy::detail {

skeleton_call::skeleton_call(std::string_view kernel, int lanes) : form_{std::string(kernel), lanes} {}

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

void skeleton_call::load(std::string_view name, width handled, std::initializer_list<record_of> results) {
    start_function(step_form::role::load, name, handled, 0);
    for (const record_of& result : results) add_result(result);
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
        extent_ = std::max(extent_, value);
    }
}

void skeleton_call::launch_units(const workplace& place, std::int64_t units, std::int64_t elements,
                                 std::vector<number> numbers) {
    const device_traits& device = place.device();
    const std::int64_t share = device.gpu_schedule ? device.group_size : divide_up(units, place.items_for(elements, 8));
    numbers.insert(numbers.end(), {{"units", units}, {"share", share}});
    launch(divide_up(units, share), numbers);
}

void skeleton_call::run() {
    for (const node_ref& input : inputs_) extent_ = std::max(extent_, input->extents.elements());
    const node_ref call = make_node(node_kind::step, type_id::uint8, extent_);
    call->form = intern_form(form_);
    call->numbers = std::exchange(launches_, {});
    call->inputs = inputs_;
    // The algorithm itself holds its operands, which is no reason to store them.
    evaluate(call, keep_held::none);
}

workplace::workplace(const node_list& operands) {
    small_vector<node*, 4> roots;
    for (const node_ref& each : operands) roots.push_back(each.get());
    const rehearsal* const trial = rehearsal_of(roots);
    queue_ = trial != nullptr ? nullptr : &queue_for(roots);
    device_ = trial != nullptr ? trial->device() : queue_->device().traits();
}

node_ref workplace::allocate(dtype type, const shape& extents) const {
    return queue_ != nullptr ? detail::allocate(*queue_, type, extents) : make_stand_in(type, extents);
}

node_ref workplace::upload(type_id type, std::span<const std::byte> bytes) const {
    node_ref result = allocate(type, bytes.size() / size_of(type));
    if (queue_ != nullptr) queue_->write(*result->memory, 0, bytes);
    return result;
}

node_ref workplace::cleared(type_id type, std::int64_t count) const {
    node_ref result = allocate(type, count);
    // All of the buffer, or Oclgrind would take the rest for uninitialised when a larger array reuses it.
    if (queue_ != nullptr) queue_->clear(*result->memory, result->memory->capacity);
    return result;
}

std::int64_t workplace::items_for(std::int64_t count, std::int64_t per_core) const {
    constexpr std::int64_t least_share = 1 << 15;
    return std::clamp<std::int64_t>(count / least_share, 1, per_core * device_.compute_units);
}

}  // namespace lazy::detail
