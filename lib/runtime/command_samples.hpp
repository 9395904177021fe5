#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "lib/runtime/profile_log.hpp"

// Timing a command on a GPU costs the calling thread more than queuing it does. So of short commands that are alike, a
// profile times only some, and takes the others to have lasted as long as the latest of those.
namespace lazy::detail {

/// Commands are alike if they share a row, and their sizes agree in the leading bits.
struct command_class {
    command_class(const work_key& row, std::int64_t bytes, std::int64_t groups)
        : row_(row), bytes_(leading_bits(bytes)), groups_(leading_bits(groups)) {}

    friend bool operator==(const command_class&, const command_class&) = default;
    struct hash {
        std::size_t operator()(const command_class& each) const noexcept {
            return work_key::hash()(each.row_) + each.bytes_ * 31 + each.groups_;
        }
    };

private:
    static std::uint64_t leading_bits(std::uint64_t size) {
        const int dropped = std::max(static_cast<int>(std::bit_width(size)) - 4, 0);
        return size >> dropped << dropped;
    }

    work_key row_;
    std::uint64_t bytes_;
    std::uint64_t groups_;
};

/// What is known of one class.
class command_sample {
public:
    bool is_known() const { return duration_ >= 0; }
    std::int64_t duration() const { return duration_; }

    void note(std::int64_t measured) {
        may_skip_ = std::min(is_known() ? most_skipped : most_skipped_at_first, interval / (measured + 1));
        duration_ = measured;
    }

    /// Whether the next command goes without being timed.
    bool skips_next() {
        skipped_ = skipped_ < may_skip_ ? skipped_ + 1 : 0;
        return skipped_ != 0;
    }

private:
    /// The device's time between two that are timed, in nanoseconds: about thirty times what timing costs.
    static constexpr std::int64_t interval = 500'000;
    /// An even number, lest a loop that alternates between two costs show only one.
    static constexpr std::int64_t most_skipped = 60;
    /// The first one finds the caches cold.
    static constexpr std::int64_t most_skipped_at_first = 6;

    std::int64_t duration_ = -1;
    std::int64_t may_skip_ = 0;
    std::int64_t skipped_ = 0;
};

}  // namespace lazy::detail
