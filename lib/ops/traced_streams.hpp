#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include <lazy_array/random.hpp>

#include "lib/core/symbols.hpp"

// A compiled function draws from the generators that it was traced with, from where they stand at each call. One that
// does not outlive the trace is the function's own, and gives the same numbers each time, as in the plain function.
namespace lazy::detail {

struct draw_start {
    scalar seed;
    scalar stream;
    scalar position;
};
/// Advances a generator by `count`. Threads that share one get different positions.
draw_start take_positions(philox_state& state, std::uint64_t count);

/// The generators of one trace.
class traced_streams {
public:
    /// That of the function which this thread is tracing, or null.
    static thread_local constinit traced_streams* active;

    /// These two come before the change.
    void note(const philox_state& state, stream_event event);
    draw_start note_draw(const philox_state& state, symbol_table& numbers);
    /// Takes the generators back to where the trace found them. Gives false if it has replaced one that lives on.
    bool finish() noexcept;

    /// Whether they are all still there, and those whose state the function has looked at are as they were.
    bool serve_again() const;
    /// Advances them by one call, and sets the numbers of its draws.
    void advance(std::span<scalar> numbers) const;
    /// For a call that has failed.
    void go_back() const;

private:
    /// Null once the generator is gone.
    using link = std::atomic<philox_state*>;

    struct draw {
        /// Of the symbols for its seed, and then its stream and its position.
        std::size_t first_number;
        std::uint64_t distance;
    };
    struct stream {
        std::shared_ptr<link> state;
        philox_state start;
        std::vector<draw> draws = {};
        std::uint64_t distance = 0;
        bool is_read = false;
        bool is_replaced = false;
    };

    stream& find(const philox_state& state);

    std::vector<stream> streams_;
};

}  // namespace lazy::detail
