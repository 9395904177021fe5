#include "lib/plan/guarded_offsets.hpp"

#include <algorithm>

namespace lazy::detail {

bool guarded_offsets::has(std::span<const std::int64_t> offsets) const {
    return std::equal(offsets.begin(), offsets.end(), values_.begin());
}

bool guarded_offsets::try_to_take(std::span<const std::int64_t> offsets) {
    values_.swap(spare_);
    values_.assign(offsets.begin(), offsets.end());
    for (const derived_symbol& each : derived_) values_.push_back(value_of(each));
    if (guards_hold()) return true;
    values_.swap(spare_);
    return false;
}

std::int64_t guarded_offsets::value_of(const symbolic_offset& offset) const {
    __int128_t sum = 0;
    for (const term& part : offset.terms())
        sum += __int128_t{part.factor} * (part.source == source_one ? 1 : values_[source_symbol(part.source)]);
    return static_cast<std::int64_t>(std::clamp<__int128_t>(sum, -INT64_MAX, INT64_MAX));
}

std::int64_t guarded_offsets::value_of(const derived_symbol& symbol) const {
    return divide_down(value_of(symbol.sum), symbol.divisor);
}

bool guarded_offsets::holds(const distinct_guard& guard) const {
    small_vector<shape, 4> lists(guard.size(), {});
    for (std::size_t i = 0; i < guard.size(); ++i) {
        for (const symbolic_offset& each : guard[i]) lists[i].push_back(value_of(each));
    }
    std::ranges::sort(lists, std::ranges::lexicographical_compare);
    return std::adjacent_find(lists.begin(), lists.end()) == lists.end();
}

bool guarded_offsets::guards_hold() const {
    const auto is_answered_alike = [&](const answer_guard& each) {
        return each.question(value_of(each.offset)) == each.answer;
    };
    return std::ranges::all_of(answers_, is_answered_alike) &&
           std::ranges::all_of(distinct_, [&](const distinct_guard& each) { return holds(each); });
}

}  // namespace lazy::detail
