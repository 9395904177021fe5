#pragma once

#include <functional>
#include <optional>

#include "lib/algorithms/executor.hpp"

// Products of stacks of matrices. The operands have one type, at least two axes each, and extents that fit together.
namespace lazy::detail {

struct product_size {
    product_size(const node& a, const node& b)
        : batch(broadcast_shapes(leading(a.extents, 2), leading(b.extents, 2))),
          rows(a.extents[a.extents.size() - 2]),
          columns(b.extents.back()),
          depth(a.extents.back()) {}

    std::int64_t count() const { return batch.elements(); }
    double terms_each() const { return static_cast<double>(rows * columns) * static_cast<double>(depth); }
    double terms() const { return terms_each() * static_cast<double>(count()); }
    shape extents() const { return with_columns(columns); }
    shape with_columns(std::int64_t others) const { return joined(batch, {rows, others}); }

    shape batch;
    std::int64_t rows, columns, depth;
};

/// Whether a product is worth a node of its own. It depends on no device, but the host's own reduction is slow.
bool is_large_product(const node& a, const node& b, bool is_for_host);
/// The multiplications of a job, if it is one of products.
std::optional<double> terms_of_products(const primitive_job& job);

/// Whether the executor multiplies in tiles, with kernels of our own.
bool multiplies_in_tiles(const executor& place, const product_size& size);
/// The product in the way that suits the executor, with any `extents` of its size. It is stored unless it is a
/// reduction. `multiply` is the function of `product_attributes`.
node_ref product_of(executor& place, const node_ref& a, const node_ref& b, const node_list& multiply,
                    const shape& extents);

/// An elementwise expression of parameters, with `change` of each array that it reads, and `arguments`, if there are
/// any, in place of the parameters.
node_ref with_arrays(const node_ref& expression, const std::function<node_ref(const node_ref&)>& change,
                     const node_list& arguments = {});
/// The same, for arrays that broadcast to `from`, which has as many elements as `to`.
node_ref with_reshaped_arrays(const node_ref& expression, const shape& from, const shape& to);

}  // namespace lazy::detail
