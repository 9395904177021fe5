#pragma once

#include <initializer_list>
#include <string_view>

#include "lib/core/memory_notes.hpp"
#include "lib/graph/node.hpp"

namespace lazy::detail {

/// The place for a `memory_note` on the values of some expressions. Any expressions that do the same to the same memory
/// share it. It stays empty if the values could change unseen, as in borrowed memory, or if they take more than plain
/// work on stored arrays. Make it without `graph_mutex`.
class note_place {
public:
    /// `topic` and `numbers` say what the note is about.
    note_place(std::string_view topic, const node_list& values, std::initializer_list<std::int64_t> numbers = {});

    bool can_keep() const { return !key_.sources.empty(); }
    /// Both are empty if there is no note.
    const std::vector<std::int64_t>& numbers() const { return found_.numbers; }
    node_list arrays() const;

    /// The arrays are stored, real and dense, with one axis, and nothing writes them afterwards.
    void keep(std::vector<std::int64_t> numbers, const node_list& arrays = {}) const;

private:
    note_key key_;
    memory_note found_;
};

}  // namespace lazy::detail
