#pragma once

#include "lib/algorithms/skeleton_call.hpp"
#include "lib/linalg/products.hpp"

// How the tiles of codegen/skeletons/product_tiles.cl are shaped for a product and a device.
namespace lazy::detail {

struct tile_shape {
    /// The work-items in a group, and how many warps high it is.
    int group, down;
    /// The elements of a work-item.
    int rows, columns;
};

/// A shape, as a device can run it.
struct product_tiles {
    /// `other_bytes` is the local memory that the kernel needs besides, for each work-item.
    product_tiles(const device_traits& device, type_id element, bool may_round, tile_shape wanted,
                  std::int64_t other_bytes = 0);

    std::int64_t height() const { return std::int64_t{8} * shape.down * shape.rows; }
    std::int64_t width() const { return std::int64_t{4} * (shape.group / 32 / shape.down) * shape.columns; }
    /// What the two stages take, and how many rows of the result they hold at once.
    std::int64_t local_elements() const { return 2 * (height() + width() + 2 * padding()) * depth; }
    std::int64_t slice_rows() const;
    std::int64_t padding() const { return uses_tensor_cores && type == type_id::float32 ? 8 : 4; }
    /// A call of a skeleton, with the options that describe these tiles.
    skeleton_call call(executor& place, std::string_view kernel) const;

    type_id type;
    bool uses_tensor_cores;
    tile_shape shape;
    /// The terms in a stage.
    int depth;
};

struct tiling {
    product_tiles tiles;
    /// The terms of a sum that one group takes.
    std::int64_t span;
};

/// The tiling that should be quickest. With `state_bytes`, the kernel folds rows, and so splits no sum.
tiling choose_tiling(executor& place, const product_size& size, type_id type, bool may_round,
                     std::int64_t state_bytes = 0);

}  // namespace lazy::detail
