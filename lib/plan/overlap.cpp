#include "lib/plan/overlap.hpp"

#include <algorithm>
#include <cstdlib>

namespace lazy::detail {
namespace {

/// How many partial sums `can_close` follows.
constexpr std::int64_t most_ways = 64;

struct axis_step {
    std::int64_t stride;
    std::int64_t extent;
};

affine in_bytes(const access& each) {
    affine bytes;
    add_scaled(bytes, *each.place, static_cast<std::int64_t>(size_of(each.type)));
    return bytes;
}

/// Whether some steps along the axes, largest stride first, bring `distance` within (-before, after).
/// It says yes when there are too many ways to try.
bool can_close(std::int64_t distance, std::span<const axis_step> steps, std::int64_t before, std::int64_t after) {
    small_vector<std::int64_t, 8> left{distance};
    for (; !steps.empty(); steps = steps.subspan(1)) {
        std::int64_t reach = std::max(before, after);
        for (const axis_step later : steps.subspan(1)) reach += later.stride * (later.extent - 1);
        small_vector<std::int64_t, 8> next;
        for (const std::int64_t rest : left) {
            const std::int64_t first = std::max((rest - reach) / steps[0].stride, 1 - steps[0].extent);
            const std::int64_t last = std::min((rest + reach) / steps[0].stride, steps[0].extent - 1);
            if (last - first + static_cast<std::int64_t>(next.size()) > most_ways) return true;
            for (std::int64_t count = first; count <= last; ++count) next.push_back(rest - count * steps[0].stride);
        }
        left = std::move(next);
    }
    return std::any_of(left.begin(), left.end(), [&](std::int64_t rest) { return rest > -before && rest < after; });
}

/// Whether one iteration of the kernel may load from `loaded` bytes that another iteration stores through `stored`.
bool may_race(const draft& kernel, const access& loaded, const access& stored) {
    if (loaded.buffer != stored.buffer) return false;
    if (loaded.is_guarded) return true;
    const auto load_size = static_cast<std::int64_t>(size_of(loaded.type));
    const auto store_size = static_cast<std::int64_t>(size_of(stored.type));
    const affine from = in_bytes(loaded);
    const affine to = in_bytes(stored);
    const bool has_same_strides = without_offset(from) == without_offset(to);
    // It is all one question, so that one plan serves every distance at which the two do not meet.
    const auto races_at = [=, largest = largest_indices(kernel)](std::int64_t distance, const shape& loops) {
        if (has_same_strides && distance == 0 && load_size == store_size) return false;
        const auto last = [&](int source) { return source >= 0 ? largest[source] : loops[source_loop(source)] - 1; };
        const interval read = reach_of(from, last);
        const interval written = reach_of(to, last);
        if (distance + read.high + load_size <= written.low || written.high + store_size <= distance + read.low)
            return false;
        if (!has_same_strides) return true;
        // With equal strides, as for two columns or two fields, the elements can interleave without meeting.
        small_vector<axis_step, 4> steps;
        for (const term& part : to) {
            if (is_loop_source(part.source)) steps.push_back({std::abs(part.factor), loops[source_loop(part.source)]});
        }
        std::sort(steps.begin(), steps.end(), [](axis_step a, axis_step b) { return a.stride > b.stride; });
        return can_close(distance, steps, load_size, store_size);
    };
    return kernel.offsets->observe(offset_of(from) - offset_of(to), kernel.extents, races_at) != 0;
}

}  // namespace

bool has_unsafe_write(const kernel_sequence& formed) {
    if (!formed.update || formed.update->how > update_placement::parts_staged) return false;
    for (const kernel_group& kernel : formed.kernels) {
        const std::vector<access> accesses = accesses_of(kernel.code);
        for (const access& stored : accesses) {
            if (!stored.is_store || stored.buffer != formed.update->slot) continue;
            const auto races = [&](const access& loaded) {
                return !loaded.is_store && may_race(kernel.code, loaded, stored);
            };
            if (&kernel != &formed.kernels.back() || std::ranges::any_of(accesses, races)) return true;
        }
    }
    return false;
}

}  // namespace lazy::detail
