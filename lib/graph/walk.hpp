#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "lib/core/structural_key.hpp"
#include "lib/graph/flat_graph.hpp"

namespace lazy::detail {

struct long_extents;

/// Which pending arrays that the user still holds an evaluation stores beside its roots.
enum class keep_held {
    none,
    /// Versions, totals of large arrays, and those with work in them that an earlier evaluation has already done.
    when_repeated,
    all,
};

/// The nodes below some roots, each once, inputs first. It holds no references, so it is valid only while
/// `graph_mutex` is held. It can be run again without allocating.
class walk {
public:
    struct entry {
        node* target;
        /// References from other nodes of the walk.
        std::uint32_t uses = 0;
        int buffer = -1;
        bool is_root = false;
        bool repeats_work = false;
        /// Whether something can still reach it once the roots are stored.
        bool survives = false;
    };

    struct buffer_entry {
        const std::shared_ptr<storage>* memory;
        long nodes = 0;
        bool survives = false;
    };

    /// `owner`, if given, is a stored node that is walked too, and one reference to which does not count as holding it.
    void run(std::span<node* const> roots, keep_held policy, node* owner = nullptr);

    std::span<const entry> entries() const { return entries_; }
    std::span<const buffer_entry> buffers() const { return buffers_; }
    /// Whether nothing can read a buffer once the roots are stored, and it is not the user's.
    bool is_spent(std::size_t buffer) const { return spent_[buffer]; }
    bool has(const node& each) const { return each.walk_number == number_; }
    /// Whether a node is among the entries, and nothing can reach it once the roots are stored.
    bool uses_up(const node& each) const { return has(each) && !entries_[each.walk_position].survives; }
    /// A write with no other below it, or null.
    node* first_write() const { return first_write_; }
    /// A `primitive` or `leaf` node with no other below it, or null.
    node* first_deferred() const { return first_deferred_; }

    /// Appends what `flatten` gives, as words: its offsets to their own list, and the rest to the key. Given
    /// `stretched`, that takes the long extents.
    void describe(structural_key& key, std::vector<std::int64_t>& offsets, long_extents* stretched = nullptr) const;
    flat_graph flatten() const;

private:
    void collect(node* root);
    void choose_held(keep_held policy);
    void number_buffers();

    struct frame {
        node* target;
        std::size_t next_input;
    };

    std::uint64_t number_ = 0;
    std::vector<entry> entries_;
    std::vector<buffer_entry> buffers_;
    std::vector<frame> stack_;
    std::vector<bool> spent_;
    node* first_deferred_ = nullptr;
    node* first_write_ = nullptr;
};

}  // namespace lazy::detail
