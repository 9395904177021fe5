#include <algorithm>
#include <cstdlib>

#include "lib/host/schedules.hpp"

namespace lazy::detail::host {
namespace {

/// From this length on, a row that is read where it lies beats several that are copied together.
constexpr std::int64_t long_row = tile_elements / 4;
/// The width of a tile that is read or written across its rows: a cache line or two.
constexpr std::int64_t transposed_columns = 32;

bool has_transposed_access(const routine& code, std::size_t row_loop, std::size_t column_loop) {
    return std::ranges::any_of(code, [&](const instruction& each) {
        const shape& strides = each.place.strides;
        return !strides.empty() && std::abs(strides[row_loop]) == 1 &&
               std::abs(strides[column_loop]) > transposed_columns;
    });
}

void run_box(machine& runner, const routine& code, const shape& first, const shape& extents) {
    const std::size_t loops = extents.size();
    const std::size_t row_loop = loops > 1 ? loops - 2 : loops;
    const std::int64_t rows = loops > 1 ? extents[row_loop] : 1;
    const std::int64_t columns = extents.back();
    const bool is_transposed = columns > transposed_columns && has_transposed_access(code, row_loop, loops - 1);
    const std::int64_t wide = std::min(columns, is_transposed ? transposed_columns : tile_elements);
    const std::int64_t tall = wide < long_row ? tile_elements / wide : 1;
    shape plane;
    plane.resize(loops, 0);
    shape origin = first;
    origin.push_back(0);
    do {
        for (std::size_t loop = 0; loop + 2 < loops; ++loop) origin[loop] = first[loop] + plane[loop];
        for (std::int64_t row = 0; row < rows; row += tall) {
            if (loops > 1) origin[row_loop] = first[row_loop] + row;
            for (std::int64_t column = 0; column < columns; column += wide) {
                origin[loops - 1] = first.back() + column;
                runner.run(code, {origin.data(), row_loop, loops - 1, std::min(tall, rows - row),
                                  std::min(wide, columns - column)});
            }
        }
    } while (loops > 2 && advance(plane.data(), extents, loops - 2));
}

}  // namespace

launcher map_launcher(routine_builder& builder, const plan_step& step) {
    routine code = builder.build({}, step.spec.stores);
    shape origin;
    origin.resize(step.extents.size(), 0);
    return [code = std::move(code), origin, extents = step.extents](machine& runner, std::int64_t /*groups*/) {
        run_box(runner, code, origin, extents);
    };
}

launcher edge_launcher(routine_builder& builder, const plan_step& step) {
    return [code = builder.build({}, step.spec.stores), rounds = step.edges](machine& runner, std::int64_t /*groups*/) {
        shape origin;
        origin.resize(rounds.extents.size(), 0);
        for (std::size_t loop = 0; loop < origin.size(); ++loop) {
            shape extents = rounds.face(loop);
            if ((extents[loop] = rounds.before[loop]) > 0) run_box(runner, code, origin, extents);
            origin[loop] = rounds.extents[loop] - rounds.after[loop];
            if ((extents[loop] = rounds.after[loop]) > 0) run_box(runner, code, origin, extents);
            origin[loop] = rounds.before[loop];
        }
    };
}

}  // namespace lazy::detail::host
