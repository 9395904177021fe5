#include "lib/ops/retyping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include <lazy_array/assembly.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/manipulation.hpp>

#include "lib/core/calls.hpp"
#include "lib/core/leaves.hpp"
#include "lib/core/storage.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/ops/masks.hpp"

namespace lazy::detail {
namespace {

type_id word_type(std::size_t size) { return integer_type(false, size); }

node_ref word_op(op operation, node_ref word, std::uint64_t number) {
    const type_id type = word->type.id();
    return make_elementwise(operation, {std::move(word), make_literal(number, type)});
}

node_ref float_bits(node_ref value) { return make_call(calls::bits_of_float, 1, type_id::uint32, {std::move(value)}); }
node_ref float_of(node_ref bits) { return make_call(calls::float_of_bits, 1, type_id::float32, {std::move(bits)}); }
node_ref times(node_ref value, double factor) {
    return make_elementwise(op::multiply, {std::move(value), make_literal(factor, type_id::float32)});
}

// A kernel holds a float16 as a float. Scaled by the difference of their biases, a finite one has the same exponent
// field and 13 more bits of fraction.
node_ref half_bits(const node_ref& value) {
    const node_ref wide = make_cast(value, type_id::float32);
    const node_ref own = float_bits(wide);
    const node_ref kept =
        make_elementwise(op::where, {make_elementwise(op::isfinite, {wide}), float_bits(times(wide, 0x1p-112)), own});
    const node_ref sign = word_op(op::bitwise_and, word_op(op::right_shift, own, 16), 0x8000);
    const node_ref magnitude = word_op(op::bitwise_and, word_op(op::right_shift, kept, 13), 0x7fff);
    return make_cast(make_elementwise(op::bitwise_or, {sign, magnitude}), type_id::uint16);
}

node_ref half_of(const node_ref& bits) {
    const node_ref wide = make_cast(bits, type_id::uint32);
    const node_ref magnitude = word_op(op::bitwise_and, wide, 0x7fff);
    const node_ref placed = make_elementwise(
        op::bitwise_or,
        {word_op(op::left_shift, magnitude, 13), word_op(op::left_shift, word_op(op::bitwise_and, wide, 0x8000), 16)});
    return make_cast(
        make_elementwise(op::where, {word_op(op::less, magnitude, 0x7c00), times(float_of(placed), 0x1p112),
                                     float_of(word_op(op::bitwise_or, placed, 0x7f800000))}),
        type_id::float16);
}

node_ref bits_of_leaf(const node_ref& value) {
    switch (const type_id type = value->type.id()) {
        case type_id::float16: return half_bits(value);
        case type_id::float32: return float_bits(value);
        case type_id::float64: return make_call(calls::bits_of_double, 1, type_id::uint64, {value});
        default: return make_cast(value, word_type(size_of(type)));
    }
}

node_ref leaf_of_bits(const node_ref& bits, type_id type) {
    switch (type) {
        case type_id::float16: return half_of(bits);
        case type_id::float32: return float_of(bits);
        case type_id::float64: return make_call(calls::double_of_bits, 1, type, {bits});
        default: return make_cast(bits, type);
    }
}

/// The size of the largest word that no leaf of either type is smaller than.
std::size_t common_word(dtype first, dtype second) {
    std::size_t size = sizeof(std::uint64_t);
    for (const dtype type : {first, second}) {
        size = std::gcd(size, type.itemsize());
        for (const leaf each : leaves_of(type)) size = std::gcd(size, size_of(each.type));
    }
    return size;
}

/// Each element as so many words. Padding is 0.
node_list words_of(const node_ref& value, std::size_t size) {
    const type_id word = word_type(size);
    node_list words;
    words.resize(value->type.itemsize() / size, make_literal(0, word));
    const node_list leaves = leaves_of(value);
    for (std::size_t i = 0; i < leaves.size(); ++i) {
        const leaf place = leaves_of(value->type)[i];
        const node_ref bits = bits_of_leaf(leaves[i]);
        for (std::size_t byte = 0; byte < size_of(place.type); byte += size)
            words[(place.offset + byte) / size] =
                make_cast(byte > 0 ? word_op(op::right_shift, bits, 8 * byte) : bits, word);
    }
    for (node_ref& each : words) each = make_broadcast(std::move(each), value->extents);
    return words;
}

node_ref element_of_words(const node_list& words, std::size_t size, dtype type) {
    node_list leaves;
    for (const leaf place : leaves_of(type)) {
        const type_id whole = word_type(size_of(place.type));
        node_ref bits = make_cast(words[place.offset / size], whole);
        for (std::size_t byte = size; byte < size_of(place.type); byte += size) {
            const node_ref next = make_cast(words[(place.offset + byte) / size], whole);
            bits = make_elementwise(op::bitwise_or, {bits, word_op(op::left_shift, next, 8 * byte)});
        }
        leaves.push_back(leaf_of_bits(bits, place.type));
    }
    return make_pack(type, std::move(leaves));
}

/// The words of the last axis, dealt out to elements of `count` words each.
node_list regrouped(const node_list& words, shape extents, std::int64_t count) {
    std::vector<handle> parts;
    for (const node_ref& each : words) parts.push_back(handle_of(each));
    extents.push_back(count);
    node_list result;
    for (handle& each : unstack(reshape(stack(std::move(parts), -1), extents), -1))
        result.push_back(node_of(std::move(each)));
    return result;
}

/// Whether every pattern of bits is an element, and comes through a kernel unchanged.
bool keeps_bits(dtype type) {
    std::size_t bytes = 0;
    for (const leaf each : leaves_of(type))
        bytes += each.type == type_id::bool_ || each.type == type_id::float16 ? 0 : size_of(each.type);
    return bytes == type.itemsize();
}

/// Stored numbers under the other type, without any work. Null unless their layout allows that.
node_ref in_same_memory(const node& value, dtype type, const shape& extents) {
    const auto is_number = [](dtype each) { return each.id() < type_id::vector && each != type_id::bool_; };
    if (!value.is_stored() || !is_number(value.type) || !is_number(type)) return {};
    stored_layout layout = as_stored(value);
    const auto size = static_cast<std::int64_t>(type.itemsize());
    if (type.itemsize() != value.type.itemsize()) {
        if (layout.strides.back() != static_cast<std::int64_t>(value.type.itemsize())) return {};
        layout.strides.back() = size;
    }
    const auto is_aligned = [size](std::int64_t bytes) { return bytes % size == 0; };
    if (!is_aligned(layout.offset) || !std::ranges::all_of(layout.strides, is_aligned)) return {};
    // The user's memory may be aligned to less.
    if (value.memory->is_shared()) return {};
    return make_stored(value.memory, type, extents, layout);
}

}  // namespace

shape retyped_extents(shape extents, dtype from, dtype to) {
    const auto old_size = static_cast<std::int64_t>(from.itemsize());
    const auto new_size = static_cast<std::int64_t>(to.itemsize());
    if (old_size == new_size) return extents;
    if (extents.empty() || new_size == 0 ||
        (new_size < old_size ? old_size : old_size * extents.back()) % new_size != 0) {
        throw shape_error(fmt::format("view: the last axis of shape {} of {} does not divide into elements of {}",
                                      to_string(extents), from.name(), to.name()));
    }
    extents.back() = old_size * extents.back() / new_size;
    return extents;
}

node_ref retyped_node(node_ref value, dtype type) {  // NOLINT(misc-no-recursion): the inner call has no mask
    if (value->type == type) return value;
    const bool keeps_size = value->type.itemsize() == type.itemsize();
    if (auto parts = keeps_size ? element_mask(*value) : std::nullopt)
        return make_masked(retyped_node(parts->values, type), parts->mask);
    value = settle(std::move(value));
    const shape extents = retyped_extents(value->extents, value->type, type);
    if (node_ref shown = in_same_memory(*value, type, extents)) return shown;
    const std::size_t size = common_word(value->type, type);
    const node_list words = words_of(value, size);
    const auto count = static_cast<std::int64_t>(type.itemsize() / size);
    return element_of_words(keeps_size ? words : regrouped(words, extents, count), size, type);
}

node_ref with_changed_bytes(const node_ref& old, const node_ref& changed) {
    if (keeps_bits(changed->type)) return retyped_node(changed, old->type);
    // Bytes that the other type cannot carry, as in a signalling NaN or a bool of 2, stay unless they were written to.
    const auto bytes_of = [](const node_ref& each) {
        return array_of(retyped_node(make_reshape(each, each->extents.elements()), type_id::uint8));
    };
    const any_array after = bytes_of(changed);
    const any_array carried = bytes_of(make_copy(retyped_node(old, changed->type)));
    return make_reshape(retyped_node(node_of(where(after == carried, bytes_of(old), after)), old->type), old->extents);
}

}  // namespace lazy::detail
