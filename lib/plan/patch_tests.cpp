#include "lib/plan/patch_tests.hpp"

#include <algorithm>

#include "lib/core/cut_tuning.hpp"
#include "lib/graph/patch.hpp"

namespace lazy::detail {
namespace {

share opposite(share part) { return static_cast<share>(static_cast<int>(share::none) - static_cast<int>(part)); }

}  // namespace

negative_rounds where_negative(const affine& sum, const shape& extents, offset_symbols& offsets) {
    const affine moving = without_offset(sum);
    if (!std::ranges::all_of(moving, is_loop_source, &term::source)) return {};
    const interval reach = reach_of(moving, [&](int loop) { return extents[source_loop(loop)] - 1; });
    const std::size_t loop = moving.size() == 1 ? source_loop(moving[0].source) : 0;
    const std::int64_t step = moving.size() == 1 ? moving[0].factor : 0;
    const std::int64_t rounds = step != 0 ? extents[loop] : 2;
    const std::int64_t widest = std::min(cut_tuning.widest_edge, rounds / cut_tuning.least_rounds_per_edge_round);
    // It is one question, whose answer is the number of negative rounds, or -1 if that is far from both ends.
    const std::int64_t negative = offsets.observe(offset_of(sum), [=](std::int64_t offset) -> std::int64_t {
        if (offset < -reach.high) return rounds;
        if (offset >= -reach.low) return 0;
        const std::int64_t count = step != 0 ? divide_up(-(offset + reach.low), std::abs(step)) : 1;
        return std::min(count, rounds - count) <= widest ? count : -1;
    });
    if (negative <= 0 || negative == rounds)
        return {negative < 0 ? share::some : negative == 0 ? share::none : share::all};
    const bool are_few = negative <= widest;
    negative_rounds found{are_few ? share::few : share::most, loop};
    (are_few == (step > 0) ? found.before : found.after) = std::min(negative, rounds - negative);
    return found;
}

patch_cover cover_of(const symbolic_node& patch, const shape& value, const location& at, const shape* loops,
                     offset_symbols& offsets) {
    const shape counts = as_patch(patch).counts;
    patch_cover cover{.from_starts = {}, .from_ends = {}, .at = at};
    for (std::size_t axis = 0; axis < counts.size() && cover.inside != share::none; ++axis) {
        if (counts[axis] == patch.extents[axis] && offsets.is_within(patch.offsets[axis], 0, 0)) continue;
        affine& from_start = cover.at.coordinates[axis];
        add_scaled(from_start, patch.offsets[axis].terms(), -1);
        affine from_end = from_start;
        add_term(from_end, source_one, -counts[axis]);
        const auto negative = [&](const affine& sum) {
            return loops != nullptr ? where_negative(sum, *loops, offsets).part : share::some;
        };
        const share past_start = opposite(negative(from_start));
        const share before_end = negative(from_end);
        if (past_start != share::all) cover.from_starts.push_back(from_start);
        if (before_end != share::all) cover.from_ends.push_back(from_end);
        cover.inside = std::max({cover.inside, past_start, before_end});
        const bool is_long = axis + value.size() >= counts.size() && value[axis + value.size() - counts.size()] > 1;
        cover.at.overhangs |= is_long && std::max(past_start, before_end) != share::all;
    }
    cover.at = broadcast_location(cover.at, value);
    return cover;
}

}  // namespace lazy::detail
