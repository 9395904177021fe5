#include "lib/ops/times.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/elementwise.hpp>

#include "lib/core/calendar.hpp"
#include "lib/core/leaves.hpp"
#include "lib/ops/conversion.hpp"

namespace lazy::detail {
namespace {

constexpr time_unit day{time_base::days};
constexpr time_unit month{time_base::months};

any_array counts_of(const node_ref& times) { return array_of(make_broadcast(leaves_of(times)[0], times->extents)); }
node_ref times_of(any_array counts, time_type type) { return make_pack(dtype_of(type), {node_of(std::move(counts))}); }

any_array floored(const any_array& count, std::int64_t divisor) { return floor_divide(count, divisor); }

any_array scaled(any_array counts, time_unit from, time_unit to) {
    const auto [numerator, denominator] = ratio_between(from, to);
    if (numerator != 1) counts = counts * numerator;
    return denominator == 1 ? counts : floored(counts, denominator);
}

/// Rounds down. Dates follow the calendar, where durations take months and years at their mean length.
any_array in_unit(const any_array& counts, time_type from, time_unit to) {
    if (from.unit == to || from.unit.base == time_base::generic) return counts;
    const any_array converted =
        !from.is_date || from.unit.follows_calendar() == to.follows_calendar() ? scaled(counts, from.unit, to)
        : to.follows_calendar() ? scaled(month_of(scaled(counts, from.unit, day), floored), month, to)
                                : scaled(first_day_of(scaled(counts, from.unit, month), floored), day, to);
    return where(counts == not_a_time, counts, converted);
}

/// As in NumPy, integers that fit int64 serve as durations in the unit of what they meet.
std::optional<time_type> operand_time(dtype type) {
    if (is_compound(type.id())) return time_type_of(type);
    if (promote(type.id(), type_id::int64) != type_id::int64) return std::nullopt;
    return time_type{false, {}};
}

/// The counts of two operands in the unit that they have in common.
struct aligned_times {
    aligned_times(const node_ref& first, time_type first_type, const node_ref& second, time_type second_type)
        : unit(common_unit(first_type, second_type)),
          left(in_unit(counts_of(first).astype(type_id::int64), first_type, unit)),
          right(in_unit(counts_of(second).astype(type_id::int64), second_type, unit)) {}

    any_array has_nat() const { return minimum(left, right) == not_a_time; }
    any_array applying(op operation) const {
        operand operands[] = {left, right};
        return {unchecked, apply(operation, operands)};
    }
    node_ref propagating_nat(op operation, bool gives_date) const {
        return times_of(where(has_nat(), not_a_time, applying(operation)), {gives_date, unit});
    }

    time_unit unit;
    any_array left;
    any_array right;
};

node_ref apply_to_pair(op operation, const node_ref& condition, const node_ref& first, const node_ref& second) {
    const auto a = operand_time(first->type);
    const auto b = operand_time(second->type);
    if (!a || !b) return {};
    const auto aligned = [&] { return aligned_times(first, *a, second, *b); };
    if (operation == op::add && !(a->is_date && b->is_date))
        return aligned().propagating_nat(operation, a->is_date || b->is_date);
    if (operation == op::subtract && (a->is_date || !b->is_date))
        return aligned().propagating_nat(operation, a->is_date != b->is_date);
    if (a->is_date != b->is_date) return {};
    if (operation == op::minimum || operation == op::maximum) return aligned().propagating_nat(operation, a->is_date);
    if (!condition && info(operation).rule != type_rule::compare) return {};
    const aligned_times both = aligned();
    if (condition) return times_of(where(array_of(condition), both.left, both.right), {a->is_date, both.unit});
    return node_of(where(both.has_nat(), operation == op::not_equal, both.applying(operation)));
}

/// Integers wrap, so one step down takes NaT, the least of them, to the greatest.
node_ref with_times_moved(const node_ref& value, op direction) {
    const auto parts = leaves_of(value->type);
    if (std::ranges::none_of(parts, &leaf::is_time)) return value;
    node_list leaves = leaves_of(value);
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (parts[i].is_time) leaves[i] = make_elementwise(direction, {leaves[i], make_literal(1, type_id::int64)});
    }
    return make_pack(value->type, std::move(leaves));
}

}  // namespace

bool converts_as_time(dtype from, dtype to) {
    const auto given = operand_time(from);
    return given && is_time(to) && given->is_date == to.is_date();
}

node_ref cast_time(const node_ref& value, dtype type) {
    const auto from = time_type_of(value->type);
    auto to = time_type_of(type);
    if ((!from && value->type.id() >= type_id::vector) || (!to && type.id() >= type_id::vector))
        throw type_error(fmt::format("astype: {} cannot be converted to {}", value->type.name(), type.name()));
    if (!to) return convert(node_of(counts_of(value)), type);
    if (!from) {
        const any_array counts = array_of(convert(value, type_id::int64));
        return times_of(kind_of(value->type.id()) < 2 ? counts : where(isfinite(array_of(value)), counts, not_a_time),
                        *to);
    }
    if (to->unit.base == time_base::generic) to->unit = from->unit;
    // Between a date and a duration, NumPy keeps the count.
    return times_of(from->is_date == to->is_date ? in_unit(counts_of(value), *from, to->unit) : counts_of(value), *to);
}

node_ref apply_to_times(op operation, const node_list& operands) {
    if (operation == op::isnan) return node_of(counts_of(operands[0]) == not_a_time);
    if (operands.size() == 2) return apply_to_pair(operation, {}, operands[0], operands[1]);
    if (operation != op::where || is_compound(operands[0]->type.id())) return {};
    return apply_to_pair(operation, operands[0], operands[1], operands[2]);
}

handle reduce_times(reduction kind, handle array, const reduce_options& options, std::optional<dtype> type) {
    const dtype model = array.dtype();
    const bool finds_value = kind == reduction::min || kind == reduction::max;
    if (!finds_value && kind != reduction::argmin && kind != reduction::argmax) {
        throw type_error(fmt::format("{}: not defined for {}; astype converts it to the int64 that counts its unit",
                                     info(kind).name, model.name()));
    }
    if (options.initial || (type && *type != model))
        throw type_error(
            fmt::format("{}: `initial` and `dtype` are not defined for {}", info(kind).name, model.name()));
    // NaT wins either way, as NaN does: it is the least count, and one step down makes it the greatest.
    const int step = kind == reduction::max || kind == reduction::argmax ? 1 : 0;
    any_array keys = any_array(unchecked, astype(std::move(array), type_id::int64)) - step;
    any_array found(unchecked, reduce(kind, std::move(keys), options, std::nullopt));
    return finds_value ? astype(std::move(found) + step, model) : std::move(found);
}

node_ref with_nat_last(const node_ref& value) { return with_times_moved(value, op::subtract); }
node_ref with_nat_restored(const node_ref& value) { return with_times_moved(value, op::add); }

node_ref same_times(const node_ref& a, const node_ref& b, bool equal_nat) {
    const any_array same = array_of(a) == array_of(b);
    return node_of(equal_nat ? same : same && array_of(a) != not_a_time);
}

}  // namespace lazy::detail
