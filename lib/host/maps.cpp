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

}  // namespace

launcher map_launcher(routine_builder& builder, const plan_step& step) {
    routine code = builder.build({}, step.spec.stores);
    const shape& extents = step.extents;
    const std::size_t loops = extents.size();
    const std::size_t row_loop = loops > 1 ? loops - 2 : loops;
    const std::int64_t rows = loops > 1 ? extents[row_loop] : 1;
    const std::int64_t columns = extents.back();
    const bool is_transposed = has_transposed_access(code, row_loop, loops - 1);
    const std::int64_t wide = std::min(columns, is_transposed ? transposed_columns : tile_elements);
    const std::int64_t tall = wide < long_row ? tile_elements / wide : 1;
    return [=, code = std::move(code)](machine& runner, std::int64_t /*groups*/) {
        shape origin;
        origin.resize(loops + 1, 0);
        std::int64_t& row = origin[row_loop];
        std::int64_t& column = origin[loops - 1];
        do {
            for (row = 0; row < rows; row += tall) {
                for (column = 0; column < columns; column += wide) {
                    runner.run(code, {origin.data(), row_loop, loops - 1, std::min(tall, rows - row),
                                      std::min(wide, columns - column)});
                }
            }
        } while (loops > 2 && advance(origin.data(), extents, loops - 2));
    };
}

}  // namespace lazy::detail::host
