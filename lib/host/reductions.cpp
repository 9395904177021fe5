// The twins of rows.cl and columns.cl. In both, a tile's rows are the steps of a fold, and its columns are independent.
#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "lib/core/cpu_tuning.hpp"
#include "lib/host/schedules.hpp"

namespace lazy::detail::host {
namespace {

using pointer_list = small_vector<const std::byte*, 8>;

/// One reduction: its functions, and a few numbered states of a register for each part.
class fold {
public:
    fold(routine_builder& builder, int id, std::size_t states) : stride_(builder.register_bytes()) {
        const std::vector<value>& values = builder.spec().values;
        const reduce_operands operands(values[id]);
        std::vector<std::int64_t> positions(2 * operands.steps.size() + operands.elements.size());
        std::iota(positions.begin(), positions.end(), 0);
        const auto first = [&](std::size_t count) { return std::span<const std::int64_t>(positions).first(count); };
        identity_ = builder.build_function(operands.identities, {});
        step_ = builder.build_function(operands.steps, first(operands.steps.size() + operands.elements.size()));
        merge_ = builder.build_function(operands.merges, first(2 * operands.steps.size()));
        home_ = builder.add_registers(states * parts());
        if (is_one_loop() && !is_floating(values[operands.elements[0]].type)) halves_home_ = builder.add_registers();
        for (const int element : operands.elements) elements_.push_back({element, held_size(values[element].type)});
        for (int other = id; other < std::ssize(values); ++other) {
            if (values[other].code == opcode::result && values[other].operands[0] == id)
                results_.push_back({other, values[other].as<part_value>().part, builder.add_registers()});
        }
    }

    bool is_one_loop() const { return step_.as_loop != nullptr; }

    void reset(machine& runner, std::size_t state, std::int64_t width) const {
        runner.call(identity_, width, nullptr, state_at(runner, state).data());
    }

    /// Takes in `count` elements of the latest tile from `first` on, `width` at a time.
    void take(machine& runner, std::size_t state, std::int64_t first, std::int64_t count, std::int64_t width) const {
        const auto sums = state_at(runner, state);
        pointer_list arguments;
        arguments.append(sums);
        for (const auto& [value, size] : elements_) arguments.push_back(runner.elements_of(value) + first * size);
        // Integers give the same result in any order, and a call for each half is less than one for each `width`.
        for (; halves_home_ && count % (2 * width) == 0; count /= 2) {
            const void* const halves[] = {arguments[1], arguments[1] + count / 2 * elements_[0].second};
            step_.as_loop->run(count / 2, runner.register_at(*halves_home_), halves);
            arguments[1] = runner.register_at(*halves_home_);
        }
        for (; count > 0; count -= width) {
            runner.call(step_, std::min(count, width), arguments.data(), sums.data());
            for (std::size_t i = 0; i < elements_.size(); ++i) arguments[parts() + i] += width * elements_[i].second;
        }
    }

    /// Merges `width` elements of the state `later`, from `first` on, into the first of the state `earlier`.
    void merge(machine& runner, std::size_t earlier, std::size_t later, std::int64_t width,
               std::int64_t first = 0) const {
        const auto sums = state_at(runner, earlier);
        pointer_list arguments;
        arguments.append(sums);
        for (std::size_t part = 0; part < parts(); ++part)
            arguments.push_back(part_at(runner, later, part) + first * merge_.sizes[part]);
        runner.call(merge_, width, arguments.data(), sums.data());
    }

    void copy(machine& runner, std::size_t to, std::size_t from, std::int64_t width) const {
        for (std::size_t part = 0; part < parts(); ++part)
            copy_dense(merge_.sizes[part], part_at(runner, to, part), part_at(runner, from, part), width);
    }

    /// Makes the state the reduction's results, repeated for tiles of so many rows.
    void publish(machine& runner, std::size_t state, std::int64_t width, std::int64_t rows) const {
        for (const result& each : results_) {
            std::byte* const home = runner.register_at(each.home);
            copy_tile(merge_.sizes[each.part], {home, width, 1}, {part_at(runner, state, each.part), 0, 1}, rows,
                      width);
            runner.elements_of(each.value) = home;
        }
    }

private:
    struct result {
        int value;
        std::size_t part;
        std::size_t home;
    };

    std::size_t parts() const { return merge_.results.size(); }
    std::byte* part_at(machine& runner, std::size_t state, std::size_t part) const {
        return runner.register_at(home_ + (state * parts() + part) * stride_);
    }
    small_vector<std::byte*, 4> state_at(machine& runner, std::size_t state) const {
        small_vector<std::byte*, 4> found;
        for (std::size_t part = 0; part < parts(); ++part) found.push_back(part_at(runner, state, part));
        return found;
    }

    function identity_, step_, merge_;
    small_vector<std::pair<int, std::size_t>, 2> elements_;
    small_vector<result, 2> results_;
    std::size_t home_ = 0;
    std::optional<std::size_t> halves_home_;
    std::size_t stride_;
};

struct pass {
    std::vector<fold> folds;
    /// Computes the folds' elements, and in the last pass makes the stores of single elements.
    routine elements;
};

/// What both schedules have in common.
class reduction {
protected:
    reduction(routine_builder& builder, const plan_step& step, std::size_t states)
        : extents_(step.extents), kept_(step.spec.kept_loops), lane_loop_(step.spec.lane_loop()) {
        const kernel_spec& spec = step.spec;
        const std::vector<int> levels = reduction_levels(spec.values);
        const std::vector<axis_set> dependencies = loop_dependencies(spec.values, axis_bit(kept_) - 1);
        std::vector<store> per_element;
        std::vector<store> per_result;
        int last = 0;
        for (const store& each : spec.stores) {
            const bool is_per_element = (loop_dependencies(each.place, dependencies) & spec.reduced_set()) != 0;
            (is_per_element ? per_element : per_result).push_back(each);
            if (is_per_element) last = std::max(last, levels[each.source]);
        }
        for (std::size_t id = 0; id < levels.size(); ++id) {
            if (spec.values[id].code == opcode::reduce) last = std::max(last, levels[id]);
        }
        for (int level = 0; level <= last; ++level) {
            pass& made = passes_.emplace_back();
            std::vector<int> targets;
            for (int id = 0; id < std::ssize(levels); ++id) {
                if (spec.values[id].code != opcode::reduce || levels[id] != level) continue;
                made.folds.emplace_back(builder, id, states);
                for (const int element : reduce_operands(spec.values[id]).elements) targets.push_back(element);
            }
            made.elements = builder.build(targets, level == last ? std::span(per_element) : std::span<store>());
        }
        results_ = builder.build({}, per_result);
    }

    static std::int64_t number(const routine_builder& builder, const plan_launch& launch, std::string_view name) {
        return builder.number(name).in(launch.arguments.data());
    }

    /// Sets the loops from `first` up to `end` to a row-major position among them.
    void locate(shape& origin, std::int64_t position, std::size_t first, std::size_t end) const {
        for (; end > first + 1; position /= extents_[end]) {
            --end;
            origin[end] = position % extents_[end];
        }
        if (end > first) origin[first] = position;
    }

    /// Calls `visit` with each group of up to `most` results along the last kept loop, and then stores those.
    template <class Visit>
    void for_each_group(machine& runner, std::int64_t most, const Visit& visit) const {
        shape origin;
        origin.resize(extents_.size() + 1, 0);
        const std::int64_t results = kept_ > 0 ? extents_[kept_ - 1] : 1;
        std::int64_t& first = origin[group_loop()];
        do {
            for (first = 0; first < results; first += most) {
                const std::int64_t width = std::min(most, results - first);
                for (const pass& each : passes_) visit(each, origin, width);
                runner.run(results_, {origin.data(), extents_.size(), group_loop(), 1, width});
            }
        } while (kept_ > 1 && advance(origin.data(), extents_, kept_ - 1));
    }

    std::size_t group_loop() const { return kept_ > 0 ? kept_ - 1 : extents_.size(); }
    /// How many rows the tiles that follow a pass may have.
    std::int64_t rows_after(const pass& done, std::int64_t tile_rows) const {
        return &done == &passes_.back() ? 1 : tile_rows;
    }

    shape extents_;
    std::size_t kept_;
    std::size_t lane_loop_;
    std::vector<pass> passes_;
    routine results_;
};

/// A state has an element for each lane and each row of a group, so that short rows make wide steps too.
class row_reduction : reduction {
public:
    row_reduction(routine_builder& builder, const plan_step& step)
        : reduction(builder, step, 1 + std::bit_width<std::uint64_t>(number(builder, step.launches[0], "blocks"))),
          lanes_(step.spec.lanes),
          columns_(extents_.back()),
          blocks_(number(builder, step.launches[0], "blocks")),
          blocks_per_line_(number(builder, step.launches[0], "blocks_per_line")) {
        if (step.spec.partials_buffer >= 0 && step.spec.reduced_loops == 1)
            runs_ = number(builder, step.launches[0], "runs");
        const auto is_simple = [](const pass& each) { return std::ranges::all_of(each.folds, &fold::is_one_loop); };
        const bool takes_rows_alone = columns_ >= long_row && std::ranges::all_of(passes_, is_simple);
        group_ = kept_ == 0 || takes_rows_alone ? 1 : std::min(extents_[kept_ - 1], tile_elements / lanes_);
        tile_columns_ = tile_elements / group_ / lanes_ * lanes_;
    }

    void operator()(machine& runner, std::int64_t /*groups*/) const {
        for_each_group(runner, group_, [&](const pass& each, shape& origin, std::int64_t rows) {
            // The states are a stack of sums of 2^k blocks, as in the kernel. Its splits change no bit.
            std::size_t height = 0;
            for (std::int64_t block = 0; block < blocks_; ++block, ++height) {
                for (const fold& one : each.folds) one.reset(runner, height, lanes_ * rows);
                take_block(runner, each, origin, rows, block, height);
                for (std::int64_t carry = block + 1 < blocks_ ? block : -1; height > 0 && (carry & 1) != 0;
                     carry >>= 1, --height) {
                    for (const fold& one : each.folds) one.merge(runner, height - 1, height, lanes_ * rows);
                }
            }
            for (const fold& one : each.folds) {
                for (std::int64_t half = lanes_ / 2; half > 0; half /= 2)
                    one.merge(runner, 0, 0, half * rows, half * rows);
                one.publish(runner, 0, rows, rows_after(each, std::min(tile_columns_, columns_)));
            }
        });
    }

private:
    /// A row this long is read faster where it lies than side by side with others.
    static constexpr std::int64_t long_row = 128;

    void take_block(machine& runner, const pass& each, shape& origin, std::int64_t rows, std::int64_t block,
                    std::size_t state) const {
        locate(origin, block / blocks_per_line_, kept_, lane_loop_);
        const std::int64_t run_columns = cpu_tuning.block_vectors * lanes_ / runs_;
        std::int64_t& column = origin[lane_loop_];
        for (std::int64_t run = 0; run < runs_; ++run) {
            column = (run * blocks_ + block % blocks_per_line_) * run_columns;
            for (const std::int64_t end = std::min(column + run_columns, columns_); column < end;
                 column += tile_columns_) {
                const std::int64_t count = std::min(tile_columns_, end - column);
                runner.run(each.elements, rows == 1 ? tile{origin.data(), group_loop(), lane_loop_, 1, count}
                                                    : tile{origin.data(), lane_loop_, group_loop(), count, rows});
                for (const fold& one : each.folds) one.take(runner, state, 0, count * rows, lanes_ * rows);
            }
        }
    }

    std::int64_t lanes_, columns_, blocks_, blocks_per_line_;
    std::int64_t runs_ = 1;
    std::int64_t group_ = 1;
    std::int64_t tile_columns_ = 0;
};

class column_reduction : reduction {
public:
    column_reduction(routine_builder& builder, const plan_step& step)
        : reduction(builder, step, state_count),
          rows_(number(builder, step.launches[0], "rows")),
          block_rows_(number(builder, step.launches[0], "block_rows")),
          split_rows_(number(builder, step.launches[0], "rows_per_split")),
          finishing_rows_(number(builder, step.launches.back(), "block_rows")),
          width_(divide_up(extents_[lane_loop_], divide_up(extents_[lane_loop_], tile_elements))),
          tile_rows_(std::min(tile_elements / width_, extents_.back())) {}

    void operator()(machine& runner, std::int64_t /*groups*/) const {
        for_each_group(runner, width_, [&](const pass& each, shape& origin, std::int64_t width) {
            const std::int64_t splits = divide_up(rows_, split_rows_);
            for (std::int64_t split = 0; split < splits; ++split) {
                take_split(runner, each, origin, width, split * split_rows_,
                           std::min(rows_, (split + 1) * split_rows_));
                for (std::size_t i = 0; splits > 1 && i < each.folds.size(); ++i) {
                    const fold& one = each.folds[i];
                    if (split % finishing_rows_ == 0) one.reset(runner, some_splits, width);
                    one.merge(runner, some_splits, one_split, width);
                    if ((split + 1) % finishing_rows_ == 0 || split + 1 == splits)
                        add_to(runner, one, all_splits, some_splits, width, split < finishing_rows_);
                }
            }
            for (const fold& one : each.folds)
                one.publish(runner, splits > 1 ? all_splits : one_split, width, rows_after(each, tile_rows_));
        });
    }

private:
    enum state : std::uint8_t { one_block, one_split, some_splits, all_splits, state_count };

    static void add_to(machine& runner, const fold& one, state total, state part, std::int64_t width, bool is_first) {
        is_first ? one.copy(runner, total, part, width) : one.merge(runner, total, part, width);
    }

    void take_split(machine& runner, const pass& each, shape& origin, std::int64_t width, std::int64_t first,
                    std::int64_t end) const {
        const std::size_t last_loop = extents_.size() - 1;
        for (std::int64_t row = first; row < end;) {
            locate(origin, row, kept_, extents_.size());
            const std::int64_t start = row;
            const std::int64_t stop = row + std::min({tile_rows_, end - row, extents_.back() - origin[last_loop]});
            runner.run(each.elements, {origin.data(), last_loop, lane_loop_, stop - start, width});
            while (row < stop) {
                const std::int64_t block = row - (row - first) % block_rows_;
                const std::int64_t block_end = std::min(block + block_rows_, end);
                const std::int64_t next = std::min(block_end, stop);
                for (const fold& one : each.folds) {
                    if (row == block) one.reset(runner, one_block, width);
                    one.take(runner, one_block, (row - start) * width, (next - row) * width, width);
                    if (next == block_end) add_to(runner, one, one_split, one_block, width, block == first);
                }
                row = next;
            }
        }
    }

    std::int64_t rows_, block_rows_, split_rows_, finishing_rows_, width_, tile_rows_;
};

}  // namespace

launcher reduction_launcher(routine_builder& builder, const plan_step& step) {
    if (step.spec.kind == skeleton::rows) return row_reduction(builder, step);
    return column_reduction(builder, step);
}

}  // namespace lazy::detail::host
