// A user's function is called once, with parameters that stand for single elements, and is then applied to arrays.
#include "lib/ops/tracing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "lib/core/leaves.hpp"
#include "lib/graph/primitive.hpp"
#include "lib/ops/handles.hpp"
#include "lib/ops/masks.hpp"
#include "lib/trace/batch.hpp"
#include "lib/trace/guards.hpp"
#include "lib/trace/loops.hpp"

namespace lazy::detail {
namespace {

thread_local trace_scope* innermost_trace = nullptr;

node_list nodes_of(std::span<const any_array> arrays) {
    node_list nodes;
    for (const any_array& each : arrays) nodes.push_back(node_of(each));
    return nodes;
}

node_list all_leaves(const node_list& values) {
    node_list leaves;
    for (const node_ref& each : values) leaves.append(leaves_of(each));
    return leaves;
}

/// Parameters are told apart by their addresses, since those of an operator inside another have the same numbers.
class own_parameters {
public:
    explicit own_parameters(std::span<const any_array> parameters) : leaves_(all_leaves(nodes_of(parameters))) {}

    bool operator()(const node& parameter) const {
        const std::size_t position = as_parameter(parameter).position;
        return position < leaves_.size() && leaves_[position].get() == &parameter;
    }

    node_list bind(const node_list& roots, const node_list& arguments) const {
        const node_list values = all_leaves(arguments);
        return batch(
            roots, [&](const node& each) { return (*this)(each) ? values[as_parameter(each).position] : node_ref(); });
    }

private:
    node_list leaves_;
};

node_list single_elements(std::span<const any_array> results) {
    for (const any_array& each : results) {
        if (each.ndim() == 0) continue;
        throw shape_error(fmt::format(
            "an operator gives one element, not shape {}; index or reduce an array that it captures, or pass it as an "
            "argument",
            to_string(peek(each)->extents)));
    }
    return nodes_of(results);
}

/// If the arguments are all pending under one mask, and the function can do no harm to the elements that it leaves
/// out, puts the unselected values in `unselected` and gives the mask.
node_ref shared_mask(std::span<const any_array> arguments, const node_list& results, node_list& unselected) {
    node_ref mask;
    for (const any_array& each : arguments) {
        const std::optional<masked_parts> parts = element_mask(*peek(each));
        if (parts ? mask && mask != parts->mask : each.ndim() > 0) return {};
        if (parts) mask = parts->mask;
        unselected.push_back(parts ? parts->values : peek(each));
    }
    const auto is_harmless = [](const node* each) {
        const node_kind kind = each->kind();
        return kind != node_kind::gather && kind != node_kind::loop && kind != node_kind::foreign &&
               kind != node_kind::reduce;
    };
    return mask && std::ranges::all_of(dependents(results, open_parameter), is_harmless) ? mask : node_ref();
}

shape common_shape(std::string_view name, const node_list& values) {
    shape extents;
    for (const node_ref& each : values) broadcast_into(name, extents, each->extents);
    return extents;
}

std::vector<std::byte> bytes_of(node& value) {
    std::vector<std::byte> bytes(value.bytes());
    read_bytes(handle_of(node_ref(&value)), bytes);
    return bytes;
}

}  // namespace

/// The traces that this thread is in.
struct trace_stack {
    static node_ref once_for_each_element(std::string_view name, node_list operands,
                                          const std::function<node_ref(const node_list&, const shape&)>& run) {
        std::vector<std::pair<element_trace*, shape>> levels;
        shape extents = common_shape(name, operands);
        for (trace_scope* scope = innermost_trace; scope != nullptr; scope = scope->outer_) {
            if (scope->kind_ != trace_scope::purpose::elements) {
                throw value_error(fmt::format(
                    "{}: a function with writable state runs once for each element, so it cannot combine, compare "
                    "or be in a loop",
                    name));
            }
            auto& trace = static_cast<element_trace&>(*scope);
            levels.emplace_back(&trace, extents);
            const own_parameters own(trace.elements_);
            const node_list arguments = nodes_of(trace.arguments_);
            const node_list batched = own.bind(checked_body(operands, open_parameter, own), arguments);
            for (std::size_t i = 0; i < operands.size(); ++i)
                operands[i] = with_own_rank(batched[i], operands[i]->extents.size(), extents.size());
            extents = batch_of(trace);
            extents.append(levels.back().second);
        }
        check_shape(name, extents, sizeof(std::int64_t));
        node_ref result = run(operands, extents);
        for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
            element_trace& trace = *level->first;
            std::size_t position = all_leaves(nodes_of(trace.elements_)).size();
            node_list leaves = leaves_of(parameter_of(result->type, position));
            for (node_ref& leaf : leaves) leaf->extents = level->second;
            trace.arguments_.push_back(array_of(result));
            result = make_pack(result->type, std::move(leaves));
            trace.elements_.push_back(array_of(result));
        }
        return result;
    }

    /// The shape that the arguments have in common, apart from the axes that their elements have.
    static shape batch_of(const element_trace& trace) {
        shape extents;
        for (std::size_t i = 0; i < trace.arguments_.size(); ++i) {
            shape whole = trace.arguments_[i].shape();
            whole.resize(whole.size() - trace.elements_[i].ndim());
            broadcast_into("operator", extents, whole);
        }
        return extents;
    }
};

trace_scope::trace_scope(purpose kind)
    : outer_(std::exchange(innermost_trace, this)),
      kind_(kind),
      loop_depth_((outer_ != nullptr ? outer_->loop_depth_ : 0) + (kind == purpose::loop ? 1 : 0)) {}

trace_scope::~trace_scope() { innermost_trace = outer_; }

void refuse_while_tracing(std::string_view name) {
    if (innermost_trace == nullptr) return;
    throw value_error(fmt::format(
        "{}: an operator or a loop's body is traced once, so all its elements and rounds would get the same numbers; "
        "draw an array outside it, and pass or index that",
        name));
}

node_ref once_for_each_element(std::string_view name, node_list operands,
                               const std::function<node_ref(const node_list&, const shape&)>& run) {
    return trace_stack::once_for_each_element(name, std::move(operands), run);
}

node_ref parameter_of(dtype type, std::size_t& position) {
    node_list leaves;
    for (const leaf part : leaves_of(type)) leaves.push_back(make_parameter(position++, part.type));
    return make_pack(type, std::move(leaves));
}

node_list checked_body(const node_list& results, std::uint8_t bits, const is_variable& selects) {
    const std::vector<node*> order = dependents(results, bits, selects);
    for (const node* each : order) {
        if (each->kind() != node_kind::primitive) continue;
        throw type_error(fmt::format(
            "{}: it cannot depend on an element of an operator or on the state of a loop; apply it to the whole array "
            "outside, and index its result",
            each->call->name()));
    }
    return guard_branches(results, order);
}

function_trace::function_trace(std::span<const dtype> types) : trace_scope(purpose::function) {
    std::size_t position = 0;
    for (const dtype type : types) parameters_.push_back(array_of(parameter_of(type, position)));
}

traced_function function_trace::finish(const any_array& result) const {
    const node_list roots = single_elements({&result, 1});
    const own_parameters own(parameters_);
    const bool has_others =
        (roots[0]->open & ~open_parameter) != 0 || !dependents(roots, open_parameter, std::not_fn(own)).empty();
    if (has_others) {
        throw value_error(
            "an operator that combines or compares cannot capture an element of another operator, or the state of a "
            "loop");
    }
    const node_list body = reductions_as_loops(checked_body(roots, open_parameter), open_parameter, loop_depth());
    return {parameters_, array_of(body[0])};
}

element_trace::element_trace(std::vector<any_array> arguments)
    : trace_scope(purpose::elements), arguments_(std::move(arguments)) {
    std::size_t position = 0;
    for (const any_array& each : arguments_) elements_.push_back(array_of(parameter_of(each.dtype(), position)));
}

std::vector<any_array> element_trace::finish(std::span<const any_array> results) const {
    const own_parameters own(elements_);
    const node_list body = checked_body(single_elements(results), open_parameter, own);
    node_list arguments;
    const node_ref mask = shared_mask(arguments_, body, arguments);
    if (!mask) arguments = nodes_of(arguments_);
    const shape extents = mask ? mask->extents : trace_stack::batch_of(*this);
    std::vector<any_array> arrays;
    for (node_ref& each : own.bind(body, arguments)) {
        check_shape("operator", extents, each->type.itemsize());
        each = make_broadcast(std::move(each), extents);
        arrays.push_back(array_of(mask ? make_masked(std::move(each), mask) : std::move(each)));
    }
    return arrays;
}

any_array apply_traced(const traced_function& function, std::span<const any_array> arguments) {
    const node_list results = own_parameters(function.parameters).bind({node_of(function.result)}, nodes_of(arguments));
    small_vector<const handle*, 4> all;
    for (const any_array& each : arguments) all.push_back(&each);
    return {unchecked, broadcast_with(handle_of(results[0]), all)};
}

handle broadcast_with(handle result, std::span<const handle* const> arguments) {
    // A result whose extent is pending has it from all its arguments.
    if (peek(result)->kind() == node_kind::masked && arguments.size() == 1) return result;
    shape extents = result.shape();
    for (const handle* each : arguments) broadcast_into("operator", extents, each->shape());
    check_shape("operator", extents, result.dtype().itemsize());
    return handle_of(make_broadcast(node_of(std::move(result)), extents));
}

bool is_same_trace(const any_array& first, const any_array& second) {
    std::vector<std::pair<node_ref, node_ref>> pairs{{node_of(first), node_of(second)}};
    std::set<std::pair<const node*, const node*>> seen;
    for (std::size_t next = 0; next < pairs.size(); ++next) {
        node& a = *pairs[next].first;
        node& b = *pairs[next].second;
        if (&a == &b || !seen.emplace(&a, &b).second) continue;
        if (a.type != b.type || a.extents != b.extents || a.open != b.open) return false;
        std::unique_lock lock(graph_mutex());
        const bool is_opaque =
            a.is_stored() || b.is_stored() || a.kind() == node_kind::primitive || a.kind() == node_kind::leaf;
        if (is_opaque && a.memory == b.memory && a.is_stored() && a.numbers == b.numbers) continue;
        if (is_opaque && a.open == 0) {
            lock.unlock();
            if (bytes_of(a) != bytes_of(b)) return false;
            continue;
        }
        if (a.kind() != b.kind() || a.operation != b.operation || a.numbers != b.numbers || a.bits != b.bits ||
            a.source != b.source || a.text != b.text || a.inputs.size() != b.inputs.size())
            return false;
        for (std::size_t i = 0; i < a.inputs.size(); ++i) pairs.emplace_back(a.inputs[i], b.inputs[i]);
    }
    return true;
}

}  // namespace lazy::detail
