#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <lazy_array/shape.hpp>

// Arrays of a few axes in the host's memory, for work that has no plan.
namespace lazy::detail::host {

inline constexpr std::size_t most_axes = 4;

/// A number for each axis. An array with fewer has the last places, so that it broadcasts as it is.
using axis_numbers = std::array<std::int64_t, most_axes>;

struct strided_array {
    std::byte* first;
    /// In bytes, and 0 along any axis of extent 1.
    axis_numbers strides;

    friend bool operator==(const strided_array&, const strided_array&) = default;
};

inline axis_numbers padded(const shape& extents) {
    axis_numbers all{1, 1, 1, 1};
    for (std::size_t axis = 0, rank = extents.size(); axis < rank; ++axis) all[most_axes - rank + axis] = extents[axis];
    return all;
}

inline std::int64_t elements_in(const axis_numbers& extents) {
    return extents[0] * extents[1] * extents[2] * extents[3];
}

/// Elements of `size` bytes in row-major order without gaps.
inline strided_array dense_array(std::byte* first, const axis_numbers& extents, std::size_t size) {
    strided_array made{first, {}};
    auto stride = static_cast<std::int64_t>(size);
    for (std::size_t axis = most_axes; axis-- > 0; stride *= extents[axis])
        made.strides[axis] = extents[axis] > 1 ? stride : 0;
    return made;
}

/// The two have no element in common. `from` may broadcast.
void copy_array(std::size_t size, const axis_numbers& extents, const strided_array& to, const strided_array& from);

/// An array of int32 or int64 that picks positions along one axis of another.
struct index_array {
    strided_array indices;
    std::size_t size;
    std::int64_t extent;
    std::int64_t stride;
};
/// Writes in row-major order the elements of `from`, each moved along the indexed axes. If `is_checked`, a negative
/// index counts from the end, and one out of range gives false. Otherwise indices are clamped.
bool gather_array(std::size_t size, const axis_numbers& extents, std::byte* to, const strided_array& from,
                  std::span<const index_array> picks, bool is_checked);

/// Memory for what a statement needs on the way. It is kept from one statement to the next.
class scratch_memory {
public:
    /// It lasts until `release`.
    std::byte* take(std::int64_t bytes);
    void release() noexcept;

private:
    struct alignas(64) cache_line {
        std::byte bytes[64];
    };
    struct block {
        std::unique_ptr<cache_line[]> lines;
        std::int64_t bytes = 0;
    };

    std::vector<block> blocks_;
    std::size_t taken_ = 0;
    std::int64_t bytes_ = 0;
};

}  // namespace lazy::detail::host
