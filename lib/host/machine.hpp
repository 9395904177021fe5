#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/host/routine.hpp"
#include "lib/host/tiles.hpp"

namespace lazy::detail::host {

/// A rectangle of a kernel's elements, which registers hold row by row.
struct tile {
    /// Each loop's variable at the first element.
    const std::int64_t* origin;
    /// The loops that its sides follow; the number of loops for a side that follows none.
    std::size_t row_loop;
    std::size_t column_loop;
    std::int64_t rows;
    std::int64_t columns;

    std::int64_t elements() const { return rows * columns; }
};

/// Runs routines. It keeps its memory from one kernel to the next, and one thread at a time may use it.
class machine {
public:
    /// `buffers` and `arguments` are a launch's, and last until the next call.
    void start(int values, std::size_t scratch_bytes, std::byte* const* buffers, const std::byte* arguments);

    /// The tile for a routine whose addresses follow no loop.
    static tile unplaced(std::int64_t count);
    void run(const routine& code, const tile& place);
    /// Runs a function of `count` elements. A result may take the place of an argument.
    void call(const function& called, std::int64_t count, const std::byte* const* arguments, std::byte* const* results);
    /// Runs a skeleton's load or store for `count` positions from `first` on. Its results are then among the values.
    void call_at(const function& called, std::int64_t first, std::int64_t count,
                 const std::byte* const* arguments = nullptr);

    /// Where a value's elements are now.
    const std::byte*& elements_of(int value) { return values_[value]; }
    std::byte* register_at(std::size_t offset) { return scratch_.data()->bytes + offset; }
    std::byte* buffer(int position) const { return buffers_[position]; }
    std::int64_t number(integer_argument which) const { return which.in(arguments_); }
    /// The position of the first element, as far as no varying term adds to it.
    std::int64_t first_position(const address& place, const tile& corner) const;

private:
    void load(const instruction& each, const tile& place);
    void store(const instruction& each, const tile& place);
    void divide(const instruction& each, const tile& place);
    void check(const instruction& each, std::int64_t count);
    void run_loop(const user_loop& body, const tile& place);
    /// Fills `positions_`.
    void find_positions(const address& place, const tile& corner);
    /// Puts `positions_` in the instruction's register, as integers of its size.
    void keep_positions(const instruction& each, std::int64_t count);

    struct alignas(64) cache_line {
        std::byte bytes[64];
    };

    std::vector<cache_line> scratch_;
    std::vector<const std::byte*> values_;
    std::byte* const* buffers_ = nullptr;
    const std::byte* arguments_ = nullptr;
    /// Inside a user's loop, a flag for each element that has yet to finish.
    const std::byte* running_ = nullptr;
    std::array<std::int64_t, tile_elements> positions_{};
};

/// Steps the first `count` of some loop variables on to their next combination. Gives false after the last.
inline bool advance(std::int64_t* variables, const shape& extents, std::size_t count) {
    while (count-- > 0) {
        if (++variables[count] < extents[count]) return true;
        variables[count] = 0;
    }
    return false;
}

}  // namespace lazy::detail::host
