#include "lib/plan/short_loops.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "lib/core/gpu_tuning.hpp"
#include "lib/core/loop_tuning.hpp"

namespace lazy::detail {
namespace {

constexpr std::int64_t most_rounds = loop_tuning.short_axis;

bool has_room_to_repeat(const draft& kernel, std::size_t loop) {
    const std::int64_t rounds = kernel.extents[loop];
    const bool is_kept = !contains(kernel.reduced, loop);
    std::int64_t reductions = 0;
    for (const value& each : kernel.values) {
        if (each.code == opcode::loop || each.code == opcode::foreign) return false;
        // A reduction in order needs a kept loop for its lanes.
        if (is_ordered_reduction(each) && is_kept) return false;
        reductions += each.code == opcode::reduce && is_kept ? rounds : 0;
    }
    return kernel.cost() * rounds <= loop_tuning.most_written_out_cost &&
           std::ssize(accesses_of(kernel)) * rounds <= loop_tuning.most_written_out_accesses &&
           reductions <= loop_tuning.most_written_out_reductions;
}

/// Whether some array holds the rounds of `loop` between the steps of a long one.
bool is_woven(const draft& kernel, std::size_t loop) {
    return std::ranges::any_of(accesses_of(kernel), [&](const access& each) {
        const std::int64_t own = std::abs(factor_of(*each.place, loop_source(loop)));
        return own > 0 && std::ranges::any_of(*each.place, [&](const term& part) {
                   return is_loop_source(part.source) && part.factor > own && part.factor <= most_rounds &&
                          kernel.extents[source_loop(part.source)] >= loop_tuning.long_axis;
               });
    });
}

/// A GPU weaves no stores, so there the rounds should not end up as many strided ones, unless the other way is as bad.
bool suits_gpu(const draft& kernel, std::size_t loop) {
    bool scatters = false;
    bool transposes = false;
    for (const access& each : accesses_of(kernel)) {
        const std::int64_t own = std::abs(factor_of(*each.place, loop_source(loop)));
        scatters = scatters || (each.is_store && own == 1);
        transposes = transposes || own > most_rounds;
    }
    if (contains(kernel.reduced, loop))
        return !scatters || kernel.extents[loop] <= gpu_tuning.most_scattered_reduced_rounds;
    return transposes && kernel.reduced == 0 && (!scatters || kernel.extents[loop] <= gpu_tuning.most_scattered_rounds);
}

/// Whether most of a reduction's work on each element is the same in every round of a kept loop, and is costly.
bool repeats_reduced_work(const draft& kernel, std::size_t loop) {
    const int all = cost_within(kernel, kernel.reduced | axis_bit(loop));
    const int shared = all - cost_within(kernel, axis_bit(loop));
    return kernel.reduced != 0 && !contains(kernel.reduced, loop) && shared > gpu_tuning.heavy_cost && 2 * shared > all;
}

class loop_writer {
public:
    loop_writer(const draft& kernel, std::size_t loop)
        : kernel_(kernel),
          loop_(loop),
          dependencies_(loop_dependencies(kernel.values, 0)),
          rounds_(kernel.extents[loop], std::vector<int>(kernel.values.size())) {}

    draft run() && {
        const bool is_reduced = contains(kernel_.reduced, loop_);
        for (std::size_t id = 0; id < kernel_.values.size(); ++id) {
            const value& each = kernel_.values[id];
            if (is_reduced && each.code == opcode::reduce) continue;
            const int folded =
                is_reduced && each.code == opcode::result ? fold(each.operands[0])[each.as<part_value>().part] : -1;
            for (std::size_t round = 0; round < rounds_.size(); ++round)
                rounds_[round][id] = folded >= 0 ? folded : add(each, rounds_[round], round);
        }
        draft result = kernel_;
        result.values.clear();
        result.stores.clear();
        draft_builder builder(pool_, result);
        for (const store& each : kernel_.stores) {
            const bool moves = factor_of(each.place, loop_source(loop_)) != 0;
            for (std::size_t round = moves ? 0 : rounds_.size() - 1; round < rounds_.size(); ++round)
                builder.add({rounds_[round][each.source], each.buffer, place_in(each.place, rounds_[round], round)});
        }
        return result;
    }

private:
    affine place_in(const affine& place, const std::vector<int>& ids, std::size_t round) const {
        affine fixed;
        for (const term& part : place) {
            if (part.source == loop_source(loop_)) {
                add_term(fixed, source_one, part.factor * static_cast<std::int64_t>(round));
            } else {
                add_term(fixed, part.source >= 0 ? ids[part.source] : part.source, part.factor);
            }
        }
        return fixed;
    }

    int add(value copy, const std::vector<int>& ids, std::size_t round) {
        for (int& operand : copy.operands) operand = ids[operand];
        copy.place = place_in(copy.place, ids, round);
        pool_.push_back(std::move(copy));
        return static_cast<int>(pool_.size()) - 1;
    }

    /// The state of a reduction after a copy of its step for each round.
    std::vector<int> fold(int id) {
        const reduce_operands operands(kernel_.values[id]);
        std::vector<int> state;
        for (const int identity : operands.identities) state.push_back(rounds_[0][identity]);
        for (std::size_t round = 0; round < rounds_.size(); ++round) {
            std::vector<int> ids = rounds_[round];
            std::vector<int> parameters = state;
            for (const int element : operands.elements) parameters.push_back(ids[element]);
            for (int part = 0; part < id; ++part) {
                const value& each = kernel_.values[part];
                if ((dependencies_[part] & depends_on_parameter) == 0) continue;
                if (each.code != opcode::parameter) {
                    ids[part] = add(each, ids, round);
                } else if (const std::size_t position = each.as<parameter_value>().position;
                           position < parameters.size()) {
                    ids[part] = parameters[position];
                }
            }
            for (std::size_t part = 0; part < state.size(); ++part) state[part] = ids[operands.steps[part]];
        }
        return state;
    }

    const draft& kernel_;
    std::size_t loop_;
    std::vector<axis_set> dependencies_;
    /// For each round, where each of the kernel's values is in the pool. The builder merges those that are equal.
    std::vector<std::vector<int>> rounds_;
    std::vector<value> pool_;
};

/// The stores to the first one's buffer, lined up and marked, if they take turns at `step` adjacent elements.
std::vector<store> in_turns(const draft& kernel, std::span<const store> stores, std::int64_t step) {
    const store& first = stores.front();
    std::map<std::int64_t, store> by_distance;
    for (const store& each : stores) {
        if (each.buffer != first.buffer) continue;
        if (without_offset(each.place) != without_offset(first.place) ||
            kernel.values[each.source].type != kernel.values[first.source].type)
            return {};
        const auto if_near = [=](std::int64_t distance) { return std::abs(distance) < step ? distance : 0; };
        by_distance.emplace(kernel.offsets->observe(offset_of(each.place) - offset_of(first.place), if_near), each);
    }
    if (std::ssize(by_distance) != step || by_distance.rbegin()->first - by_distance.begin()->first >= step) return {};
    std::vector<store> parts;
    for (auto& [distance, each] : by_distance) {
        each.woven = parts.empty() ? static_cast<int>(step) : 0;
        parts.push_back(std::move(each));
    }
    return parts;
}

}  // namespace

bool has_many_short_rows(const draft& kernel, std::size_t loop, std::int64_t longest) {
    const std::int64_t extent = kernel.extents[loop];
    return !kernel.is_general && extent <= longest && kernel.extents.elements() / extent >= loop_tuning.many_rows;
}

std::optional<std::size_t> loop_to_write_out(const draft& kernel, const device_traits& device) {
    for (std::size_t loop = kernel.extents.size(); loop-- > 0;) {
        const bool is_kept = !contains(kernel.reduced, loop);
        const bool is_worthwhile = is_kept ? is_woven(kernel, loop) : kernel.reduced == axis_bit(loop);
        if (!has_many_short_rows(kernel, loop, most_rounds) || !has_room_to_repeat(kernel, loop)) continue;
        if (is_worthwhile && (!device.gpu_schedule || suits_gpu(kernel, loop))) return loop;
        if (repeats_reduced_work(kernel, loop)) return loop;
    }
    return std::nullopt;
}

void write_out_loop(draft& kernel, std::size_t loop) { kernel = loop_writer(kernel, loop).run(); }

void weave_stores(draft& kernel, std::size_t lane_loop) {
    for (auto first = kernel.stores.begin(); first != kernel.stores.end(); ++first) {
        const int buffer = first->buffer;
        const auto shares_buffer = [&](const store& each) { return each.buffer == buffer; };
        const std::int64_t step = factor_of(first->place, loop_source(lane_loop));
        if (step < 2 || step > most_rounds || std::ranges::count_if(kernel.stores, shares_buffer) != step) continue;
        const std::vector<store> parts = in_turns(kernel, std::span(first, kernel.stores.end()), step);
        if (parts.empty()) continue;
        std::stable_partition(first, kernel.stores.end(), shares_buffer);
        std::ranges::copy(parts, first);
    }
}

}  // namespace lazy::detail
