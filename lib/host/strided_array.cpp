#include "lib/host/strided_array.hpp"

#include <bit>

#include "lib/core/host_tuning.hpp"
#include "lib/host/tiles.hpp"

namespace lazy::detail::host {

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
