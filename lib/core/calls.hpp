#pragma once

#include <string_view>

#include <lazy_array/dtype.hpp>

// The text of every `call` node, spelled as in the op table. Manifests hold these texts, so a change needs a migration.
namespace lazy::detail::calls {

/// Changes nothing, but marks the load that is its operand as read only once.
inline constexpr std::string_view streaming = "{0} /* streaming */";
/// Its first operand. A plan has it where the others must be computed although nothing uses them.
inline constexpr std::string_view first = "{0}";
/// A dividend, a power of two, and the inverse of that.
inline constexpr std::string_view exact_quotient = "{0} * {2}";
inline constexpr std::string_view ordered_bits = "@ordered_bits({0})";
/// A word, a shift and a mask.
inline constexpr std::string_view bit_field = "{0} >> {1} & {2}";
inline constexpr std::string_view even_slot = "@even_slot({0}, {1}, {2}, {3}, {4}, (global const $S*){5})";

inline constexpr std::string_view philox_lower = "@philox({0}, {1}, {2}, false)";
inline constexpr std::string_view philox_upper = "@philox({0}, {1}, {2}, true)";
inline constexpr std::string_view scale_fraction = "@scale_fraction({0}, {1}, {2})";
inline constexpr std::string_view scale_fraction_narrow = "@scale_fraction_narrow({0}, {1}, {2})";
/// Parts of a 64-bit word.
inline constexpr std::string_view upper_half = "convert_uint$N({0} >> 32)";
inline constexpr std::string_view signed_upper_half = "as_int$N(convert_uint$N({0} >> 32))";
inline constexpr std::string_view top_11_bits = "{0} >> 53";
inline constexpr std::string_view top_24_bits = "{0} >> 40";
inline constexpr std::string_view top_53_bits = "{0} >> 11";
/// A float's bits, and the float that has them.
inline constexpr std::string_view bits_of_float = "as_uint$N({0})";
inline constexpr std::string_view bits_of_double = "as_ulong$N({0})";
inline constexpr std::string_view float_of_bits = "as_float$N({0})";
inline constexpr std::string_view double_of_bits = "as_double$N({0})";

/// A float16's bits to and from the float that holds it. Loads and stores do these, so no node has them.
inline constexpr std::string_view from_half = "@from_half({0})";
inline constexpr std::string_view to_half = "@to_half({0})";

/// The host has a loop for each of these, with `type` in the holes.
struct signature {
    std::string_view text;
    type_id type;
    type_id result;
    /// A letter for each operand: `t` for one of `type`, `h` for a float16's bits, `p` for a pointer.
    std::string_view operands;
};

inline constexpr signature signatures[] = {
    {exact_quotient, type_id::float32, type_id::float32, "ttt"},
    {exact_quotient, type_id::float64, type_id::float64, "ttt"},
    {ordered_bits, type_id::float32, type_id::uint32, "t"},
    {ordered_bits, type_id::float64, type_id::uint64, "t"},
    {bit_field, type_id::uint32, type_id::uint32, "ttt"},
    {bit_field, type_id::uint64, type_id::uint64, "ttt"},
    {even_slot, type_id::float32, type_id::int32, "tttttp"},
    {even_slot, type_id::float64, type_id::int32, "tttttp"},
    {philox_lower, type_id::uint64, type_id::uint64, "ttt"},
    {philox_upper, type_id::uint64, type_id::uint64, "ttt"},
    {scale_fraction, type_id::uint64, type_id::uint64, "ttt"},
    {scale_fraction_narrow, type_id::uint64, type_id::uint64, "ttt"},
    {upper_half, type_id::uint64, type_id::uint32, "t"},
    {signed_upper_half, type_id::uint64, type_id::int32, "t"},
    {top_11_bits, type_id::uint64, type_id::uint64, "t"},
    {top_24_bits, type_id::uint64, type_id::uint64, "t"},
    {top_53_bits, type_id::uint64, type_id::uint64, "t"},
    {bits_of_float, type_id::float32, type_id::uint32, "t"},
    {bits_of_double, type_id::float64, type_id::uint64, "t"},
    {float_of_bits, type_id::uint32, type_id::float32, "t"},
    {double_of_bits, type_id::uint64, type_id::float64, "t"},
    {from_half, type_id::float32, type_id::float32, "h"},
    {to_half, type_id::float32, type_id::uint16, "t"},
};

}  // namespace lazy::detail::calls
