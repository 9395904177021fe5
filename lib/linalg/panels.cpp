#include "lib/linalg/panels.hpp"

#include <algorithm>
#include <utility>

#include "lib/core/solver_tuning.hpp"
#include "lib/linalg/tiled_product.hpp"

namespace lazy::detail {
namespace {

/// As in panels.cl: the columns that a group of `move_rows` takes, and the words before the first offer of a pivot.
constexpr std::int64_t moved_columns = 32;
constexpr std::int64_t ticket_words = 4;

/// The words for one group's two offers.
constexpr std::int64_t offer_words(std::int64_t block) { return 2 * (4 + 2 * block); }

node_ref block_of(const node_ref& stack, index_range rows, index_range columns) {
    return slice_axis(slice_axis(stack, 1, rows.first, rows.size()), 2, columns.first, columns.size());
}

}  // namespace

blocked_matrices::blocked_matrices(executor& place, node_ref matrices)
    : place_(place),
      matrices_(std::move(matrices)),
      count_(matrices_->extents[0]),
      size_(matrices_->extents[1]),
      group_(place.traits().group_size),
      block_(std::min(solver_tuning.block, group_ / 2)),
      failure_(place.allocate_zeros(type_id::int32, 1)) {}

std::int64_t blocked_matrices::size_for_all_kernels() { return 2 * solver_tuning.block; }

/// Of a range that is wider than a panel, the whole panels that are dealt with first.
index_range blocked_matrices::first_part(index_range whole) const {
    return {whole.first,
            whole.first + std::min(divide_up(whole.size(), 2 * block_) * block_, solver_tuning.widest_part)};
}

skeleton_call blocked_matrices::start(std::string_view kernel) const {
    skeleton_call call(place_, kernel, 1);
    call.option("BLOCK", block_);
    return call;
}

void blocked_matrices::subtract_product(const node_ref& a, const node_ref& b, const node_ref& target) const {
    multiply_into(place_, a, b, target, make_elementwise(op::subtract, {target, make_parameter(0, type_id::float64)}));
}

node_ref blocked_matrices::upper_factors() {
    node_ref factors = place_.allocate(type_id::float64, matrices_->extents);
    cholesky(factors, {0, size_});
    return factors;
}

// NOLINTBEGIN(misc-no-recursion): each level halves a part of at most `widest_part`
void blocked_matrices::cholesky(const node_ref& factors, index_range rows) {
    while (rows.size() > block_) {
        const index_range done = first_part(rows);
        cholesky(factors, done);
        rows.first = done.last;
        for (std::int64_t first = rows.first; first < rows.last; first += solver_tuning.symmetric_strip) {
            const index_range strip{first, std::min(first + solver_tuning.symmetric_strip, rows.last)};
            const index_range columns{first, size_};
            subtract_product(move_axis(block_of(factors, done, strip), 2, 1), block_of(factors, done, columns),
                             block_of(matrices_, strip, columns));
        }
    }
    cholesky_panel(factors, rows);
}

void blocked_matrices::eliminate(index_range columns) {
    while (columns.size() > block_) {
        const index_range done = first_part(columns);
        const index_range below{done.last, size_};
        eliminate(done);
        columns.first = done.last;
        substitute({.is_upper = false, .has_unit_diagonal = true}, done, matrices_, columns);
        subtract_product(block_of(matrices_, below, done), block_of(matrices_, done, columns),
                         block_of(matrices_, below, columns));
    }
    lu_panel(columns);
    move_rows(matrices_, columns);
}

void blocked_matrices::substitute(triangle half, index_range rows, const node_ref& sides, index_range columns) {
    while (rows.size() > block_) {
        const std::int64_t height = first_part(rows).size();
        const index_range done = half.is_upper ? index_range{rows.last - height, rows.last} : first_part(rows);
        substitute(half, done, sides, columns);
        rows = half.is_upper ? index_range{rows.first, done.first} : index_range{done.last, rows.last};
        subtract_product(block_of(matrices_, rows, done), block_of(sides, done, columns),
                         block_of(sides, rows, columns));
    }
    substitute_panel(half, rows, sides, columns);
}
// NOLINTEND(misc-no-recursion)

node_ref blocked_matrices::factorise() {
    sources_ = place_.allocate(type_id::int32, count_ * size_);
    positions_ = place_.allocate(type_id::int32, count_ * size_);
    pivots_ = place_.allocate(type_id::float64, count_ * size_);
    offers_ =
        place_.allocate_zeros(type_id::uint64, ticket_words + count_ * divide_up(size_, group_) * offer_words(block_));
    eliminate({0, size_});
    return pivots_;
}

void blocked_matrices::solve(const node_ref& sides) {
    move_rows(sides, {0, size_});
    substitute({.is_upper = false, .has_unit_diagonal = true}, {0, size_}, sides, {0, sides->extents[2]});
    solve_triangular(sides, true);
}

void blocked_matrices::solve_triangular(const node_ref& sides, bool is_upper) {
    substitute({.is_upper = is_upper, .has_unit_diagonal = false}, {0, size_}, sides, {0, sides->extents[2]});
}

void blocked_matrices::cholesky_panel(const node_ref& factors, index_range rows) {
    skeleton_call call = start("cholesky_panel");
    call.buffer("matrices", flatten(matrices_));
    call.buffer("factors", flatten(factors));
    call.buffer("failure", failure_);
    const std::int64_t groups = std::max<std::int64_t>(divide_up(size_ - rows.last, group_ - block_), 1);
    call.launch(count_ * groups,
                {{"size", size_}, {"count", count_}, {"groups", groups}, {"first", rows.first}, {"last", rows.last}});
    call.run();
}

void blocked_matrices::lu_panel(index_range columns) {
    skeleton_call call = start("lu_panel");
    call.buffer("matrices", flatten(matrices_));
    call.buffer("sources", sources_);
    call.buffer("positions", positions_);
    call.buffer("pivots", pivots_);
    call.buffer("offers", offers_);
    const device_traits& device = place_.traits();
    call.option("HAS_REDUX", device.has_tensor_cores ? 1 : 0);
    const std::int64_t groups = divide_up(size_ - columns.first, group_);
    // A group may wait only for groups that are sure to be running.
    const bool is_one_launch = groups <= (device.is_nvidia ? device.compute_units : 1);
    const std::int64_t steps = is_one_launch ? columns.size() + 1 : 1;
    for (std::int64_t begin = columns.first - 1; begin < columns.last; begin += steps) {
        call.launch(count_ * groups, {{"size", size_},
                                      {"groups", groups},
                                      {"first", columns.first},
                                      {"last", columns.last},
                                      {"begin", begin},
                                      {"end", begin + steps}});
    }
    call.run();
}

void blocked_matrices::move_rows(const node_ref& target, index_range panels) {
    skeleton_call call = start("move_rows");
    call.buffer("rows", flatten(target));
    call.buffer("sources", sources_);
    call.buffer("positions", positions_);
    const std::int64_t columns = target->extents[2];
    const std::int64_t groups = divide_up(columns, moved_columns);
    for (std::int64_t first = panels.first; first < panels.last; first += block_) {
        call.launch(count_ * groups, {{"size", size_},
                                      {"columns", columns},
                                      {"groups", groups},
                                      {"first", first},
                                      {"last", std::min(first + block_, panels.last)}});
    }
    call.run();
}

void blocked_matrices::substitute_panel(triangle half, index_range rows, const node_ref& sides, index_range columns) {
    skeleton_call call = start("substitute");
    // As a load, not a buffer, so that the kernel is the same whether or not the sides lie in the matrices.
    call.load("load", width::one, {{"number", {flatten(matrices_)}}});
    call.buffer("sides", flatten(sides));
    call.buffer("failure", failure_);
    const std::int64_t groups = divide_up(columns.size(), group_);
    call.launch(count_ * groups, {{"size", size_},
                                  {"count", count_},
                                  {"columns", sides->extents[2]},
                                  {"groups", groups},
                                  {"first", rows.first},
                                  {"last", rows.last},
                                  {"begin", columns.first},
                                  {"end", columns.last},
                                  {"is_upper", half.is_upper ? 1 : 0},
                                  {"has_unit_diagonal", half.has_unit_diagonal ? 1 : 0}});
    call.run();
}

}  // namespace lazy::detail
