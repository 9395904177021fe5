#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "lib/graph/attributes.hpp"
#include "lib/graph/primitive_attributes.hpp"

// A primitive is an algorithm, product or transform that takes kernels of its own, or another library. Each of its
// results is a `primitive` node, whose inputs are the operands and then the functions. It runs when one of the results
// is first needed, before anything above it is planned.
namespace lazy::detail {

struct result_spec {
    dtype type;
    shape extents;
    /// False once nothing refers to it, so that it need not be computed.
    bool is_wanted = true;
};

/// All that a lowering needs to know.
struct primitive_job {
    /// The user's function, for messages.
    std::string name;
    primitive_attributes attributes;
    node_list operands = {};
    node_list functions = {};
    std::vector<result_spec> results = {};
    /// If given, the only result is this elementwise expression instead, broadcast. Parameter 0 is an element of the
    /// result.
    node_ref store = {};

    template <class Attributes>
    const Attributes& as() const {
        return std::get<Attributes>(attributes);
    }
    /// The operands, the functions and the store.
    node_list inputs() const;
    /// The same job on other nodes.
    primitive_job with_inputs(const node_list& others) const;
    /// How many of the operands, from the first on, are old versions of the results, which take their memory.
    std::size_t old_versions() const;
};

std::string_view name_of(const primitive_attributes& attributes);

/// What the nodes for the results of one primitive share.
class primitive_call {
public:
    explicit primitive_call(const primitive_job& job);

    const std::string& name() const { return outline_.name; }
    std::size_t operands() const { return operands_; }
    std::size_t old_versions() const { return outline_.old_versions(); }
    bool overwrites() const { return old_versions() > 0; }
    /// The job, given the inputs of one of the nodes.
    primitive_job job_on(const node_list& inputs) const;

    /// Held while it runs. A signal handler that runs meanwhile may need its result too.
    std::recursive_mutex running;
    /// Stored nodes, once it has run. Guarded by `graph_mutex`.
    node_list results;

private:
    friend node_list make_primitive(const primitive_job& job);

    /// Without nodes.
    primitive_job outline_;
    std::size_t operands_;
    /// If there are several results, each node owns the call through a share of its own, which ends with that node.
    std::vector<std::weak_ptr<const void>> shares_;
};

/// What a `primitive` node holds beside its `call`.
struct result_attributes {
    /// Among the primitive's results.
    std::size_t position = 0;

    number_list numbers() const { return {static_cast<std::int64_t>(position)}; }
};
result_attributes as_result(const any_node auto& each) { return {static_cast<std::size_t>(each.numbers[0])}; }

/// A node for each result. The job has no store.
node_list make_primitive(const primitive_job& job);

/// The next versions of `arrays`, with `values[i][j]` at the row-major position `positions[j]` of `arrays[i]`.
/// Positions are int32 or int64, in range, and there is at least one.
node_list make_scatter(const primitive_attributes& how, const node_list& arrays, node_ref positions,
                       const node_list& values, const node_list& functions = {});
inline node_ref make_scatter(node_ref old, node_ref positions, node_ref values, std::int64_t field_offset = 0) {
    return make_scatter(scatter_attributes{field_offset}, {std::move(old)}, std::move(positions),
                        {std::move(values)})[0];
}

}  // namespace lazy::detail
