#include "lib/ops/ties.hpp"

#include "lib/graph/node.hpp"

namespace lazy::detail {

tie_ref::tie_ref(tie* target) noexcept : target_(target) { ++target->references_; }
tie_ref::~tie_ref() { tie::drop(target_); }

tie::state tie::current() const noexcept {
    if (owner_ != nullptr) return state::attached;
    if (part_) return state::forwarding;
    return orphan_ ? state::orphaned : state::cut;
}

handle* tie::array() noexcept {
    tie* last = this;
    while (last->current() == state::forwarding) last = last->part_->source.operator->();
    return last->current() == state::orphaned ? &*last->orphan_ : last->owner_;
}

void tie::abandon(node* last_value) noexcept {
    owner_ = nullptr;
    if (has_aliases()) orphan_.emplace(node_ref(last_value).release());
}

void tie::forward(part_path part) noexcept {
    owner_ = nullptr;
    ++part.source->aliases_;
    part_.emplace(std::move(part));
}

void tie::drop(tie* target) noexcept {
    // A loop, since a program that keeps moving one array into another can make a long chain of forwarding ties.
    while (target != nullptr && target->references_.fetch_sub(1) == 1) {
        tie* const next = target->part_ ? target->part_->source.release() : nullptr;
        if (next != nullptr) --next->aliases_;
        delete target;
        target = next;
    }
}

}  // namespace lazy::detail
