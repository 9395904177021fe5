#include "lib/exec/kernels.hpp"

#include <fmt/format.h>

#include <functional>
#include <thread>
#include <unordered_map>

#include <lazy_array/error.hpp>

#include "lib/core/blocked_signals.hpp"
#include "lib/core/interruption.hpp"
#include "lib/prewarm/recording.hpp"
#include "lib/prewarm/strict.hpp"
#include "lib/runtime/background_compiler.hpp"
#include "lib/runtime/machine_code.hpp"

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
        ready = built.get();
        return built.get();
    }

    /// A signal handler that runs during `make` may need this very kernel, and make it first.
    std::recursive_mutex building;
    std::unique_ptr<program> built;
    /// The same, for a thread that must not wait.
    std::atomic<program*> ready{nullptr};
};

kernel_entry& entry_for(const structural_key& key) {
    static std::mutex mutex;
    static auto* const entries = new std::unordered_map<structural_key, kernel_entry, structural_key::hash>;
    const std::lock_guard lock(mutex);
    return (*entries)[key];
}

/// The next run then finds its machine code too.
std::unique_ptr<program> make_kernel(decltype(program::load) make, hardware& device, const kernel_source& source) {
    std::unique_ptr<program> made = make(device, source);
    if (made && takes_machine_code(device, source) && !made->is_from_machine_code() && !is_strict())
        background_compiler::get().start(device, source);
    return made;
}

}  // namespace

void refuse_float64(const hardware& device) {
    throw device_error(fmt::format(
        "{} cannot compute in float64, nor convert from it. Choose another device, or make the arrays float32 from the "
        "start, as with asarray(values, dtype=float32); convert integers to float32 before dividing or averaging them",
        device.name));
}

void refuse_users_code(std::string_view name) {
    throw device_error(fmt::format(
        "{} is OpenCL C, which the host cannot run; use an OpenCL device, without LAZY_ARRAY_HOST=always", name));
}

kernel_source source_of(const hardware& device, const device_traits& traits, const kernel_spec& spec) {
    if (!traits.has_float64 && uses_float64(spec)) refuse_float64(device);
    generated_kernel kernel = generate_kernel(spec, traits);
    return {std::move(kernel.source), std::move(kernel.name), spec.buffers.size() + (spec.spilled ? 1 : 0),
            spec.spilled ? 0 : argument_offsets(spec.arguments).back(),
            static_cast<std::size_t>(spec.group_on(traits))};
}

kernel_source source_of_roll(generated_kernel roll, const device_traits& traits) {
    return {std::move(roll.source), std::move(roll.name), 1 + rolled_buffers, sizeof(rolled_arguments),
            static_cast<std::size_t>(traits.gpu_schedule ? traits.group_size : 1)};
}

structural_key kernel_key(const hardware& device, const device_traits& traits, const kernel_spec& spec) {
    structural_key key;
    key.add_address(&device);
    describe(traits, key);
    describe(spec, key);
    return key;
}

program* kernel_in_memory(const structural_key& key) { return entry_for(key).ready; }

program* find_kernel(hardware& device, const device_traits& traits, const kernel_spec& spec) {
    return entry_for(kernel_key(device, traits, spec)).get([&] {
        return make_kernel(program::load, device, source_of(device, traits, spec));
    });
}

std::unique_ptr<program> build_users_kernel(hardware& device, const kernel_source& source) {
    record(source);
    if (auto loaded = program::load(device, source)) return loaded;
    refuse_compile_if_strict(source, device);
    return program::compile(device, source);
}

program& kernel_for(hardware& device, const device_traits& traits, const kernel_spec& spec) {
    if (program* const found = find_kernel(device, traits, spec)) return *found;
    const auto compile = [&] { return make_kernel(program::compile, device, source_of(device, traits, spec)); };
    return *entry_for(kernel_key(device, traits, spec)).get(compile);
}

program* find_kernel(hardware& device, const structural_key& key, const kernel_source& source) {
    return entry_for(key).get([&] { return make_kernel(program::load, device, source); });
}

program& kernel_for(hardware& device, const structural_key& key, const kernel_source& source) {
    return *entry_for(key).get([&] { return make_kernel(program::compile, device, source); });
}

std::vector<program*> kernels_for(hardware& device, const device_traits& traits, std::span<const kernel_spec> specs) {
    // PoCL compiles under one lock, and no other driver but NVIDIA's is known to gain.
    const std::size_t threads =
        traits.is_nvidia ? std::min<std::size_t>(specs.size(), std::thread::hardware_concurrency()) : 1;
    // They only get ahead of the loop below, which waits for what they have begun, and meets any error again.
    std::vector<std::jthread> ahead;
    for (std::size_t first = 1; first < threads; ++first) {
        const blocked_signals inherited;
        ahead.emplace_back([&, first](const std::stop_token& caller) {
            try {
                for (std::size_t i = first; i < specs.size() && !caller.stop_requested(); i += threads)
                    kernel_for(device, traits, specs[i]);
            } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
            }
        });
    }
    std::vector<program*> kernels;
    for (const kernel_spec& spec : specs) kernels.push_back(&kernel_for(device, traits, spec));
    return kernels;
}

}  // namespace lazy::detail
