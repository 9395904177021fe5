#include "lib/plan/value_pool.hpp"

#include <algorithm>

namespace lazy::detail {

int value_pool::add(value made, axis_set loops, std::int64_t largest) {
    values_.push_back(std::move(made));
    loops_.push_back(loops);
    largest_.push_back(largest);
    return static_cast<int>(values_.size()) - 1;
}

axis_set value_pool::loops_of(const location& at) const {
    axis_set loops = 0;
    for (const affine& coordinate : at.coordinates) loops |= loop_dependencies(coordinate, loops_);
    return loops;
}

affine value_pool::divide(const affine& sum, std::int64_t divisor, bool may_be_negative, const shape& loop_extents) {
    const auto largest = [&](int source) {
        return source >= 0 ? largest_[source] : loop_extents[source_loop(source)] - 1;
    };
    const auto is_never_negative = [&](const affine& part) {
        return offsets_->is_within(offset_of(part), -reach_of(part, largest).low, INT64_MAX);
    };
    auto [whole, rest] = divide_terms(sum, divisor, *offsets_);
    if (!is_never_negative(rest)) {
        // Whole multiples still leave the offset, so that the quotient's range does not move along with it.
        const symbolic_offset lowest = offset_of(sum) + reach_of(sum, largest).low;
        const symbolic_offset multiples = is_never_negative(sum) ? offsets_->quotient(lowest, divisor) : 0;
        whole = multiples.terms();
        rest = with_offset(sum, offset_of(sum) - multiples * divisor);
    }
    const std::int64_t most = largest_quotient(offset_of(rest) + reach_of(rest, largest).high, divisor, *offsets_);
    if (most == 0 && is_never_negative(rest)) return whole;
    structural_key scope;
    scope.add(offset_scope::quotient, divisor);
    offsets_->unify(scope, rest);
    const draft_quotient division{divisor, may_be_negative};
    const value wanted{.code = opcode::quotient, .attributes = division, .place = rest};
    const auto known = std::ranges::find_if(quotients_, [&](int id) {
        return values_[id].as<draft_quotient>() == division && values_[id].place == wanted.place &&
               largest_[id] == most;
    });
    const int id = known != quotients_.end()
                       ? *known
                       : quotients_.emplace_back(add(wanted, loop_dependencies(rest, loops_), most));
    add_term(whole, id, 1);
    return whole;
}

location value_pool::reshape(const location& at, const shape& from, const shape& to, const shape& loop_extents) {
    affine flat;
    const shape from_strides = dense_strides(from, 1);
    for (std::size_t axis = 0; axis < from.size(); ++axis) add_scaled(flat, at.coordinates[axis], from_strides[axis]);
    // A remainder is written as a difference of quotients, so that the quotients cancel in the address of an array
    // whose axes follow on from one another.
    location result{{}, at.overhangs, at.in_function, at.in_loop};
    const shape to_strides = dense_strides(to, 1);
    affine outer;
    for (std::size_t axis = 0; axis < to.size(); ++axis) {
        affine coordinate;
        if (to[axis] != 1) {
            const affine quotient = divide(flat, to_strides[axis], at.overhangs, loop_extents);
            coordinate = quotient;
            add_scaled(coordinate, outer, -to[axis]);
            outer = quotient;
        }
        result.coordinates.push_back(std::move(coordinate));
    }
    return result;
}

int value_pool::test_for(const patch_cover& cover, const shape& extents) {
    const bool is_narrow = std::ranges::all_of(extents, [](std::int64_t extent) { return extent <= INT32_MAX / 4; });
    const type_id type = is_narrow ? type_id::int32 : type_id::int64;
    const auto test = [&](op operation, int a, int b) {
        return add({opcode::apply, type_id::bool_, apply_value{operation}, {a, b}});
    };
    const int zero = add({opcode::literal, type, literal_value{0}});
    int inside = -1;
    for (const op side : {op::greater_equal, op::less}) {
        for (const affine& distance : side == op::less ? cover.from_ends : cover.from_starts) {
            const int holds = test(side, add({.code = opcode::index, .type = type, .place = distance}), zero);
            inside = inside < 0 ? holds : test(op::logical_and, inside, holds);
        }
    }
    return inside;
}

int value_pool::checked(int index, std::int64_t extent, bool reports, const location& at) {
    offsets_->fix(extent);
    const draft_checked check{extent, reports};
    const value wanted{.code = opcode::checked, .attributes = check, .operands = {index}};
    // Gathers that share an index share its value, so that their sources are needed at one location.
    const auto known = std::ranges::find_if(
        checked_, [&](int id) { return values_[id].as<draft_checked>() == check && values_[id].operands[0] == index; });
    return known != checked_.end() ? *known : checked_.emplace_back(add(wanted, loops_of(at), extent - 1));
}

}  // namespace lazy::detail
