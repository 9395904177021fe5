// The rows beside a rank's own. The end ranks take theirs from the host like the others, so all run the same kernels.
#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <lazy_array/creation.hpp>
#include <lazy_array/mpi/movement.hpp>

#include "lib/mpi/agreement.hpp"
#include "lib/mpi/exchange.hpp"
#include "lib/mpi/partition.hpp"
#include "lib/ops/writes.hpp"

namespace lazy::detail {
namespace {

/// The row that `pad` repeats at `position`, or -1 for the constant.
std::int64_t source_row(std::int64_t position, std::int64_t rows, pad_mode mode) {
    if (position >= 0 && position < rows) return position;
    if (mode == pad_mode::constant) return -1;
    if (mode == pad_mode::edge || rows == 1) return position < 0 ? 0 : rows - 1;
    const std::int64_t period = mode == pad_mode::wrap ? rows : mode == pad_mode::reflect ? 2 * rows - 2 : 2 * rows;
    const std::int64_t phase = (position % period + period) % period;
    return phase < rows ? phase : period - phase - (mode == pad_mode::symmetric ? 1 : 0);
}

/// The sources of the rows before a rank's own, and then of those after them.
std::vector<row_range> halo_of(const partition& rows, int rank, std::int64_t width, pad_mode mode) {
    std::vector<row_range> runs;
    for (const std::int64_t start : {rows.first(rank) - width, rows.first(rank + 1)}) {
        for (std::int64_t position = start; position < start + width; ++position) {
            const std::int64_t row = source_row(position, rows.rows(), mode);
            if (row > 0 && !runs.empty() && runs.back().first + runs.back().count == row) {
                ++runs.back().count;
            } else {
                runs.push_back({row, 1});
            }
        }
    }
    return runs;
}

void fill_constant_rows(const host_array& halo, const std::vector<row_range>& sources, const any_array& value) {
    std::vector<std::byte> element;
    const auto columns = static_cast<std::size_t>(with_rows(halo.extents, 1).elements());
    std::byte* next = halo.bytes.span().data();
    for (const row_range run : sources) {
        if (run.first >= 0) {
            next += static_cast<std::size_t>(run.count) * columns * halo.type.itemsize();
            continue;
        }
        if (element.empty()) {
            element.resize(halo.type.itemsize());
            read_item(value, element);
        }
        for (std::size_t i = 0; i < columns; ++i) next = std::ranges::copy(element, next).out;
    }
}

void require_width(std::string_view name, std::int64_t width) {
    if (width < 0 || width > INT32_MAX) throw value_error(fmt::format("{}: the width cannot be {}", name, width));
}

/// The `width` rows before this rank's, and then the `width` after them.
host_array fetch_halo(std::string_view name, const shard& array, std::int64_t width, pad_mode mode) {
    const partition& rows = *array.rows;
    if (rows.rows() == 0 && width > 0 && mode != pad_mode::constant) {
        throw shape_error(fmt::format("{}: an array with no rows can only be padded with a constant", name));
    }
    return fetch_rows(fmt::format("{}({}, mode {})", name, width, static_cast<int>(mode)), array,
                      [&](int rank) { return halo_of(rows, rank, width, mode); });
}

void refresh_halo(handle& padded, std::int64_t width, pad_mode mode, const mpi::communicator& ranks) {
    require_width("exchange_halo", width);
    const shape extents = padded.shape();
    if (extents.empty() || extents[0] < 2 * width) {
        throw shape_error(
            fmt::format("exchange_halo: shape {} has no room for {} rows at each end", to_string(extents), width));
    }
    lazy::eval(padded);
    shard inner =
        join_shards("exchange_halo", slice_rows({unchecked, handle(padded)}, {width, extents[0] - 2 * width}), ranks);
    const any_array halo = upload_beside(padded, fetch_halo("exchange_halo", inner, width, mode));
    // A second reference would keep the writes from going in place.
    inner.local.release();

    const row_range own = own_rows(*inner.rows);
    const bool keeps_ends = mode == pad_mode::constant;
    const std::int64_t before = keeps_ends ? std::min(width, own.first) : width;
    const std::int64_t after = keeps_ends ? std::min(width, inner.rows->rows() - own.first - own.count) : width;
    const auto put = [&](std::int64_t position, row_range source) {
        const access_step target = make_index(slice(position, position + source.count));
        if (source.count > 0) write(padded, {&target, 1}, node_of(slice_rows(halo, source)));
    };
    put(width - before, {width - before, before});
    put(width + own.count, {width, after});
}

}  // namespace

handle with_halo(const shard& array, std::int64_t width, pad_mode mode, std::optional<operand> value) {
    return collectively(array.rows->ranks, [&] {
        require_width("with_halo", width);
        if (value && mode != pad_mode::constant) throw value_error("with_halo: only pad_mode::constant takes a value");
        std::optional<any_array> constant;
        if (value) constant = lazy::full({}, std::move(*value), array.local.dtype());

        const host_array fetched = fetch_halo("with_halo", array, width, mode);
        if (constant)
            fill_constant_rows(fetched, halo_of(*array.rows, array.rows->ranks.rank(), width, mode), *constant);
        const any_array halo = upload_beside(array.local, fetched);
        return concatenate({slice_rows(halo, {0, width}), array.local, slice_rows(halo, {width, width})}, 0);
    });
}

void exchange_halo(handle& padded, std::int64_t width, pad_mode mode, const mpi::communicator& ranks) {
    run_collectively(ranks, [&] { refresh_halo(padded, width, mode, ranks); });
}

}  // namespace lazy::detail
