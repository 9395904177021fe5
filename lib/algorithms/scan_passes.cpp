#include "lib/algorithms/scan_passes.hpp"

#include "lib/algorithms/lowerings.hpp"
#include "lib/algorithms/tiles.hpp"
#include "lib/core/cpu_tuning.hpp"
#include "lib/core/gpu_tuning.hpp"

namespace lazy::detail {
namespace {

/// As in scan.cl. A work-item takes whole runs of a line, so the bits do not depend on how many share it.
constexpr std::int64_t run_length = 1 << 16;
constexpr std::int64_t panel_vectors = 32;
static_assert(cpu_tuning.least_algorithm_share * cpu_tuning.scanned_per_share_element >= run_length);

/// The function on pairs of a value and a head flag under which a plain scan starts afresh at each head.
binary_function segmented(binary_function combine) {
    const std::size_t size = combine.left.size();
    combine.left.push_back(make_parameter(2 * size, type_id::bool_));
    combine.right.push_back(make_parameter(2 * size + 1, type_id::bool_));
    for (std::size_t i = 0; i < size; ++i) {
        combine.result[i] = make_elementwise(op::where, {combine.right.back(), combine.right[i], combine.result[i]});
    }
    combine.result.push_back(make_elementwise(op::logical_or, {combine.left.back(), combine.right.back()}));
    return combine;
}

/// A scan in row-major order, or down columns, into a new array. If `stored` is 0-d, only the total is written.
class scan_kernels {
public:
    scan_kernels(executor& place, const node_ref& values, const binary_function& combine, const node_ref& heads,
                 dtype type, const node_ref& stored)
        : place_(place),
          combine_(heads ? segmented(combine) : combine),
          elements_(heads ? flat_leaves({values, make_broadcast(heads, values->extents)}) : flat_leaves({values})),
          result_(stored ? place.allocate(stored->type, stored->extents) : place.allocate(type, values->extents)),
          stored_(stored ? flat_leaves({stored}) : node_list()),
          size_(values->extents.elements()) {}

    node_ref flat() const {
        const device_traits& device = place_.traits();
        if (!device.gpu_schedule) return by_shares(size_);
        return record_bytes(elements_) <= gpu_tuning.widest_scanned_bytes || device.is_nvidia ? by_tiles()
                                                                                              : down_columns(size_, 1);
    }

    node_ref down_columns(std::int64_t rows, std::int64_t columns) const {
        return place_.traits().gpu_schedule ? by_column_chunks(rows, columns) : by_panels(rows, columns);
    }

    /// Under the CPU schedule, a scan of each line of this length.
    node_ref by_shares(std::int64_t length) const {
        const std::int64_t lines = size_ / length;
        const std::int64_t runs = divide_up(length, run_length);
        const std::int64_t cores = items_for(place_, length / cpu_tuning.scanned_per_share_element, 1);
        skeleton_call call = start("scan", lanes_for(place_));
        call.buffer("totals", place_.allocate(type_id::int64, runs * divide_up(record_bytes(elements_), 8)));
        const auto launch = [&](std::int64_t items, std::int64_t first, std::int64_t end, std::int64_t share,
                                std::int64_t first_part, std::int64_t whole_lines) {
            call.launch(items, {{"start", first},
                                {"size", end},
                                {"share", share},
                                {"first_part", first_part},
                                {"lines", whole_lines},
                                {"stream", streams()}});
        };
        if (lines >= cores) {
            const std::int64_t each = divide_up(lines, items_for(place_, size_, cpu_tuning.items_per_core));
            launch(divide_up(lines, each), 0, size_, length, 0, each);
        } else if (only_total()) {
            // The second launch has only the last run to do.
            const std::int64_t share = divide_up(runs - 1, cores);
            launch(divide_up(runs - 1, share), 0, (runs - 1) * run_length, share * run_length, 0, 0);
            launch(1, 0, length, run_length, runs - 1, 0);
        } else {
            const std::int64_t share = divide_up(runs, cores + 1) * run_length;
            for (std::int64_t first = 0; first < size_; first += length) {
                for (const std::int64_t first_part : {0, 1})
                    launch(divide_up(length, share) - 1, first, first + length, share, first_part, 0);
            }
        }
        call.run();
        return result_;
    }

private:
    node_ref by_panels(std::int64_t rows, std::int64_t columns) const {
        const std::int64_t panels = divide_up(columns, panel_vectors * lanes_for(place_));
        skeleton_call call = start("scan_columns", lanes_for(place_));
        call.launch_units(size_ / (rows * columns) * panels, size_,
                          {{"rows", rows}, {"columns", columns}, {"panels", panels}, {"stream", streams()}});
        call.run();
        return result_;
    }

    node_ref by_column_chunks(std::int64_t rows, std::int64_t columns) const {
        const std::int64_t lines = size_ / rows;
        // Cutting the columns reads them twice, which pays only while most of the device would stand idle.
        const std::int64_t busy = std::int64_t{place_.traits().group_size} * place_.traits().compute_units;
        const std::int64_t wanted = lines >= busy ? 1
                                                  : std::min(gpu_tuning.column_scan_groups_per_unit * busy / lines,
                                                             gpu_tuning.most_column_chunks);
        const std::int64_t chunk = std::max(divide_up(rows, wanted), gpu_tuning.least_column_chunk);
        const std::int64_t chunks = divide_up(rows, chunk);
        skeleton_call call = start("scan_columns", 1);
        call.buffer("totals", place_.allocate(type_id::int64,
                                              chunks > 1 ? lines * chunks * divide_up(record_bytes(elements_), 8) : 1));
        for (std::int64_t writes = chunks > 1 ? 0 : 1; writes <= 1; ++writes) {
            call.launch_units(
                lines * chunks, size_,
                {{"rows", rows}, {"columns", columns}, {"chunk", chunk}, {"chunks", chunks}, {"writes", writes}});
        }
        call.run();
        return result_;
    }

    bool only_total() const { return result_->extents.empty(); }
    std::int64_t streams() const { return result_->bytes() >= cpu_tuning.streamed_bytes ? 1 : 0; }

    skeleton_call start(std::string_view name, int lanes) const {
        const node_list targets = flat_leaves({result_});
        node_list written = stored_;
        for (std::size_t i = written.size(); i < targets.size(); ++i)
            written.push_back(make_cast(combine_.left[i], targets[i]->type.id()));
        skeleton_call call(place_, name, lanes);
        const auto add_combine = [&](std::string_view function, width handled) {
            call.function(function, handled, {"state", combine_.result},
                          {{"state", combine_.left}, {"state", combine_.right}});
        };
        call.load("load", width::lanes, {{"state", elements_}});
        add_combine("combine", width::one);
        if (!place_.traits().gpu_schedule) add_combine("combine_lanes", width::lanes);
        if (only_total()) call.option("ONLY_TOTAL", 1);
        call.store(only_total() ? "store_total" : "store", only_total() ? width::one : width::lanes,
                   {"state", combine_.left}, written, targets);
        return call;
    }

    node_ref by_tiles() const {
        const device_traits& device = place_.traits();
        const std::int64_t vectors = tile_tree::vectors_for(device, record_bytes(elements_));
        const std::int64_t tiles = divide_up(size_, vectors * lanes_for(place_) * device.group_size);
        const tile_tree tree(place_, tiles, record_bytes(elements_));
        skeleton_call call = start("scan", lanes_for(place_));
        call.option("VECTORS", vectors);
        call.buffer("totals", tree.memory());
        const auto launch = [&](std::int64_t groups, std::int64_t level) {
            call.launch(groups, {{"size", size_}, {"tiles", tiles}, {"level", level}});
        };
        for (std::size_t level = 0; !tile_tree::is_single_pass(device) && tree.levels()[level] > 1; ++level) {
            launch(level == 0 ? tiles : divide_up(tree.levels()[level], device.group_size), std::int64_t(level));
        }
        launch(tiles, -1);
        call.run();
        return result_;
    }

    executor& place_;
    binary_function combine_;
    node_list elements_;
    node_ref result_;
    node_list stored_;
    std::int64_t size_;
};

}  // namespace

node_ref scan_along(executor& place, const node_ref& values, const binary_function& combine, node_ref heads,
                    std::size_t axis, dtype type, const node_ref& stored) {
    const shape& extents = values->extents;
    const std::int64_t rows = extents[axis];
    const std::int64_t columns = extents_in(extents, ~(axis_bit(axis + 1) - 1)).elements();
    const std::int64_t lines = extents.elements() / rows;
    const bool gpu = place.traits().gpu_schedule;
    const std::size_t last = extents.size() - 1;
    if (axis < last && place.by_size("many columns", columns >= cpu_tuning.least_scanned_columns &&
                                                         (!gpu || lines >= gpu_tuning.warp))) {
        return scan_kernels(place, values, combine, heads, type, stored).down_columns(rows, columns);
    }
    // Otherwise the lines are laid end to end; on a GPU, as segments.
    if (heads) heads = move_axis(make_broadcast(heads, extents), axis, last);
    if (gpu && last > 0 && place.by_size("several lines", lines > 1)) {
        const node_ref positions = make_position(rows);
        const node_ref starts = make_elementwise(op::equal, {positions, make_literal(0, positions->type.id())});
        heads = heads ? make_elementwise(op::logical_or, {heads, starts}) : starts;
    }
    const scan_kernels kernels(place, move_axis(values, axis, last), combine, heads, type,
                               stored ? move_axis(stored, axis, last) : stored);
    const node_ref result = move_axis(gpu ? kernels.flat() : kernels.by_shares(rows), last, axis);
    // Elementwise work is known to give row-major memory.
    return stored ? store_dense(place, result) : result;
}

node_list lower_scan(executor& place, const primitive_job& job) {
    const node_ref& values = job.operands[0];
    const dtype type = job.results[0].type;
    const binary_function combine(leaves_of(values), job.functions);
    const node_ref stored = job.store ? stored_value(job, make_cast(combine.left[0], type.id())) : node_ref();
    return {scan_along(place, values, combine, job.operands.size() > 1 ? job.operands[1] : node_ref(),
                       job.as<scan_attributes>().axis, type, stored)};
}

node_list lower_fold(executor& place, const primitive_job& job) {
    const node_ref& values = job.operands[0];
    const std::size_t leaves = job.functions.size() / 2;
    const binary_function combine(leaves_of(values), sublist(job.functions, 0, leaves));
    const node_ref total = make_pack(values->type, sublist(job.functions, leaves, leaves));
    const node_ref stored = job.store ? stored_value(job, total) : total;
    return {scan_kernels(place, values, combine, {}, stored->type, stored).flat()};
}

}  // namespace lazy::detail
