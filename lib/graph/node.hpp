#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <lazy_array/detail/op_table.hpp>
#include <lazy_array/dtype.hpp>
#include <lazy_array/scalar.hpp>
#include <lazy_array/shape.hpp>

#include "lib/core/origin.hpp"

namespace lazy::detail {

class storage;
class primitive_call;
struct step_form;

/// What a node is, and what its `numbers` and `inputs` then mean. Inputs broadcast to the node's shape unless noted.
/// Only `stored`, `pack`, `masked`, `primitive` and `update` nodes can have a compound type.
enum class node_kind : std::uint8_t {
    /// In `memory`. Numbers: the byte offset, then a byte stride for each axis.
    stored,
    /// Every element is `bits`, which kernels get as an argument.
    constant,
    /// Every element is the bits in numbers[0], which are part of the kernel's source.
    literal,
    /// One axis, counting from 0.
    position,
    /// `operation` of the inputs.
    elementwise,
    /// The input converted.
    cast,
    /// `text`, spelled as in the op table, of the inputs. Numbers: its cost.
    call,
    /// Numbers: an `index_map` from this node's coordinates to the input's.
    view,
    /// A view that may reach past its input, where its values are arbitrary but safe to compute.
    overhang,
    /// inputs[0], with a box of it replaced by inputs[1]; see `patch.hpp`.
    patch,
    /// The input's elements in row-major order.
    reshape,
    /// Inputs: a source, then index arrays. Numbers: whether a bad index is an error rather than clamped; then for
    /// each source axis the axis of this node that it follows, or minus the input that indexes it.
    gather,
    /// One result of a reduction; see `reduce_fields`.
    reduce,
    /// A 0-d argument of a reduction's functions. Numbers: its position.
    parameter,
    /// A 0-d part of the state of a loop. Numbers: how deep the loop is nested, and the part, or -1 for the counter.
    carried,
    /// One part of the final state of a loop; the numbers are as for `carried`. Inputs: the condition, each part's
    /// initial value, and each part's next value.
    loop,
    /// Leaf numbers[0] of the result of a user's OpenCL C function. `text` is from `foreign_text`.
    foreign,
    /// The 0-d address of the stored input's buffer, for a `foreign` node. Numbers: whether it is written.
    pointer,
    /// A compound value. Inputs: its leaves.
    pack,
    /// The parts of inputs[0] where the mask inputs[1] is true. The extent in place of the mask's axes is pending.
    masked,
    /// One result of `call`, an algorithm, product or transform that takes the inputs; see `primitive.hpp`.
    primitive,
    /// Runs the kernel of an algorithm; `form` says which, and what the inputs are. Numbers: for each launch, its
    /// groups and then the form's numbers. Its extents bound every position. Only ever a root.
    step,
    /// The next version of inputs[0], with one region replaced; see `update.hpp`.
    update,
    /// Leaf numbers[0] of a compound `primitive` or `update`, which is stored before the leaf is read.
    leaf,
};

/// Positions in a `reduce` node's numbers. With no state, it folds its one input with `operation`, from the
/// bits in `identity`. Otherwise its
/// inputs are the elements, then for each part of the state its identity, its value after a step, and its value
/// after a merge. Parameters number the state first, then the elements or the state merged in.
struct reduce_fields {
    enum : std::size_t { axes, elements, state, result, ordered, identity };
};

/// The bits of `node::open`.
inline constexpr std::uint8_t open_parameter = 1;
constexpr std::uint8_t open_loop(int level) { return static_cast<std::uint8_t>(2 << level); }
inline constexpr int deepest_loop = 4;

struct node;

/// A counted reference to a node.
class node_ref {
public:
    node_ref() = default;
    explicit node_ref(node* target) noexcept;
    node_ref(const node_ref& other) noexcept : node_ref(other.target_) {}
    node_ref(node_ref&& other) noexcept : target_(std::exchange(other.target_, nullptr)) {}
    node_ref& operator=(node_ref other) noexcept {
        std::swap(target_, other.target_);
        return *this;
    }
    ~node_ref() {
        if (target_ != nullptr) drop(target_);
    }

    /// Takes over a reference that is already counted.
    static node_ref adopt(node* target) noexcept {
        node_ref reference;
        reference.target_ = target;
        return reference;
    }
    /// Gives the reference up without counting it down.
    node* release() noexcept { return std::exchange(target_, nullptr); }

    node* get() const noexcept { return target_; }
    node* operator->() const noexcept { return target_; }
    node& operator*() const noexcept { return *target_; }
    explicit operator bool() const noexcept { return target_ != nullptr; }
    friend bool operator==(const node_ref&, const node_ref&) = default;

private:
    static void drop(node* target) noexcept;

    node* target_ = nullptr;
};

using node_list = small_vector<node_ref, 3>;
using number_list = small_vector<std::int64_t, 6>;

/// One value of the DAG. Under `graph_mutex`, a computed node becomes `stored` and drops its inputs, and an `update`
/// may become a `patch`. So without the lock, `inputs` may never be read, and `numbers` and `memory` only once it is
/// stored.
struct node {
    template <class Shape>
    node(node_kind initial, dtype element, Shape&& dimensions)
        : current_kind(initial), type(element), extents(std::forward<Shape>(dimensions)) {}

    static void* operator new(std::size_t bytes);
    static void operator delete(void* block) noexcept;

    node_kind kind() const noexcept { return current_kind.load(std::memory_order_acquire); }
    bool is_stored() const noexcept { return kind() == node_kind::stored; }
    std::int64_t bytes() const noexcept { return extents.elements() * static_cast<std::int64_t>(type.itemsize()); }

    std::atomic<std::uint32_t> references{1};
    std::atomic<node_kind> current_kind;
    op operation = op::positive;
    bool fast_math = false;
    /// Not 0 if it depends on a `parameter` or on the state of a loop around it, and so has no value to store.
    std::uint8_t open = 0;
    /// Whether an index or a value on the way to it is checked on the device, so that reading it may raise.
    bool may_fault = false;
    /// Whether it is computed from memory that the user can write or free.
    bool reads_shared = false;
    /// Whether it is computed from memory that is not `is_from_host`.
    bool reads_device = false;
    /// Whether a list in `pending.hpp` refers to it, and whether one is filed under it.
    bool is_listed = false;
    std::atomic<bool> has_listed_readers{false};
    /// Whether a write made it the next version of an array; see `list_version`.
    std::atomic<bool> is_version{false};
    dtype type;
    shape extents;
    node_list inputs;
    number_list numbers;
    std::uint64_t bits = 0;
    /// For a constant, the number that a compiled function takes its bits from at each call.
    symbol source = 0;
    /// If not 0, every element is known to be an index below this, and needs no check.
    std::int64_t index_bound = 0;
    /// From `intern_text`.
    const std::string* text = nullptr;
    /// From `intern_form`.
    const step_form* form = nullptr;
    std::shared_ptr<storage> memory;
    std::shared_ptr<primitive_call> call;
    /// The label and the source line that it was written under, or null. It never changes, so it needs no lock.
    const origin* written_at = current_origin;
    /// Counts the nodes that its thread has made, and wraps.
    std::uint32_t serial = ++nodes_made;

    /// As of construction, or of the last look at its growth: the longest chain of pending nodes that ends here,
    std::atomic<std::int32_t> depth{0};
    /// the depth up to which that look lets a loop of stencils grow, or 0,
    std::atomic<std::int32_t> allowed_depth{0};
    /// the bytes of the largest stored array below,
    std::int64_t largest_source = 0;
    /// and the bytes of all stored arrays below, counted once for each path to them.
    double source_bytes = 0;

    /// Under `graph_mutex`: whether an evaluation has computed this node without storing it,
    bool computed_through = false;
    /// and its place in the latest walk that reached it.
    std::uint32_t walk_position = 0;
    std::uint64_t walk_number = 0;
    /// Links the nodes that are being destroyed.
    node* next_dead = nullptr;
};

inline node_ref::node_ref(node* target) noexcept : target_(target) {
    if (target != nullptr) target->references.fetch_add(1, std::memory_order_relaxed);
}

/// Guards the change from pending to stored, and every walk of the graph.
std::mutex& graph_mutex();

/// The one lasting copy of `text`, so that texts compare by address.
const std::string* intern_text(std::string_view text);

/// A node with no inputs or numbers yet.
template <class Shape = shape>
node_ref make_node(node_kind kind, dtype type, Shape&& extents) {
    return node_ref::adopt(new node(kind, type, std::forward<Shape>(extents)));
}
/// Adds an input to a node that is still being built.
void add_input(node& target, node_ref input);
/// A stored node. `layout` is its byte offset, then its byte strides.
node_ref make_stored(std::shared_ptr<storage> memory, dtype type, shape extents, number_list layout);
/// The layout of elements that lie without gaps from the start of their memory.
number_list dense_layout(const shape& extents, std::size_t itemsize, order layout = order::row_major);
/// The memory that a stored array takes: less than its size if it is broadcast or its windows overlap.
inline std::int64_t bytes_spanned(dtype type, const shape& extents, const number_list& layout) {
    const auto itemsize = static_cast<std::int64_t>(type.itemsize());
    std::int64_t span = itemsize;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) span += std::abs(layout[axis + 1]) * (extents[axis] - 1);
    return std::min(span, extents.elements() * itemsize);
}
/// Whether a stored node's elements lie in row-major order without gaps, at any offset.
bool is_dense(const node& stored);
/// Makes a pending node stored. The caller holds `graph_mutex`.
void become_stored(node& target, std::shared_ptr<storage> memory, number_list layout);
/// Whether reading a node may raise an error that the device has found.
bool may_fault(const node& value);
/// A pending node's inputs, or nothing if it has become stored.
node_list inputs_of(const node& target);

/// Whether storing this many bytes would make an array far larger than those that it is computed from.
constexpr bool is_oversize(std::int64_t bytes, std::int64_t largest_source) {
    return bytes > (std::int64_t{64} << 20) && bytes / 8 > largest_source;
}

}  // namespace lazy::detail
