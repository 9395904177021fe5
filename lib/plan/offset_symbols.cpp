#include "lib/plan/offset_symbols.hpp"

#include <algorithm>
#include <bit>

namespace lazy::detail {

offset_symbols::offset_symbols(std::vector<std::int64_t> offsets, const shape& extents, bool stretches) {
    guarded_.offsets_ = offsets.size();
    guarded_.values_ = std::move(offsets);
    guarded_.values_.insert(guarded_.values_.end(), extents.begin(), extents.end());
    guarded_.is_fixed_.resize(extents.size(), !stretches);
}

std::optional<std::size_t> offset_symbols::position_of(std::int64_t extent) const {
    const auto position =
        static_cast<std::size_t>(std::ranges::find(guarded_.extents(), extent) - guarded_.extents().begin());
    return position < guarded_.extents().size() && !guarded_.is_fixed(position) ? std::optional(position)
                                                                                : std::nullopt;
}

void offset_symbols::fix(std::int64_t extent) {
    if (const auto position = position_of(extent)) guarded_.is_fixed_[*position] = true;
}

symbolic_offset offset_symbols::stretched(std::int64_t extent) const {
    const auto position = position_of(extent);
    return position ? symbolic_offset::of_symbol(static_cast<int>(guarded_.offsets_ + *position)) : extent;
}

shape offset_symbols::longest(shape extents) const {
    for (std::int64_t& extent : extents) {
        if (position_of(extent)) extent = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(extent));
    }
    return extents;
}

std::int64_t offset_symbols::observe(const symbolic_offset& offset, const shape& loops, loop_question question) {
    guarded_offsets::loop_guard guard{offset, {}, std::move(question), 0};
    for (const std::int64_t extent : loops) guard.extents.push_back(stretched(extent));
    guard.answer = guarded_.answer_of(guard);
    return guarded_.loop_answers_.emplace_back(std::move(guard)).answer;
}

std::int64_t offset_symbols::observe(const symbolic_offset& offset, offset_question question) {
    const std::int64_t answer = question(guarded_.value_of(offset));
    if (offset.has_symbols()) guarded_.answers_.push_back({offset, std::move(question), answer});
    return answer;
}

bool offset_symbols::is_within(const symbolic_offset& offset, std::int64_t low, std::int64_t high) {
    return observe(offset, [=](std::int64_t number) { return number >= low && number <= high; }) != 0;
}

bool offset_symbols::is_multiple(const symbolic_offset& offset, std::int64_t divisor) {
    return divisor == 1 || observe(offset, [=](std::int64_t number) { return number % divisor == 0; }) != 0;
}

bool offset_symbols::are_equal(const affine& a, const affine& b) {
    return without_offset(a) == without_offset(b) && is_within(offset_of(a) - offset_of(b), 0, 0);
}

void offset_symbols::unify(const structural_key& scope, std::span<symbolic_offset> offsets) {
    if (offsets.empty()) return;
    guarded_offsets::distinct_guard& lists = scopes_[scope];
    structural_key key = scope;
    for (const symbolic_offset& each : offsets) key.add(guarded_.value_of(each));
    key.add(offsets.size());
    const auto [found, is_new] = positions_.try_emplace(std::move(key), lists.size());
    if (is_new) lists.emplace_back(offsets.begin(), offsets.end());
    for (std::size_t i = 0; i < offsets.size() && !is_new; ++i) {
        const symbolic_offset& first = lists[found->second][i];
        is_within(offsets[i] - first, 0, 0);
        offsets[i] = first;
    }
}

void offset_symbols::unify(structural_key scope, affine& sum) {
    add_terms(scope, without_offset(sum));
    symbolic_offset offset = offset_of(sum);
    unify(scope, std::span(&offset, 1));
    sum = with_offset(sum, offset);
}

symbolic_offset offset_symbols::quotient(const symbolic_offset& offset, std::int64_t divisor) {
    symbolic_offset whole;
    symbolic_offset rest;
    for (const term& part : offset.terms()) {
        if (part.source == source_one) {
            whole = whole + divide_down(part.factor, divisor);
            rest = rest + (part.factor - divide_down(part.factor, divisor) * divisor);
        } else if (part.factor % divisor == 0) {
            whole = whole + symbolic_offset::of_symbol(source_symbol(part.source), part.factor / divisor);
        } else {
            rest = rest + symbolic_offset::of_symbol(source_symbol(part.source), part.factor);
        }
    }
    return rest.has_symbols() ? whole + symbolic_offset::of_symbol(derive(rest, divisor)) : whole;
}

int offset_symbols::derive(const symbolic_offset& sum, std::int64_t divisor) {
    structural_key key;
    key.add(divisor);
    add_terms(key, sum.terms());
    const auto [found, is_new] = derived_.try_emplace(std::move(key), static_cast<int>(guarded_.values_.size()));
    if (is_new) {
        guarded_.derived_.push_back({sum, divisor});
        guarded_.values_.push_back(guarded_.value_of(guarded_.derived_.back()));
    }
    return found->second;
}

guarded_offsets offset_symbols::seal() && {
    const auto can_change = [](const std::vector<symbolic_offset>& list) {
        return std::ranges::any_of(list, &symbolic_offset::has_symbols);
    };
    for (auto& [scope, lists] : scopes_) {
        if (lists.size() > 1 && std::ranges::any_of(lists, can_change)) guarded_.distinct_.push_back(std::move(lists));
    }
    return std::move(guarded_);
}

divided_sum divide_terms(const affine& sum, std::int64_t divisor, offset_symbols& offsets) {
    const symbolic_offset whole = offsets.quotient(offset_of(sum), divisor);
    divided_sum parts{whole.terms(), (offset_of(sum) - whole * divisor).terms()};
    for (const term& part : without_offset(sum)) {
        const bool divides = part.factor % divisor == 0;
        add_term(divides ? parts.whole : parts.rest, part.source, divides ? part.factor / divisor : part.factor);
    }
    return parts;
}

std::int64_t largest_quotient(const symbolic_offset& highest, std::int64_t divisor, offset_symbols& offsets) {
    return offsets.observe(highest, [=](std::int64_t number) { return std::max<std::int64_t>(number, 0) / divisor; });
}

}  // namespace lazy::detail
