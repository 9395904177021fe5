#pragma once

#include <optional>
#include <span>

#include "lib/ops/handles.hpp"

// Reads and writes of small arrays that the host makes at once, as loads and stores.
namespace lazy::detail {

/// The byte offset of an element of a stored array, if the positions are one for each axis and all in range.
std::optional<std::int64_t> element_offset(const node& stored, std::span<const std::int64_t> positions);
/// The element that an index of integers picks from a real array that is at hand, as a constant. Otherwise null.
node_ref element_at_hand(const node& array, const index_list& items);
/// Stores a constant of the array's type, if nothing else can see the element, and nothing need be waited for.
bool store_element(node& array, std::span<const std::int64_t> positions, const node& constant);

/// Writes to the part that slices and transposes lead to, if the array and the value are small and come from the host.
/// Otherwise it gives false, having at most evaluated them.
bool write_at_once(handle& array, std::span<const access_step> steps, node_ref& value);

}  // namespace lazy::detail
