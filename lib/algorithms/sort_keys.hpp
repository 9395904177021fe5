#pragma once

#include "lib/algorithms/operands.hpp"

// Real keys as unsigned integers, whose digits a radix sort or a radix select goes through.
namespace lazy::detail {

/// The bits of `ordered_bits` that tell keys of this type apart, as the first and the end.
std::pair<std::int64_t, std::int64_t> key_bits(type_id type);
/// A key as an unsigned integer of 32 or 64 bits, whose `key_bits` rise in the wanted order. NaNs come last either way.
node_ref ordered_bits(const node_ref& key, bool descending);
/// The inverse of that, for an integer, a float32 or a float64,
node_ref key_from_bits(const node_ref& bits, type_id type, bool descending);
/// and whether it may fail for a key: a NaN or `-0.0`.
node_ref shares_ordered_bits(const node_ref& key);
/// Whether the word `a` is below `b`. If they are equal, `on_tie` decides, if it is given.
node_ref words_precede(const node_ref& a, const node_ref& b, const node_ref& on_tie);
/// `count` bits of an unsigned word, from `first` up.
node_ref bit_field(const node_ref& word, std::int64_t first, std::int64_t count);

}  // namespace lazy::detail
