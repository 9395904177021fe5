#include "lib/plan/guarded_offsets.hpp"

#include <algorithm>
#include <bit>

namespace lazy::detail {

bool guarded_offsets::has(std::span<const std::int64_t> offsets) const {
    return std::equal(offsets.begin(), offsets.end(), values_.begin());
}

bool guarded_offsets::try_to_take(std::span<const std::int64_t> offsets, std::span<const std::int64_t> other_extents) {
    for (std::size_t i = 0; i < other_extents.size(); ++i) {
        if (is_fixed_[i] && other_extents[i] != extents()[i]) return false;
    }
    spare_.resize(values_.size());
    auto next = std::ranges::copy(other_extents, std::ranges::copy(offsets, spare_.begin()).out).out;
    values_.swap(spare_);
    for (const derived_symbol& each : derived_) *next++ = value_of(each);
    if (guards_hold()) return true;
    take_back();
    return false;
}

std::int64_t guarded_offsets::value_of(const symbolic_offset& offset) const {
    __int128_t sum = 0;
    for (const term& part : offset.terms())
        sum += __int128_t{part.factor} * (part.source == source_one ? 1 : values_[source_symbol(part.source)]);
    return static_cast<std::int64_t>(std::clamp<__int128_t>(sum, -INT64_MAX, INT64_MAX));
}

std::int64_t guarded_offsets::value_of(const derived_symbol& symbol) const {
    const std::int64_t sum = value_of(symbol.sum);
    // Most divisors are the size of an element, and a division would take longer than all the rest.
    const auto divisor = static_cast<std::uint64_t>(symbol.divisor);
    return std::has_single_bit(divisor) ? sum >> std::countr_zero(divisor) : divide_down(sum, symbol.divisor);
}

std::int64_t guarded_offsets::answer_of(const loop_guard& guard) const {
    shape loops;
    for (const symbolic_offset& each : guard.extents) loops.push_back(value_of(each));
    return guard.question(value_of(guard.offset), loops);
}

bool guarded_offsets::holds(const distinct_guard& guard) const {
    const auto value = [&](const symbolic_offset& each) { return value_of(each); };
    if (guard.size() == 2) return !std::ranges::equal(guard[0], guard[1], {}, value, value);
    small_vector<shape, 4> lists(guard.size(), {});
    for (std::size_t i = 0; i < guard.size(); ++i) {
        for (const symbolic_offset& each : guard[i]) lists[i].push_back(value(each));
    }
    std::ranges::sort(lists, std::ranges::lexicographical_compare);
    return std::adjacent_find(lists.begin(), lists.end()) == lists.end();
}

bool guarded_offsets::guards_hold() const {
    const auto is_answered_alike = [&](const answer_guard& each) {
        return each.question(value_of(each.offset)) == each.answer;
    };
    return std::ranges::all_of(answers_, is_answered_alike) &&
           std::ranges::all_of(loop_answers_, [&](const loop_guard& each) { return answer_of(each) == each.answer; }) &&
           std::ranges::all_of(distinct_, [&](const distinct_guard& each) { return holds(each); });
}

}  // namespace lazy::detail
