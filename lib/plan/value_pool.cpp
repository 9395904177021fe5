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
    auto [whole, rest] = divide_terms(sum, divisor);
    if (range_of(rest, largest).low < 0) {
        whole.clear();
        rest = sum;
    } else if (range_of(rest, largest).high < divisor) {
        return whole;
    }
    const value wanted{.code = opcode::quotient, .flag = may_be_negative, .place = rest, .limits = {divisor, 0}};
    const std::int64_t most = std::max<std::int64_t>(range_of(rest, largest).high, 0) / divisor;
    const auto known = std::find_if(quotients_.begin(), quotients_.end(),
                                    [&](int id) { return values_[id] == wanted && largest_[id] == most; });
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

location broadcast_location(const location& at, const shape& operand) {
    location result{{}, at.overhangs && !operand.empty(), at.in_function, at.in_loop && !operand.empty()};
    const std::size_t skipped = at.coordinates.size() - operand.size();
    for (std::size_t axis = 0; axis < operand.size(); ++axis) {
        result.coordinates.push_back(operand[axis] == 1 ? affine{} : at.coordinates[skipped + axis]);
    }
    return result;
}

location own_location(const shape& extents) {
    location result;
    std::size_t loop = 0;
    for (const std::int64_t extent : extents) {
        result.coordinates.push_back(extent == 1 ? affine{} : single_term(loop_source(loop++)));
    }
    return result;
}

affine address_of(const location& at, std::span<const std::int64_t> layout, std::size_t size) {
    const auto bytes = static_cast<std::int64_t>(size);
    affine address = single_term(source_one, layout[0] / bytes);
    for (std::size_t axis = 0; axis < at.coordinates.size(); ++axis) {
        add_scaled(address, at.coordinates[axis], layout[axis + 1] / bytes);
    }
    return address;
}

}  // namespace lazy::detail
