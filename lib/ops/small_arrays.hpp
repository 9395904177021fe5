#pragma once

#include <optional>
#include <span>

#include "lib/ops/handles.hpp"

// Small reads, writes and products, which the host makes without a plan.
namespace lazy::detail {

/// Whether no two elements of a stored array share memory.
bool has_own_elements(const node& stored);
/// The element that an index of integers picks from a real array that is at hand, as a constant. Otherwise null.
node_ref element_at_hand(const node& array, const index_list& items);
/// Stores an element at a byte offset, if nothing else can see it, and nothing need be waited for.
bool store_element(node& array, std::int64_t offset, std::uint64_t bits);

/// Writes to the part that slices and transposes lead to, if that is small work for the host. Otherwise it gives false,
/// having at most evaluated the array and the value.
bool write_at_once(handle& array, std::span<const access_step> steps, node_ref& value);

/// The type that an op gives for operands of `type`, if the shortcuts are on, and the host's loop for that type gives
/// the device's bits with no rewriting.
std::optional<type_id> result_on_host(op operation, type_id type);

/// The pending product of small vectors or matrices of one real type, in the fewest nodes. Otherwise null.
node_ref small_product(const node_ref& a, const node_ref& b);

}  // namespace lazy::detail
