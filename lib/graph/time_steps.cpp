#include "lib/graph/time_steps.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "lib/core/cut_tuning.hpp"
#include "lib/graph/patch.hpp"

namespace lazy::detail {
namespace {

/// Whether a node shows its input's elements in other places along a long axis.
bool shifts(const node& each) {
    if (each.kind() != node_kind::view && each.kind() != node_kind::overhang) return false;
    const node& input = *each.inputs[0];
    if (input.inputs.empty() || input.open != 0) return false;
    if (each.kind() == node_kind::overhang) return true;
    const index_map map = as_view(each);
    for (std::size_t source = 0; source < input.extents.size(); ++source) {
        for (std::size_t axis = 0; axis < each.extents.size(); ++axis) {
            const std::int64_t count = each.extents[axis];
            if (map.step(source, axis) != 0 && count > 1 && count < input.extents[source]) return true;
        }
    }
    return false;
}

bool is_join(const node& each) { return each.kind() == node_kind::patch && !as_patch(each).is_write; }

/// Whether a node is worth storing, rather than only saying where elements of others go.
bool computes(const node& each) {
    if (each.inputs.empty() || each.open != 0) return false;
    switch (each.kind()) {
        case node_kind::view:
        case node_kind::overhang:
        case node_kind::reshape:
        case node_kind::pack:
        case node_kind::pointer: return false;
        case node_kind::patch: {
            const node* value = each.inputs[1].get();
            while (value->kind() == node_kind::reshape || value->kind() == node_kind::elementwise) {
                if (value->kind() == node_kind::elementwise && value->operation != op::positive) break;
                value = value->inputs[0].get();
            }
            // A slab that takes the roll of a slab moves its elements, as a join does.
            return !is_join(each) && !(is_join(*value) && slab_axis(as_patch(each).counts, each.extents));
        }
        default: return each.kind() != node_kind::elementwise || each.operation != op::positive;
    }
}

/// Nodes that differ may have the same, which can only cost a loop its best cut. Sizes count roughly, since the arrays
/// of a loop may shrink.
std::uint64_t signature_of(const node& each) {
    const auto byte = [](auto value, int position) { return static_cast<std::uint64_t>(value) << 8 * position; };
    return byte(each.kind(), 0) | byte(each.operation, 1) | byte(each.type.id(), 2) |
           byte(std::bit_width(static_cast<std::uint64_t>(each.extents.elements())), 3);
}

/// The work of a walk in the order in which it was written.
class statements {
public:
    explicit statements(const walk& nodes) {
        const auto entries = nodes.entries();
        const std::uint32_t latest = entries.back().target->serial;
        std::vector<std::pair<std::int32_t, node*>> written;
        written.reserve(entries.size());
        for (const walk::entry& entry : entries) {
            if (computes(*entry.target)) written.emplace_back(entry.target->serial - latest, entry.target);
        }
        std::ranges::stable_sort(written, {}, &std::pair<std::int32_t, node*>::first);
        work_.reserve(written.size());
        signatures_.reserve(written.size());
        for (const auto& [age, target] : written) {
            work_.push_back({target});
            signatures_.push_back(signature_of(*target));
        }
        std::vector<int> positions(entries.size(), -1);
        for (int position = 0; position < size(); ++position)
            positions[work_[position].target->walk_position] = position;
        // What only rearranges passes its users on to its inputs.
        std::vector<item> uses(entries.size());
        for (std::size_t i = entries.size(); i-- > 0;) {
            const node& each = *entries[i].target;
            item passed{nullptr, entries[i].is_root ? size() : uses[i].last_use, uses[i].is_shifted || shifts(each)};
            if (positions[i] >= 0) {
                work_[positions[i]] = {entries[i].target, passed.last_use, passed.is_shifted};
                passed = {nullptr, positions[i]};
            }
            for (const node_ref& input : each.inputs) {
                item& own = uses[input->walk_position];
                own = {nullptr, std::max(own.last_use, passed.last_use), own.is_shifted || passed.is_shifted};
            }
        }
    }

    std::vector<node_list> results_of_steps() const {
        const std::optional<repetition> loop = find_repetition();
        if (!loop) return {};
        std::vector<node_list> steps;
        // The last round may be incomplete, which hides some of what the one before it has to leave.
        for (int begin = 0, end = narrowest_point(*loop); end <= std::min(loop->end, size() - loop->period);
             begin = std::exchange(end, end + loop->period)) {
            node_list& results = steps.emplace_back();
            for (const item& each : std::span(work_).subspan(begin, end - begin)) {
                if (each.last_use >= end && !is_oversize(each.target->bytes(), each.target->largest_source))
                    results.push_back(node_ref(each.target));
            }
        }
        return steps;
    }

private:
    struct item {
        node* target = nullptr;
        /// The position of the last work that needs it.
        int last_use = -1;
        bool is_shifted = false;
    };

    /// From `begin` to `end`, the work repeats at least once.
    struct repetition {
        int begin;
        int end;
        int period;
    };

    int size() const { return static_cast<int>(work_.size()); }

    /// The shortest one that covers most of the work, and in which a round reads its neighbours in an earlier one.
    std::optional<repetition> find_repetition() const {
        const int seed = size() / 4;
        for (int period = 1; 2 * period <= size(); ++period) {
            const auto repeats = [&](int at) { return signatures_[at] == signatures_[at + period]; };
            int begin = seed;
            int last = seed;
            while (last + period < size() && repeats(last)) ++last;
            while (last > seed && begin > 0 && repeats(begin - 1)) --begin;
            const auto is_passed_on = [&](const item& each) { return each.is_shifted; };
            if (last - begin >= period && 2 * (last + period - begin) > size() &&
                std::ranges::any_of(std::span(work_).subspan(begin, period), is_passed_on))
                return repetition{begin, last + period, period};
        }
        return std::nullopt;
    }

    /// The last position in the first round with the fewest bytes between the work before it and the work after.
    int narrowest_point(const repetition& loop) const {
        // What the first round takes from stored arrays, later ones take from the round before them.
        std::vector<std::int64_t> changes(loop.period + 1);
        for (int own = 0; own < loop.period; ++own) {
            const item& each = work_[loop.begin + own];
            const int last = std::min(each.last_use - loop.begin, own + 2 * loop.period);
            for (int first = own; first < last; first = (first / loop.period + 1) * loop.period) {
                changes[first % loop.period] += each.target->bytes();
                changes[std::min(last - first + first % loop.period, loop.period)] -= each.target->bytes();
            }
        }
        int best = 0;
        std::int64_t least = INT64_MAX;
        for (std::int64_t bytes = 0, own = 0; own < loop.period; ++own) {
            bytes += changes[own];
            if (bytes <= least) std::tie(least, best) = std::pair(bytes, static_cast<int>(own));
        }
        return loop.begin + best + 1;
    }

    std::vector<item> work_;
    std::vector<std::uint64_t> signatures_;
};

}  // namespace

bool has_pending_stencil(const walk& nodes) {
    return nodes.first_write() == nullptr && nodes.first_deferred() == nullptr &&
           std::ranges::any_of(nodes.entries(), [](const walk::entry& each) {
               return each.target->extents.elements() >= cut_tuning.least_stepped_elements && shifts(*each.target);
           });
}

std::vector<node_list> results_of_steps(const walk& nodes) { return statements(nodes).results_of_steps(); }

}  // namespace lazy::detail
