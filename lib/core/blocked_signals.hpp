#pragma once

#include <pthread.h>

#include <csignal>
#include <initializer_list>

namespace lazy::detail {

/// While this lives, the thread gets no signal but those of its own faults. Threads that it starts stay so.
class blocked_signals {
public:
    blocked_signals() noexcept {
        sigset_t blocked;
        sigfillset(&blocked);
        for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) sigdelset(&blocked, fault);
        pthread_sigmask(SIG_SETMASK, &blocked, &outer_);
    }
    blocked_signals(const blocked_signals&) = delete;
    blocked_signals& operator=(const blocked_signals&) = delete;
    ~blocked_signals() { pthread_sigmask(SIG_SETMASK, &outer_, nullptr); }

private:
    sigset_t outer_{};
};

}  // namespace lazy::detail
