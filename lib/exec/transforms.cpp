#include "lib/exec/transforms.hpp"

#include <algorithm>
#include <list>
#include <map>

#include <lazy_array/error.hpp>

#include "lib/core/interruption.hpp"
#include "lib/linalg/availability.hpp"
#include "lib/linalg/built_with.hpp"
#include "lib/prewarm/strict.hpp"
#include "lib/runtime/foreign.hpp"
#include "lib/runtime/residence.hpp"
#include "lib/runtime/vkfft.hpp"

namespace lazy::detail {
namespace {

/// A manifest may hold a transform that this build cannot make.
std::unique_ptr<transform_plan> plan_for(queue& target, const transform_spec& spec, const vkfft_launcher& launch) {
    if constexpr (is_built_with(library::vkfft)) return make_vkfft_plan(spec, native_queue(target), launch);
    refuse_missing("fft", library::vkfft);
}

kernel_source source_of(const vkfft_launch& launch) {
    // As for our own kernels, PoCL needs a last barrier to keep the work-items' branches apart.
    constexpr std::string_view ending = "#ifdef POCL_DEVICE_ADDRESS_BITS\nbarrier(CLK_LOCAL_MEM_FENCE);\n#endif\n";
    std::string text = launch.source;
    if (text.find("barrier(") != std::string::npos) text.insert(text.rfind('}'), ending);
    return {.text = std::move(text), .name = launch.name, .is_generated = false};
}

std::unique_ptr<program> build(hardware& device, const transform_spec& spec, const kernel_source& source) {
    if (auto loaded = program::load(device, source)) return loaded;
    refuse_compile_if_strict(to_string(spec), device,
                             "an unrecorded shape, for each has kernels of its own; record this run with "
                             "LAZY_ARRAY_RECORD and prewarm again");
    return program::compile(device, source);
}

/// A plan, and the kernels that it has launched so far.
class ready_transform {
public:
    ready_transform(queue& target, const transform_spec& spec)
        : target_(target), spec_(spec), plan_(plan_for(target, spec, launcher())) {}

    bool serves(const queue& target, const transform_spec& spec) const { return &target == &target_ && spec == spec_; }
    std::int64_t length() const { return spec_.length + spec_.inner; }

    void run(const storage& input, const storage& output) {
        std::vector<std::shared_ptr<storage>> scratch;
        const auto allocate = [&](std::int64_t bytes) {
            scratch.push_back(target_.pool().allocate(bytes));
            // The plan may copy to it by the driver's queue, and held launches may have yet to use either side.
            target_.release_launches();
            return buffer_to_write(*scratch.back());
        };
        plan_->run(buffer_to_read(input), buffer_to_write(output), allocate, launcher());
    }

private:
    vkfft_launcher launcher() {
        return [this](const vkfft_launch& launch) {
            std::unique_ptr<program>& kernel = kernels_[launch.kernel_number];
            if (!kernel) kernel = build(target_.device(), spec_, source_of(launch));
            std::vector<raw_argument> arguments;
            for (const std::vector<std::byte>& each : launch.arguments) arguments.push_back({each.data(), each.size()});
            kernel->launch(target_, arguments, launch.global, launch.local);
        };
    }

    queue& target_;
    transform_spec spec_;
    std::map<std::size_t, std::unique_ptr<program>> kernels_;
    std::unique_ptr<transform_plan> plan_;
};

/// The latest used plans. Their tables are device memory outside the pool, in proportion to their lengths.
class transform_cache {
public:
    ready_transform& find(queue& target, const transform_spec& spec) {
        const auto found = std::ranges::find_if(plans_, [&](const auto& each) { return each.serves(target, spec); });
        if (found != plans_.end()) {
            plans_.splice(plans_.begin(), plans_, found);
            return *found;
        }
        length_ += plans_.emplace_front(target, spec).length();
        while (plans_.size() > most_plans || (plans_.size() > least_plans && length_ > most_length)) {
            length_ -= plans_.back().length();
            plans_.pop_back();
        }
        return plans_.front();
    }

    std::mutex mutex;

private:
    static constexpr std::size_t least_plans = 4;
    static constexpr std::size_t most_plans = 128;
    static constexpr std::int64_t most_length = std::int64_t{1} << 24;

    std::list<ready_transform> plans_;
    std::int64_t length_ = 0;
};

}  // namespace

void run_transform(queue& target, const transform_spec& spec, const storage& input, const storage& output) {
    static auto* const cache = new transform_cache;
    const std::lock_guard lock(cache->mutex);
    const auto locked = without_reentry();
    cache->find(target, spec).run(input, output);
}

void prepare_transform(queue& target, const transform_spec& spec) {
    for (const kernel_source& source : transform_sources(target, spec))
        build(target.device(), spec, source)->store(target.device());
}

std::vector<kernel_source> transform_sources(queue& target, const transform_spec& spec) {
    if (spec.outer * spec.length * spec.inner > target.device().largest_buffer / 4)
        throw out_of_memory(to_string(spec) + " is over the largest buffer of " + target.device().name);
    std::vector<kernel_source> sources;
    const vkfft_launcher note = [&](const vkfft_launch& launch) { sources.push_back(source_of(launch)); };
    const vkfft_allocator no_scratch = [](std::int64_t /*unused*/) { return nullptr; };
    plan_for(target, spec, note)->run(nullptr, nullptr, no_scratch, note);
    return sources;
}

}  // namespace lazy::detail
