#include "lib/host/routine.hpp"

#include <algorithm>
#include <stdexcept>

#include "lib/core/calls.hpp"

namespace lazy::detail::host {
namespace {

using kind = instruction::kind;

constexpr std::size_t line_bytes = 64;
/// Registers a multiple of a page apart would compete for the same sets of the cache.
constexpr std::size_t register_gap = 5 * line_bytes;

bool is_fast(const value& computed, op operation) {
    const auto* const applied = computed.find<apply_value>();
    return applied != nullptr && applied->operation == operation && applied->is_fast_math && is_floating(computed.type);
}

/// As in a kernel, fast math rounds a product and the sum that takes it only once.
void fuse_products(std::vector<value>& values) {
    for (value& sum : values) {
        for (std::size_t side = 0; side < 2 && is_fast(sum, op::add); ++side) {
            const value& product = values[sum.operands[side]];
            if (!is_fast(product, op::multiply)) continue;
            sum.operands = {product.operands[0], product.operands[1], sum.operands[1 - side]};
            sum.attributes = apply_value{op::fma};
        }
    }
}

/// Whether the schedule, a caller or a loop gives the value its elements.
bool is_bound(const value& each) {
    return each.code == opcode::parameter || each.code == opcode::result || each.code == opcode::carried;
}

template <class Visit>
void for_each_read(const instruction& each, const Visit& visit) {
    for (const int operand : each.operands) visit(operand);
    for (const address::computed_term& part : each.place.varying_terms) visit(part.value);
}

}  // namespace

routine_builder::routine_builder(const plan_step& step, std::int64_t width)
    : step_(step),
      values_(step.spec.values),
      argument_offsets_(argument_offsets(step.spec.arguments)),
      is_used_(values_.size()),
      first_state_(values_.size()),
      value_count_(static_cast<int>(values_.size())),
      register_bytes_(divide_up(width * std::int64_t{sizeof(double)}, line_bytes) * line_bytes + register_gap) {
    fuse_products(values_);
    // A result counts as varying with a loop even where none is kept.
    dependencies_ = loop_dependencies(values_, axis_bit(0));
    for (std::size_t id = 0; id < values_.size(); ++id) {
        // A skeleton's functions may read what others have written, and need not be called at all.
        const bool is_early =
            spec().form == nullptr || values_[id].code == opcode::argument || values_[id].code == opcode::literal;
        is_uniform_.push_back(dependencies_[id] == 0 && is_early);
    }
}

std::size_t routine_builder::add_registers(std::size_t count) {
    return std::exchange(scratch_bytes_, scratch_bytes_ + count * register_bytes_);
}

integer_argument routine_builder::argument_at(int position) const {
    if (position < 0) return {};
    return {argument_offsets_[position], size_of(register_type(spec().arguments[position].type))};
}

integer_argument routine_builder::number(std::string_view name) const {
    const auto found = std::ranges::find(spec().arguments, name, &argument::name);
    if (found == spec().arguments.end()) throw std::logic_error("the host reads a number that a kernel lacks");
    return argument_at(static_cast<int>(found - spec().arguments.begin()));
}

address routine_builder::address_of(const affine& place) {
    address found;
    found.strides.resize(step_.extents.size() + 1, 0);
    for (const term& part : place) {
        if (part.source == source_one) {
            found.offset = argument_at(part.argument);
            continue;
        }
        const std::int64_t factor =
            part.argument < 0 ? part.factor : argument_at(part.argument).in(step_.launches[0].arguments.data());
        if (is_loop_source(part.source)) {
            found.strides[source_loop(part.source)] = factor;
        } else {
            (is_uniform_[part.source] ? found.uniform_terms : found.varying_terms)
                .push_back({part.source, size_of(values_[part.source].type), factor});
        }
    }
    return found;
}

// NOLINTBEGIN(misc-no-recursion): as deep as a user's loops nest
void routine_builder::emit(routine& code, std::span<const int> targets, std::vector<bool>& is_done,
                           axis_set open_loops) {
    std::vector<bool> is_needed(values_.size());
    for (const int target : targets) is_needed[target] = true;
    for (std::size_t id = values_.size(); id-- > 0;) {
        if (is_needed[id] && is_done[id] && is_uniform_[id]) is_used_[id] = true;
        is_needed[id] = is_needed[id] && !is_done[id] && !is_bound(values_[id]);
        if (is_needed[id]) for_each_operand(values_[id], [&](int operand) { is_needed[operand] = true; });
    }
    for (int id = 0; id < std::ssize(values_); ++id) {
        // What depends on a loop that is not open comes with that loop.
        if (!is_needed[id] || (dependencies_[id] & depends_on_any_loop & ~open_loops) != 0) continue;
        emit_value(code, id, is_done, open_loops);
        is_done[id] = true;
    }
}

void routine_builder::emit_loop(routine& code, int id, const std::vector<bool>& is_done, axis_set open_loops) {
    const value& computed = values_[id];
    const std::size_t size = computed.operands.size() / 2;
    const int level = computed.as<loop_value>().level;
    auto body = std::make_shared<user_loop>();
    first_state_[id] = value_count_;
    for (std::size_t part = 0; part < size; ++part) {
        const int initial = computed.operands[1 + part];
        const type_id type = values_[initial].type;
        body->parts.push_back({initial, computed.operands[1 + size + part], value_count_++, held_size(type),
                               add_registers(), add_registers(), &loop_for(op::where, type)});
    }
    for (int other = 0; other < id; ++other) {
        const auto* const carried = values_[other].find<carried_value>();
        if (carried == nullptr || carried->level != level) continue;
        if (!carried->part)
            body->counters.push_back({-1, -1, other, size_of(values_[other].type), add_registers(), 0, nullptr});
        if (carried->part && *carried->part < size) body->carried.emplace_back(other, *carried->part);
    }
    body->running_home = add_registers();
    body->condition = computed.operands[0];
    std::vector<bool> is_done_inside = is_done;
    open_loops |= depends_on_loop(level);
    emit(body->test, std::span(computed.operands).first(1), is_done_inside, open_loops);
    emit(body->step, std::span(computed.operands).last(size), is_done_inside, open_loops);
    assign_registers(body->test, {}, false);
    assign_registers(body->step, {}, false);
    code.push_back({.what = kind::loop, .body = std::move(body)});
}

void routine_builder::emit_value(routine& code, int id, const std::vector<bool>& is_done, axis_set open_loops) {
    const value& computed = values_[id];
    if (computed.code == opcode::load) return emit_load(code, id);
    if (computed.code == opcode::loop) return emit_loop(code, id, is_done, open_loops);
    instruction made{
        .what = kind::compute, .value = id, .size = held_size(computed.type), .operands = computed.operands};
    const auto type_of_operand = [&](std::size_t position) { return values_[computed.operands[position]].type; };
    switch (computed.code) {
        case opcode::argument:
            made.what = kind::argument;
            made.first = argument_at(computed.as<spec_scalar>().argument);
            break;
        case opcode::literal:
            made.what = kind::literal;
            made.bits = computed.as<literal_value>().bits;
            break;
        case opcode::pointer:
            made.what = kind::pointer;
            made.buffer = computed.as<spec_pointer>().buffer;
            break;
        case opcode::index:
            made.what = kind::index;
            made.place = address_of(computed.place);
            if (computed.type != type_id::int64) made.work = &loop_for(type_id::int64, computed.type);
            break;
        case opcode::quotient: {
            const auto& quotient = computed.as<spec_quotient>();
            made.what = kind::quotient;
            made.place = address_of(computed.place);
            made.first = argument_at(std::max(quotient.divisor_argument, quotient.multiplier_argument));
            made.second = argument_at(quotient.shift_argument);
            made.option = quotient.may_be_negative;
            break;
        }
        case opcode::checked:
            made.what = kind::checked;
            made.first = argument_at(computed.as<spec_checked>().extent_argument);
            made.option = computed.as<spec_checked>().reports;
            made.buffer = spec().fault_buffer;
            break;
        case opcode::pick:
            made.what = kind::pick;
            made.operands = {first_state_[computed.operands[0]] + static_cast<int>(computed.as<part_value>().part)};
            break;
        case opcode::cast:
            made.work = type_of_operand(0) == computed.type ? &loop_for(op::positive, computed.type)
                                                            : &loop_for(type_of_operand(0), computed.type);
            break;
        case opcode::apply:
            made.work = &loop_for(computed.as<apply_value>().operation, type_of_operand(computed.operands.size() - 1));
            break;
        case opcode::call: {
            const std::string& text = *computed.as<call_value>().spelling;
            const bool copies = text == calls::streaming || text == calls::first;
            if (copies) made.operands.resize(1);
            made.work =
                copies ? &loop_for(op::positive, computed.type) : loop_for(text, register_type(type_of_operand(0)));
            break;
        }
        default: break;
    }
    if (made.what == kind::compute && (made.work == nullptr || made.work->run == nullptr))
        throw std::logic_error("the host has no loop for a value of a kernel");
    code.push_back(std::move(made));
}
// NOLINTEND(misc-no-recursion)

int routine_builder::emit_loop_call(routine& code, const loop& work, int operand, std::size_t size, int value) {
    if (value < 0) value = value_count_++;
    code.push_back({.what = kind::compute, .value = value, .size = size, .operands = {operand}, .work = &work});
    return value;
}

void routine_builder::emit_load(routine& code, int id) {
    const value& computed = values_[id];
    const auto& load = computed.as<spec_load>();
    const loop* const converts = computed.type == type_id::bool_     ? &loop_for(type_id::uint8, type_id::bool_)
                                 : computed.type == type_id::float16 ? loop_for(calls::from_half, type_id::float32)
                                                                     : nullptr;
    const int loaded = converts != nullptr ? value_count_++ : id;
    code.push_back({.what = kind::load,
                    .value = loaded,
                    .size = size_of(computed.type),
                    .option = is_uniform_[id],
                    .buffer = load.buffer,
                    .place = address_of(computed.place),
                    .first = argument_at(load.clamp ? load.clamp->low : -1),
                    .second = argument_at(load.clamp ? load.clamp->high : -1)});
    if (converts != nullptr) emit_loop_call(code, *converts, loaded, held_size(computed.type), id);
}

routine routine_builder::emit_with_stores(std::span<const int> targets, std::span<const store> stores) {
    std::vector<int> wanted(targets.begin(), targets.end());
    for (const store& each : stores) add_needed_values(each, wanted);
    routine code;
    std::vector<bool> is_done = is_uniform_;
    emit(code, wanted, is_done, 0);
    // A store may overwrite the memory of a load that is yet to be used.
    for (instruction& each : code) {
        if (each.what == kind::load && !stores.empty() && wanted.size() > 1)
            each.option = std::ranges::count(wanted, each.value) > 0;
    }
    for (const store& each : stores) {
        const type_id type = values_[each.source].type;
        const int source = type == type_id::float16 ? emit_loop_call(code, *loop_for(calls::to_half, type_id::float32),
                                                                     each.source, size_of(type))
                                                    : each.source;
        code.push_back({.what = kind::store,
                        .size = size_of(type),
                        .operands = {source},
                        .buffer = each.buffer,
                        .place = address_of(each.place)});
    }
    return code;
}

void routine_builder::assign_registers(routine& code, std::span<const int> kept, bool reuses) {
    reuses = reuses && std::ranges::count(code, kind::loop, &instruction::what) == 0;
    std::vector<const instruction*> last_reader(value_count_);
    for (const instruction& each : code) for_each_read(each, [&](int operand) { last_reader[operand] = &each; });
    for (const int value : kept) last_reader[value] = nullptr;
    std::vector<const instruction*> writer(value_count_);
    std::vector<std::size_t> free;
    for (instruction& each : code) {
        if (each.value >= 0) {
            if (free.empty()) free.push_back(add_registers());
            each.home = free.back();
            free.pop_back();
            writer[each.value] = &each;
        }
        for_each_read(each, [&](int operand) {
            if (reuses && last_reader[operand] == &each && writer[operand] != nullptr)
                free.push_back(std::exchange(writer[operand], nullptr)->home);
        });
    }
}

routine routine_builder::build(std::span<const int> targets, std::span<const store> stores) {
    routine code = emit_with_stores(targets, stores);
    assign_registers(code, targets, true);
    return code;
}

function routine_builder::build_function(std::span<const int> results, std::span<const std::int64_t> arguments,
                                         std::span<const store> stores) {
    function made{emit_with_stores(results, stores), {}, {}, {}};
    for (const int id : results) {
        const type_id type = values_[id].type;
        // Storing one result over an argument must not change another.
        const bool is_argument = values_[id].code == opcode::parameter;
        made.results.push_back(
            is_argument ? emit_loop_call(made.code, loop_for(op::positive, type), id, held_size(type)) : id);
        made.sizes.push_back(held_size(type));
    }
    assign_registers(made.code, made.results, true);
    for (int id = 0; id < std::ssize(values_); ++id) {
        const auto* const parameter = values_[id].find<parameter_value>();
        if (parameter == nullptr) continue;
        const auto found = std::ranges::find(arguments, static_cast<std::int64_t>(parameter->position));
        if (found != arguments.end()) made.parameters.push_back({id, found - arguments.begin()});
    }
    if (made.code.size() == 1 && results.size() == 1 && made.code[0].what == kind::compute) {
        const instruction& only = made.code[0];
        const auto is_argument = [&](std::size_t position) {
            return std::ranges::count(made.parameters, std::pair(only.operands[position], position)) > 0 &&
                   held_size(values_[only.operands[position]].type) == only.size;
        };
        if (only.operands.size() == 2 && is_argument(0) && is_argument(1) && !only.work->rereads)
            made.as_loop = only.work;
    }
    return made;
}

routine routine_builder::build_uniform() {
    std::vector<int> targets;
    for (int id = 0; id < std::ssize(values_); ++id) {
        if (is_used_[id]) targets.push_back(id);
    }
    routine code;
    std::vector<bool> is_done(values_.size());
    // Inside a loop, what is already done would count as needed for whole tiles.
    const std::vector<bool> were_used = is_used_;
    emit(code, targets, is_done, 0);
    is_used_ = were_used;
    assign_registers(code, {}, false);
    return code;
}

}  // namespace lazy::detail::host
