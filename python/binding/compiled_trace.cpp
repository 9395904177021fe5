// `compile`: the stand-ins that a function is traced on, and what it returns.
#include <algorithm>

#include "lib/ops/indexing.hpp"
#include "lib/ops/trace_session.hpp"
#include "python/binding/compiled_call.hpp"
#include "python/binding/memory_order.hpp"
#include "python/binding/traced_numbers.hpp"
#include "python/binding/views.hpp"

namespace lazy::python {
namespace {

using namespace detail;

/// How to make one array or number that the function returns.
struct returned_leaf {
    enum class form : std::uint8_t { argument, view, array, number };

    form made_as;
    /// Among the arrays of the call, its sources, its results or its numbers.
    std::size_t position;
    /// For a view, from its source.
    std::vector<access_step> steps = {};
    axis_order order = {};
    bool is_scalar = false;
    bool is_read_only = false;
    /// For a number. Python's and NumPy's classes last as long as the process.
    nb::handle kind = {};
};

struct return_form {
    /// For `_put_together`; None if there is nothing but one leaf, or none.
    nb::handle structure;
    std::shared_ptr<void> holds_structure;
    std::vector<returned_leaf> leaves = {};
};

/// The objects that the function is called with.
class stand_ins {
public:
    stand_ins(trace_session& session, const compiled_call& call, const call_arguments& given) {
        for (std::size_t source = 0; source < given.sources().size(); ++source) {
            const nb::handle real = call.holder_of(given, source);
            array_object& holder = state_of(holders_.emplace_back(like(real)));
            holder.order = state_of(real).order;
            holder.stands_for_other_memory = state_of(base_of(real)).stands_for_other_memory;
            if (holder.place) holder.place->offset = 0;
            session.place_source(source, holder.value);
        }
        for (std::size_t i = 0; i < call.arrays.size(); ++i) {
            const std::size_t source = given.arguments()[i].source;
            const bool is_holder = call.arrays[i].is(call.holder_of(given, source));
            arrays_.push_back(is_holder ? holders_[source] : like(call.arrays[i]));
            if (is_holder) continue;
            state_of(arrays_.back()).base = holders_[source];
            session.place_alias(i, state_of(arrays_.back()).value);
        }
        std::size_t numbers = 0;
        for (const nb::handle each : call.leaves) {
            leaves_.append(is_array(each) ? arrays_[leaves_.size() - numbers]
                                          : new_traced_number(session.number(numbers++), each.type()));
        }
    }

    const nb::list& leaves() const { return leaves_; }

    /// As in NumPy, an argument or a view of one that is returned stays that. Other arrays join `results`.
    returned_leaf form_of(nb::handle leaf, result_list& results) const {
        using enum returned_leaf::form;
        if (const traced_number* const traced = as_traced_number(leaf)) {
            const auto position = symbol_table::active->position_of(symbol_of(traced->value));
            if (!position) throw value_error("compile: this number was kept from inside another compiled function");
            return {.made_as = number, .position = *position, .kind = traced->kind};
        }
        if (const auto found = position_in(arrays_, leaf)) return {argument, *found};
        const array_object& state = await(leaf);
        const part_path* const part = aliased_part(state.value);
        if (const auto source = position_in(holders_, base_of(leaf));
            source && (part == nullptr || std::ranges::none_of(part->steps, has_index_arrays))) {
            returned_leaf made{.made_as = view, .position = *source, .is_read_only = state.is_read_only};
            if (part != nullptr) made.steps.assign(part->steps.begin(), part->steps.end());
            return made;
        }
        results.push_back(state.value);
        const axis_order order = state.place ? order_of_copy(*state.place, "K") : state.order;
        return {array, results.size() - 1, {}, order, state.is_scalar, state.is_read_only};
    }

private:
    static nb::object like(nb::handle real) {
        nb::object made = blank_array();
        state_of(made).place = state_of(real).place;
        state_of(made).is_read_only = state_of(real).is_read_only;
        state_of(made).is_scalar = state_of(real).is_scalar;
        return made;
    }

    static std::optional<std::size_t> position_in(const std::vector<nb::object>& list, nb::handle wanted) {
        const auto found = std::ranges::find(list, wanted.ptr(), &nb::object::ptr);
        return found != list.end() ? std::optional<std::size_t>(found - list.begin()) : std::nullopt;
    }

    std::vector<nb::object> holders_;
    std::vector<nb::object> arrays_;
    nb::list leaves_;
};

return_form call_on_stand_ins(nb::handle function, trace_session& session, const compiled_call& call,
                              const call_arguments& given) {
    const stand_ins made(session, call, given);
    const nb::object returned = function.attr("_trace")(call.structure, made.leaves());
    const nb::object structure = returned[0];
    const nb::object leaves = returned[1];
    return_form form{structure, keep_alive(structure)};
    result_list results;
    for (const nb::handle each : leaves) form.leaves.push_back(made.form_of(each, results));
    // `repeat_until` reads its condition from the results.
    if (results.empty() && nb::len(leaves) == 1 && is_array(leaves[0]) && snapshot(leaves[0]).size() == 1)
        results.push_back(snapshot(leaves[0]));
    session.take_outputs(std::move(results));
    return form;
}

}  // namespace

std::shared_ptr<compiled_trace> trace_call(nb::handle function, const compiled_call& call,
                                           const call_arguments& given) {
    std::optional<trace_session> session;
    without_gil([&] { session.emplace(given, call.numbers); });
    return_form form = call_on_stand_ins(function, *session, call, given);
    // The function's own arrays may be waiting in a cycle of references.
    if (session->has_changed_other_arrays()) PyGC_Collect();
    // The arrays that it gives their old values back are Python's objects.
    session->stop_or_refuse();
    std::shared_ptr<compiled_trace> trace = without_gil([&] { return session->finish(); });
    trace->attachment = std::make_shared<return_form>(std::move(form));
    return trace;
}

nb::object returned_by(const compiled_trace& trace, nb::handle function, const compiled_call& call,
                       const call_arguments& given, std::span<const scalar> numbers, result_list results) {
    using enum returned_leaf::form;
    const auto make = [&](const returned_leaf& leaf) {
        if (leaf.made_as == number) return plain_number(numbers[leaf.position], leaf.kind);
        if (leaf.made_as == argument) return nb::borrow(call.arrays[leaf.position]);
        if (leaf.made_as == view) {
            nb::object part = nb::borrow(call.holder_of(given, leaf.position));
            for (const access_step& step : leaf.steps) part = new_view(part, step);
            if (!leaf.steps.empty()) state_of(part).is_read_only = leaf.is_read_only;
            return part;
        }
        nb::object made = new_array(std::move(results[leaf.position]));
        state_of(made).is_scalar = leaf.is_scalar;
        state_of(made).is_read_only = leaf.is_read_only;
        set_order(made, leaf.order);
        return made;
    };
    const auto& form = *static_cast<const return_form*>(trace.attachment.get());
    if (form.structure.is_none()) return form.leaves.empty() ? nb::none() : make(form.leaves[0]);
    nb::list leaves;
    for (const returned_leaf& each : form.leaves) leaves.append(make(each));
    return function.attr("_put_together")(form.structure, leaves);
}

}  // namespace lazy::python
