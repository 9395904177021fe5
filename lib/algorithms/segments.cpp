// The host's side of codegen/skeletons/segments.cl.
#include <algorithm>
#include <bit>

#include "lib/algorithms/lowerings.hpp"
#include "lib/algorithms/skeleton_call.hpp"
#include "lib/core/cpu_tuning.hpp"
#include "lib/core/gpu_tuning.hpp"

namespace lazy::detail {
namespace {

/// As in the kernel.
constexpr std::int64_t tree_fan_in = 32;
constexpr std::int64_t segment_block = 64;

/// Whether each leaf is the sum or the product of the two that have its place.
bool commutes(const binary_function& combine) {
    for (std::size_t i = 0; i < combine.result.size(); ++i) {
        const node& made = *combine.result[i];
        const auto is_own = [&](const node_ref& input) {
            return input->kind() == node_kind::parameter && as_parameter(*input).position % combine.left.size() == i;
        };
        if (made.open == 0 || made.kind() != node_kind::elementwise ||
            (made.operation != op::add && made.operation != op::multiply) ||
            !std::ranges::all_of(made.inputs, is_own) ||
            as_parameter(*made.inputs[0]).position == as_parameter(*made.inputs[1]).position)
            return false;
    }
    return true;
}

/// Deals out the launches of one call.
class segment_launches {
public:
    segment_launches(const executor& place, const primitive_job& job, std::int64_t lanes, bool has_teams)
        : device_(place.traits()),
          known_(job.as<fold_segments_attributes>()),
          size_(job.operands[0]->extents[0]),
          count_(job.operands[1]->extents[0]),
          width_(job.operands[0]->extents.elements() / size_),
          parts_(divide_up(width_, lanes)),
          has_teams_(has_teams) {}

    /// Gives the number of entries in the tree.
    std::int64_t add_to(skeleton_call& call) const {
        const std::int64_t mean = std::min(known_.covered / count_, size_);
        // Where segments overlap much, the tree saves reading the same elements again and again.
        const bool overlaps = mean > segment_block && known_.covered / 2 > size_;
        const std::int64_t length = overlaps ? 1 : mean;
        const std::int64_t direct = overlaps               ? segment_block
                                    : device_.gpu_schedule ? team_for(length) * gpu_tuning.most_folded_per_item
                                                           : cpu_tuning.longest_direct_segment;
        if (known_.longest <= direct) return launch(call, count_, length, {.direct = size_}), 0;
        level next{.number = 1, .direct = tree_fan_in};
        for (std::int64_t entries = size_ / tree_fan_in; entries > 0; entries /= tree_fan_in, ++next.number) {
            launch(call, entries, tree_fan_in, next);
            next.below = std::exchange(next.start, next.start + entries);
        }
        launch(call, count_, length, {.direct = direct});
        return next.start * parts_;
    }

private:
    struct level {
        std::int64_t number = 0;
        std::int64_t start = 0;
        std::int64_t below = -1;
        std::int64_t direct = 0;
    };

    std::int64_t team_for(std::int64_t length) const {
        const std::int64_t wanted = has_teams_ ? length / gpu_tuning.least_folded_per_item : 1;
        return static_cast<std::int64_t>(
            std::bit_floor<std::uint64_t>(std::clamp<std::int64_t>(wanted, 1, device_.group_size)));
    }

    void launch(skeleton_call& call, std::int64_t ranges, std::int64_t length, const level& own) const {
        std::vector<skeleton_call::number> numbers{{"size", size_},        {"width", width_},    {"parts", parts_},
                                                   {"level", own.number},  {"start", own.start}, {"below", own.below},
                                                   {"direct", own.direct}, {"stream", 0}};
        const std::int64_t units = ranges * parts_;
        if (!device_.gpu_schedule)
            return call.launch_units(units, units * std::clamp(length, tree_fan_in, cpu_tuning.longest_direct_segment),
                                     numbers);
        const std::int64_t team = team_for(length);
        numbers.insert(numbers.end(), {{"units", units}, {"team_shift", std::countr_zero<std::uint64_t>(team)}});
        call.launch(divide_up(units * team, device_.group_size), numbers);
    }

    const device_traits& device_;
    fold_segments_attributes known_;
    std::int64_t size_;
    std::int64_t count_;
    std::int64_t width_;
    std::int64_t parts_;
    bool has_teams_;
};

}  // namespace

node_list lower_fold_segments(executor& place, const primitive_job& job) {
    const node_list& inputs = job.operands;
    const bool gpu = place.traits().gpu_schedule;
    const bool has_rows = inputs[0]->extents.size() > 1;
    const node_list elements = flat_leaves({inputs[0]});
    const binary_function combine(elements, job.functions);
    const node_list written = job.store ? flat_leaves({stored_value(job, combine.left[0])}) : combine.left;
    const node_ref result = place.allocate(job.store ? job.store->type : inputs[0]->type, job.results[0].extents);

    const int lanes = has_rows && !gpu ? cpu_tuning.narrow_lanes : 1;
    const bool has_teams = gpu && !has_rows && record_bytes(elements) <= gpu_tuning.widest_team_folded_bytes;
    skeleton_call call(place, "fold_segments", lanes);
    call.option("ROWS", has_rows ? 1 : 0);
    if (gpu) call.option("TEAMS", has_teams ? 1 : 0);
    if (gpu) call.option("COMMUTES", commutes(combine) ? 1 : 0);
    call.load("load", width::lanes, {{"state", elements}});
    call.load("load_bounds", width::one, {{"bounds", {inputs[1], inputs[2]}}});
    call.load("load_initial", width::lanes, {{"state", leaves_of(inputs[3])}});
    call.function("combine", width::lanes, {"state", combine.result},
                  {{"state", combine.left}, {"state", combine.right}});
    call.store("store", width::lanes, {"state", combine.left}, written, flat_leaves({result}));
    const std::int64_t entries = segment_launches(place, job, lanes, has_teams).add_to(call);
    // No member of an entry takes more than a word for each lane.
    const std::int64_t words = lanes > 1 ? lanes * std::ssize(elements) : divide_up(record_bytes(elements), 8);
    call.buffer("totals", place.allocate(type_id::int64, entries * words + 1));
    call.run();
    return {result};
}

}  // namespace lazy::detail
