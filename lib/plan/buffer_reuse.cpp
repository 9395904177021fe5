#include "lib/plan/buffer_reuse.hpp"

#include <algorithm>

namespace lazy::detail {
namespace {

/// Lets outputs take the memory of inputs in `spent` that are read only where they are written.
void choose_donors(kernel_group& kernel, std::vector<int> spent, bool is_last) {
    const std::vector<access> accesses = accesses_of(kernel.code);
    for (plan_output& output : kernel.outputs) {
        // If a later kernel fails, an output that is no node's value is computed again.
        if (output.nodes.empty() && !is_last) continue;
        const auto is_output = [&](const access& each) { return each.buffer == output.slot; };
        const auto donor = std::find_if(spent.begin(), spent.end(), [&](int slot) {
            return std::all_of(accesses.begin(), accesses.end(), [&](const access& loaded) {
                if (loaded.buffer != slot) return true;
                const bool covers_loops =
                    loop_dependencies(*loaded.place, std::vector<axis_set>(kernel.code.values.size())) ==
                    axis_bit(kernel.code.extents.size()) - 1;
                return covers_loops && !loaded.is_guarded &&
                       std::any_of(accesses.begin(), accesses.end(), [&](const access& stored) {
                           return is_output(stored) && size_of(stored.type) == size_of(loaded.type) &&
                                  kernel.code.offsets->are_equal(*stored.place, *loaded.place);
                       });
            });
        });
        if (donor == spent.end()) continue;
        output.donor = *donor;
        spent.erase(donor);
    }
}

}  // namespace

void reuse_buffers(kernel_sequence& formed, const std::vector<bool>& buffer_is_spent) {
    std::vector<kernel_group>& kernels = formed.kernels;
    std::vector<bool> is_used_later(formed.slots);
    if (formed.update) is_used_later[formed.update->slot] = true;
    for (auto kernel = kernels.rbegin(); kernel != kernels.rend(); ++kernel) {
        std::vector<int> spent;
        for (const access& each : accesses_of(kernel->code)) {
            if (is_used_later[each.buffer]) continue;
            is_used_later[each.buffer] = true;
            kernel->finished.push_back(each.buffer);
            if (each.buffer < std::ssize(buffer_is_spent) && buffer_is_spent[each.buffer]) spent.push_back(each.buffer);
        }
        // The array falls back on its old version if an update fails, so all that this reads lasts to the end.
        const bool is_last = kernel == kernels.rbegin();
        if (!formed.update || is_last) choose_donors(*kernel, std::move(spent), is_last);
    }
}

}  // namespace lazy::detail
