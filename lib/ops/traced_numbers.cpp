// The numbers that a compiled function gets at each call: their arithmetic, and their use as indices.
#include "lib/ops/traced_numbers.hpp"

#include <fmt/format.h>

#include <lazy_array/detail/traced_number.hpp>

#include "lib/core/symbols.hpp"
#include "lib/ops/handles.hpp"

namespace lazy::detail {

scalar derive_number(scalar first, scalar second, scalar (*compute)(scalar, scalar)) {
    return derive(first, second, compute);
}

handle traced_position(scalar position) { return handle_of(make_constant(position, position.id())); }

bool settle_traced_position(node_ref& index, std::int64_t extent, std::size_t axis) {
    const symbol_table* const table = symbol_table::active;
    if (table == nullptr || index->kind() != node_kind::constant || !index->extents.empty()) return false;
    const std::optional<std::size_t> place = table->position_of(index->source);
    // A narrower constant may hold another number than its symbol.
    if (!place || table->at(*place).id() != type_id::int64 || index->type != type_id::int64) return false;
    const scalar given = table->at(*place);
    if (!decide(given, [extent](scalar at) { return at.integer() >= -extent && at.integer() < extent; })) {
        throw index_error(
            fmt::format("index {} is out of range for axis {} of extent {}", given.integer(), axis, extent));
    }
    const auto from_start = [](scalar at, scalar count) -> scalar {
        return at.integer() + (at.integer() < 0 ? count.integer() : 0);
    };
    index = make_constant(derive(given, extent, from_start), extent <= INT32_MAX ? type_id::int32 : type_id::int64);
    return true;
}

}  // namespace lazy::detail
