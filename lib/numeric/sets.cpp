// Arrays as sets. Sorted together, equal values of two arrays become neighbours.
#include <lazy_array/assembly.hpp>
#include <lazy_array/manipulation.hpp>
#include <lazy_array/ordering.hpp>
#include <lazy_array/scan.hpp>
#include <lazy_array/selecting.hpp>
#include <lazy_array/sets.hpp>

#include "lib/core/extents.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

any_array distinct(handle array, bool is_already) {
    return is_already ? flattened(std::move(array)) : untyped(unique(std::move(array), true));
}

any_array joined(handle a, handle b) {
    return untyped(concatenate(handle_list(std::move(a), std::move(b)), optional_integer()));
}

any_array both_sorted(handle a, handle b, bool assume_unique) {
    return lazy::sort(joined(distinct(std::move(a), assume_unique), distinct(std::move(b), assume_unique)));
}

/// For each element but the last, whether the next is equal to it.
any_array repeats(const any_array& sorted) { return sorted(slice(-1)) == sorted(slice(1, none)); }

}  // namespace

handle union1d(handle a, handle b) { return unique(joined(std::move(a), std::move(b)), true); }

handle intersect1d(handle a, handle b, bool assume_unique) {
    const any_array sorted = both_sorted(std::move(a), std::move(b), assume_unique);
    return filter(handle(sorted(slice(-1))), repeats(sorted));
}

common_values<dynamic> intersection(handle a, handle b, bool assume_unique) {
    const auto with_positions = [assume_unique](handle array) -> std::pair<any_array, any_array> {
        if (assume_unique) return {flattened(array), lazy::arange(array.size())};
        const unique_parts<dynamic> parts = unique_with_parts(std::move(array), true);
        return {parts.values, parts.indices};
    };
    const auto [first, first_positions] = with_positions(std::move(a));
    const auto [second, second_positions] = with_positions(std::move(b));
    const auto [sorted, positions] =
        lazy::sort_by_key(joined(first, second), joined(first_positions, second_positions));
    const any_array found = untyped(flatnonzero(repeats(sorted)));
    return {sorted(found), positions(found).as<std::int64_t>(), positions(found + 1).as<std::int64_t>()};
}

handle setdiff1d(handle a, handle b, bool assume_unique) {
    const any_array values = distinct(std::move(a), assume_unique);
    return filter(handle(values), !untyped(isin(handle(values), std::move(b))));
}

handle setxor1d(handle a, handle b, bool assume_unique) {
    const any_array sorted = both_sorted(std::move(a), std::move(b), assume_unique);
    if (sorted.size() == 0) return sorted;
    const any_array is_paired = untyped(detail::pad(repeats(sorted), 1, pad_mode::constant, {}));
    return filter(handle(sorted), !(is_paired(slice(-1)) || is_paired(slice(1, none))));
}

unique_parts<dynamic> unique_along(handle array, std::int64_t axis) {
    const std::size_t along = normalize_axis("unique", axis, array.ndim());
    if (array.ndim() == 1) return unique_with_parts(std::move(array), true);
    const std::int64_t count = array.shape()[along];
    const any_array rows = untyped(reshape(moveaxis(array, along, 0), {count, count > 0 ? array.size() / count : 0}));
    const any_array order =
        rows.size() == 0 ? any_array(lazy::arange(count)) : untyped(lexsort(unstack(flip(handle(rows), 1), 1), -1));
    const any_array sorted = rows(order);
    const any_array differs = !lazy::all(repeats(sorted), 1);
    const any_array heads =
        untyped(pad(differs, {std::min<std::int64_t>(count, 1), 0}, pad_mode::constant, operand(true)));
    const any_array starts = untyped(flatnonzero(heads));
    const lazy_array<std::int64_t> firsts = order(starts).as<std::int64_t>();
    lazy_array<std::int64_t> inverse = lazy::zeros<std::int64_t>(count);
    inverse(order) = lazy::cumsum(heads) - 1;
    return {untyped(take(std::move(array), handle(firsts), axis)), firsts, std::move(inverse),
            untyped(diff_between(starts, 1, 0, {}, operand(count))).as<std::int64_t>()};
}

}  // namespace lazy::detail
