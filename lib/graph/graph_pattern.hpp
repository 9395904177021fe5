#pragma once

#include <span>
#include <vector>

#include "lib/core/symbols.hpp"
#include "lib/graph/deferred_work.hpp"
#include "lib/graph/primitive.hpp"

namespace lazy::detail {

/// A traced graph, from which the same graph can be made for other arrays and numbers. It copies nodes field by field,
/// and so knows few of their kinds.
class graph_pattern {
public:
    struct instance {
        node_list outputs;
        /// Nothing has been queued or evaluated yet.
        std::vector<deferred_work> work;
    };

    /// `stand_ins` are stored, each in memory of its own. Any other stored node below the outputs is captured.
    /// Work that no output needs is left out. Call it without `graph_mutex`.
    graph_pattern(const node_list& stand_ins, const node_list& outputs, std::span<const deferred_work> work,
                  const symbol_table& numbers);

    /// `arguments` are stored, with the types, shapes and strides of the stand-ins.
    instance instantiate(std::span<const node_ref> arguments, std::span<const scalar> numbers) const;

    /// Stored nodes. Each may be replaced by one with the same values.
    std::span<node_ref> captured() { return captured_; }
    std::span<const node_ref> captured() const { return captured_; }
    bool reads(std::size_t argument) const { return is_read_[argument]; }
    bool has_primitives() const { return !calls_.empty(); }
    bool has_writes() const;
    /// Whether the user's OpenCL C is given an argument's buffer, and so needs the argument at the same offset.
    bool needs_same_offsets() const { return needs_same_offsets_; }

    /// Whether a stored node is one that an instance reads an argument through, rather than a result in its memory.
    static bool is_argument(const node& stored) { return stored.source == argument_mark; }

private:
    static constexpr symbol argument_mark = ~symbol{0};

    enum class binding : std::uint8_t { none, argument, captured, number, call };

    struct entry {
        /// Without inputs or memory. An argument's offset counts from that of its stand-in.
        node_ref model;
        small_vector<std::uint32_t, 3> inputs = {};
        binding bound = binding::none;
        std::size_t position = 0;
        bool is_small_result = false;
    };

    struct work_item {
        small_vector<std::uint32_t, 3> roots;
        bool is_write;
        keep_held policy;
    };

    void add_stored(node& stored, const node_list& stand_ins);
    void add_pending(const node& pending, const symbol_table& numbers, std::vector<const primitive_call*>& calls);

    std::vector<entry> entries_;
    std::vector<node_ref> captured_;
    /// With null operands.
    std::vector<primitive_job> calls_;
    std::vector<std::uint32_t> outputs_;
    std::vector<work_item> work_;
    std::vector<bool> is_read_;
    bool needs_same_offsets_ = false;
};

}  // namespace lazy::detail
