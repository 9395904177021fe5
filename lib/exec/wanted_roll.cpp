#include "lib/exec/wanted_roll.hpp"

#include <fmt/format.h>

#include <lazy_array/error.hpp>

#include "codegen/rolled_kernel.hpp"
#include "lib/core/log.hpp"
#include "lib/core/settings.hpp"
#include "lib/exec/kernels.hpp"
#include "lib/prewarm/recording.hpp"

namespace lazy::detail {

wanted_roll::wanted_roll(hardware& device, const device_traits& traits, std::vector<const program*> kernels,
                         std::vector<kernel_spec> specs)
    : device_(&device), roll_{nullptr, std::move(kernels), traits}, specs_(std::move(specs)) {}

std::optional<rolled_program> wanted_roll::try_to_get(bool is_overdue) {
    try {
        roll_.kernel = ticket_ && !is_overdue ? await_worker() : seek(is_overdue);
    } catch (const error& failure) {
        is_lost_ = true;
        if (log_enabled()) log_line(fmt::format("a loop's kernels are launched one by one: {}", failure.what()));
    }
    return roll_.kernel != nullptr ? std::optional(roll_) : std::nullopt;
}

program* wanted_roll::seek(bool is_overdue) {
    if (!source_) {
        record_loop(specs_);
        generated_roll made = generate_roll(specs_, roll_.traits);
        const std::vector<const program*> kernels = std::exchange(roll_.bodies, {});
        for (const std::size_t position : made.order) key_.add_address(roll_.bodies.emplace_back(kernels[position]));
        source_ = source_of_roll(std::move(made.kernel), roll_.traits);
    }
    if (program* const found = find_kernel(*device_, key_, *source_)) return found;
    if (is_strict()) throw compile_error(fmt::format("strict mode is on, and the cache lacks {}", source_->name));
    if (is_overdue || host_setting() == host_use::never) return &kernel_for(*device_, key_, *source_);
    ticket_ = background_compiler::get().start(*device_, *source_);
    return nullptr;
}

program* wanted_roll::await_worker() {
    using progress = background_compiler::progress;
    background_compiler::get().poll();
    const progress state = *ticket_;
    if (state == progress::postponed) ticket_ = nullptr;
    if (state == progress::postponed || state == progress::started) return nullptr;
    program* const found = state == progress::stored ? find_kernel(*device_, key_, source_.value()) : nullptr;
    is_lost_ = found == nullptr;
    return found;
}

}  // namespace lazy::detail
