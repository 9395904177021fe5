// The states of a handle, and the transitions between them. docs/architecture.md draws both under the same names.
#include "lib/ops/handles.hpp"

#include <fmt/format.h>

#include "lib/exec/evaluate.hpp"
#include "lib/exec/growth.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/graph/deferred_work.hpp"
#include "lib/graph/parts.hpp"
#include "lib/ops/masks.hpp"
#include "lib/ops/trace_session.hpp"

namespace lazy::detail {
namespace {

enum class handle_state : std::uint8_t {
    /// Moved from. It can only be assigned to or destroyed.
    empty,
    /// Holds a node, which no alias shows. It has a tie once it has been indexed.
    plain,
    /// Holds a node, and an attached tie that aliases read and write it through.
    aliased,
    /// Holds no node, but a forwarding tie to a part of another array.
    alias,
};

tie* tie_of(const handle& array) { return handle_access::tie_of(array).load(std::memory_order_acquire); }
tie* take_tie(handle& array) { return handle_access::tie_of(array).exchange(nullptr); }

handle_state state_of(const handle& array) {
    const tie* const link = tie_of(array);
    if (handle_access::raw(array) == nullptr)
        return link != nullptr && link->current() == tie::state::forwarding ? handle_state::alias : handle_state::empty;
    return link != nullptr && link->has_aliases() ? handle_state::aliased : handle_state::plain;
}

/// Gives an array that is no alias an attached tie, if it has none yet.
tie* attach(const handle& array) {
    tie* known = tie_of(array);
    if (known != nullptr) return known;
    // Threads may index one array at the same time.
    auto made = std::make_unique<tie>(const_cast<handle&>(array));
    return handle_access::tie_of(array).compare_exchange_strong(known, made.get()) ? made.release() : known;
}

/// From aliased to plain, leaving the value to the aliases; from alias to empty.
void detach(handle& array) noexcept {
    tie* const link = take_tie(array);
    if (link != nullptr && link->current() == tie::state::attached) link->abandon(handle_access::raw(array));
    tie::drop(link);
}

/// The parts of `source`, which is no alias, become parts of `target`, beside any that it has.
void hand_over(handle& source, handle& target) noexcept {
    tie* const link = take_tie(source);
    if (tie* const own = tie_of(target)) {
        link->forward({tie_ref(own), {}});
        tie::drop(link);
    } else {
        link->follow(target);
        handle_access::tie_of(target) = link;
    }
}

/// Whether the steps that aliases take from one value can be taken from the other.
bool has_same_parts(const node& old, const node* next) {
    return next != nullptr && next->kind() != node_kind::masked && next->type == old.type &&
           next->extents == old.extents;
}

/// Gives an array that is no alias another value. Its aliases stay if they can, and those of the value come along.
void rebind(handle& array, handle value) noexcept {
    node*& held = handle_access::raw(array);
    if (state_of(array) == handle_state::aliased && !has_same_parts(*held, handle_access::raw(value))) detach(array);
    if (state_of(value) == handle_state::aliased) hand_over(value, array);
    node_ref::adopt(std::exchange(held, std::exchange(handle_access::raw(value), nullptr)));
}

}  // namespace

const part_path* aliased_part(const handle& array) {
    const tie* const link = tie_of(array);
    return link != nullptr ? link->part() : nullptr;
}

node_ref peek(const handle& array) {
    if (node* const value = handle_access::raw(array)) return node_ref(value);
    const part_path* const part = aliased_part(array);
    if (part == nullptr) throw value_error("the array has been moved from");
    handle value = *part->source->array();
    for (const access_step& step : part->steps) value = read_part(std::move(value), step);
    return node_ref::adopt(std::exchange(handle_access::raw(value), nullptr));
}

node_ref peek(handle&& array) {
    if (state_of(array) != handle_state::plain) return peek(array);
    return node_ref::adopt(std::exchange(handle_access::raw(array), nullptr));
}

node_ref settle(node_ref value) {
    if (value->kind() == node_kind::masked) count_masked(*value);
    return value;
}

handle handle_of(node_ref value) {
    if (value->depth > deepest_graph) bound_growth(*value);
    list_if_small(*value);
    return handle(value.release());
}

handle::handle(const handle& other)
    : node_(other.node_ == nullptr && state_of(other) == handle_state::empty ? nullptr : peek(other).release()) {}

void handle::finish_move(handle& other) noexcept {
    if (aliased_part(other) != nullptr) {
        node_ = peek(other).release();
    } else {
        hand_over(other, *this);
    }
}

void handle::let_go() noexcept {
    if (tie_.load(std::memory_order_relaxed) != nullptr) detach(*this);
    node_ref::adopt(std::exchange(node_, nullptr));
}

// NOLINTNEXTLINE(performance-noexcept-move-constructor): assigning to an alias is a write, which may be refused.
handle& handle::operator=(handle&& other) & {
    if (this == &other) return *this;
    if (state_of(*this) == handle_state::alias) {
        // A copy, so that a write that is refused leaves `other` its value.
        write_whole(*this, other);
        return *this;
    }
    if (is_tracing_function()) note_assignment(*this);
    rebind(*this, std::move(other));
    if (node_ != nullptr) bound_growth(*node_);
    return *this;
}

void release(handle& array) {
    handle nothing = no_elements(array.dtype());
    detach(array);
    array = std::move(nothing);
}

dtype handle::dtype() const { return node_ != nullptr ? node_->type : peek(*this)->type; }

shape handle::shape() const {
    if (node_ != nullptr && node_->kind() != node_kind::masked) return node_->extents;
    return node_of(*this)->extents;
}

int handle::ndim() const { return static_cast<int>(peek(*this)->extents.size()); }

shape handle::strides() const {
    const node_ref value = shown_memory(node_of(*this));
    if (!value->is_stored()) return dense_strides(value->extents, value->type.itemsize());
    return as_stored(*value).strides;
}

bool handle::is_evaluated() const { return stored_form(peek(*this))->is_stored(); }

part_path path_to(const handle& array) {
    const part_path* const part = aliased_part(array);
    return part != nullptr ? *part : part_path{tie_ref(attach(array)), {}};
}

part_ref path_from(const handle& source, access_step step) {
    auto path = std::make_shared<part_path>(path_to(source));
    path->steps.push_back(std::move(step));
    return path;
}

part_ref path_from(const part_ref& parent, access_step step) {
    auto path = std::make_shared<part_path>(*parent);
    path->steps.push_back(std::move(step));
    return path;
}

tie* make_alias(part_path part) { return new tie(std::move(part)); }

tie* make_alias(handle& source, access_step step) {
    // Reading the part checks the step now, and fixes the source's extents.
    read_part(handle_of(node_of(source)), step);
    part_path part = path_to(source);
    part.steps.push_back(std::move(step));
    return make_alias(std::move(part));
}

tie* copy_alias(const handle& alias) {
    return state_of(alias) == handle_state::empty ? nullptr : make_alias(path_to(alias));
}

void move_alias(handle& alias, handle& blank) noexcept {
    handle_access::raw(blank) = std::exchange(handle_access::raw(alias), nullptr);
    if (aliased_part(alias) != nullptr) {
        adopt_alias(blank, take_tie(alias));
    } else if (tie_of(alias) != nullptr) {
        hand_over(alias, blank);
    }
}

void adopt_alias(handle& blank, tie* part) noexcept { handle_access::tie_of(blank) = part; }

void swap_values(handle& first, handle& second) {
    if (first.shape() != second.shape() || first.dtype() != second.dtype()) {
        throw shape_error(fmt::format("swap: aliases of {} {} and {} {} cannot hold each other's values",
                                      first.dtype().name(), to_string(first.shape()), second.dtype().name(),
                                      to_string(second.shape())));
    }
    handle kept = first;
    write_whole(first, second);
    write_whole(second, std::move(kept));
}

}  // namespace lazy::detail
