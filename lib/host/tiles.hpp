#pragma once

#include <cstddef>
#include <cstdint>

// Moving elements of 1, 2, 4 or 8 bytes. Strides and positions count elements.
namespace lazy::detail::host {

/// The host computes this many elements at a time: enough to outweigh a call for each op, and few enough that an
/// expression's values stay in the first cache.
inline constexpr std::int64_t tile_elements = 512;

template <class Byte>
struct strided {
    Byte* first;
    std::int64_t row_stride;
    std::int64_t column_stride;
};

/// The two sides are the same elements, or have none in common.
void copy_tile(std::size_t size, strided<std::byte> to, strided<const std::byte> from, std::int64_t rows,
               std::int64_t columns);
void copy_dense(std::size_t size, std::byte* to, const std::byte* from, std::int64_t count);
/// `element` may be the first of `to`.
void fill(std::size_t size, std::byte* to, const void* element, std::int64_t count);
void gather(std::size_t size, std::byte* to, const std::byte* from, const std::int64_t* positions, std::int64_t count);
void scatter(std::size_t size, std::byte* to, const std::int64_t* positions, const std::byte* from, std::int64_t count);
/// Copies the elements whose flags are set, and gives their number.
std::int64_t compress(std::size_t size, std::byte* to, const std::byte* from, const std::byte* flags,
                      std::int64_t count);
/// Integers of 4 or 8 bytes as 64-bit ones, sign and all.
void widen(std::size_t size, std::int64_t* to, const std::byte* from, std::int64_t count);

}  // namespace lazy::detail::host
