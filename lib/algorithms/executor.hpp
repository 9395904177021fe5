#pragma once

#include <array>
#include <span>
#include <variant>

#include "lib/core/device_traits.hpp"
#include "lib/core/libraries.hpp"
#include "lib/graph/axes.hpp"
#include "lib/graph/primitive.hpp"
#include "lib/graph/walk.hpp"

namespace lazy::detail {

/// The products of two stacks of one shape, whose matrices a BLAS can read where they lie.
struct blas_call {};
/// A factorisation of dense stacks.
struct lapack_call {
    std::string_view name;
    factorisation_attributes attributes;
};
/// A transform takes a dense array at the start of its buffer.
using library_call = std::variant<blas_call, lapack_call, transform_spec>;

/// What a primitive is lowered against. One kind of executor does the work on a device; another only notes it, and
/// its stored arrays have no data. A lowering cannot tell them apart. No call is made under `graph_mutex`.
class executor {
public:
    executor() = default;
    executor(const executor&) = delete;
    executor& operator=(const executor&) = delete;
    virtual ~executor() = default;

    virtual const device_traits& traits() const = 0;
    /// Whether all its work runs on the host, which sorts by other means than the kernels.
    virtual bool is_host() const { return false; }
    /// Gives `holds`, a fact about sizes by which the lowering picks its kernels. Prewarming also goes on as if it
    /// were the other way, so that the kernels for all sizes are built. `choice` names the question.
    virtual bool by_size(std::string_view /*choice*/, bool holds) { return holds; }

    /// A stored row-major array that is not initialised,
    virtual node_ref allocate(dtype type, const shape& extents) = 0;
    /// and one of zeros, of a type of at least 4 bytes.
    virtual node_ref allocate_zeros(type_id type, std::int64_t count) = 0;

    /// Plans the roots together, and queues the work. A root is a `step`, or an expression, which becomes stored.
    virtual void launch(const node_list& roots, keep_held policy) = 0;
    /// Queues another library's work on stored inputs, and gives its dense results.
    virtual node_list call(const library_call& wanted, const node_list& inputs,
                           std::span<const result_spec> results) = 0;

    /// Waits for a dense stored array, and copies it to `bytes`. Those come filled with the *dry value*, which stays
    /// if there are no data: a value with which the lowering goes on to launch every kernel that it might.
    virtual void read(const node_ref& stored, std::span<std::byte> bytes) = 0;
};

/// `value` stored, and copied if need be so that it lies in row-major order without gaps.
node_ref store_dense(executor& place, node_ref value);
/// `value` stored. A view that only rearranges an array becomes strides over that array, not a copy.
node_ref store_without_copying(executor& place, const node_ref& value);

/// Computes 0-d nodes together, and waits for them as `T`.
template <class T, std::size_t N>
std::array<T, N> read_scalars(executor& place, const node_ref (&values)[N], std::array<T, N> dry) {
    node_list converted;
    for (const node_ref& each : values) converted.push_back(make_cast(each, id_of<T>()));
    place.launch(converted, keep_held::none);
    for (std::size_t i = 0; i < N; ++i) place.read(converted[i], std::as_writable_bytes(std::span(&dry[i], 1)));
    return dry;
}

}  // namespace lazy::detail
