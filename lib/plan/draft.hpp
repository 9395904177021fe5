#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "lib/plan/offset_symbols.hpp"

namespace lazy::detail {

/// A kernel with its extents and strides still in it as numbers, and its offsets as symbols. Buffers are the plan's
/// slots, and values come after their operands.
struct draft {
    shape extents;
    axis_set reduced = 0;
    std::vector<value> values;
    std::vector<store> stores;
    /// The values that the functions of an algorithm's kernel return.
    std::vector<int> returned;
    /// Whether the kernel must be the same one at every size, so that no extent, offset or long stride may shape it.
    bool is_general = false;
    bool has_wide_indices = false;
    /// Whether it must also be the same for every rank and layout of its operands.
    bool is_universal = false;
    store_gate gate = store_gate::none;
    offset_symbols* offsets = nullptr;

    /// Calls `visit` with every address and index.
    template <class Self, class Visit>
    static void for_each_place(Self& self, const Visit& visit) {
        for (auto& each : self.values) visit(each.place);
        for (auto& each : self.stores) visit(each.place);
    }
    int cost() const { return cost_of(values); }
};

/// The cost of the values that vary with any of `loops`, which leaves out what follows a reduction over them.
int cost_within(const draft& kernel, axis_set loops);

/// A load or a store.
struct access {
    const affine* place;
    int buffer;
    type_id type;
    bool is_store;
    bool is_guarded;
};
std::vector<access> accesses_of(const draft& kernel);

/// For each value that is used as an index, the most that it can be.
std::vector<std::int64_t> largest_indices(const draft& kernel);
interval reach_of(const affine& place, const draft& kernel, const std::vector<std::int64_t>& largest);
/// Whether `place` is a multiple of `lanes` wherever the variable of `loop` is 0.
bool is_aligned(const affine& place, const draft& kernel, std::size_t loop, int lanes);

/// Copies values from an unordered pool into a draft, each distinct one once.
class draft_builder {
public:
    draft_builder(const std::vector<value>& pool, draft& target) : pool_(pool), target_(target) {}

    void add(const store& pooled);
    void add_returned(int pooled) { target_.returned.push_back(import(pooled)); }

private:
    int import(int root);
    /// Turns an alias into a value of its own if its first operand does not need the others.
    void keep_unused(value& alias) const;
    affine import_place(const affine& place) const;
    /// Gives a load, an index or a quotient the terms of any earlier one with the same place.
    void unify_place(value& copy) const;

    const std::vector<value>& pool_;
    draft& target_;
    std::unordered_map<int, int> imported_;
    std::unordered_map<structural_key, int, structural_key::hash> numbers_;
};

}  // namespace lazy::detail
