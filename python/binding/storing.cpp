#include "python/binding/storing.hpp"

#include <algorithm>
#include <vector>

#include <lazy_array/evaluation.hpp>

#include "lib/exec/evaluate.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/ops/handles.hpp"
#include "python/binding/memory_order.hpp"

namespace lazy::python {
namespace {

using namespace detail;

handle to_memory_order(handle array, const axis_order& order) {
    return order.empty() ? std::move(array) : transpose(std::move(array), order);
}

/// Whether evaluating the node decides its layout by itself, and a transpose above it would only add a copy.
bool has_own_layout(const node& value) {
    const node_kind kind = value.kind();
    return kind == node_kind::stored || kind == node_kind::update || kind == node_kind::primitive ||
           kind == node_kind::leaf || kind == node_kind::masked;
}

/// Gives a base the same values in another node, unless a thread has written to it since it held `expected`.
void substitute(nb::handle base, const node* expected, handle equal) {
    node*& held = handle_access::raw(await(base).value);
    if (held == expected) node_ref::adopt(std::exchange(held, peek(std::move(equal)).release()));
}

/// A base whose value is `shown`, a pending transpose of `memory`.
struct turned_base {
    nb::handle base;
    handle memory;
    node_ref shown;
};

}  // namespace

void store(std::span<PyObject* const> arrays) {
    std::vector<handle> roots;
    std::vector<turned_base> turned;
    for (PyObject* each : arrays) {
        const array_object& state = await(base_of(each));
        const node& value = *handle_access::raw(state.value);
        const auto is_same = [&](const turned_base& other) { return other.base.is(base_of(each)); };
        if (std::any_of(turned.begin(), turned.end(), is_same)) continue;
        if (state.order.empty() || has_own_layout(value) || may_block(state.value)) {
            roots.push_back(state.value);
            continue;
        }
        // The base lets go of its own node first, or the engine would keep what that needs for later.
        roots.push_back(to_memory_order(state.value, state.order));
        turned.push_back({base_of(each), roots.back(), peek(from_memory_order(roots.back(), state.order))});
        substitute(base_of(each), &value, handle_of(turned.back().shown));
    }
    without_gil([&] { lazy::eval(roots); });
    for (const turned_base& each : turned)
        substitute(each.base, each.shown.get(), from_memory_order(each.memory, state_of(each.base).order));
}

void store_in_own_order(nb::handle array) {
    PyObject* const base = base_of(array).ptr();
    if (state_of(base).order.empty()) return;
    const node& value = *handle_access::raw(await(base).value);
    if (value.open == 0 && !has_own_layout(value)) store({&base, 1});
}

std::optional<handle> memory_of(nb::handle base, bool may_move) {
    PyObject* const object = base.ptr();
    // Pending writes run before any part is read, whatever its size.
    if (may_move || peek(snapshot(base))->kind() == node_kind::update) store({&object, 1});
    const node_ref value = peek(snapshot(base));
    if (!value->is_stored() && !may_move) return std::nullopt;
    const axis_order& order = state_of(base).order;
    node_ref memory = without_gil([&] { return node_of(to_memory_order(handle_of(value), order)); });
    if (memory->is_stored() && is_dense(*memory)) return handle_of(std::move(memory));
    if (!may_move) return std::nullopt;
    memory = without_gil([&] { return evaluate_dense(std::move(memory)); });
    substitute(base, value.get(), from_memory_order(handle_of(memory), order));
    return handle_of(std::move(memory));
}

handle run_of_memory(const handle& memory, std::int64_t first, std::int64_t count) {
    const node_ref stored = peek(memory);
    const auto itemsize = static_cast<std::int64_t>(stored->type.itemsize());
    const stored_layout run{as_stored(*stored).offset + first * itemsize, itemsize};
    return handle_of(make_stored(stored->memory, stored->type, count, run));
}

handle from_memory_order(handle memory, const axis_order& order) {
    if (std::is_sorted(order.begin(), order.end())) return memory;
    normalize_axes("order", order, order.size());
    shape inverse = order;
    for (std::size_t place = 0; place < order.size(); ++place)
        inverse[normalize_axis("order", order[place], order.size())] = static_cast<std::int64_t>(place);
    return transpose(std::move(memory), inverse);
}

nb::object new_array_as_stored(handle value) {
    const spacing stored{value.shape(), value.strides(), static_cast<std::int64_t>(value.dtype().itemsize())};
    nb::object array = new_array(std::move(value));
    set_order(array, order_of_copy(stored, "K"));
    return array;
}

}  // namespace lazy::python
