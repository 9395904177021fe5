#pragma once

#include <functional>

#include "lib/linalg/products.hpp"

namespace lazy::detail {

/// Some rows of a stack of products: a range of one axis, at one position along each axis before it.
class row_block {
public:
    row_block(shape starts, shape extents) : starts_(std::move(starts)), extents_(std::move(extents)) {}

    /// The part of an array that goes with these rows. It broadcasts to the products, apart from its last axis.
    node_ref rows_of(const node_ref& array) const { return part_of(array, 1); }
    /// The right operands that these rows are multiplied with.
    node_ref matrices_of(const node_ref& stack) const { return part_of(stack, 2); }
    /// The next version of an array with all the rows, which has `value` in these.
    node_ref written(node_ref array, const node_ref& value) const;

private:
    node_ref part_of(node_ref array, std::size_t whole_axes) const;

    /// For each axis but the columns.
    shape starts_, extents_;
};

/// The results for all the rows of a product, from stored results for blocks of about `most_elements`. A result has the
/// axes of the product, with any number of columns.
node_list by_row_blocks(executor& place, const product_size& size, std::int64_t most_elements,
                        const std::function<node_list(const row_block&)>& results_for);

}  // namespace lazy::detail
