#include "lib/plan/loops.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>
#include <numeric>

#include "lib/core/cpu_tuning.hpp"
#include "lib/core/gpu_tuning.hpp"
#include "lib/core/loop_tuning.hpp"
#include "lib/plan/short_loops.hpp"
#include "lib/plan/single_operations.hpp"
#include "lib/plan/split_loops.hpp"

namespace lazy::detail {
namespace {

constexpr std::int64_t short_axis = loop_tuning.short_axis;

std::int64_t stride_along(const access& each, std::size_t loop) {
    return std::abs(factor_of(*each.place, loop_source(loop)));
}

bool has_ordered_reduction(const draft& kernel) { return std::ranges::any_of(kernel.values, is_ordered_reduction); }

/// Makes loop `order[k]` the kth, and drops those that are not listed.
void renumber_loops(draft& kernel, const std::vector<std::size_t>& order) {
    draft::for_each_place(kernel, [&](affine& place) {
        affine renumbered;
        for (const term& part : place) {
            if (!is_loop_source(part.source)) add_term(renumbered, part.source, part.factor);
        }
        for (std::size_t loop = 0; loop < order.size(); ++loop) {
            add_term(renumbered, loop_source(loop), factor_of(place, loop_source(order[loop])));
        }
        place = std::move(renumbered);
    });
    shape extents;
    axis_set reduced = 0;
    for (const std::size_t loop : order) {
        if (contains(kernel.reduced, loop)) reduced |= axis_bit(extents.size());
        extents.push_back(kernel.extents[loop]);
    }
    kernel.extents = extents;
    kernel.reduced = reduced;
}

std::vector<std::size_t> current_order(const draft& kernel) {
    std::vector<std::size_t> order(kernel.extents.size());
    std::iota(order.begin(), order.end(), 0);
    return order;
}

/// Kept loops first; within each group, by falling stride in the output, or in a reduction's largest input.
void sort_loops(draft& kernel) {
    const std::vector<access> accesses = accesses_of(kernel);
    const auto weight = [&](const access& each) {
        const auto loops = std::count_if(each.place->begin(), each.place->end(),
                                         [](const term& part) { return is_loop_source(part.source); });
        return std::pair(loops, each.is_store == (kernel.reduced == 0));
    };
    const access leader = *std::max_element(accesses.begin(), accesses.end(),
                                            [&](const access& a, const access& b) { return weight(a) < weight(b); });
    const bool is_ordered = has_ordered_reduction(kernel);
    const auto rank = [&](std::size_t loop) {
        const bool is_reduced = contains(kernel.reduced, loop);
        const std::int64_t stride = is_reduced && is_ordered ? 0 : stride_along(leader, loop);
        return std::pair(is_reduced, stride == 0 ? INT64_MIN : -stride);
    };
    std::vector<std::size_t> order = current_order(kernel);
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); });
    renumber_loops(kernel, order);
}

/// Joins neighbouring loops that every address steps through evenly.
void collapse_loops(draft& kernel) {
    std::vector<std::size_t> order;
    for (std::size_t loop = kernel.extents.size(); loop-- > 0;) {
        bool joins = !order.empty() && contains(kernel.reduced, loop) == contains(kernel.reduced, order.back());
        draft::for_each_place(kernel, [&](const affine& place) {
            joins = joins && factor_of(place, loop_source(loop)) ==
                                 factor_of(place, loop_source(order.back())) * kernel.extents[order.back()];
        });
        if (joins) {
            kernel.extents[order.back()] *= kernel.extents[loop];
        } else {
            order.push_back(loop);
        }
    }
    std::reverse(order.begin(), order.end());
    renumber_loops(kernel, order);
}

/// Whether memory runs along the axis of a reduction in order, which the lanes cannot.
bool reads_along_ordered_axis(const draft& kernel) {
    const std::size_t last = kernel.extents.size() - 1;
    return has_ordered_reduction(kernel) && kernel.extents[last] > short_axis &&
           std::ranges::any_of(accesses_of(kernel), [&](const access& each) {
               return !each.is_store && stride_along(each, last) == 1 && stride_along(each, last - 1) > short_axis;
           });
}

int lane_count(const draft& kernel, std::size_t lane_loop, const device_traits& device) {
    // Spare lanes would repeat a side effect, and on a GPU each lane of a user's loop would wait for the others.
    const bool needs_one_lane = std::any_of(kernel.values.begin(), kernel.values.end(), [&](const value& each) {
        return (each.code == opcode::pointer && each.as<draft_pointer>().is_written) ||
               (each.code == opcode::loop && device.gpu_schedule);
    });
    if (needs_one_lane) return 1;
    if (!device.gpu_schedule) {
        const bool has_doubles = std::any_of(kernel.values.begin(), kernel.values.end(),
                                             [](const value& each) { return each.type == type_id::float64; });
        const bool is_narrow = has_doubles || has_many_short_rows(kernel, lane_loop, cpu_tuning.narrow_lanes);
        return is_narrow ? cpu_tuning.narrow_lanes : cpu_tuning.lanes;
    }
    if (reads_along_ordered_axis(kernel)) return 1;
    std::size_t widest = 0;
    for (const access& each : accesses_of(kernel)) {
        const bool is_result = each.is_store && kernel.reduced != 0;
        if (stride_along(each, lane_loop) != 0 && !is_result) widest = std::max(widest, size_of(each.type));
    }
    const bool is_column = kernel.reduced != 0 && !contains(kernel.reduced, lane_loop);
    const int most = is_column                               ? gpu_tuning.most_column_lanes
                     : kernel.cost() > gpu_tuning.heavy_cost ? gpu_tuning.heavy_lanes
                                                             : gpu_tuning.most_lanes;
    return std::min(widest == 0 ? gpu_tuning.default_lanes : gpu_tuning.access_bytes / static_cast<int>(widest), most);
}

/// What an access at this stride along the lanes takes. All strides past the short ones are equally bad.
double price_of_stride(std::int64_t stride, const device_traits& device) {
    const auto near = static_cast<double>(std::min(stride, short_axis + 1));
    if (stride <= 1) return near;
    return device.gpu_schedule ? gpu_tuning.strided_price + gpu_tuning.price_per_stride * near
                               : cpu_tuning.strided_price + cpu_tuning.price_per_stride * near;
}

/// What such an access adds in a partial vector, on a CPU.
double price_of_partial(const access& each, std::int64_t stride) {
    if (stride == 0) return 0;
    if (each.is_store) return cpu_tuning.partial_store_price;
    return stride == 1 ? cpu_tuning.partial_load_price : cpu_tuning.partial_strided_price;
}

/// An estimate of the time for one element with the lanes along `loop`, in units of a contiguous access.
double cost_along(const draft& kernel, std::size_t loop, const device_traits& device) {
    const auto row = static_cast<double>(extents_in(kernel.extents, kernel.reduced).elements());
    double cost = 1 + kernel.cost() / loop_tuning.additions_per_access;
    double partial = 0;
    for (const access& each : accesses_of(kernel)) {
        const std::int64_t stride = stride_along(each, loop);
        const bool per_element = std::any_of(each.place->begin(), each.place->end(), [&](const term& part) {
            return is_loop_source(part.source) && contains(kernel.reduced, source_loop(part.source));
        });
        cost +=
            price_of_stride(stride, device) * (each.is_store ? loop_tuning.store_price : 1) / (per_element ? 1 : row);
        partial += price_of_partial(each, stride) / (per_element ? 1 : row);
    }
    const std::int64_t lanes = lane_count(kernel, loop, device);
    const std::int64_t extent = kernel.extents[loop];
    cost *= static_cast<double>(divide_up(extent, lanes) * lanes) / static_cast<double>(extent);
    if (device.gpu_schedule) return cost + (contains(kernel.reduced, loop) ? gpu_tuning.fold_price / row : 0);
    // On a CPU a partial vector goes lane by lane if it is strided, and folding the lanes takes as long as many
    // elements.
    const bool is_short = has_many_short_rows(kernel, loop, cpu_tuning.block_vectors * lanes);
    if (extent % lanes != 0)
        cost += partial * static_cast<double>(lanes) / static_cast<double>(extent) /
                (is_short && (extent > short_axis || kernel.reduced != 0) ? cpu_tuning.short_row_speedup : 1);
    const int fold = (is_short ? 0 : cpu_tuning.row_price) +
                     cpu_tuning.fold_price * std::max(cost_within(kernel, depends_on_parameter), 1);
    return cost + (contains(kernel.reduced, loop) ? fold / row : 0);
}

std::size_t choose_lane_loop(const draft& kernel, const device_traits& device) {
    const bool is_ordered = has_ordered_reduction(kernel);
    std::size_t best = 0;
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t loop = kernel.extents.size(); loop-- > 0;) {
        if (is_ordered && contains(kernel.reduced, loop)) continue;
        const double cost = cost_along(kernel, loop, device);
        if (cost < least) std::tie(best, least) = std::pair(loop, cost);
    }
    return best;
}

/// The last loop along which the fewest accesses are scattered, whatever its extent.
std::size_t general_lane_loop(const draft& kernel) {
    const std::vector<access> accesses = accesses_of(kernel);
    std::size_t best = 0;
    std::ptrdiff_t fewest = PTRDIFF_MAX;
    for (std::size_t loop = kernel.extents.size(); loop-- > 0;) {
        if (has_ordered_reduction(kernel) && contains(kernel.reduced, loop)) continue;
        const std::ptrdiff_t scattered = std::count_if(
            accesses.begin(), accesses.end(), [&](const access& each) { return stride_along(each, loop) > 1; });
        if (scattered < fewest) std::tie(best, fewest) = std::pair(loop, scattered);
    }
    return best;
}

void move_loop(draft& kernel, std::size_t from, std::size_t to) {
    if (from == to) return;
    std::vector<std::size_t> order = current_order(kernel);
    order.erase(order.begin() + static_cast<std::ptrdiff_t>(from));
    order.insert(order.begin() + static_cast<std::ptrdiff_t>(to), from);
    renumber_loops(kernel, order);
}

/// If an array is contiguous along an outer loop rather than the last, makes that loop the last but one.
bool pair_for_tiling(draft& kernel) {
    const std::size_t lane_loop = kernel.extents.size() - 1;
    for (const access& each : accesses_of(kernel)) {
        for (std::size_t loop = lane_loop; loop-- > 0;) {
            const std::int64_t stride = stride_along(each, loop);
            if (stride == 0 || stride > short_axis || stride >= stride_along(each, lane_loop)) continue;
            move_loop(kernel, loop, lane_loop - 1);
            return true;
        }
    }
    return false;
}

/// Far strides along the lanes would evict their own cache lines.
std::vector<int> loads_to_stage(const draft& kernel) {
    std::vector<int> ids;
    const std::size_t row_loop = kernel.extents.size() - 2;
    if (kernel.extents[row_loop] <= short_axis || kernel.is_general) return ids;
    for (int id = 0; id < static_cast<int>(kernel.values.size()) && std::ssize(ids) < cpu_tuning.most_staged_loads;
         ++id) {
        const value& each = kernel.values[id];
        const bool is_plain = each.code == opcode::load && !each.as<draft_load>().clamp && !each.place.empty() &&
                              each.place.back().source < 0;
        if (is_plain && factor_of(each.place, loop_source(row_loop)) == 1 &&
            std::abs(factor_of(each.place, loop_source(row_loop + 1))) > short_axis)
            ids.push_back(id);
    }
    return ids;
}

row_class class_of_rows(const draft& kernel, const loop_layout& layout, std::size_t lane_loop) {
    const bool is_one_line = layout.kind == skeleton::rows && lane_loop == layout.kept_loops;
    if (layout.kind != skeleton::map && !is_one_line) return row_class::any;
    if (has_many_short_rows(kernel, lane_loop, layout.lanes)) return row_class::one_vector;
    const std::int64_t block = std::int64_t{cpu_tuning.block_vectors} * layout.lanes;
    return is_one_line && has_many_short_rows(kernel, lane_loop, block) ? row_class::one_block : row_class::any;
}

/// Whether lanes side by side give aligned vector accesses, and no access is better served by lanes a warp apart.
bool suits_adjacent_lanes(const draft& kernel, std::size_t lane_loop, int lanes) {
    const std::vector<access> accesses = accesses_of(kernel);
    return std::all_of(accesses.begin(), accesses.end(), [&](const access& each) {
        const std::int64_t stride = factor_of(*each.place, loop_source(lane_loop));
        if (stride == 0 || std::abs(stride) > gpu_tuning.longest_shared_stride) return true;
        return stride == 1 && !each.is_guarded && is_aligned(*each.place, kernel, lane_loop, lanes);
    });
}

/// Lanes a warp apart make no wider accesses, so they can be fewer where a stencil would run out of registers.
int uncrowded_lanes(const draft& kernel, std::size_t lane_loop, int lanes) {
    std::int64_t bytes = 0;
    std::int64_t clamps = 0;
    for (const access& each : accesses_of(kernel)) {
        if (each.is_store || stride_along(each, lane_loop) == 0) continue;
        bytes += static_cast<std::int64_t>(size_of(each.type));
        clamps += each.is_guarded ? 1 : 0;
    }
    if (kernel.reduced != 0) return clamps >= gpu_tuning.least_crowding_clamps ? lanes / 2 : lanes;
    while (lanes > 1 && lanes * bytes > gpu_tuning.most_loaded_bytes) lanes /= 2;
    return lanes;
}

/// Loops of extent 1 go in front of the kept ones, and of the reduced ones, until there are the usual number of each.
/// One lane takes any stride alike, and compiles fastest.
loop_layout arrange_universally(draft& kernel) {
    const auto reduced = static_cast<std::size_t>(std::popcount(kernel.reduced));
    const std::size_t kept = kernel.extents.size() - reduced;
    std::vector<std::size_t> order = current_order(kernel);
    const auto add_loop = [&](std::size_t before, bool is_reduced) {
        order.insert(order.begin() + static_cast<std::ptrdiff_t>(before), kernel.extents.size());
        if (is_reduced) kernel.reduced |= axis_bit(kernel.extents.size());
        kernel.extents.push_back(1);
    };
    for (std::size_t count = reduced; count > 0 && count < universal_reduced_loops; ++count) add_loop(kept, true);
    for (std::size_t count = kept; count < universal_kept_loops; ++count) add_loop(0, false);
    renumber_loops(kernel, order);
    return {.kind = reduced == 0                    ? skeleton::map
                    : has_ordered_reduction(kernel) ? skeleton::columns
                                                    : skeleton::rows,
            .kept_loops = std::max(kept, universal_kept_loops)};
}

}  // namespace

bool is_short_copy(const draft& kernel) {
    return kernel.extents.size() == 1 && kernel.extents[0] <= loop_tuning.longest_short_copy &&
           kernel.values.size() == 1 && !kernel.is_general;
}

bool keeps_layout(const draft& kernel, const loop_layout& layout, const device_traits& device) {
    if (kernel.extents.size() == 1) return true;
    const std::size_t lane_loop = (layout.kind == skeleton::rows ? kernel.extents.size() : layout.kept_loops) - 1;
    return choose_lane_loop(kernel, device) == lane_loop && !loop_to_write_out(kernel, device) &&
           (device.gpu_schedule || layout.lanes == 1 || class_of_rows(kernel, layout, lane_loop) == layout.rows);
}

loop_layout arrange_loops(draft& kernel, const device_traits& device) {
    split_loops_at_quotients(kernel);
    const bool lacks_kept_loop = kernel.reduced == axis_bit(kernel.extents.size()) - 1;
    if (lacks_kept_loop && (kernel.reduced == 0 || has_ordered_reduction(kernel))) kernel.extents.push_back(1);
    sort_loops(kernel);
    collapse_loops(kernel);
    if (kernel.is_universal) return arrange_universally(kernel);
    if (const auto loop = loop_to_write_out(kernel, device)) {
        write_out_loop(kernel, *loop);
        std::vector<std::size_t> others = current_order(kernel);
        std::erase(others, *loop);
        renumber_loops(kernel, others);
        sort_loops(kernel);
        collapse_loops(kernel);
    }

    loop_layout layout;
    layout.kept_loops = kernel.extents.size() - std::popcount(kernel.reduced);
    const std::size_t chosen = kernel.is_general ? general_lane_loop(kernel) : choose_lane_loop(kernel, device);
    layout.kind = kernel.reduced == 0                ? skeleton::map
                  : contains(kernel.reduced, chosen) ? skeleton::rows
                                                     : skeleton::columns;
    const std::size_t lane_loop = (layout.kind == skeleton::rows ? kernel.extents.size() : layout.kept_loops) - 1;
    move_loop(kernel, chosen, lane_loop);
    layout.tiled =
        layout.kind == skeleton::map && (!kernel.is_general || kernel.extents.size() == 2) && pair_for_tiling(kernel);
    layout.lanes = kernel.extents[lane_loop] == 1 ? 1 : lane_count(kernel, lane_loop, device);
    if (layout.tiled && layout.lanes > 1 && !device.gpu_schedule) layout.staged = loads_to_stage(kernel);
    if (layout.lanes > 1 && !device.gpu_schedule) {
        layout.rows = class_of_rows(kernel, layout, lane_loop);
        if (!kernel.is_general) weave_stores(kernel, lane_loop);
    }
    layout.prefers_wide_indices = !device.gpu_schedule && std::ranges::none_of(kernel.values, [](const value& each) {
        return each.code == opcode::index || each.code == opcode::quotient || each.code == opcode::checked;
    });
    layout.interleaved =
        device.gpu_schedule && layout.lanes > 1 &&
        (kernel.is_general || is_short_copy(kernel) || !suits_adjacent_lanes(kernel, lane_loop, layout.lanes));
    if (layout.interleaved && !layout.tiled && layout.kind != skeleton::columns) {
        layout.lanes = uncrowded_lanes(kernel, lane_loop, layout.lanes);
        layout.interleaved = layout.lanes > 1;
    }
    return layout;
}

}  // namespace lazy::detail
