// Stream compaction. The result takes the memory that it needs, rather than that of the input.
#include <algorithm>
#include <numeric>

#include "lib/algorithms/lowerings.hpp"
#include "lib/algorithms/tiles.hpp"
#include "lib/core/cpu_tuning.hpp"
#include "lib/core/gpu_tuning.hpp"

namespace lazy::detail {
namespace {

/// Neither nothing nor one element, and so far below any guess that the result is copied too.
constexpr std::int64_t dry_count = 2;

class compaction {
public:
    compaction(executor& place, const node_ref& values, const node_ref& mask)
        : place_(place), type_(values->type), size_(values->extents[0]), items_(flat_leaves({values})), mask_{mask} {}

    node_ref run() const {
        if (!place_.traits().gpu_schedule) return by_chunks();
        return tile_tree::is_single_pass(place_.traits()) ? in_one_pass() : in_two_passes();
    }

private:
    std::int64_t vectors() const { return tile_tree::vectors_for(place_.traits(), record_bytes(items_)); }
    std::int64_t tile_size() const { return vectors() * lanes_for(place_) * place_.traits().group_size; }

    /// Counting takes a target too, so that it is the same kernel as writing.
    node_ref allocate(std::int64_t count) const { return place_.allocate(type_, std::max<std::int64_t>(count, 2)); }

    skeleton_call start(const node_ref& target, const node_ref& totals) const {
        const node_list parameters = parameters_like(items_);
        skeleton_call call(place_, "compact", lanes_for(place_));
        if (place_.traits().gpu_schedule) call.option("VECTORS", vectors());
        call.load("load", width::lanes, {{"element", items_}, {"flag", mask_}});
        call.store("store", width::one, {"element", parameters}, parameters, leaves_of(target));
        if (!place_.traits().gpu_schedule)
            call.store("store_lanes", width::lanes, {"element", parameters}, parameters, leaves_of(target));
        call.buffer("totals", totals);
        return call;
    }

    node_ref by_chunks() const {
        const std::int64_t items = items_for(place_, size_, cpu_tuning.algorithm_items_per_core);
        const std::int64_t share =
            divide_up(divide_up(size_, items), cpu_tuning.part_columns) * cpu_tuning.part_columns;
        std::vector<std::int64_t> counts(divide_up(size_, share), 0);
        const node_ref totals = place_.allocate(type_id::int64, counts.size());
        const auto pass = [&](const node_ref& target, std::int64_t writes) {
            skeleton_call call = start(target, totals);
            const std::int64_t stream = target->bytes() >= cpu_tuning.streamed_bytes ? 1 : 0;
            call.launch(totals->extents[0],
                        {{"size", size_}, {"share", share}, {"writes", writes}, {"stream", stream}});
            call.run();
        };
        pass(allocate(0), 0);
        counts[0] = dry_count;
        place_.read(totals, std::as_writable_bytes(std::span(counts)));
        const std::int64_t count = std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
        const node_ref result = allocate(count);
        if (count > 0) pass(result, 1);
        return slice_axis(result, 0, 0, count);
    }

    /// A launch over every `step`th tile. `level` is as in tiles.cl.
    void launch(skeleton_call& call, std::int64_t groups, std::int64_t level, std::int64_t step,
                std::int64_t room) const {
        const std::int64_t tiles = divide_up(divide_up(size_, tile_size()), step);
        call.launch(groups, {{"size", size_}, {"tiles", tiles}, {"level", level}, {"step", step}, {"room", room}});
    }

    node_ref in_two_passes() const {
        const tile_tree tree(place_, divide_up(size_, tile_size()), sizeof(std::int64_t));
        skeleton_call counting = start(allocate(0), tree.memory());
        launch(counting, tree.levels()[0], 0, 1, 0);
        for (std::size_t level = 1; level < tree.levels().size(); ++level) {
            launch(counting, divide_up(tree.levels()[level], place_.traits().group_size), std::int64_t(level), 1, 0);
        }
        counting.run();
        const std::int64_t count = tree.read_count(place_, dry_count);
        const node_ref result = allocate(count);
        skeleton_call writing = start(result, tree.memory());
        launch(writing, tree.levels()[0], -1, 1, count);
        if (count > 0) writing.run();
        return slice_axis(result, 0, 0, count);
    }

    /// A sample of the tiles says how much room to give. If that falls short, the pass has counted, and runs again.
    node_ref in_one_pass() const {
        const std::int64_t tiles = divide_up(size_, tile_size());
        const auto pass = [&](const tile_tree& tree, const node_ref& target, std::int64_t step, std::int64_t room) {
            skeleton_call call = start(target, tree.memory());
            launch(call, divide_up(tiles, step), -1, step, room);
            call.run();
        };
        // An odd step does not keep landing on the same columns of a matrix.
        const std::int64_t step = tiles / gpu_tuning.sampled_tiles | 1;
        const tile_tree tree(place_, tiles, sizeof(std::int64_t));
        pass(tree, allocate(0), step, 0);
        std::int64_t count = tree.read_count(place_, dry_count);
        if (step > 1) {
            const std::int64_t guess = count * step;
            const std::int64_t room =
                std::min(guess + guess / gpu_tuning.guesses_per_spare + size_ / gpu_tuning.inputs_per_spare, size_);
            const node_ref guessed = allocate(room);
            pass(tree, guessed, 1, room);
            count = tree.read_count(place_, dry_count);
            if (count <= room && count >= room / 2) return slice_axis(guessed, 0, 0, count);
            if (count <= room) return store_dense(place_, make_copy(slice_axis(guessed, 0, 0, count)));
        }
        const node_ref result = allocate(count);
        if (count > 0) pass(tile_tree(place_, tiles, sizeof(std::int64_t)), result, 1, count);
        return slice_axis(result, 0, 0, count);
    }

    executor& place_;
    dtype type_;
    std::int64_t size_;
    node_list items_;
    node_list mask_;
};

}  // namespace

node_list lower_compact(executor& place, const primitive_job& job) {
    const node_ref& values = job.operands[0];
    const node_ref& mask = job.operands[1];
    if (record_bytes(flat_leaves({values})) <= gpu_tuning.widest_compacted_bytes)
        return {compaction(place, values, mask).run()};
    const node_ref positions = compaction(place, make_position(values->extents[0]), mask).run();
    node_list gathered{make_gather(values, {positions}, {-1}, positions->extents, false)};
    place.launch(gathered, keep_held::none);
    return gathered;
}

}  // namespace lazy::detail
