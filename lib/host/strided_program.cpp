#include "lib/host/strided_program.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <span>

#include "lib/host/loops.hpp"
#include "lib/host/tiles.hpp"

namespace lazy::detail::host {
namespace {

using strided_step = strided_program::step;

constexpr std::size_t row_axis = most_axes - 2;
constexpr std::size_t column_axis = most_axes - 1;

bool is_uniform(const strided_array& array) {
    return (array.strides[0] | array.strides[1] | array.strides[2] | array.strides[3]) == 0;
}

struct address_range {
    address_range(const strided_array& array, const axis_numbers& extents, std::size_t size)
        : low(reinterpret_cast<std::intptr_t>(array.first)), high(low + static_cast<std::intptr_t>(size)) {
        for (std::size_t axis = 0; axis < most_axes; ++axis) {
            const std::int64_t reach = array.strides[axis] * (extents[axis] - 1);
            low += std::min<std::int64_t>(reach, 0);
            high += std::max<std::int64_t>(reach, 0);
        }
    }
    bool meets(const address_range& other) const { return low < other.high && other.low < high; }

    std::intptr_t low, high;
};

/// One pass of some steps over a target that they do not overlap, or only element for element.
class tiled_pass {
public:
    tiled_pass(std::span<strided_step> steps, const axis_numbers& extents, const strided_array& target)
        : steps_(steps), extents_(extents), target_(target) {}

    void run(scratch_memory& scratch) {
        if (extents_[column_axis] != elements_in(extents_)) arrange_axes();
        choose_tile();
        place_registers(scratch);
        for (at_[0] = 0; at_[0] < extents_[0]; ++at_[0]) {
            for (at_[1] = 0; at_[1] < extents_[1]; ++at_[1]) {
                for (at_[2] = 0; at_[2] < extents_[2]; at_[2] += tall_) {
                    for (at_[3] = 0; at_[3] < extents_[3]; at_[3] += wide_)
                        run_tile(std::min(tall_, extents_[2] - at_[2]), std::min(wide_, extents_[3] - at_[3]));
                }
            }
        }
    }

private:
    template <class Visit>
    void for_each_array(const Visit& visit) {
        visit(target_);
        for (strided_step& each : steps_) {
            if (each.work == nullptr) visit(each.source);
        }
    }

    /// Puts the axes in the target's order, and joins those that continue each other in every array.
    void arrange_axes() {
        const auto pace = [&](std::size_t axis) {
            return extents_[axis] > 1 ? std::abs(target_.strides[axis]) : INT64_MAX;
        };
        for (std::size_t next = 1; next < most_axes; ++next) {
            for (std::size_t axis = next; axis > 0 && pace(axis - 1) < pace(axis); --axis) {
                std::swap(extents_[axis - 1], extents_[axis]);
                for_each_array([&](strided_array& each) { std::swap(each.strides[axis - 1], each.strides[axis]); });
            }
        }
        for (std::size_t inner = column_axis; inner > 0 && extents_[inner - 1] > 1;) {
            bool continues = true;
            for_each_array([&](const strided_array& each) {
                continues &= each.strides[inner - 1] == each.strides[inner] * extents_[inner];
            });
            continues ? join(inner) : void(--inner);
        }
    }

    void join(std::size_t inner) {
        const auto close_gap = [inner](axis_numbers& numbers, std::int64_t first) {
            for (std::size_t axis = inner - 1; axis > 0; --axis) numbers[axis] = numbers[axis - 1];
            numbers[0] = first;
        };
        extents_[inner] *= extents_[inner - 1];
        close_gap(extents_, 1);
        for_each_array([&](strided_array& each) { close_gap(each.strides, 0); });
    }

    /// Short rows share a tile. If little lies between them in an operand, as in the interior of a grid, the tile takes
    /// that in too, so that the operand is read where it lies. What is computed from it is not stored.
    void choose_tile() {
        constexpr std::int64_t long_row = tile_elements / 4;
        const std::int64_t columns = extents_[column_axis];
        pitch_ = wide_ = std::min(columns, tile_elements);
        if (extents_[row_axis] == 1 || columns >= long_row) return;
        for (const strided_step& each : steps_) {
            const std::int64_t down = each.source.strides[row_axis] >> std::countr_zero(each.size);
            const bool has_dense_rows = each.source.strides[column_axis] == static_cast<std::int64_t>(each.size);
            if (has_dense_rows && down > columns && down <= columns + columns / 4 + 2) pitch_ = down;
        }
        if (pitch_ > columns || columns < long_row / 2) tall_ = std::min(tile_elements / pitch_, extents_[row_axis]);
    }

    /// Each place on the stack has two registers, so that no result lies over an operand.
    void place_registers(scratch_memory& scratch) {
        const std::int64_t count = (tall_ - 1) * pitch_ + wide_;
        const std::int64_t bytes = ((count * 8 + 63) & ~63) + 64;
        std::size_t depth = 0;
        std::size_t deepest = 0;
        std::size_t uniforms = 0;
        for (strided_step& each : steps_) {
            each.depth = depth -= each.operands;
            deepest = std::max(deepest, ++depth);
            each.is_uniform = each.work == nullptr && is_uniform(each.source);
            uniforms += each.is_uniform ? 1 : 0;
        }
        std::byte* const registers = scratch.take(bytes * static_cast<std::int64_t>(2 * deepest + uniforms));
        std::byte* spare = registers + 2 * deepest * bytes;
        for (strided_step& each : steps_) {
            each.home = registers + 2 * each.depth * bytes;
            if (each.work != nullptr && values_[each.depth] == each.home) each.home += bytes;
            if (each.is_uniform) {
                each.home = std::exchange(spare, spare + bytes);
                fill(each.size, each.home, each.source.first, count);
            }
            values_[each.depth] = each.home;
        }
    }

    strided<std::byte> tile_of(const strided_array& array, std::size_t size, std::int64_t rows) const {
        const int shift = std::countr_zero(size);
        const axis_numbers& strides = array.strides;
        return {array.first + at_[0] * strides[0] + at_[1] * strides[1] + at_[2] * strides[2] + at_[3] * strides[3],
                rows > 1 ? strides[row_axis] >> shift : pitch_, wide_ > 1 ? strides[column_axis] >> shift : 1};
    }

    void run_tile(std::int64_t rows, std::int64_t columns) {
        const std::int64_t count = (rows - 1) * pitch_ + columns;
        const strided_step& last = steps_.back();
        const strided<std::byte> to = tile_of(target_, last.size, rows);
        const bool stores_itself = last.work != nullptr && !last.work->rereads && to.column_stride == 1 &&
                                   to.row_stride == pitch_ && count == rows * columns;
        for (const strided_step& each : steps_) {
            std::byte* found = each.home;
            if (each.work != nullptr) {
                each.work->run(count, &each == &last && stores_itself ? to.first : found, &values_[each.depth]);
            } else if (!each.is_uniform) {
                const strided<std::byte> from = tile_of(each.source, each.size, rows);
                if (from.column_stride == 1 && from.row_stride == pitch_) {
                    found = from.first;
                } else {
                    copy_tile(each.size, {found, pitch_, 1}, {from.first, from.row_stride, from.column_stride}, rows,
                              columns);
                }
            }
            values_[each.depth] = found;
        }
        if (!stores_itself)
            copy_tile(last.size, to, {static_cast<const std::byte*>(values_[0]), pitch_, 1}, rows, columns);
    }

    std::span<strided_step> steps_;
    axis_numbers extents_;
    strided_array target_;
    /// A tile's rows and columns, and the elements from one of its rows to the next in a register.
    std::int64_t tall_ = 1;
    std::int64_t wide_ = 0;
    std::int64_t pitch_ = 0;
    axis_numbers at_{};
    std::array<const void*, strided_program::most_steps> values_;
};

/// Most statements are one short row, which is computed before a tiled pass has been laid out. Every load comes before
/// the store, so they may overlap in any way.
bool try_as_short_row(std::span<const strided_step> steps, const axis_numbers& extents, const strided_array& target,
                      scratch_memory& scratch) {
    constexpr std::size_t most_steps = 16;
    // Each step has a register of its own, and they should all stay in the first cache.
    constexpr std::int64_t most_elements = 4 * tile_elements;
    const std::int64_t count = extents[column_axis];
    if (count != elements_in(extents) || count > tile_elements || count * std::ssize(steps) > most_elements ||
        steps.size() > most_steps)
        return false;
    const std::int64_t register_bytes = (count * 8 + 63) & ~63;
    const auto copy = [&, &loops = best_planes()](std::size_t size, void* to, std::int64_t to_stride, const void* from,
                                                  std::int64_t from_stride) {
        const int shift = std::countr_zero(size);
        loops.copy[shift]({to, 0, to_stride >> shift}, {const_cast<void*>(from), 0, from_stride >> shift}, 1, count);
    };
    std::byte* home = scratch.take(std::ssize(steps) * register_bytes);
    std::array<const void*, most_steps> values;
    const void** top = values.data();
    for (const strided_step& each : steps) {
        const auto size = static_cast<std::int64_t>(each.size);
        const std::int64_t stride = each.source.strides[column_axis];
        const bool is_read_in_place = each.work == nullptr && stride == size && steps.size() > 1;
        top -= each.operands;
        if (each.work != nullptr) each.work->run(count, home, top);
        if (each.work == nullptr && !is_read_in_place) copy(size, home, size, each.source.first, stride);
        *top++ = is_read_in_place ? each.source.first : std::exchange(home, home + register_bytes);
    }
    const std::size_t size = steps.back().size;
    copy(size, target.first, target.strides[column_axis], values[0], static_cast<std::int64_t>(size));
    return true;
}

/// Copies aside the broadcast operands that a store could overwrite, and gives whether there are whole ones.
bool still_overlaps(std::span<strided_step> steps, const axis_numbers& extents, const strided_array& target,
                    scratch_memory& scratch) {
    const std::size_t size = steps.back().size;
    const address_range written(target, extents, size);
    for (strided_step& each : steps) {
        if (each.work != nullptr || is_uniform(each.source) || (each.source == target && each.size == size) ||
            !written.meets({each.source, extents, each.size}))
            continue;
        axis_numbers own = extents;
        for (std::size_t axis = 0; axis < most_axes; ++axis) own[axis] = each.source.strides[axis] != 0 ? own[axis] : 1;
        if (own == extents) return true;
        const strided_array copy =
            dense_array(scratch.take(elements_in(own) * static_cast<std::int64_t>(each.size)), own, each.size);
        copy_array(each.size, own, copy, std::exchange(each.source, copy));
    }
    return false;
}

[[gnu::noinline]] void run_in_tiles(std::span<strided_step> steps, const axis_numbers& extents,
                                    const strided_array& target, scratch_memory& scratch) {
    if (!still_overlaps(steps, extents, target, scratch)) return tiled_pass(steps, extents, target).run(scratch);
    const std::size_t size = steps.back().size;
    const strided_array staged =
        dense_array(scratch.take(elements_in(extents) * static_cast<std::int64_t>(size)), extents, size);
    tiled_pass(steps, extents, staged).run(scratch);
    copy_array(size, extents, target, staged);
}

}  // namespace

void strided_program::run(std::size_t first, const axis_numbers& extents, const strided_array& target) {
    const std::span<step> steps = std::span(steps_).subspan(first);
    if (!try_as_short_row(steps, extents, target, scratch_)) run_in_tiles(steps, extents, target, scratch_);
    steps_.erase(steps_.begin() + static_cast<std::ptrdiff_t>(first), steps_.end());
}

}  // namespace lazy::detail::host
