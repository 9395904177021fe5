#include "lib/ops/algorithms/searching.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include <lazy_array/assembly.hpp>
#include <lazy_array/evaluation.hpp>
#include <lazy_array/reductions.hpp>
#include <lazy_array/scan.hpp>
#include <lazy_array/searching.hpp>

#include "lib/algorithms/sort_keys.hpp"
#include "lib/exec/device_executor.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/ops/algorithms/masked_elements.hpp"
#include "lib/ops/algorithms/sort_table.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/masks.hpp"
#include "lib/ops/times.hpp"
#include "lib/prewarm/recording.hpp"
#include "lib/prewarm/rehearsal.hpp"

namespace lazy::detail {
namespace {

/// The order that `sort` gives: field by field, with NaNs last, and after the complex numbers without one those with.
any_array sorts_before(const any_array& a, const any_array& b) {
    const auto keys_of = [](const any_array& value) {
        node_list keys = is_complex(value.dtype().id()) ? node_list{node_of(isnan(value))} : node_list{};
        keys.append(leaves_of(with_nat_last(node_of(value))));
        return keys;
    };
    const node_list left = keys_of(a);
    const node_list right = keys_of(b);
    if (left.size() == 1) {
        const any_array x = array_of(left[0]);
        const any_array y = array_of(right[0]);
        return is_floating(left[0]->type.id()) ? !(x >= y || isnan(x)) : x < y;
    }
    // On an H100, logic over the float comparisons of several keys gives wrong results. So they meet as in a sort.
    node_ref result;
    for (std::size_t i = left.size(); i-- > 0;)
        result = words_precede(ordered_bits(left[i], false), ordered_bits(right[i], false), result);
    return array_of(result);
}

/// How the values of a search meet an array's elements. Unlike in arithmetic, a single number does not adapt to them.
struct search_values {
    search_values(std::string_view name, const handle& array, operand given) {
        const type_id own = array.dtype().id();
        const type_id other = given.weak ? given.value.id() : given.array.dtype().id();
        if (own >= type_id::vector || other >= type_id::vector) {
            elements = fold_type(array, given);
            values = operand_as(name, std::move(given), elements);
        } else if (kind_of(own) < 2 && kind_of(other) < 2) {
            // Comparisons of integers are exact, whatever their types.
            elements = own;
            values = operand_as(name, std::move(given), other);
        } else if (given.weak && is_floating(own) && !is_complex(other)) {
            // The number's neighbour stands for it, so that float32 needs no double.
            elements = own;
            values = constant_of(name, given.value, own);
            const double exact = given.value.real();
            rounding =
                own == type_id::float64 ? 0 : std::bit_cast<float>(static_cast<std::uint32_t>(values->bits)) - exact;
        } else {
            elements = promote(own, other);
            values = operand_as(name, std::move(given), elements);
        }
    }
    /// For a user's comparison, which takes both in one type.
    search_values(std::string_view name, operand given, dtype type)
        : elements(type), values(operand_as(name, std::move(given), type)) {}

    bool is_rounded() const { return rounding > 0 || rounding < 0; }

    /// The type that the elements are compared in.
    dtype elements;
    node_ref values;
    /// How far `values` lies above the number that it stands for. No element lies between the two.
    double rounding = 0;
};

/// Sorted values, and where each run of equal ones starts.
struct sorted_runs {
    sorted_runs(node_ref sorted, bool equal_nan)
        : values(std::move(sorted)), heads(run_heads(all_equal(values, previous_along(values, 0), equal_nan))) {}

    /// The length of each run.
    lazy_array<std::int64_t> counts() const {
        const node_ref starts = true_positions(heads);
        const node_ref next = node_of(array_of(make_position(starts->extents[0])) + 1);
        const any_array ends =
            where(array_of(next) < starts->extents[0], array_of(pick(starts, next)), values->extents[0]);
        return (ends - array_of(starts)).astype<std::int64_t>();
    }

    node_ref values;
    node_ref heads;
};

/// The parts of `unique` that counting gives as well as sorting does. For integers they are stored, so that the work
/// which reads them has the same kernels either way.
struct distinct_parts {
    any_array values;
    any_array counts;
    node_ref inverse;
};

/// Counts integers with one axis, which lie among `range` numbers from `low` on.
distinct_parts count_distinct(const node_ref& keys, std::int64_t low, std::int64_t range, bool wants_inverse) {
    const any_array offsets = array_of(make_cast(keys, type_id::int64)) - low;
    // Memory that others can write may have changed since it was measured.
    const node_ref slots = node_of(clip(offsets.astype(type_id::int32), 0, range - 1));
    const any_array tally = array_of(results_of({.name = "unique",
                                                 .attributes = count_attributes{},
                                                 .operands = {slots},
                                                 .results = {{type_id::int64, range}}})[0]);
    lazy::eval(tally);
    const node_ref present = true_positions(node_of(tally > 0));
    distinct_parts found{(array_of(present).astype(type_id::int64) + low).astype(keys->type),
                         array_of(pick(node_of(tally), present)),
                         {}};
    lazy::eval(found.values, found.counts);
    if (!wants_inverse) return found;
    const any_array ranks = inclusive_scan((tally > 0).astype(type_id::int32));
    lazy::eval(ranks);
    found.inverse = node_of(array_of(pick(node_of(ranks), slots)).astype(type_id::int64) - 1);
    evaluate(found.inverse);
    return found;
}

/// Many integers within a range that is no longer than they are take several times less to count than to sort.
std::optional<distinct_parts> try_to_count(const node_ref& keys, bool wants_inverse) {
    constexpr std::int64_t least_counted = 1 << 16;
    // A recording goes both ways, so that its kernels serve any other integers.
    const bool covers_others = recording_number() != 0 || rehearsal::is_running();
    const std::int64_t size = keys->extents[0];
    if (!is_integer(keys->type.id()) || size == 0 || (size < least_counted && !covers_others)) return std::nullopt;
    const any_array numbers = array_of(make_cast(keys, type_id::int64));
    device_executor place({keys});
    const auto [low, high] = read_scalars<std::int64_t>(place, {node_of(min(numbers)), node_of(max(numbers))}, {0, 0});
    const std::uint64_t span = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
    // What does not fit int64 has turned negative, and is out of order.
    const bool suits = size >= least_counted && std::cmp_less(span, std::min<std::int64_t>(size, INT32_MAX)) &&
                       (low >= 0 || is_signed(keys->type.id()));
    if (covers_others) count_distinct(keys, low, 3, wants_inverse);
    if (covers_others || !suits) return std::nullopt;
    return count_distinct(keys, low, static_cast<std::int64_t>(span) + 1, wants_inverse);
}

distinct_parts distinct_in(const sorted_runs& runs, node_ref inverse) {
    distinct_parts found{array_of(make_masked(runs.values, runs.heads)), runs.counts(), std::move(inverse)};
    if (is_integer(runs.values->type.id())) lazy::eval(found.values, found.counts);
    return found;
}

}  // namespace

node_ref count_before(const node_ref& sorted, const shape& extents,
                      const std::function<any_array(const any_array&)>& is_before) {
    std::int64_t length = sorted->extents[0];
    const type_id type = length < INT32_MAX ? type_id::int32 : type_id::int64;
    if (length == 0) return make_constant(0, type, extents);
    // Steps of nothing round their number up, so that few kernels serve all lengths.
    const std::int64_t steps = divide_up(static_cast<std::int64_t>(std::bit_width<std::uint64_t>(length - 1)), 4) * 4;
    node_ref base = make_constant(0, type);
    for (std::int64_t step = 0; step < steps; ++step, length -= length / 2) {
        const node_ref middle = make_elementwise(op::add, {base, make_constant(length / 2, type)});
        base = make_elementwise(op::where, {node_of(is_before(array_of(pick(sorted, middle)))), middle, base});
    }
    const node_ref passes_last = make_cast(node_of(is_before(array_of(pick(sorted, base)))), type);
    return make_broadcast(make_elementwise(op::add, {base, passes_last}), extents);
}

handle searchsorted(handle sorted, operand values, side chosen, const comparison& less) {
    const search_values sought = less ? search_values("searchsorted", std::move(values), less->parameters[0].dtype())
                                      : search_values("searchsorted", sorted, std::move(values));
    if (sought.is_rounded()) chosen = sought.rounding > 0 ? side::left : side::right;
    const dtype type = sought.elements;
    const node_ref elements = node_of(std::move(sorted));
    require_vector("searchsorted", "the sorted array", elements);
    // A user's comparison may not be safe on the elements that a selection leaves out.
    const masked_elements given(sought.values, !less);
    const any_array wanted = array_of(given.values);
    const auto precedes = [&](const any_array& a, const any_array& b) -> any_array {
        return less ? apply_traced(*less, std::array{a, b}).astype(type_id::bool_) : sorts_before(a, b);
    };
    const node_ref positions = count_before(elements, wanted.shape(), [&](const any_array& element) {
        return chosen == side::left ? precedes(element.astype(type), wanted) : !precedes(wanted, element.astype(type));
    });
    return given.select(make_cast(positions, type_id::int64));
}

handle isin(handle elements, operand test_elements) {
    const search_values sought("isin", elements, std::move(test_elements));
    const masked_elements given(peek(std::move(elements)), true);
    const node_ref wanted = convert(given.values, sought.elements);
    const node_ref tests = flatten(settle(sought.values));
    if (tests->extents[0] == 0 || sought.is_rounded())
        return given.select(make_constant(false, type_id::bool_, wanted->extents));
    const node_ref sorted = sort_along("isin", tests, {}, 0, {}).keys;
    const node_ref found = count_before(
        sorted, wanted->extents, [&](const any_array& element) { return sorts_before(element, array_of(wanted)); });
    return given.select(all_equal(pick(sorted, found), wanted, false));
}

handle unique(handle array, bool equal_nan) {
    const sorted_runs runs(sort_along("unique", flatten(node_of(std::move(array))), {}, 0, {}).keys, equal_nan);
    return handle_of(make_masked(runs.values, runs.heads));
}

std::pair<handle, handle> unique_counts(handle array) {
    const node_ref keys = flatten(node_of(std::move(array)));
    std::optional<distinct_parts> found = try_to_count(keys, false);
    if (!found) found = distinct_in(sorted_runs(sort_along("unique", keys, {}, 0, {}).keys, false), {});
    return {std::move(found->values), std::move(found->counts)};
}

unique_parts<dynamic> unique_all(handle array) {
    const node_ref given = node_of(std::move(array));
    const std::int64_t size = given->extents.elements();
    std::optional<distinct_parts> found = try_to_count(flatten(given), true);
    const sorted_pair sorted = sort_along("unique", flatten(given), make_position(size), 0, {});
    const sorted_runs runs(sorted.keys, false);
    if (!found) {
        const node_ref ranks = node_of(cumsum(array_of(runs.heads)) - 1);
        found = distinct_in(runs, results_of({.name = "unique_inverse",
                                              .attributes = permute_attributes{},
                                              .operands = {sorted.values, ranks},
                                              .results = {{type_id::int64, size}}})[0]);
    }
    // After counting, the sort runs only if the first positions are read.
    return {std::move(found->values),
            {unchecked, handle_of(make_masked(make_cast(sorted.values, type_id::int64), runs.heads))},
            {unchecked, handle_of(make_reshape(found->inverse, given->extents))},
            {unchecked, std::move(found->counts)}};
}

}  // namespace lazy::detail
