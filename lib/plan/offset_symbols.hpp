#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "lib/plan/guarded_offsets.hpp"

namespace lazy::detail {

/// The first word of a scope for `unify`, which keeps the scopes of different passes apart.
enum class offset_scope : std::uint8_t { node, location, quotient, value };

/// The offsets of the graph that is being planned. No pass sees their values: it asks a question, and the question and
/// its answer become a guard. So at any offsets that pass a plan's guards, planning again would give that same plan.
/// Ask for no more than a decision needs, since each other answer costs another plan.
class offset_symbols {
public:
    /// Symbol `i` stands for `offsets[i]`. The graph's long `extents` are fixed, unless the plan is to stretch.
    offset_symbols(std::vector<std::int64_t> offsets, const shape& extents, bool stretches);

    std::int64_t observe(const symbolic_offset& offset, offset_question question);
    /// For a question whose answer also depends on the extents of a kernel's loops.
    std::int64_t observe(const symbolic_offset& offset, const shape& loops, loop_question question);
    /// Both ends are included.
    bool is_within(const symbolic_offset& offset, std::int64_t low, std::int64_t high);
    bool is_multiple(const symbolic_offset& offset, std::int64_t divisor);
    bool are_equal(const affine& a, const affine& b);

    /// Replaces offsets with the first list of the same values that was given under this `scope`. Within a scope,
    /// lists are then equal exactly if they have the same terms, so that they can be compared and hashed.
    void unify(const structural_key& scope, std::span<symbolic_offset> offsets);
    /// The same for the offset of one sum, whose other terms join the scope.
    void unify(structural_key scope, affine& sum);

    /// The offset over a positive divisor, rounded down. This reveals nothing, and needs no guard.
    symbolic_offset quotient(const symbolic_offset& offset, std::int64_t divisor);
    /// The number of a symbol that equals `offset`, for a field that has no room for a sum.
    int name(const symbolic_offset& offset) { return derive(offset, 1); }

    // Passes see extents as numbers. Whatever builds one into a plan, other than as the rounds of a loop, fixes it.

    void fix(std::int64_t extent);
    /// An extent of the graph, as it will be at each run.
    symbolic_offset stretched(std::int64_t extent) const;
    /// The most that each can be stretched to.
    shape longest(shape extents) const;

    /// Ends the questions. Only the result gives values.
    guarded_offsets seal() &&;

private:
    template <class Mapped>
    using keyed = std::unordered_map<structural_key, Mapped, structural_key::hash>;

    int derive(const symbolic_offset& sum, std::int64_t divisor);
    /// Among the long extents, unless it is fixed.
    std::optional<std::size_t> position_of(std::int64_t extent) const;

    guarded_offsets guarded_;
    /// By sum and divisor.
    keyed<int> derived_;
    /// The different lists of each scope, and by scope and values, the position of each among them.
    keyed<guarded_offsets::distinct_guard> scopes_;
    keyed<std::size_t> positions_;
};

/// A sum as `divisor * whole + rest`. Only the offset is ever shared between the two, and `rest` gets less of it than
/// the divisor.
struct divided_sum {
    affine whole;
    affine rest;
};
divided_sum divide_terms(const affine& sum, std::int64_t divisor, offset_symbols& offsets);
/// The most that a quotient can be whose numerator is at most `highest`, and counts as 0 where it is negative.
std::int64_t largest_quotient(const symbolic_offset& highest, std::int64_t divisor, offset_symbols& offsets);

}  // namespace lazy::detail
