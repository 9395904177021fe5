#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "lib/plan/affine.hpp"

namespace lazy::detail {

/// A pure function of an offset's value. It outlives the planner, so it captures by value.
using offset_question = std::function<std::int64_t(std::int64_t)>;
/// The same, of an offset and the extents of some loops.
using loop_question = std::function<std::int64_t(std::int64_t, const shape&)>;

/// The values of a plan's symbols, and all that the plan assumes of them. `offset_symbols` builds it.
class guarded_offsets {
public:
    /// Whether the graph's offsets, in the order of `walk::describe`, are the ones that it has.
    bool has(std::span<const std::int64_t> offsets) const;
    /// The graph's `long_extents`, and whether the plan holds for other values of the one at a position.
    std::span<const std::int64_t> extents() const { return std::span(values_).subspan(offsets_, is_fixed_.size()); }
    bool is_fixed(std::size_t position) const { return is_fixed_[position]; }
    /// Takes other offsets and extents if every guard holds for them. Otherwise nothing changes.
    bool try_to_take(std::span<const std::int64_t> offsets, std::span<const std::int64_t> other_extents);
    /// Undoes that.
    void take_back() { values_.swap(spare_); }
    std::int64_t value_of(const symbolic_offset& offset) const;

private:
    friend class offset_symbols;

    /// A symbol that follows from earlier ones: their sum over a divisor, rounded down.
    struct derived_symbol {
        symbolic_offset sum;
        std::int64_t divisor;
    };
    struct answer_guard {
        symbolic_offset offset;
        offset_question question;
        std::int64_t answer;
    };
    struct loop_guard {
        symbolic_offset offset;
        std::vector<symbolic_offset> extents;
        loop_question question;
        std::int64_t answer;
    };
    /// Lists of offsets, no two of which are equal.
    using distinct_guard = std::vector<std::vector<symbolic_offset>>;

    std::int64_t value_of(const derived_symbol& symbol) const;
    std::int64_t answer_of(const loop_guard& guard) const;
    bool holds(const distinct_guard& guard) const;
    bool guards_hold() const;

    /// The graph's offsets, its long extents, and then the derived symbols.
    std::vector<std::int64_t> values_;
    std::size_t offsets_ = 0;
    std::vector<bool> is_fixed_;
    /// The earlier values while others are tried. It is a member so that trying allocates nothing.
    std::vector<std::int64_t> spare_;
    std::vector<derived_symbol> derived_;
    std::vector<answer_guard> answers_;
    std::vector<loop_guard> loop_answers_;
    std::vector<distinct_guard> distinct_;
};

/// A quotient rounded toward minus infinity. The divisor is positive.
constexpr std::int64_t divide_down(std::int64_t number, std::int64_t divisor) {
    return number / divisor - (number % divisor < 0 ? 1 : 0);
}

}  // namespace lazy::detail
