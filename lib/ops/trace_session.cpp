#include "lib/ops/trace_session.hpp"

#include <algorithm>
#include <set>

#include "lib/exec/evaluate.hpp"
#include "lib/exec/pending_writes.hpp"
#include "lib/graph/axes.hpp"
#include "lib/graph/parts.hpp"
#include "lib/graph/update.hpp"
#include "lib/ops/compiled_function.hpp"
#include "lib/ops/masks.hpp"

namespace lazy::detail {
namespace {

thread_local constinit trace_session* running_session = nullptr;

node_ref stand_in_for(const node& stored) {
    return make_stored(std::make_shared<storage>(nullptr, nullptr, stored.memory->bytes, 0), stored.type,
                       stored.extents, as_stored(stored));
}

/// A small part that shared the memory of its array would make the next write to that copy it.
node_ref apart_if_small(node_ref value) {
    const node_ref shown = stored_form(value);
    const bool is_part = shown->is_stored() ? is_small_part(shown->bytes(), shown->memory->bytes)
                                            : may_have_stored_form(*value) && value->is_listed;
    return is_part && value->bytes() > 0 ? make_copy(std::move(value)) : value;
}

}  // namespace

void note_assignment(handle& array) {
    trace_session& session = *running_session;
    if (std::ranges::count(session.holders_, &array) > 0) return;
    part_path path = path_to(array);
    const tie* const name = path.source.operator->();
    session.assignments_.try_emplace(
        name, trace_session::assignment{std::move(path.source), node_ref(handle_access::raw(array))});
}

trace_session::trace_session(const call_arguments& given, std::span<const scalar> numbers)
    : given_(given), trace_(std::make_shared<compiled_trace>()), holders_(given.sources().size()) {
    try_queued_writes();
    for (const node_ref& each : given.values()) trace_->stand_ins.push_back(stand_in_for(*each));
    for (const scalar each : numbers) trace_->numbers.add(each);
    running_session = this;
    symbol_table::active = &trace_->numbers;
    traced_streams::active = &trace_->streams;
    equal_masks::active = &masks_;
    deferred_so_far = &work_;
}

trace_session::~trace_session() {
    if (running_session == this) stop();
}

bool trace_session::stop() noexcept {
    running_session = nullptr;
    symbol_table::active = nullptr;
    traced_streams::active = nullptr;
    equal_masks::active = nullptr;
    deferred_so_far = nullptr;
    masks_ = {};
    for (auto& [name, each] : assignments_) {
        if (each.array->current() != tie::state::attached || !each.old_value) continue;
        node_ref::adopt(std::exchange(handle_access::raw(*each.array->array()), each.old_value.release()));
    }
    assignments_.clear();
    return trace_->streams.finish();
}

scalar trace_session::number(std::size_t position) const { return trace_->numbers.at(position); }

void trace_session::place_source(std::size_t source, handle& blank) {
    handle_access::raw(blank) = node_ref(trace_->stand_ins[source]).release();
    holders_[source] = &blank;
}

void trace_session::place_alias(std::size_t argument, handle& blank) const {
    const call_arguments::argument& wanted = given_.arguments()[argument];
    part_path path = path_to(*holders_[wanted.source]);
    path.steps.append(wanted.steps);
    adopt_alias(blank, make_alias(std::move(path)));
}

void trace_session::add_output(node_ref value) {
    if (value->open != 0) throw type_error("compile: a value inside a traced operator cannot leave it");
    outputs_.append(value->kind() == node_kind::masked ? inputs_of(*value) : node_list{std::move(value)});
}

void trace_session::take_outputs(result_list results) {
    const auto place_of = [&](const node& value) {
        const bool is_masked = value.kind() == node_kind::masked;
        return compiled_trace::traced_array{outputs_.size(),
                                            is_masked ? std::optional(pending_axis(value)) : std::nullopt};
    };
    for (std::size_t i = 0; i < holders_.size(); ++i) {
        // An argument that has been moved from keeps its value.
        node_ref value(handle_access::raw(*holders_[i]));
        const node& old = *trace_->stand_ins[i];
        if (!value || value.get() == &old) continue;
        trace_->changes.push_back({i, place_of(*value), value->type == old.type && value->extents == old.extents});
        add_output(std::move(value));
    }
    for (handle& each : results) {
        node_ref value = apart_if_small(peek(std::move(each)));
        trace_->results.push_back(place_of(*value));
        trace_->returns_condition =
            results.size() == 1 && value->kind() != node_kind::masked && value->extents.elements() == 1;
        add_output(std::move(value));
    }
}

bool trace_session::has_changed_other_arrays() const {
    return std::ranges::any_of(assignments_,
                               [](const auto& each) { return each.second.array->current() == tie::state::attached; });
}

// Work that depends on nothing that a call brings is done once, unless it is cheap enough to have been left unnamed.
void trace_session::evaluate_captured() {
    std::set<const node*> own_writes;
    for (const deferred_work& each : work_) {
        if (each.is_write) own_writes.insert(each.roots[0].get());
    }
    std::vector<node_ref> captured;
    {
        engine_turn turn;
        std::vector<bool> varies;
        for (const walk::entry& entry : turn.walk_from(addresses_of(outputs_), keep_held::all).entries()) {
            node& each = *entry.target;
            const auto has_memory = [&](const node_ref& given) { return given->memory == each.memory; };
            const auto does_vary = [&](const node_ref& input) { return varies[input->walk_position]; };
            varies.push_back(each.is_stored()
                                 ? std::ranges::any_of(trace_->stand_ins, has_memory)
                                 : trace_->numbers.position_of(each.source) || own_writes.contains(&each) ||
                                       std::ranges::any_of(each.inputs, does_vary));
            if (varies.back() || each.is_stored() || each.open != 0) continue;
            const bool is_named = entry.is_root && std::ranges::count(outputs_, &each, &node_ref::get) == 0;
            if (is_named || is_write(each) || each.kind() == node_kind::primitive) captured.emplace_back(&each);
        }
    }
    for (node_ref& each : captured) evaluate(std::exchange(each, {}), keep_held::none);
}

void trace_session::stop_or_refuse() {
    if (has_changed_other_arrays())
        refuse_in_traced_function("change an array that outlives the call and is not an argument", "pass it as one");
    if (!stop()) throw value_error("compile: a compiled function cannot seed a generator that outlives the call");
}

std::shared_ptr<compiled_trace> trace_session::finish() {
    evaluate_captured();
    graph_pattern pattern(trace_->stand_ins, outputs_, work_, trace_->numbers);
    for (node_ref& each : pattern.captured()) {
        if (!each->memory->is_shared()) continue;
        each = make_copy(std::move(each));
        evaluate(each);
    }
    std::vector<bool> is_replaced(holders_.size());
    for (const compiled_trace::change& each : trace_->changes) is_replaced[each.source] = true;
    trace_->program.emplace(std::move(pattern), std::move(is_replaced), trace_->numbers);
    return trace_;
}

}  // namespace lazy::detail
