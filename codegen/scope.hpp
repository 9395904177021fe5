#pragma once

#include <span>
#include <string>
#include <vector>

#include "codegen/kernel_spec.hpp"
#include "codegen/snippets.hpp"
#include "lib/core/cpu_tuning.hpp"

namespace lazy::detail {

/// What all the scopes of one kernel share.
struct kernel_context {
    kernel_context(const kernel_spec& kernel, const device_traits& traits)
        : spec(kernel),
          device(traits),
          snippets(traits),
          dependencies(loop_dependencies(kernel.values, axis_bit(kernel.kept_loops) - 1)) {}

    const kernel_spec& spec;
    device_traits device;
    prelude snippets;
    std::vector<axis_set> dependencies;
};

/// A block of OpenCL C, and the values that have a name in it. A copy is a nested block.
///
/// A value that varies with the lane loop is a vector, and any other a scalar. Bools are int masks: -1 for true in a
/// vector, as OpenCL's comparisons give, and 1 in a scalar. Vector code relies on `count`, the number of live lanes;
/// the lanes past it repeat the last live one, so that they hold nothing that could fault.
class scope {
public:
    /// Values that depend on any of `varying` have `lanes` lanes.
    scope(kernel_context& kernel, int lanes, axis_set varying)
        : kernel_(&kernel), lanes_(lanes), varying_(lanes > 1 ? varying : 0), names_(kernel.spec.values.size()) {}

    /// Gives a value that is already there its expression.
    void bind(int id, std::string expression) { names_[id] = std::move(expression); }
    bool has(int id) const { return !names_[id].empty(); }
    int lanes_of(int id) const { return (kernel_->dependencies[id] & varying_) != 0 ? lanes_ : 1; }

    /// Statements for all that `targets` need, is not here yet, and depends on no loops but `allowed`.
    std::string compute(std::span<const int> targets, axis_set allowed = ~axis_set{0});
    /// A computed value as an expression of 1 lane, or of this scope's.
    std::string at(int id, int lanes) const;
    /// The statement for a store whose value is computed.
    std::string write(const store& target);
    /// The statements that copy the current tile of a load aside, and that transpose eight rows of the copy, which
    /// the load then reads.
    std::pair<std::string, std::string> stage(int id, int most_rows);
    /// The statements that declare and that empty a spool, which `write` then uses; none unless the store is adjacent.
    std::pair<std::string, std::string> spool(const store& target);
    /// How many bytes ahead the CPU schedule's later loads prefetch; empty for not at all.
    void prefetch_by(std::string bytes) { ahead_ = std::move(bytes); }
    /// The distance between interleaved lanes, where that is known.
    void space_lanes(std::int64_t distance) { lane_distance_ = std::to_string(distance); }
    /// If `id` is a plain adjacent load, a statement that prefetches `elements` past the start of its row.
    std::string prefetch_row(int id, const std::string& elements);
    /// The scalar part of `place`: where its first lane is, if no value in it is a vector.
    std::string first_lane(const affine& place) const;

private:
    std::string expression(int id);
    std::string statements_for(int id);
    std::string loop(int id);
    std::string foreign_call(int id);
    /// `running` in the lanes for which the innermost loop goes on, and `otherwise` in the rest.
    std::string unless_finished(const std::string& running, const std::string& otherwise, type_id type);
    std::string apply(const value& computed, int lanes);
    std::string call(std::string_view spelling, const value& computed, type_id type, int lanes);
    std::string cast(const value& computed, int lanes);
    std::string load(int id);
    std::string load_along_lanes(int id, const term& part);
    std::string stored_text(const store& target, int lanes);
    std::string prefetches(const std::vector<int>& loads);
    std::string index(const value& computed, int lanes);

    std::string argument_name(std::int64_t number) const;
    /// The name of a load's buffer.
    std::string source_of(const value& loaded) const;
    std::string factor(const term& part) const;
    std::string every_lane(const affine& place, int lanes);
    const term* lane_term(const affine& place) const;
    std::string lane_step(const term& part) const;
    bool is_adjacent(const term& part) const;
    bool gathers(const affine& place) const;

    kernel_context* kernel_;
    int lanes_;
    axis_set varying_;
    /// The dependency bits of the user's loops around this block, and the mask of the lanes still in them, if any.
    axis_set open_loops_ = 0;
    std::string running_;
    std::vector<int> staged_;
    std::vector<const store*> spooled_;
    std::string ahead_ = std::to_string(cpu_tuning.algorithm_prefetch_bytes);
    std::string lane_distance_ = "LANE_STEP";
    std::vector<std::string> names_;
};

std::string argument_field(const argument& field);
std::string buffer_name(const kernel_spec& spec, std::int64_t buffer);
/// The lane loop is `column`; the others are `i0`, `i1`, ...
std::string loop_name(const kernel_spec& spec, std::size_t loop);
/// Statements that split `flat` into the loops from `first` up to `end`, of which the last runs fastest.
std::string split_index(const kernel_spec& spec, std::string flat, std::size_t first, std::size_t end);

}  // namespace lazy::detail
