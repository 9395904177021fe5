#pragma once

#include <chrono>
#include <exception>

// Ending a wait for the device or its compiler early. Only a thread that has been given a check can be interrupted, as
// Python's main thread is. The work goes on, so a wait that ends early must leave it nothing that the caller owns.
namespace lazy::detail {

/// Thrown out of the wait. It is no `lazy::error`, since nothing has failed.
class interrupted : public std::exception {
public:
    const char* what() const noexcept override { return "interrupted"; }
};

/// Says whether to give up a wait. It may call the library itself only if `may_reenter`.
using interruption_check = bool (*)(bool may_reenter);

/// How long a wait lasts before the check is asked, and asked again.
inline constexpr std::chrono::milliseconds interruption_period{20};

struct interruption_policy {
    interruption_check check = nullptr;
    bool may_reenter = true;
};

/// Sets the thread's policy while it lives.
class interruption_scope {
public:
    explicit interruption_scope(interruption_policy policy) noexcept;
    interruption_scope(const interruption_scope&) = delete;
    interruption_scope& operator=(const interruption_scope&) = delete;
    ~interruption_scope() { current_ = outer_; }

    /// Whether waits could be interrupted before this scope.
    bool was_interruptible() const noexcept { return outer_.check != nullptr; }

private:
    interruption_policy& current_;
    interruption_policy outer_;
};

/// For waits that must run to their end, as under `graph_mutex`.
inline interruption_scope uninterrupted() noexcept { return interruption_scope({}); }
/// For waits under a lock that a call of the library from the check could need.
interruption_scope without_reentry() noexcept;

bool is_interruptible() noexcept;
/// Throws `interrupted` if the thread's check says so.
void check_interruption();

}  // namespace lazy::detail
