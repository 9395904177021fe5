#include "lib/algorithms/sort_passes.hpp"

#include <algorithm>
#include <bit>

#include "lib/algorithms/host_sorts.hpp"
#include "lib/algorithms/scan_passes.hpp"
#include "lib/algorithms/sort_keys.hpp"
#include "lib/algorithms/tiles.hpp"
#include "lib/core/cpu_tuning.hpp"
#include "lib/core/gpu_tuning.hpp"
#include "lib/core/leaves.hpp"

namespace lazy::detail {
namespace {

/// As in network.cl, and how much more a pass of merges or of the network costs than a plain one.
constexpr std::int64_t network_rows = 8;
constexpr std::int64_t comparison_cost = 4;
/// Looking at the keys pays if they are this wide and this many.
constexpr std::int64_t least_inspected_bits = 32;
constexpr std::int64_t least_inspected_keys = 1 << 16;
/// A radix pass stages whole elements in a small memory.
constexpr std::int64_t widest_radix_bytes = 32;
/// The network keeps its keys on the stack.
constexpr std::int64_t widest_network_bytes = 8;

/// `bit_range`, less the bits at either end that all keys share. Integers seldom fill their type, so for many of
/// them one more read and a wait tend to save several passes.
std::pair<std::int64_t, std::int64_t> varying_bits(executor& place, const node_ref& keys, const ordering& order) {
    const auto [begin, end] = bit_range(keys->type.id(), order);
    if (!is_integer(keys->type.id()) || end - begin < least_inspected_bits ||
        !place.by_size("inspects keys", keys->extents[0] >= least_inspected_keys))
        return {begin, end};
    const auto [in_any, in_all] = read_scalars<std::uint64_t>(
        place, {make_reduce(op::bitwise_or, keys, 1, false), make_reduce(op::bitwise_and, keys, 1, false)},
        {UINT64_MAX, 0});
    const std::int64_t last = std::clamp(static_cast<std::int64_t>(std::bit_width(in_any ^ in_all)), begin, end);
    return {std::clamp<std::int64_t>(std::countr_zero(in_any ^ in_all), begin, last), last};
}

/// Whether there are rows enough for the lanes, and they are too short for the passes that their keys would take.
bool suits_network(const node_list& columns, std::int64_t length, const ordering& order) {
    if (length < 2 || columns[0]->extents[0] < network_rows * length) return false;
    if (order.less) return length <= cpu_tuning.longest_network_row;
    const auto [begin, end] = bit_range(columns[0]->type.id(), order);
    const std::int64_t passes = divide_up(end - begin, cpu_tuning.digit_bits);
    return length <= (passes > 2   ? cpu_tuning.longest_network_row
                      : passes > 1 ? cpu_tuning.longest_two_pass_network_row
                                   : shortest_radix_row - 1);
}

/// The elements that a work-item of `sort_tile` takes: an odd number, or 0 if the kernel cannot be used.
std::int64_t tile_items(const device_traits& device, const node_list& columns) {
    const std::int64_t budget = device.is_nvidia ? gpu_tuning.nvidia_sort_item_bytes : gpu_tuning.sort_item_bytes;
    const std::int64_t items = std::min(budget / record_bytes(columns), gpu_tuning.sort_items);
    return device.gpu_schedule && items > 0 ? (items - 1) | 1 : 0;
}

class table_sorter {
public:
    table_sorter(executor& place, const node_list& columns, std::int64_t length, const node_list& written)
        : place_(place),
          columns_(columns),
          parameters_(parameters_like(columns)),
          final_values_(written.empty() ? parameters_ : written),
          size_(columns[0]->extents[0]),
          length_(length) {}

    node_list by_radix(const ordering& order) && {
        const bool gpu = place_.traits().gpu_schedule;
        for (std::size_t key = order.keys; key-- > 0;) {
            const auto [begin, end] = varying_bits(place_, columns_[key], order);
            const std::int64_t most = digit_bits(end - begin);
            const node_ref totals = looks_back() ? digit_totals(key, order, begin, end) : node_ref();
            for (std::int64_t first = begin; first < std::max(end, begin + 1); first += most) {
                const node_ref field =
                    bit_field(ordered_bits(parameters_[key], order.descending), first, std::min(most, end - first));
                const node_list digit{make_cast(field, type_id::int32)};
                const node_list& written = key == 0 && first + most >= end ? final_values_ : parameters_;
                gpu ? radix_pass_by_tiles(key, digit, written, totals, (first - begin) / most)
                    : radix_pass_by_chunks(digit, most, written);
            }
        }
        return std::move(columns_);
    }

    node_list by_merging(const ordering& order) && {
        const binary_function less =
            order.less ? binary_function(sublist(columns_, 0, order.keys), {order.less}) : natural_order(order);
        // The comparison names only the keys.
        node_list left = order.descending && order.less ? less.right : less.left;
        node_list right = order.descending && order.less ? less.left : less.right;
        const node_list others =
            parameters_like(sublist(columns_, order.keys, columns_.size() - order.keys), 2 * order.keys);
        left.append(others);
        right.append(others);
        const auto start = [&](std::string_view name, const node_list& written, const node_list& targets) {
            skeleton_call call(place_, name, 1);
            call.load("load", width::one, {{"element", columns_}});
            call.function("precedes", width::one, {"flag", less.result}, {{"element", left}, {"element", right}});
            call.store("store", width::one, {"element", parameters_}, written, targets);
            return call;
        };
        std::int64_t run = 1;
        std::int64_t longest = std::max<std::int64_t>(length_, 2);
        if (std::int64_t items = tile_items(place_.traits(), columns_); items > 0) {
            const std::int64_t tile = items * place_.traits().group_size;
            const bool is_last = place_.by_size("rows fit a tile", length_ <= tile);
            run = is_last ? std::min(length_, tile) : static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(tile));
            if (is_last && place_.by_size("rows of a few elements", length_ <= gpu_tuning.few_sort_items)) {
                items = std::min(items, gpu_tuning.few_sort_items);
                run = std::min(run, gpu_tuning.few_sort_items);
            }
            const node_list& written = is_last ? final_values_ : parameters_;
            node_list targets = new_columns(written);
            sort_in_tiles(start("sort_tile", written, targets), items, run);
            if (is_last) return targets;
            columns_ = targets;
            longest = place_.by_size("several merges", length_ > 2 * run) ? std::max(length_, 4 * run) : 2 * run;
        }
        const node_ref broken = place_.allocate_zeros(type_id::int32, 1);
        const std::int64_t chunk =
            place_.traits().gpu_schedule ? gpu_tuning.merged_per_item : cpu_tuning.merged_per_unit;
        const std::int64_t chunks = divide_up(length_, chunk);
        for (std::int64_t pass = 1; run < longest; run *= 2, ++pass) {
            const node_list& written = 2 * run >= longest ? final_values_ : parameters_;
            const node_list targets = new_columns(written);
            skeleton_call call = start("merge_pass", written, targets);
            call.buffer("broken", broken);
            for (std::int64_t repairs = 0; repairs <= (order.less && 2 * run > chunk ? 1 : 0); ++repairs) {
                call.launch_units(size_ / length_ * chunks, comparison_cost * size_,
                                  {{"length", length_},
                                   {"chunk", chunk},
                                   {"chunks", chunks},
                                   {"width", run},
                                   {"pass", pass},
                                   {"repairs", repairs}});
            }
            call.run();
            columns_ = targets;
        }
        return std::move(columns_);
    }

    node_list by_network(const ordering& order) && {
        node_list targets = new_columns(final_values_);
        skeleton_call call(place_, "sort_network", order.less ? network_rows : 1);
        order.less ? add_comparison(call, order) : add_word_keys(call, order);
        call.option("LONGEST", cpu_tuning.longest_network_row);
        call.load("load", width::one, {{"element", columns_}});
        call.store("store", width::one, {"element", parameters_}, final_values_, targets);
        const std::int64_t rows = size_ / length_;
        call.launch_units(divide_up(rows, network_rows), comparison_cost * size_,
                          {{"length", length_}, {"rows", rows}});
        call.run();
        return targets;
    }

private:
    /// These two say how `sort_network` orders its keys.
    void add_comparison(skeleton_call& call, const ordering& order) const {
        const node_list keys = sublist(parameters_, 0, order.keys);
        const binary_function less(keys, {order.less});
        call.option("COMPARES", 1);
        call.function("key_of", width::one, {"sort_key", keys}, {{"element", parameters_}});
        call.function("precedes", width::lanes, {"flag", less.result},
                      {{"sort_key", order.descending ? less.right : less.left},
                       {"sort_key", order.descending ? less.left : less.right}});
    }

    void add_word_keys(skeleton_call& call, const ordering& order) const {
        const type_id type = columns_[0]->type.id();
        const auto [begin, end] = bit_range(type, order);
        const node_list key{bit_field(ordered_bits(parameters_[0], order.descending), begin, end - begin)};
        call.option("KEY_BYTES", static_cast<std::int64_t>(key[0]->type.itemsize()));
        call.function("key_of", width::one, {"sort_key", key}, {{"element", parameters_}});
        if (columns_.size() > 1 || end - begin < 8 * static_cast<std::int64_t>(size_of(type)) ||
            type == type_id::float16)
            return;
        const node_list word = parameters_like(key, 1);
        call.option("RESTORES", 1);
        call.function("element_of", width::one, {"element", {key_from_bits(word[0], type, order.descending)}},
                      {{"sort_key", word}});
        call.function("is_ambiguous", width::one, {"flag", {shares_ordered_bits(parameters_[0])}},
                      {{"element", parameters_}});
    }

    std::int64_t digit_bits(std::int64_t bits) const {
        if (place_.traits().gpu_schedule) return std::countr_zero<unsigned>(place_.traits().group_size);
        const bool saves_a_pass = divide_up(bits, cpu_tuning.wide_digit_bits) < divide_up(bits, cpu_tuning.digit_bits);
        const bool is_wide = saves_a_pass && record_bytes(columns_) <= cpu_tuning.most_wide_digit_bytes &&
                             place_.by_size("wide digits", length_ >= cpu_tuning.least_wide_digit_row);
        return is_wide ? cpu_tuning.wide_digit_bits : cpu_tuning.digit_bits;
    }

    node_list new_columns(const node_list& written) const {
        node_list made;
        for (const node_ref& column : written) made.push_back(place_.allocate(column->type, size_));
        return made;
    }

    binary_function natural_order(const ordering& order) const {
        binary_function less(sublist(columns_, 0, order.keys), {});
        node_ref result;
        for (std::size_t key = order.keys; key-- > 0;) {
            const auto [begin, end] = bit_range(columns_[key]->type.id(), order);
            result =
                words_precede(bit_field(ordered_bits(less.left[key], order.descending), begin, end - begin),
                              bit_field(ordered_bits(less.right[key], order.descending), begin, end - begin), result);
        }
        less.result = {result};
        return less;
    }

    /// Sorts each `run` of a row by itself.
    void sort_in_tiles(skeleton_call call, std::int64_t items, std::int64_t run) const {
        const std::int64_t rows = size_ / length_;
        const std::int64_t team = divide_up(run, items);
        const std::int64_t pieces = divide_up(length_, run);
        const std::int64_t rows_each = pieces > 1 ? 1 : place_.traits().group_size / team;
        call.option("ITEMS", items);
        call.launch(divide_up(rows, rows_each) * pieces, {{"length", length_},
                                                          {"rows", rows},
                                                          {"run", run},
                                                          {"team", team},
                                                          {"pieces", pieces},
                                                          {"rows_each", rows_each}});
        call.run();
    }

    skeleton_call start_radix(std::string_view name, int lanes, const node_list& columns, const node_list& parameters,
                              const node_list& digit) const {
        skeleton_call call(place_, name, lanes);
        call.load("load", width::lanes, {{"element", columns}});
        call.function("digit_of", width::lanes, {"digit", digit}, {{"element", parameters}});
        return call;
    }

    void radix_pass_by_chunks(const node_list& digit, std::int64_t bits, const node_list& written) {
        const std::int64_t rows = size_ / length_;
        const std::int64_t chunk =
            divide_up(length_, divide_up(items_for(place_, size_, cpu_tuning.counting_items_per_core), rows));
        const std::int64_t chunks = divide_up(length_, chunk);
        const node_list targets = new_columns(written);
        skeleton_call call = start_radix("radix_pass", lanes_for(place_), columns_, parameters_, digit);
        call.option("DIGITS", std::int64_t{1} << bits);
        call.store("store", width::one, {"element", parameters_}, written, targets);
        call.store("store_lanes", width::lanes, {"element", parameters_}, written, targets);
        call.buffer("counts", place_.allocate(type_id::int64, chunks > 1 ? rows * chunks << bits : 1));
        const std::int64_t stream = size_ * record_bytes(columns_) >= cpu_tuning.streamed_bytes ? 1 : 0;
        for (std::int64_t moves = chunks > 1 ? 0 : 1; moves <= 1; ++moves) {
            call.launch_units(
                rows * chunks, size_,
                {{"length", length_}, {"chunk", chunk}, {"chunks", chunks}, {"moves", moves}, {"stream", stream}});
        }
        call.run();
        columns_ = targets;
    }

    /// Whether a tile learns where its elements go from the tiles before it, so that no pass has to count them first.
    bool looks_back() const { return tile_tree::is_single_pass(place_.traits()) && size_ < INT32_MAX; }

    node_ref digit_totals(std::size_t key, const ordering& order, std::int64_t begin, std::int64_t end) const {
        const device_traits& device = place_.traits();
        const std::int64_t bits = digit_bits(end - begin);
        const std::int64_t passes = std::max<std::int64_t>(divide_up(end - begin, bits), 1);
        const std::int64_t rows = size_ / length_;
        const node_list keys{bit_field(ordered_bits(columns_[key], order.descending), begin, end - begin)};
        node_ref totals = place_.allocate_zeros(type_id::int32, passes * rows * device.group_size);
        skeleton_call call(place_, "radix_totals", 1);
        call.option("PASSES", divide_up(8 * static_cast<std::int64_t>(keys[0]->type.itemsize()), bits));
        call.load("load", width::one, {{"sort_key", keys}});
        call.buffer("totals", totals);
        const std::int64_t least = gpu_tuning.least_counted_per_item * device.group_size;
        const std::int64_t span =
            divide_up(size_, gpu_tuning.counting_groups_per_unit * device.compute_units * least) * least;
        const std::int64_t spans = divide_up(length_, span);
        call.launch(rows * spans,
                    {{"length", length_}, {"rows", rows}, {"span", span}, {"spans", spans}, {"passes", passes}});
        call.run();
        return totals;
    }

    /// `totals` are those of `digit_totals`, or none.
    void radix_pass_by_tiles(std::size_t key, const node_list& digit, const node_list& written, const node_ref& totals,
                             std::int64_t pass) {
        const device_traits& device = place_.traits();
        const std::int64_t bytes = record_bytes(columns_);
        const std::int64_t items =
            device.is_nvidia ? std::min(gpu_tuning.nvidia_radix_item_bytes / bytes, gpu_tuning.nvidia_radix_items)
                             : std::min(gpu_tuning.radix_item_bytes / bytes, gpu_tuning.radix_items);
        const std::int64_t tiles = divide_up(length_, items * device.group_size);
        const std::int64_t rows = size_ / length_;
        const node_list targets = new_columns(written);
        skeleton_call moving = start_radix(totals ? "radix_sweep" : "radix_move", 1, columns_, parameters_, digit);
        moving.store("store", width::one, {"element", parameters_}, written, targets);
        if (totals) {
            moving.option("ITEMS", items);
            moving.option("WINDOW", gpu_tuning.radix_window);
            moving.buffer("totals", totals);
            moving.buffer("states", place_.allocate_zeros(type_id::int32, (rows * tiles + 1) * device.group_size));
            moving.launch(rows * tiles, {{"length", length_}, {"tiles", tiles}, {"rows", rows}, {"pass", pass}});
            moving.run();
        } else {
            const auto run = [&](skeleton_call& call, const node_ref& counts) {
                call.option("ITEMS", items);
                call.buffer("counts", counts);
                call.launch(rows * tiles, {{"length", length_}, {"tiles", tiles}});
                call.run();
            };
            const node_ref counts =
                place_.allocate(size_ <= INT32_MAX ? type_id::int32 : type_id::int64, rows * tiles * device.group_size);
            // With the key alone, one kernel serves whatever moves with it.
            skeleton_call counting = start_radix("radix_count", 1, {columns_[key]}, {parameters_[key]}, digit);
            run(counting, counts);
            run(moving, scan_along(place_, counts, addition_of(counts->type), {}, 0, counts->type));
        }
        columns_ = targets;
    }

    executor& place_;
    node_list columns_;
    node_list parameters_;
    node_list final_values_;
    std::int64_t size_;
    std::int64_t length_;
};

}  // namespace

std::pair<std::int64_t, std::int64_t> bit_range(type_id type, const ordering& order) {
    const auto [first, width] = key_bits(type);
    const std::int64_t end = std::min(order.end_bit, width);
    return {std::min(std::max(first, order.begin_bit), end), end};
}

node_list sort_columns(executor& place, const node_list& columns, std::int64_t length, const ordering& order,
                       const node_list& written) {
    if (place.is_host()) return sort_on_host(place, columns, length, order, written);
    table_sorter sorter(place, columns, length, written);
    const bool has_narrow_keys =
        order.less ? record_bytes(sublist(columns, 0, order.keys)) <= widest_network_bytes : order.keys == 1;
    if (order.has_rows && has_narrow_keys && !place.traits().gpu_schedule &&
        place.by_size("network", suits_network(columns, length, order)))
        return std::move(sorter).by_network(order);
    const std::int64_t tile = tile_items(place.traits(), columns) * place.traits().group_size;
    const bool is_short =
        length < std::max(shortest_radix_row, tile + 1) && (length < columns[0]->extents[0] || order.merges_if_short);
    const bool merges = order.less || record_bytes(columns) > widest_radix_bytes ||
                        (order.has_rows && place.by_size("short rows", is_short));
    return merges ? std::move(sorter).by_merging(order) : std::move(sorter).by_radix(order);
}

node_list sort_by_small_key(executor& place, const node_list& columns, std::int64_t bound, const node_list& written) {
    const auto bits = static_cast<std::int64_t>(std::bit_width<std::uint64_t>(bound - 1));
    return sort_columns(place, columns, columns[0]->extents[0], {.end_bit = bits}, written);
}

}  // namespace lazy::detail
