// The twins of scan.cl and segments.cl, whose constants these are.
#include <algorithm>

#include "lib/host/schedules.hpp"
#include "lib/host/skeleton.hpp"

namespace lazy::detail::host {
namespace {

constexpr std::int64_t scan_lanes = 16;
constexpr std::int64_t block_length = 1024;
constexpr std::int64_t run_length = 64 * block_length;
constexpr std::int64_t runs_per_span = 64;
constexpr std::int64_t column_block_rows = 256;
constexpr std::int64_t fan_in = 32;
constexpr std::int64_t segment_block = 64;

struct scan_functions {
    explicit scan_functions(const step_parts& parts)
        : stores_total(parts.has("store_total")),
          load(parts.build("load")),
          combine(parts.build("combine")),
          store(parts.build(stores_total ? "store_total" : "store")) {}

    bool stores_total;
    function load, combine, store;
};

/// Scans lines a block at a time. A block is held lane by lane, so that a step within the kernel's vectors is one call
/// for all of them.
class line_scan {
public:
    line_scan(machine& runner, const scan_functions& functions, std::int64_t length)
        : runner_(runner),
          functions_(functions),
          length_(length),
          room_(divide_up(std::min(length, block_length), scan_lanes) * scan_lanes),
          by_lanes_(functions.load.sizes, room_),
          in_order_(functions.load.sizes, room_),
          totals_(functions.load.sizes, total_count) {}

    void scan(std::int64_t line) {
        for (std::int64_t run = 0; run * run_length < length_; ++run) {
            const std::int64_t first = line + run * run_length;
            const std::int64_t end = std::min(first + run_length, line + length_);
            if (run > 0) totals_.put(base, totals_.at(before));
            for (std::int64_t block = first; block < end; block += block_length) {
                const std::int64_t count = std::min(block_length, end - block);
                scan_block(block, count, run > 0 || block > first, block + count == line + length_);
                if (block + count == line + length_) return;
                add(blocks, block > first, blocks, last_block);
                add(base, run > 0, before, blocks);
            }
            add(runs, run % runs_per_span > 0, runs, blocks);
            add(before, run >= runs_per_span, spans, runs);
            if (run % runs_per_span == runs_per_span - 1) totals_.put(spans, totals_.at(before));
        }
    }

private:
    /// All but the first have the kernel's names.
    enum total : std::uint8_t { last_block, blocks, base, runs, before, spans, total_count };

    void add(total result, bool has_earlier, total earlier, total later) {
        if (!has_earlier) return totals_.put(result, totals_.at(later));
        combine(runner_, functions_.combine, 1, totals_.at(earlier), totals_.at(later), totals_.at(result));
    }

    void take_in(const members& earlier, std::int64_t position, std::int64_t count) {
        const members later = by_lanes_.at(position);
        combine(runner_, functions_.combine, count, earlier, later, later);
    }

    void load_block(std::int64_t first, std::int64_t count, std::int64_t vectors) {
        for (std::int64_t done = 0; done < count; done += tile_elements) {
            const std::int64_t part = std::min(tile_elements, count - done);
            in_order_.put(done, load_at(runner_, functions_.load, first + done, part), part);
        }
        for (std::size_t member = 0; member < in_order_.member_count(); ++member) {
            const std::size_t size = in_order_.size_of(member);
            fill(size, in_order_.at(count)[member], in_order_.at(count - 1)[member], vectors * scan_lanes - count);
            copy_tile(size, {by_lanes_.at(0)[member], 1, vectors}, {in_order_.at(0)[member], scan_lanes, 1}, vectors,
                      scan_lanes);
        }
    }

    void store_block(std::int64_t first, std::int64_t count, std::int64_t vectors) {
        for (std::size_t member = 0; member < in_order_.member_count(); ++member) {
            copy_tile(in_order_.size_of(member), {in_order_.at(0)[member], scan_lanes, 1},
                      {by_lanes_.at(0)[member], 1, vectors}, vectors, scan_lanes);
        }
        if (functions_.stores_total) return runner_.call_at(functions_.store, 0, 1, in_order_.at(count - 1).data());
        for (std::int64_t done = 0; done < count; done += tile_elements)
            runner_.call_at(functions_.store, first + done, std::min(tile_elements, count - done),
                            in_order_.at(done).data());
    }

    void scan_block(std::int64_t first, std::int64_t count, bool follows, bool is_last) {
        const std::int64_t vectors = divide_up(count, scan_lanes);
        const std::int64_t lanes = std::min(count, scan_lanes);
        load_block(first, count, vectors);
        for (std::int64_t distance = 1; distance < lanes; distance *= 2) {
            for (std::int64_t lane = distance; lane < lanes; lane = (lane + 1) | distance)
                take_in(by_lanes_.at(((lane & -distance) - 1) * vectors), lane * vectors, vectors);
        }
        const std::int64_t carries = (scan_lanes - 1) * vectors;
        for (std::int64_t vector = 1; vector < vectors; ++vector)
            take_in(by_lanes_.at(carries + vector - 1), carries + vector, 1);
        totals_.put(last_block, by_lanes_.at(carries + vectors - 1));
        if (functions_.stores_total && !is_last) return;
        for (std::int64_t lane = 0; vectors > 1 && lane < scan_lanes - 1; ++lane)
            take_in(by_lanes_.at(carries), lane * vectors + 1, vectors - 1);
        if (follows) {
            for (std::size_t member = 0; member < in_order_.member_count(); ++member)
                fill(in_order_.size_of(member), in_order_.at(0)[member], totals_.at(base)[member], vectors);
            for (std::int64_t lane = 0; lane < lanes; ++lane) take_in(in_order_.at(0), lane * vectors, vectors);
        }
        store_block(first, count, vectors);
    }

    machine& runner_;
    const scan_functions& functions_;
    std::int64_t length_, room_;
    records by_lanes_, in_order_, totals_;
};

/// The tree of totals, and the folds of ranges from it.
class segment_fold {
public:
    /// `size` counts rows of `width`. Without `has_tree`, every range is folded from its elements.
    segment_fold(machine& runner, const function& load, const function& add, std::int64_t size, std::int64_t width,
                 bool has_tree)
        : runner_(runner),
          add_(add),
          size_(size),
          width_(width),
          tree_(load.sizes, (size + (has_tree ? size / (fan_in - 1) : 0)) * width),
          sums_(load.sizes, sum_count * width) {
        for (std::int64_t done = 0; done < size * width; done += tile_elements) {
            const std::int64_t part = std::min(tile_elements, size * width - done);
            tree_.put(done, load_at(runner, load, done, part), part);
        }
        for (std::int64_t below = 0, entries = size; has_tree && entries >= fan_in;
             below += entries, entries /= fan_in) {
            for (std::int64_t entry = 0; entry < entries / fan_in; ++entry)
                tree_.put((below + entries + entry) * width, fold_entries(below + entry * fan_in, fan_in), width);
        }
    }

    /// Gives the row's results from `column` on.
    members result_at(std::int64_t column) const { return sums_.at(result * width_ + column); }

    void fold(std::int64_t low, std::int64_t high, std::int64_t direct, const members& initial) {
        for (std::int64_t column = 0; column < width_; ++column) sums_.put(result * width_ + column, initial);
        high = high < 0 ? size_ : std::min(high, size_);
        low = low < 0 ? high : std::min(low, high);
        if (high - low <= segment_block) {
            for (; low < high; ++low) add(result, sum(result), tree_.at(low * width_));
        } else {
            add(result, sum(result), high - low <= direct ? fold_entries(low, high - low) : fold_by_tree(low, high));
        }
    }

private:
    enum : std::int64_t { block, blocks, total, left, right, result, sum_count };

    members sum(std::int64_t which) const { return sums_.at(which * width_); }

    void add(std::int64_t into, members a, members b) {
        for (std::int64_t done = 0; done < width_; done += tile_elements) {
            combine(runner_, add_, std::min(tile_elements, width_ - done), a, b, sums_.at(into * width_ + done));
            for (std::size_t member = 0; member < a.size(); ++member) {
                const auto bytes =
                    std::min(tile_elements, width_ - done) * static_cast<std::int64_t>(sums_.size_of(member));
                a[member] += bytes;
                b[member] += bytes;
            }
        }
    }

    /// Starts a sum with `part`, or adds that to it.
    void extend(std::int64_t into, bool starts, const members& part) {
        starts ? sums_.put(into * width_, part, width_) : add(into, sum(into), part);
    }

    members fold_entries(std::int64_t first, std::int64_t count) {
        constexpr std::int64_t run = segment_block * segment_block;
        for (std::int64_t done = 0; done < count;) {
            extend(block, done % segment_block == 0, tree_.at((first + done) * width_));
            const std::int64_t last = done++;
            if (done == count || done % segment_block == 0) extend(blocks, last % run < segment_block, sum(block));
            if (done == count || done % run == 0) extend(total, last < run, sum(blocks));
        }
        return sum(total);
    }

    members fold_by_tree(std::int64_t low, std::int64_t high) {
        bool has_left = false;
        bool has_right = false;
        for (std::int64_t start = 0, size = size_; low < high; start += size, size /= fan_in) {
            const std::int64_t up = high - low <= segment_block ? high : divide_up(low, fan_in) * fan_in;
            const std::int64_t down = std::max(high / fan_in * fan_in, up);
            if (low < up) extend(left, !std::exchange(has_left, true), fold_entries(start + low, up - low));
            if (down < high) {
                const members part = fold_entries(start + down, high - down);
                std::exchange(has_right, true) ? add(right, part, sum(right)) : extend(right, true, part);
            }
            low = up / fan_in;
            high = down / fan_in;
        }
        if (has_right) extend(left, !has_left, sum(right));
        return sum(left);
    }

    machine& runner_;
    const function& add_;
    std::int64_t size_;
    std::int64_t width_;
    /// The rows, and then each level.
    records tree_;
    records sums_;
};

}  // namespace

launcher scan_launcher(routine_builder& builder) {
    return [functions = scan_functions(step_parts(builder)), start = builder.number("start"),
            size = builder.number("size"), share = builder.number("share"), lines = builder.number("lines"),
            first_part = builder.number("first_part")](machine& runner, std::int64_t /*groups*/) {
        // A line that cores share takes two launches, and the host does all of it at the second.
        const bool has_whole_lines = runner.number(lines) > 0;
        if (!has_whole_lines && runner.number(first_part) == 0) return;
        const std::int64_t end = runner.number(size);
        const std::int64_t length = has_whole_lines ? runner.number(share) : end - runner.number(start);
        line_scan scanner(runner, functions, length);
        for (std::int64_t line = runner.number(start); line < end; line += length) scanner.scan(line);
    };
}

launcher column_scan_launcher(routine_builder& builder) {
    return [functions = scan_functions(step_parts(builder)), height = builder.number("rows"),
            width = builder.number("columns"), units = builder.number("units"),
            panels = builder.number("panels")](machine& runner, std::int64_t /*groups*/) {
        const std::int64_t rows = runner.number(height);
        const std::int64_t columns = runner.number(width);
        const std::int64_t room = std::min(columns, tile_elements);
        records held(functions.load.sizes, 3 * room);
        const members sums = held.at(0);
        const members bases = held.at(room);
        const members totals = held.at(2 * room);
        for (std::int64_t layer = 0; layer < runner.number(units) / runner.number(panels); ++layer) {
            for (std::int64_t left = 0; left < columns; left += room) {
                const std::int64_t count = std::min(room, columns - left);
                for (std::int64_t row = 0; row < rows; ++row) {
                    const std::int64_t first = (layer * rows + row) * columns + left;
                    const members loaded = load_at(runner, functions.load, first, count);
                    row % column_block_rows > 0 ? combine(runner, functions.combine, count, sums, loaded, sums)
                                                : held.put(0, loaded, count);
                    const bool follows = row >= column_block_rows;
                    if (follows) combine(runner, functions.combine, count, bases, sums, totals);
                    if ((row + 1) % column_block_rows == 0) held.put(room, follows ? totals : sums, count);
                    runner.call_at(functions.store, first, count, (follows ? totals : sums).data());
                }
            }
        }
    };
}

launcher segment_fold_launcher(routine_builder& builder) {
    const step_parts parts(builder);
    return [functions = scan_functions(parts), bounds = parts.build("load_bounds"),
            initial = parts.build("load_initial"), size = builder.number("size"), level = builder.number("level"),
            units = builder.number("units"), width = builder.number("width"), row_parts = builder.number("parts"),
            direct = builder.number("direct")](machine& runner, std::int64_t /*groups*/) {
        // The earlier launches build the kernel's tree, and the host has one of its own.
        if (runner.number(level) > 0) return;
        const std::int64_t columns = runner.number(width);
        segment_fold tree(runner, functions.load, functions.combine, runner.number(size), columns,
                          runner.number(direct) < runner.number(size));
        for (std::int64_t segment = 0; segment < runner.number(units) / runner.number(row_parts); ++segment) {
            const members range = load_at(runner, bounds, segment, 1);
            const std::int64_t low = integer_argument::read_integer(range[0], bounds.sizes[0]);
            const std::int64_t high = integer_argument::read_integer(range[1], bounds.sizes[1]);
            tree.fold(low, high, runner.number(direct), load_at(runner, initial, 0, 1));
            for (std::int64_t done = 0; done < columns; done += tile_elements) {
                runner.call_at(functions.store, segment * columns + done, std::min(tile_elements, columns - done),
                               tree.result_at(done).data());
            }
        }
    };
}

}  // namespace lazy::detail::host
