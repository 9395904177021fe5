#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "lib/graph/address_table.hpp"
#include "lib/graph/pending.hpp"

namespace lazy::detail {

/// Lists of nodes that hold no references, and that a node joins and leaves in constant time.
class weak_lists {
public:
    /// There is one list for each kind and source. A source is a thread for writes and versions, and else the address
    /// of a storage or a node.
    struct name {
        list_kind kind;
        std::uintptr_t source;
    };

    /// A list is in the order of its nodes' serials.
    std::uint64_t next_serial() { return ++serials_; }
    void add(name list, node& target, std::uint64_t serial);
    void add(name list, node& target) { add(list, target, next_serial()); }
    void remove(const node& target, std::optional<list_kind> kind) noexcept;
    /// The source of the list of this kind that a node is in, or 0.
    std::uintptr_t source_of(const node& target, list_kind kind) const;

    /// Calls `visit` with each node of a list, in order, while it returns true. It may remove the node that it is
    /// given.
    template <class Visit>
    void for_each(name list, const Visit& visit) const {
        follow(list, &link::later, visit);
    }
    template <class Visit>
    void for_each_backwards(name list, const Visit& visit) const {
        follow(list, &link::earlier, visit);
    }

private:
    /// A list is a ring of these, in which one has no target.
    struct link {
        node* target;
        name list;
        std::uint64_t serial;
        link* earlier;
        link* later;
        /// The target's place in another list, or the next spare link.
        link* other;
    };

    static std::uintptr_t key_of(name list) { return (list.source << 2 | static_cast<std::uintptr_t>(list.kind)) + 1; }
    static std::uintptr_t key_of(const node& target) { return reinterpret_cast<std::uintptr_t>(&target); }

    template <class Visit>
    void follow(name list, link* link::*way, const Visit& visit) const {
        const link* const ring = rings_.find(key_of(list));
        for (const link* each = ring != nullptr ? ring->*way : nullptr; each != ring;) {
            if (!visit(*std::exchange(each, each->*way)->target)) return;
        }
    }
    link* new_link(node* target, name list, std::uint64_t serial) noexcept;
    void discard(link* unwanted) noexcept;

    std::uint64_t serials_ = 0;
    address_table<link> rings_;
    /// The first of each node's links.
    address_table<link> places_;
    std::deque<link> links_;
    link* spare_ = nullptr;
};

}  // namespace lazy::detail
