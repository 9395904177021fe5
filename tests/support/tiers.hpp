#pragma once

#include <cstdint>
#include <optional>
#include <random>

#include <lazy_array/device.hpp>
#include <lazy_array/evaluation.hpp>
#include <lazy_array/settings.hpp>

#include "lib/core/settings.hpp"

namespace lazy::test {

/// Lets the host work while it lives. Outside one, the tests are about kernels, and `main` fails if the host ran any.
class tier_scope {
public:
    explicit tier_scope(host_use chosen) { set_host(chosen); }
    /// Each call of `switch_at_random` may then choose another setting.
    explicit tier_scope(unsigned seed) { switches_.emplace(seed); }
    tier_scope(const tier_scope&) = delete;
    tier_scope& operator=(const tier_scope&) = delete;
    ~tier_scope() {
        allowed_evaluations += host_evaluations();
        switches_.reset();
        set_host(outer_);
    }

    std::int64_t host_evaluations() const { return stats().host_evaluations - evaluations_before_; }

    static void switch_at_random() {
        if (switches_ && (*switches_)() % 8 == 0) set_host(static_cast<host_use>((*switches_)() % 3));
    }

    static inline std::int64_t allowed_evaluations = 0;

private:
    static inline std::optional<std::mt19937> switches_;
    host_use outer_ = (current_device(), detail::host_setting());
    std::int64_t evaluations_before_ = stats().host_evaluations;
};

/// Checks the programs of many seeds with the host allowed and forced, and of a few with the setting switched as they
/// go.
template <class Check>
void check_on_each_tier(unsigned many, unsigned few, const Check& check) {
    for (const host_use chosen : {host_use::automatic, host_use::always}) {
        const tier_scope scope(chosen);
        for (unsigned seed = 0; seed < many; ++seed) check(seed);
    }
    for (unsigned seed = 0; seed < few; ++seed) {
        const tier_scope scope(seed);
        check(seed);
    }
}

}  // namespace lazy::test
