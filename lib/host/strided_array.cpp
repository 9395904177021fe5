#include "lib/host/strided_array.hpp"

#include <algorithm>
#include <bit>

#include "lib/core/host_tuning.hpp"
#include "lib/host/tiles.hpp"

namespace lazy::detail::host {
namespace {

std::byte* element_at(const strided_array& array, const axis_numbers& at) {
    const axis_numbers& strides = array.strides;
    return array.first + at[0] * strides[0] + at[1] * strides[1] + at[2] * strides[2] + at[3] * strides[3];
}

/// Adds to some positions what a run of indices contributes, and gives whether those are in range.
template <class Index>
bool add_picks(std::span<std::int64_t> positions, const index_array& pick, const axis_numbers& at, int shift,
               bool is_checked) {
    const std::byte* next = element_at(pick.indices, at);
    const std::int64_t extent = pick.extent;
    const std::int64_t stride = pick.stride >> shift;
    for (std::int64_t& position : positions) {
        std::int64_t index = *reinterpret_cast<const Index*>(next);
        next += pick.indices.strides.back();
        if (index < 0 || index >= extent) {
            if (is_checked && (index < -extent || index >= extent)) return false;
            index = is_checked ? index + extent : std::clamp<std::int64_t>(index, 0, extent - 1);
        }
        position += index * stride;
    }
    return true;
}

}  // namespace

void copy_array(std::size_t size, const axis_numbers& extents, const strided_array& to, const strided_array& from) {
    const int shift = std::countr_zero(size);
    for (std::int64_t i = 0; i < extents[0]; ++i) {
        for (std::int64_t j = 0; j < extents[1]; ++j) {
            const auto corner = [&](const strided_array& each) {
                return each.first + i * each.strides[0] + j * each.strides[1];
            };
            copy_tile(size, {corner(to), to.strides[2] >> shift, to.strides[3] >> shift},
                      {corner(from), from.strides[2] >> shift, from.strides[3] >> shift}, extents[2], extents[3]);
        }
    }
}

bool gather_array(std::size_t size, const axis_numbers& extents, std::byte* to, const strided_array& from,
                  std::span<const index_array> picks, bool is_checked) {
    const int shift = std::countr_zero(size);
    std::array<std::int64_t, tile_elements> room;
    for (axis_numbers at{}; at[0] < extents[0];) {
        const std::int64_t count = std::min(tile_elements, extents[3] - at[3]);
        const std::span positions = std::span(room).first(count);
        for (std::int64_t i = 0; i < count; ++i) positions[i] = i * (from.strides[3] >> shift);
        for (const index_array& each : picks) {
            const auto add = each.size == sizeof(std::int64_t) ? add_picks<std::int64_t> : add_picks<std::int32_t>;
            if (!add(positions, each, at, shift, is_checked)) return false;
        }
        gather(size, to, element_at(from, at), positions.data(), count);
        to += count << shift;
        at[3] += count;
        for (std::size_t axis = most_axes - 1; axis > 0 && at[axis] == extents[axis]; ++at[--axis]) at[axis] = 0;
    }
    return true;
}

std::byte* scratch_memory::take(std::int64_t bytes) {
    if (taken_ == blocks_.size()) blocks_.emplace_back();
    block& next = blocks_[taken_];
    if (next.bytes < bytes) {
        const std::size_t lines = std::bit_ceil(bytes / sizeof(cache_line) + 1);
        next.lines = std::make_unique_for_overwrite<cache_line[]>(lines);
        bytes_ -= next.bytes;
        bytes_ += next.bytes = static_cast<std::int64_t>(lines * sizeof(cache_line));
    }
    ++taken_;
    return next.lines[0].bytes;
}

void scratch_memory::release() noexcept {
    taken_ = 0;
    if (bytes_ <= host_tuning.kept_scratch_bytes) return;
    blocks_.clear();
    bytes_ = 0;
}

}  // namespace lazy::detail::host
