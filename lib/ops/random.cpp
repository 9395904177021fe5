// Random arrays as functions of their elements' positions.
#include "lib/ops/random.hpp"

#include <fmt/format.h>

#include <cmath>
#include <random>

#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>

#include "lib/core/calls.hpp"
#include "lib/core/leaves.hpp"
#include "lib/core/symbols.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/random_blocks.hpp"
#include "lib/ops/value_checks.hpp"

namespace lazy {
namespace detail {
namespace {

void require_float(std::string_view name, dtype type) {
    if (!is_floating(type.id())) throw type_error(fmt::format("{}: gives floats, not {}", name, type.name()));
}

/// The parameters of a distribution in the type that it is computed in, and the shape of its draw.
struct parameters {
    parameters(std::string_view name, operand first_given, operand second_given, const shape& size, dtype type)
        : extents(size) {
        require_float(name, type);
        first = array_of(settle(operand_as(name, std::move(first_given), register_type(type.id()))));
        second = array_of(settle(operand_as(name, std::move(second_given), register_type(type.id()))));
        broadcast_into(name, extents, first.shape());
        broadcast_into(name, extents, second.shape());
        if (!size.empty() && extents != size) {
            throw shape_error(fmt::format("{}: parameters of shapes {} and {} do not broadcast to {}", name,
                                          to_string(first.shape()), to_string(second.shape()), to_string(size)));
        }
    }

    any_array first;
    any_array second;
    shape extents;
};

__int128_t exact_bound(scalar bound) {
    if (kind_of(bound.id()) > 1) throw type_error("integers: the bounds must be integers");
    return bound.id() == type_id::uint64 ? __int128_t{static_cast<std::uint64_t>(bound.integer())} : bound.integer();
}

}  // namespace

handle checked_spread(handle spread) {
    const node_ref value = node_of(std::move(spread));
    return handle_of(checked_value(value, node_of(array_of(value) < 0), value_fault::negative_spread));
}

handle random_blocks(philox_state& state, const shape& size) {
    const random_block bits = draw_blocks("blocks", state, size);
    node_list words;
    for (const node_ref& half : {bits.lower, bits.upper}) {
        words.push_back(make_cast(half, type_id::uint32));
        words.push_back(make_call(calls::upper_half, 1, type_id::uint32, {half}));
    }
    return handle_of(make_pack(dtype::of<uint4>(), std::move(words)));
}

handle random_fractions(philox_state& state, const shape& size, dtype type) {
    require_float("random", type);
    return handle_of(make_cast(fractions(draw_blocks("random", state, size), type.id()), type.id()));
}

handle random_standard_normal(philox_state& state, const shape& size, dtype type) {
    require_float("standard_normal", type);
    return handle_of(
        make_cast(normals(draw_blocks("standard_normal", state, size), register_type(type.id())), type.id()));
}

handle random_uniform(philox_state& state, operand low, operand high, const shape& size, dtype type) {
    const auto is_range = [type](scalar from, scalar to) -> scalar {
        const double width = to.real() - from.real();
        return width >= 0 && std::isfinite(type == type_id::float64 ? width : float(width));
    };
    if (low.weak && high.weak && derive(low.value, high.value, is_range).integer() == 0) {
        throw value_error(fmt::format("uniform: {} to {} is no finite range", low.value.real(), high.value.real()));
    }
    const bool is_checked = low.weak && high.weak;
    const auto [from, to, extents] = parameters("uniform", std::move(low), std::move(high), size, type);
    const any_array span = is_checked ? to - from : any_array(unchecked, checked_spread(to - from));
    return astype(from + span * array_of(fractions(draw_blocks("uniform", state, extents), type.id())), type);
}

handle random_normal(philox_state& state, operand mean, operand deviation, const shape& size, dtype type) {
    if (deviation.weak && decide(deviation.value, [](scalar scale) { return scale.real() < 0; })) {
        throw value_error(fmt::format("normal: the scale {} is negative", deviation.value.real()));
    }
    const bool is_checked = deviation.weak;
    const auto [centre, given, extents] = parameters("normal", std::move(mean), std::move(deviation), size, type);
    const any_array scale = is_checked ? given : any_array(unchecked, checked_spread(given));
    return astype(centre + scale * array_of(normals(draw_blocks("normal", state, extents), register_type(type.id()))),
                  type);
}

handle random_integers(philox_state& state, scalar low, scalar high, const shape& size, dtype type, bool endpoint) {
    if (kind_of(type.id()) > 1 || is_compound(type.id())) {
        throw type_error(fmt::format("integers: gives integers or bools, not {}", type.name()));
    }
    check_shape("integers", size, 16);
    if (size.elements() == 0) return detail::zeros(size, type);
    const __int128_t first = exact_bound(low);
    const __int128_t count = exact_bound(high) - first + (endpoint ? 1 : 0);
    if (count <= 0) throw value_error(fmt::format("integers: there are none from {} to {}", first, exact_bound(high)));
    const int digits = type == type_id::bool_ ? 1 : static_cast<int>(8 * type.itemsize()) - is_signed(type.id());
    const __int128_t past = __int128_t{1} << digits;
    if (first < (is_signed(type.id()) ? -past : 0) || first + count > past) {
        throw value_error(fmt::format("integers: {} to {} does not fit {}", first, first + count - 1, type.name()));
    }
    const random_block bits = draw_blocks("integers", state, size);
    const node_ref offsets =
        make_call(count <= UINT32_MAX ? calls::scale_fraction_narrow : calls::scale_fraction, 6, type_id::uint64,
                  {bits.lower, bits.upper, make_constant(static_cast<std::uint64_t>(count), type_id::uint64)});
    return handle_of(make_cast(make_elementwise(op::add, {offsets, make_constant(low, type_id::uint64)}), type.id()));
}

handle random_offsets(philox_state& state, handle counts) {
    const node_ref limits = convert(node_of(std::move(counts)), type_id::uint64);
    const random_block bits = draw_blocks("integers", state, limits->extents);
    return handle_of(make_call(calls::scale_fraction, 6, type_id::uint64, {bits.lower, bits.upper, limits}));
}

}  // namespace detail

random::generator random::default_rng() {
    std::random_device source;
    return generator(std::uniform_int_distribution<std::uint64_t>()(source));
}

}  // namespace lazy
