#include "lib/ops/random_blocks.hpp"

#include <cmath>
#include <numbers>

#include "lib/core/calls.hpp"
#include "lib/core/leaves.hpp"
#include "lib/ops/traced_streams.hpp"
#include "lib/ops/tracing.hpp"

namespace lazy::detail {
namespace {

random_block philox(const node_list& counter_stream_key) {
    return {make_call(calls::philox_lower, 24, type_id::uint64, counter_stream_key),
            make_call(calls::philox_upper, 24, type_id::uint64, counter_stream_key)};
}

/// The top 11, 24 or 53 bits of 64, as a whole number in the float type `type`.
reals::real_value top_bits(const node_ref& bits, int count, type_id type) {
    const std::string_view shift = count == 53   ? calls::top_53_bits
                                   : count == 24 ? calls::top_24_bits
                                                 : calls::top_11_bits;
    node_ref whole = make_call(shift, 1, type_id::uint64, {bits});
    return make_cast(count < 32 ? make_cast(std::move(whole), type_id::int32) : std::move(whole), type);
}

}  // namespace

random_block draw_blocks(std::string_view name, philox_state& state, const shape& size) {
    constexpr type_id word = type_id::uint64;
    refuse_while_tracing(name);
    check_shape(name, size, 16);
    const node_ref positions = make_cast(make_reshape(make_position(size.elements()), size), word);
    const auto [seed, stream, first] = take_positions(state, static_cast<std::uint64_t>(size.elements()));
    return philox({make_elementwise(op::add, {positions, make_constant(first, word)}), make_constant(stream, word),
                   make_constant(seed, word)});
}

random_block further_block(const random_block& first, const node_ref& counter) {
    return philox({counter, first.upper, first.lower});
}

node_ref fractions(const random_block& bits, type_id type) {
    const int digits = type == type_id::float64 ? 53 : type == type_id::float32 ? 24 : 11;
    return (top_bits(bits.lower, digits, register_type(type)) * std::ldexp(1, -digits)).node;
}

reals::real_value inner_fractions(const node_ref& half, type_id type) {
    const int digits = type == type_id::float64 ? 53 : 24;
    const double step = std::ldexp(1, -digits);
    // The greatest would round to 1.
    return reals::minimum((top_bits(half, digits, type) + 0.5) * step, 1 - step);
}

// The Box-Muller transform. Its radius is at most 6.8 for floats and 8.7 for doubles.
node_ref normals(const random_block& bits, type_id wide) {
    const bool is_double = wide == type_id::float64;
    const reals::real_value level =
        is_double ? top_bits(bits.lower, 53, wide) : make_cast(make_cast(bits.lower, type_id::uint32), wide);
    const reals::real_value direction =
        is_double ? top_bits(bits.upper, 53, wide) - 0x1p52
                  : make_cast(make_call(calls::signed_upper_half, 1, type_id::int32, {bits.lower}), wide);
    const double step = is_double ? 0x1p-53 : 0x1p-32;
    return (reals::sqrt(-2 * reals::log((level + 0.5) * step)) * reals::sin(direction * (std::numbers::pi * step)))
        .node;
}

}  // namespace lazy::detail
