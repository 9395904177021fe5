#include "lib/algorithms/sort_keys.hpp"

#include "lib/core/calls.hpp"
#include "lib/core/leaves.hpp"

namespace lazy::detail {

std::pair<std::int64_t, std::int64_t> key_bits(type_id type) {
    // A float16 sorts as the float that it equals.
    if (type == type_id::float16) return {13, 32};
    return {0, type == type_id::bool_ ? 1 : 8 * static_cast<std::int64_t>(size_of(type))};
}

node_ref ordered_bits(const node_ref& key, bool descending) {
    const type_id type = key->type.id();
    const std::int64_t width = key_bits(type).second;
    const type_id word = width > 32 ? type_id::uint64 : type_id::uint32;
    const std::uint64_t all = ~std::uint64_t{0} >> (64 - width);
    if (!is_floating(type)) {
        const std::uint64_t flipped = (descending ? all : 0) ^ (is_signed(type) ? all / 2 + 1 : 0);
        return make_elementwise(op::bitwise_xor, {make_cast(key, word), make_constant(flipped, word)});
    }
    const node_ref number = make_cast(key, register_type(type));
    const node_ref bits = make_call(calls::ordered_bits, 4, word, {number});
    if (!descending) return bits;
    return make_elementwise(op::where, {make_elementwise(op::isnan, {number}), make_literal(all, word),
                                        make_elementwise(op::invert, {bits})});
}

node_ref key_from_bits(const node_ref& bits, type_id type, bool descending) {
    const type_id word = bits->type.id();
    const std::uint64_t all = ~std::uint64_t{0} >> (64 - key_bits(type).second);
    const auto flip = [&](const node_ref& x, std::uint64_t mask) {
        return make_elementwise(op::bitwise_xor, {x, make_constant(mask, word)});
    };
    const std::uint64_t sign = all / 2 + 1;
    const node_ref ascending = flip(bits, descending ? all : 0);
    if (!is_floating(type)) return make_cast(flip(ascending, is_signed(type) ? sign : 0), type);
    const node_ref is_negative = make_elementwise(op::less, {ascending, make_literal(sign, word)});
    return make_call(type == type_id::float32 ? calls::float_of_bits : calls::double_of_bits, 0, type,
                     {make_elementwise(op::where, {is_negative, flip(ascending, all), flip(ascending, sign)})});
}

node_ref shares_ordered_bits(const node_ref& key) {
    const type_id type = key->type.id();
    if (!is_floating(type)) return make_literal(false, type_id::bool_);
    const node_ref is_zero = make_elementwise(op::equal, {key, make_literal(0, type)});
    return make_elementwise(op::logical_or,
                            {make_elementwise(op::isnan, {key}),
                             make_elementwise(op::logical_and, {is_zero, make_elementwise(op::signbit, {key})})});
}

node_ref words_precede(const node_ref& a, const node_ref& b, const node_ref& on_tie) {
    const node_ref is_less = make_elementwise(op::less, {a, b});
    return on_tie ? make_elementwise(op::where, {make_elementwise(op::equal, {a, b}), on_tie, is_less}) : is_less;
}

node_ref bit_field(const node_ref& word, std::int64_t first, std::int64_t count) {
    const type_id type = word->type.id();
    const std::uint64_t mask = count > 0 ? ~std::uint64_t{0} >> (64 - count) : 0;
    return make_call(calls::bit_field, 2, type, {word, make_constant(first, type), make_constant(mask, type)});
}

}  // namespace lazy::detail
