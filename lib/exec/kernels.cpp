#include "lib/exec/kernels.hpp"

#include <fmt/core.h>

#include <optional>
#include <unordered_map>

#include <lazy_array/error.hpp>

#include "codegen/generate.hpp"

namespace lazy::detail {
namespace {

struct kernel_entry {
    std::mutex building;
    std::optional<program> built;
};

kernel_entry& entry_for(const structural_key& key) {
    static std::mutex mutex;
    static auto* const entries = new std::unordered_map<structural_key, kernel_entry, structural_key::hash>;
    const std::lock_guard lock(mutex);
    return (*entries)[key];
}

}  // namespace

program& kernel_for(hardware& device, const device_traits& traits, const kernel_spec& spec) {
    structural_key key;
    key.add_address(&device);
    describe(traits, key);
    describe(spec, key);
    kernel_entry& entry = entry_for(key);
    const std::lock_guard lock(entry.building);
    if (entry.built) return *entry.built;
    if (!traits.has_float64 && uses_float64(spec)) {
        throw device_error(fmt::format(
            "{} cannot compute in float64; convert the operands with astype<float>(), or choose another device",
            device.name));
    }
    return entry.built.emplace(
        device,
        kernel_source{generate_source(spec, traits), kernel_name(spec), spec.buffers.size() + (spec.spilled ? 1 : 0),
                      spec.spilled ? 0 : argument_offsets(spec.arguments).back(),
                      traits.gpu_schedule ? static_cast<std::size_t>(traits.group_size) : 1});
}

}  // namespace lazy::detail
