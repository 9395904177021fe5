#include "lib/ops/compiled_function.hpp"

#include <algorithm>
#include <chrono>

#include "lib/core/interruption.hpp"
#include "lib/exec/pending_writes.hpp"
#include "lib/ops/masks.hpp"

namespace lazy::detail {
namespace {

/// A function that is given ever new shapes, or needs its numbers' values, would keep traces without end.
constexpr std::size_t most_traces = 64;

node_ref value_in(const node_list& outputs, compiled_trace::traced_array array) {
    if (!array.masked_axis) return outputs[array.output];
    return make_masked(outputs[array.output], outputs[array.output + 1], *array.masked_axis);
}

/// The rounds of one trace. Meanwhile the arrays that they change hold no value, so that its memory can be written.
class traced_rounds {
public:
    traced_rounds(compiled_trace& trace, call_arguments& given) : trace_(trace), given_(given) {
        for (const compiled_trace::change& each : trace.changes) given.refuse_overlap(each.source);
        for (const compiled_trace::change& each : trace.changes) {
            const call_arguments::source& source = given.sources()[each.source];
            node*& held = handle_access::raw(*source.array);
            if (each.keeps_type_and_shape && !source.is_written_back) node_ref::adopt(std::exchange(held, nullptr));
        }
    }

    void run_one(std::span<scalar> numbers, result_list& results) {
        results.clear();
        node_list outputs;
        trace_.streams.advance(numbers);
        try {
            trace_.program->run(given_.values(), numbers, outputs);
        } catch (...) {
            outputs.empty() ? trace_.streams.go_back() : take_changes(outputs);
            throw;
        }
        take_changes(outputs);
        for (const compiled_trace::traced_array each : trace_.results)
            results.push_back(handle(value_in(outputs, each).release()));
    }

    bool can_go_on() const {
        const auto is_alike = [&](const compiled_trace::change& each) {
            const node& value = *given_.values()[each.source];
            return value.is_stored() && !value.memory->is_unverified &&
                   is_traced_alike(value, *trace_.stand_ins[each.source]);
        };
        return std::ranges::all_of(trace_.changes, is_alike) && trace_.streams.serve_again() &&
               !trace_.program->pattern().needs_same_offsets();
    }

    /// No array is left without a value if a write fails.
    void give_values() {
        for (const compiled_trace::change& each : trace_.changes) {
            node*& held = handle_access::raw(*given_.sources()[each.source].array);
            const bool was_taken = each.keeps_type_and_shape && !given_.sources()[each.source].is_written_back;
            if (was_taken) held = given_.values()[each.source].release();
        }
        for (const compiled_trace::change& each : trace_.changes) {
            node_ref& value = given_.values()[each.source];
            if (!value || !has_changes_) continue;
            handle& array = *given_.sources()[each.source].array;
            if (each.keeps_type_and_shape) {
                write_whole(array, handle(value.release()));
            } else {
                array = handle(value.release());
            }
        }
    }

private:
    void take_changes(const node_list& outputs) {
        for (const compiled_trace::change& each : trace_.changes)
            given_.values()[each.source] = value_in(outputs, each.value);
        has_changes_ = true;
    }

    compiled_trace& trace_;
    call_arguments& given_;
    bool has_changes_ = false;
};

}  // namespace

bool compiled_trace::serves(const call_arguments& given, number_values& values) const {
    const auto offset_of = [](const node_ref& each) { return as_stored(*each).offset; };
    if (program->pattern().needs_same_offsets() &&
        !std::ranges::equal(given.values(), stand_ins, {}, offset_of, offset_of))
        return false;
    return streams.serve_again() && numbers.complete(values);
}

compiled_trace::progress compiled_trace::run(call_arguments& given, number_values& values, std::int64_t rounds,
                                             bool stops_when_true, result_list& last_results) {
    using clock = std::chrono::steady_clock;
    if (stops_when_true && !returns_condition)
        throw shape_error("repeat_until: the function must return one array of one element, such as `residual < 1e-6`");
    // An earlier write may hold an argument as its operand.
    try_queued_writes();
    const clock::time_point deadline = rounds > 1 ? clock::now() + interruption_period : clock::time_point();
    traced_rounds loop(*this, given);
    progress made;
    try {
        do {
            loop.run_one(values, last_results);
            made.has_met_condition = stops_when_true && is_true(last_results[0]);
        } while (++made.rounds < rounds && !made.has_met_condition && loop.can_go_on() && clock::now() < deadline);
    } catch (...) {
        loop.give_values();
        throw;
    }
    loop.give_values();
    return made;
}

std::shared_ptr<compiled_trace> trace_cache::find(const structural_key& key, const call_arguments& given,
                                                  number_values& values) const {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const entry_list> entries = entries_;
    lock.unlock();
    if (!entries) return nullptr;
    const std::size_t own = values.size();
    for (const auto& [known, trace] : *entries) {
        if (known == key && trace->serves(given, values)) return trace;
        values.resize(own, false);
    }
    return nullptr;
}

void trace_cache::add(structural_key key, std::shared_ptr<compiled_trace> trace) {
    auto entries = std::make_shared<entry_list>();
    entries->emplace_back(std::move(key), std::move(trace));
    // It outlasts the lock, since a trace may be the last owner of borrowed memory.
    std::shared_ptr<const entry_list> old;
    const std::lock_guard lock(mutex_);
    old = std::exchange(entries_, entries);
    for (std::size_t i = 0; old && i < old->size() && entries->size() < most_traces; ++i) entries->push_back((*old)[i]);
}

}  // namespace lazy::detail
