#include "lib/graph/weak_lists.hpp"

namespace lazy::detail {

weak_lists::link* weak_lists::new_link(node* target, name list, std::uint64_t serial) noexcept {
    link* const made = std::exchange(spare_, spare_->other);
    *made = {target, list, serial, made, made, nullptr};
    return made;
}

void weak_lists::discard(link* unwanted) noexcept { unwanted->other = std::exchange(spare_, unwanted); }

void weak_lists::add(name list, node& target, std::uint64_t serial) {
    // All that can fail comes first.
    while (spare_ == nullptr || spare_->other == nullptr) discard(&links_.emplace_back());
    rings_.reserve();
    places_.reserve();
    link* ring = rings_.find(key_of(list));
    if (ring == nullptr) rings_.exchange(key_of(list), ring = new_link(nullptr, list, 0));
    link* const added = new_link(&target, list, serial);
    added->earlier = ring->earlier;
    while (added->earlier->serial > serial) added->earlier = added->earlier->earlier;
    added->later = std::exchange(added->earlier->later, added);
    added->later->earlier = added;
    added->other = places_.exchange(key_of(target), added);
}

void weak_lists::remove(const node& target, std::optional<list_kind> kind) noexcept {
    link* kept = nullptr;
    for (link* next = places_.take(key_of(target)); next != nullptr;) {
        link* const each = std::exchange(next, next->other);
        if (kind && each->list.kind != kind) {
            each->other = std::exchange(kept, each);
            continue;
        }
        each->earlier->later = each->later;
        each->later->earlier = each->earlier;
        if (each->earlier == each->later) discard(rings_.take(key_of(each->list)));
        discard(each);
    }
    if (kept != nullptr) places_.exchange(key_of(target), kept);
}

std::uintptr_t weak_lists::source_of(const node& target, list_kind kind) const {
    const link* each = places_.find(key_of(target));
    while (each != nullptr && each->list.kind != kind) each = each->other;
    return each != nullptr ? each->list.source : 0;
}

}  // namespace lazy::detail
