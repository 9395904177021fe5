#include "lib/plan/edges.hpp"

#include <algorithm>

#include "lib/core/cut_tuning.hpp"
#include "lib/plan/patch_tests.hpp"

namespace lazy::detail {
namespace {

bool applies(const value& computed, op operation) {
    const auto* const applied = computed.find<apply_value>();
    return applied != nullptr && applied->operation == operation;
}

/// Leaves out the values that no store needs any longer, and merges those that have become equal.
void rebuild(draft& kernel) {
    const std::vector<value> values = std::exchange(kernel.values, {});
    draft_builder builder(values, kernel);
    for (const store& each : std::exchange(kernel.stores, {})) builder.add(each);
    for (const int each : std::exchange(kernel.returned, {})) builder.add_returned(each);
}

/// What is known of a bool value away from some margins.
struct finding {
    std::optional<bool> holds = {};
    /// If it holds there, it certainly fails within these.
    shape before = {};
    shape after = {};
};

/// The findings for the tests that patches have left, and for their conjunctions.
std::vector<finding> findings_for(const draft& kernel) {
    std::vector<finding> findings;
    for (const value& each : kernel.values) {
        finding found;
        found.before.resize(kernel.extents.size(), 0);
        found.after = found.before;
        const bool compares = (applies(each, op::less) || applies(each, op::greater_equal)) &&
                              kernel.values[each.operands[0]].code == opcode::index &&
                              kernel.values[each.operands[1]].code == opcode::literal &&
                              kernel.values[each.operands[1]].as<literal_value>().bits == 0;
        if (compares) {
            const negative_rounds negative =
                where_negative(kernel.values[each.operands[0]].place, kernel.extents, *kernel.offsets);
            if (negative.part != share::some) found.holds = (negative.part < share::some) == applies(each, op::less);
            if (negative.before + negative.after > 0) {
                found.before[negative.loop] = negative.before;
                found.after[negative.loop] = negative.after;
            }
        } else if (applies(each, op::logical_and) && kernel.values[each.operands[0]].type == type_id::bool_) {
            const finding& first = findings[each.operands[0]];
            const finding& second = findings[each.operands[1]];
            if (first.holds == false || second.holds == false) found.holds = false;
            if (first.holds == true && second.holds == true) found.holds = true;
            for (std::size_t loop = 0; found.holds == true && loop < kernel.extents.size(); ++loop) {
                found.before[loop] = std::max(first.before[loop], second.before[loop]);
                found.after[loop] = std::max(first.after[loop], second.after[loop]);
            }
        }
        findings.push_back(std::move(found));
    }
    return findings;
}

/// Makes the choices whose conditions `known` gives a value.
void settle_choices(draft& kernel, const std::vector<finding>& findings, const auto& known) {
    for (std::size_t id = 0; id < findings.size(); ++id) {
        value& each = kernel.values[id];
        if (const std::optional<bool> holds = known(findings[id])) {
            each = {opcode::literal, type_id::bool_, literal_value{*holds ? 1U : 0U}};
        } else if (applies(each, op::where)) {
            if (const std::optional<bool> chosen = known(findings[each.operands[0]]))
                each = {.operands = {each.operands[*chosen ? 1 : 2]}};
        }
    }
    rebuild(kernel);
}

void drop_needless_clamps(draft& kernel) {
    const std::vector<std::int64_t> largest = largest_indices(kernel);
    for (value& each : kernel.values) {
        const auto* const load = each.find<draft_load>();
        if (load == nullptr || !load->clamp || each.place.empty() || each.place.back().source >= 0) continue;
        const interval reach = reach_of(each.place, kernel, largest);
        const auto past = [&](int limit) { return offset_of(each.place) - symbolic_offset::of_symbol(limit); };
        if (kernel.offsets->is_within(past(load->clamp->low), -reach.low, INT64_MAX) &&
            kernel.offsets->is_within(past(load->clamp->high), INT64_MIN, -reach.high))
            each.attributes = draft_load{load->slot};
    }
    rebuild(kernel);
}

bool can_have_edges(const draft& kernel) {
    const auto is_users = [](const value& each) {
        return each.code == opcode::loop || each.code == opcode::foreign || each.code == opcode::pointer;
    };
    return kernel.reduced == 0 && !kernel.is_general && kernel.gate == store_gate::none &&
           std::ranges::count(kernel.values, opcode::index, &value::code) > 0 &&
           std::ranges::none_of(kernel.values, is_users);
}

}  // namespace

shape edge_shape::face(std::size_t loop) const {
    shape sides = extents;
    for (std::size_t earlier = 0; earlier < loop; ++earlier) sides[earlier] = inner(earlier);
    sides[loop] = before[loop] + after[loop];
    return sides;
}

std::int64_t edge_shape::elements() const {
    std::int64_t count = 0;
    for (std::size_t loop = 0; loop < extents.size(); ++loop) count += face(loop).elements();
    return count;
}

std::optional<edge_draft> split_off_edges(draft& kernel) {
    if (!can_have_edges(kernel)) return std::nullopt;
    const std::vector<finding> findings = findings_for(kernel);
    edge_shape rounds{kernel.extents, findings[0].before, findings[0].after};
    for (const finding& each : findings) {
        for (std::size_t loop = 0; loop < kernel.extents.size(); ++loop) {
            rounds.before[loop] = std::max(rounds.before[loop], each.before[loop]);
            rounds.after[loop] = std::max(rounds.after[loop], each.after[loop]);
        }
    }
    const std::int64_t count = rounds.elements();
    if (count == 0 ||
        static_cast<double>(count) * cut_tuning.edge_price > static_cast<double>(kernel.extents.elements()))
        return std::nullopt;

    edge_draft edges{kernel, rounds};
    settle_choices(edges.code, findings, [&](const finding& each) {
        const bool is_interior = each.holds == true && each.before == rounds.before && each.after == rounds.after;
        return is_interior ? std::optional(false) : std::nullopt;
    });
    draft::for_each_place(kernel, [&](affine& place) {
        for (std::size_t loop = 0; loop < rounds.extents.size(); ++loop)
            add_term(place, source_one, factor_of(place, loop_source(loop)) * rounds.before[loop]);
    });
    for (std::size_t loop = 0; loop < rounds.extents.size(); ++loop) kernel.extents[loop] = rounds.inner(loop);
    settle_choices(kernel, findings, [](const finding& each) { return each.holds; });
    drop_needless_clamps(kernel);
    return edges;
}

void share_unclamped_loads(draft& kernel) {
    bool has_changed = false;
    for (value& each : kernel.values) {
        const auto* const load = each.find<draft_load>();
        if (load == nullptr || !load->clamp) continue;
        const auto is_twin = [&](const value& other) {
            const auto* const plain = other.find<draft_load>();
            return plain != nullptr && !plain->clamp && plain->slot == load->slot && other.type == each.type &&
                   kernel.offsets->are_equal(other.place, each.place);
        };
        if (std::ranges::none_of(kernel.values, is_twin)) continue;
        each.attributes = draft_load{load->slot};
        has_changed = true;
    }
    if (has_changed) rebuild(kernel);
}

}  // namespace lazy::detail
