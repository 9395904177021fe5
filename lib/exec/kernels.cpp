#include "lib/exec/kernels.hpp"

#include <fmt/format.h>

#include <functional>
#include <thread>
#include <unordered_map>

#include <lazy_array/error.hpp>

#include "codegen/generate.hpp"
#include "lib/core/interruption.hpp"
#include "lib/prewarm/recording.hpp"
#include "lib/prewarm/strict.hpp"

namespace lazy::detail {
namespace {

struct kernel_entry {
    /// The kernel, from `make` if there is none yet. One thread makes it while the others wait.
    program* get(const std::function<std::unique_ptr<program>()>& make) {
        std::unique_lock lock(building, std::try_to_lock);
        while (!lock && is_interruptible() && !lock.try_lock()) {
            std::this_thread::sleep_for(interruption_period);
            check_interruption();
        }
        if (!lock) lock.lock();
        if (built) return built.get();
        std::unique_ptr<program> made = make();
        if (!built) built = std::move(made);
        return built.get();
    }

    /// A signal handler that runs during `make` may need this very kernel, and make it first.
    std::recursive_mutex building;
    std::unique_ptr<program> built;
};

kernel_entry& entry_for(const hardware& device, const device_traits& traits, const kernel_spec& spec) {
    structural_key key;
    key.add_address(&device);
    describe(traits, key);
    describe(spec, key);
    static std::mutex mutex;
    static auto* const entries = new std::unordered_map<structural_key, kernel_entry, structural_key::hash>;
    const std::lock_guard lock(mutex);
    return (*entries)[key];
}

}  // namespace

void refuse_float64(const hardware& device) {
    throw device_error(fmt::format(
        "{} cannot compute in float64, nor convert from it. Choose another device, or make the arrays float32 from the "
        "start, as with asarray(values, dtype=float32); convert integers to float32 before dividing or averaging them",
        device.name));
}

kernel_source source_of(const hardware& device, const device_traits& traits, const kernel_spec& spec) {
    if (!traits.has_float64 && uses_float64(spec)) refuse_float64(device);
    generated_kernel kernel = generate_kernel(spec, traits);
    return {std::move(kernel.source), std::move(kernel.name), spec.buffers.size() + (spec.spilled ? 1 : 0),
            spec.spilled ? 0 : argument_offsets(spec.arguments).back(),
            static_cast<std::size_t>(spec.group_on(traits))};
}

program* find_kernel(hardware& device, const device_traits& traits, const kernel_spec& spec) {
    return entry_for(device, traits, spec).get([&] { return program::load(device, source_of(device, traits, spec)); });
}

std::unique_ptr<program> build_users_kernel(hardware& device, const kernel_source& source) {
    record(source);
    if (auto loaded = program::load(device, source)) return loaded;
    refuse_compile_if_strict(source, device);
    return program::compile(device, source);
}

program& kernel_for(hardware& device, const device_traits& traits, const kernel_spec& spec) {
    if (program* const found = find_kernel(device, traits, spec)) return *found;
    const auto compile = [&] { return program::compile(device, source_of(device, traits, spec)); };
    return *entry_for(device, traits, spec).get(compile);
}

}  // namespace lazy::detail
