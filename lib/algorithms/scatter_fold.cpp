// The host's side of codegen/skeletons/scatter_fold.cl. A CPU folds the values of each position one after another, as
// NumPy does, whichever kernel it takes. A GPU's atomics would come in any order, so it sorts the positions.
#include <algorithm>

#include <lazy_array/detail/promotion.hpp>

#include "lib/algorithms/index_order.hpp"
#include "lib/algorithms/lowerings.hpp"
#include "lib/algorithms/scatter.hpp"
#include "lib/algorithms/skeleton_call.hpp"
#include "lib/core/cpu_tuning.hpp"
#include "lib/core/gpu_tuning.hpp"
#include "lib/trace/rewrite.hpp"

namespace lazy::detail {
namespace {

class folding_scatter {
public:
    folding_scatter(executor& place, const node_ref& target, node_ref positions, node_ref values,
                    const node_list& function)
        : place_(place),
          targets_(flat_leaves({target})),
          positions_(std::move(positions)),
          values_(std::move(values)),
          combine_(function.empty() ? addition_of(values_->type) : binary_function(leaves_of(values_), function)),
          count_(positions_->extents[0]),
          width_(values_->extents.elements() / count_),
          has_rows_(values_->extents.size() > 1) {
        const std::size_t leaves = targets_.size();
        const auto rule = [&](const node& original, const node_list& inputs) {
            if (!inputs.empty()) return with_inputs(original, inputs);
            const std::size_t position = as_parameter(original).position;
            return position < leaves ? make_cast(targets_[position], original.type.id())
                                     : combine_.left[position - leaves];
        };
        updates_ = rewrite(combine_.result, dependents(combine_.result, open_parameter), rule);
        for (std::size_t i = 0; i < leaves; ++i) updates_[i] = make_cast(updates_[i], targets_[i]->type.id());
    }

    void run_on_cpu() && {
        if (has_rows_ && place_.by_size("whole rows", width_ >= cpu_tuning.least_scattered_row)) return by_rows();
        if (has_rows_) {
            take_rows_apart();
            return scatter_in_order(place_, targets_, positions_, flat_leaves({values_}), updates_);
        }
        const node_list elements = flat_leaves({values_});
        const bool may_sort = !place_.is_host() && count_ >= cpu_tuning.least_sorted_scatter;
        const bool repeats = may_sort && place_.traits().compute_units > 1 &&
                             scattered_values(positions_, elements).count_use() >= cpu_tuning.scatters_before_sorting;
        if (!place_.by_size("repeats", repeats))
            return scatter_in_order(place_, targets_, positions_, elements, updates_);
        const index_order order(place_, positions_, slots());
        by_whole_runs(order.sorted, scattered_values(positions_, elements).from_ordered_copies(place_, order));
    }

    void run_on_gpu() && {
        if (has_rows_ && !is_associative()) take_rows_apart();
        const index_order order(place_, positions_, slots());
        if (has_rows_)
            return by_chunks(
                order.sorted,
                flat_leaves({make_gather(values_, {insert_axis(order.origins, 1)}, {-1, 1}, values_->extents, false)}));
        const scattered_values values(positions_, flat_leaves({values_}));
        const node_list elements = place_.by_size("repeats", values.count_use() > 0)
                                       ? values.from_ordered_copies(place_, order)
                                       : values.picked(place_, order);
        is_associative() ? by_chunks(order.sorted, elements) : by_each_run(order.sorted, elements);
    }

private:
    std::int64_t slots() const { return targets_[0]->extents[0] / width_; }

    /// Folds that become an integer or a bool at each step depend on where they start.
    bool is_associative() const {
        const int kind = kind_of(targets_[0]->type.id());
        return kind >= 2 || kind >= kind_of(combine_.left[0]->type.id());
    }

    /// Gives each element of a row a position of its own.
    void take_rows_apart() {
        const type_id type = make_position(targets_[0]->extents[0])->type.id();
        const node_ref starts =
            make_elementwise(op::multiply, {make_cast(positions_, type), make_constant(width_, type)});
        positions_ =
            flatten(make_elementwise(op::add, {insert_axis(starts, 1), make_cast(make_position(width_), type)}));
        values_ = flatten(values_);
        count_ *= std::exchange(width_, 1);
        has_rows_ = false;
    }

    void by_rows() const {
        const std::int64_t share = divide_up(slots(), items_for(place_, count_ * width_, 1));
        skeleton_call call(place_, "scatter_rows", cpu_tuning.narrow_lanes);
        call.load("load_position", width::one, {{"position", {positions_}}});
        call.load("load", width::lanes, {{"element", flat_leaves({values_})}});
        call.store("store", width::lanes, {"element", combine_.left}, updates_, targets_);
        call.launch(divide_up(slots(), share), {{"size", count_ * width_},
                                                {"rows", count_},
                                                {"width", width_},
                                                {"share", share},
                                                {"extent", slots()},
                                                {"stream", 0}});
        call.run();
    }

    void by_whole_runs(const node_ref& sorted, const node_list& elements) const {
        const std::int64_t share = divide_up(count_, items_for(place_, count_, cpu_tuning.algorithm_items_per_core));
        skeleton_call call(place_, "scatter_sorted", 1);
        call.load("load", width::one, {{"element", elements}, {"position", {sorted}}});
        call.load("load_position", width::one, {{"position", {sorted}}});
        call.store("store", width::one, {"element", combine_.left}, updates_, targets_);
        call.launch(divide_up(count_, share), {{"size", count_}, {"share", share}, {"extent", slots()}});
        call.run();
    }

    void by_each_run(const node_ref& sorted, const node_list& elements) const {
        skeleton_call call(place_, "scatter_each_run", 1);
        call.load("load_position", width::one, {{"position", {sorted}}});
        call.load("load", width::one, {{"element", elements}});
        call.store("store", width::one, {"element", combine_.left}, updates_, targets_);
        call.launch(divide_up(count_, place_.traits().group_size), {{"size", count_}});
        call.run();
    }

    void by_chunks(const node_ref& sorted, const node_list& elements) const {
        const std::int64_t chunk = has_rows_ ? gpu_tuning.scattered_rows_per_item : gpu_tuning.scattered_per_item;
        skeleton_call call(place_, "scatter_runs", has_rows_ ? 1 : lanes_for(place_));
        call.option("CHUNK", chunk);
        call.load("load_position", has_rows_ ? width::one : width::lanes, {{"position", {sorted}}});
        call.load("load", has_rows_ ? width::one : width::lanes, {{"state", elements}});
        call.function("combine", width::one, {"state", combine_.result},
                      {{"state", combine_.left}, {"state", combine_.right}});
        call.store("store", width::one, {"state", combine_.left}, updates_, targets_);
        // Each launch reads what the one before has carried, at `below`, and carries its own to `start`.
        std::int64_t start = 0;
        for (std::int64_t size = count_, below = -1; size > 0;) {
            const std::int64_t chunks = divide_up(size, chunk);
            call.launch(
                divide_up(chunks * width_, place_.traits().group_size),
                {{"size", size}, {"width", width_}, {"units", chunks * width_}, {"below", below}, {"start", start}});
            size = chunks == 1 ? 0 : 2 * chunks - (size % chunk == 1 ? 1 : 0);
            below = std::exchange(start, start + size);
        }
        call.buffer("carried_positions", place_.allocate(sorted->type, start + 1));
        call.buffer("carried",
                    place_.allocate(type_id::int64, divide_up(start * width_ * record_bytes(elements), 8) + 1));
        call.run();
    }

    executor& place_;
    node_list targets_;
    node_ref positions_;
    node_ref values_;
    binary_function combine_;
    /// The targets' next values, given an element as `combine_.left`.
    node_list updates_;
    std::int64_t count_;
    std::int64_t width_;
    bool has_rows_;
};

}  // namespace

void scatter_fold(executor& place, const node_ref& target, const node_ref& positions, const node_ref& values,
                  const node_list& function) {
    folding_scatter scatter(place, target, positions, values, function);
    place.traits().gpu_schedule ? std::move(scatter).run_on_gpu() : std::move(scatter).run_on_cpu();
}

node_list lower_scatter_add(executor& place, const primitive_job& job) {
    scatter_fold(place, flatten(job.operands[0]), job.operands[1], job.operands[2], job.functions);
    return {job.operands[0]};
}

}  // namespace lazy::detail
