#include "lib/core/interruption.hpp"

#include <utility>

namespace lazy::detail {
namespace {

thread_local constinit interruption_policy thread_policy{};

}  // namespace

interruption_scope::interruption_scope(interruption_policy policy) noexcept
    : current_(thread_policy), outer_(std::exchange(current_, policy)) {}

interruption_scope without_reentry() noexcept { return interruption_scope({thread_policy.check, false}); }

bool is_interruptible() noexcept { return thread_policy.check != nullptr; }

void check_interruption() {
    const interruption_policy policy = thread_policy;
    if (policy.check == nullptr) return;
    const interruption_scope inside_check = uninterrupted();
    if (policy.check(policy.may_reenter)) throw interrupted();
}

}  // namespace lazy::detail
