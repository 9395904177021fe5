#include <fmt/format.h>

#include <cmath>
#include <limits>

#include <lazy_array/assembly.hpp>
#include <lazy_array/sorting.hpp>

#include "lib/algorithms/lowerings.hpp"
#include "lib/core/leaves.hpp"
#include "lib/ops/algorithms/sort_table.hpp"
#include "lib/ops/conversion.hpp"

namespace lazy::detail {
namespace {

/// An array, flattened if there is no axis, and the axis counted from the front.
std::pair<node_ref, std::size_t> with_axis(std::string_view name, handle array, optional_integer axis) {
    node_ref value = node_of(std::move(array));
    if (!axis) value = flatten(value);
    const std::size_t along = normalize_axis(name, axis.value_or(0), value->extents.size());
    return {std::move(value), along};
}

/// The elements of each result, as a line that is sorted or selected from.
class order_statistics {
public:
    /// `ranks` is how often `neighbours` will be called.
    order_statistics(std::string_view name, handle array, const quantile_options& options, std::size_t ranks)
        : name_(name) {
        const node_ref values = node_of(std::move(array));
        require_real(name, values);
        type_ = mean_type(values->type.id());
        const axis_set reduced = normalize_axes(name, options.axis, values->extents.size());
        shape permutation;
        for (const bool is_reduced : {false, true}) {
            for (std::size_t axis = 0; axis < values->extents.size(); ++axis) {
                if (contains(reduced, axis) == is_reduced) permutation.push_back(static_cast<std::int64_t>(axis));
            }
        }
        length_ = extents_in(values->extents, reduced).elements();
        extents_ = reduced_shape(values->extents, reduced, options.keepdims);
        lines_ = make_reshape(node_of(transpose(handle_of(values), permutation)), {extents_.elements(), length_});
        // A sort costs about as much as this many selects.
        constexpr std::size_t most_selects = 4;
        if (ranks > most_selects || !suits_radix_select(lines_)) sorted_ = sort_along(name, lines_, {}, 1, {}).keys;
    }

    std::int64_t length() const { return length_; }
    type_id type() const { return type_; }
    /// The elements at `rank` and just after it, in the type that results are computed in. A NaN makes the first NaN.
    std::pair<any_array, any_array> neighbours(std::int64_t rank) const {
        if (sorted_) {
            const any_array greatest = at(length_ - 1);
            return {where(isnan(greatest), greatest, at(rank)), at(std::min(rank + 1, length_ - 1))};
        }
        const result_spec each{register_type(type_), lines_->extents[0]};
        const node_list both = results_of({.name = std::string(name_),
                                           .attributes = select_neighbours_attributes{{}, rank},
                                           .operands = {lines_},
                                           .results = {each, each}});
        return {array_of(make_reshape(both[0], extents_)), array_of(make_reshape(both[1], extents_))};
    }

private:
    any_array at(std::int64_t rank) const {
        const type_id wide = register_type(type_);
        if (length_ == 0) return array_of(make_constant(std::numeric_limits<double>::quiet_NaN(), wide, extents_));
        return array_of(make_cast(make_reshape(slice_axis(sorted_, 1, rank, 1), extents_), wide));
    }

    std::string_view name_;
    type_id type_;
    std::int64_t length_;
    shape extents_;
    node_ref lines_;
    node_ref sorted_;
};

/// For each row of a matrix, the first `count` elements of its stable sort, and their int64 positions in it.
sorted_pair select_first(const node_ref& lines, std::int64_t count, bool descending) {
    const shape extents{lines->extents[0], count};
    const dtype position = make_position(lines->extents.elements())->type;
    const node_list both = results_of({.name = "top_k",
                                       .attributes = select_first_attributes{descending},
                                       .operands = {lines},
                                       .results = {{lines->type, extents}, {position, extents}}});
    return {both[0], node_of(abs(array_of(both[1])).astype(type_id::int64) % lines->extents[1])};
}

/// The first `k` elements of a stable sort along an axis, and their positions.
sorted_pair first_along(const node_ref& keys, std::size_t axis, std::int64_t k, bool descending) {
    const std::size_t last = keys->extents.size() - 1;
    const std::int64_t length = keys->extents[axis];
    // The selected elements are written one by one and then sorted, so they should be few, or a small part.
    constexpr std::int64_t few = 1024;
    constexpr std::int64_t least_parts = 64;
    if (k > 0 && k <= std::max(length / least_parts, few)) {
        const node_ref moved = move_axis(keys, axis, last);
        const node_ref lines = make_reshape(moved, {keys->extents.elements() / length, length});
        if (suits_radix_select(lines)) {
            shape extents = moved->extents;
            extents[last] = k;
            const sorted_pair first = select_first(lines, k, descending);
            return {move_axis(make_reshape(first.keys, extents), last, axis),
                    move_axis(make_reshape(first.values, extents), last, axis)};
        }
    }
    const sorted_pair sorted =
        sort_along("top_k", keys, positions_along(keys->extents, axis), axis, {.descending = descending});
    return {slice_axis(sorted.keys, axis, 0, k), make_cast(slice_axis(sorted.values, axis, 0, k), type_id::int64)};
}

}  // namespace

handle sort(handle array, const comparison& less, const sort_options& options) {
    const auto [keys, axis] = with_axis("sort", std::move(array), options.axis);
    return handle_of(sort_along("sort", keys, {}, axis, ordering_for("sort", keys->type, less, options)).keys);
}

handle argsort(handle array, const comparison& less, const sort_options& options) {
    const auto [keys, axis] = with_axis("argsort", std::move(array), options.axis);
    const ordering order = ordering_for("argsort", keys->type, less, options);
    return handle_of(
        make_cast(order_by("argsort", keys, positions_along(keys->extents, axis), axis, order), type_id::int64));
}

std::pair<handle, handle> sort_by_key(handle keys, handle values, const comparison& less, const sort_options& options) {
    constexpr std::string_view name = "sort_by_key";
    const ordering order = ordering_for(name, keys.dtype(), less, options);
    if (keys.ndim() != 1 || values.ndim() < 2)
        require_same_shape(name, "the keys and the values", node_of(keys), node_of(values));
    const auto [moved, axis] = with_axis(name, std::move(values), options.axis);
    const node_ref given = options.axis ? node_of(std::move(keys)) : flatten(node_of(std::move(keys)));
    if (given->extents == moved->extents) {
        const sorted_pair sorted = sort_along(name, given, moved, axis, order);
        return {handle_of(sorted.keys), handle_of(sorted.values)};
    }
    if (given->extents[0] != moved->extents[axis]) {
        throw shape_error(fmt::format("{}: {} keys cannot order axis {} of shape {}", name, given->extents[0], axis,
                                      to_string(moved->extents)));
    }
    const sorted_pair sorted = sort_along(name, given, positions_along(given->extents, 0), 0, order);
    shape padded = given->extents;
    padded.resize(moved->extents.size() - axis, 1);
    return {handle_of(sorted.keys), handle_of(pick_along(moved, make_reshape(sorted.values, padded), axis))};
}

std::pair<handle, handle> top_k(handle array, std::int64_t k, const top_k_options& options) {
    const auto [keys, axis] = with_axis("top_k", std::move(array), options.axis);
    if (k < 0 || k > keys->extents[axis]) {
        throw value_error(fmt::format("top_k: an axis of extent {} does not have {} elements", keys->extents[axis], k));
    }
    const sorted_pair first = first_along(keys, axis, k, options.largest);
    return {handle_of(first.keys), handle_of(first.values)};
}

handle median(handle array, const quantile_options& options) {
    const order_statistics ranked("median", std::move(array), options, 1);
    const auto [lower, upper] = ranked.neighbours((ranked.length() - 1) / 2);
    return (ranked.length() % 2 == 1 ? lower : any_array((lower + upper) / 2)).astype(ranked.type());
}

handle quantile(handle array, const std::vector<double>& fractions, bool is_single, const quantile_options& options,
                std::optional<dtype> fraction_type) {
    const type_id given = array.dtype().id();
    const order_statistics ranked("quantile", std::move(array), options, fractions.size());
    const type_id type = fraction_type ? mean_type(promote(given, fraction_type->id())) : ranked.type();
    const type_id wide = register_type(type);
    std::vector<handle> results;
    for (const double fraction : fractions) {
        if (!(fraction >= 0 && fraction <= 1))
            throw value_error(fmt::format("quantile: {} is not between 0 and 1", fraction));
        const double position = fraction * static_cast<double>(ranked.length() - 1);
        const auto rank = static_cast<std::int64_t>(position);
        const double weight = position - std::floor(position);
        const auto [lower, upper] = ranked.neighbours(rank);
        // From the nearer end, so that each end is met exactly.
        const any_array& nearer = weight < 0.5 ? lower : upper;
        const any_array step = (upper - lower).astype(wide) * (weight < 0.5 ? weight : weight - 1);
        results.push_back((weight == 0 ? lower : any_array(nearer.astype(wide) + step)).astype(type));
    }
    if (results.empty()) return handle_of(insert_axis(node_of(ranked.neighbours(0).first.astype(type)), 0, 0));
    return is_single ? std::move(results[0]) : stack(std::move(results), 0);
}

}  // namespace lazy::detail
