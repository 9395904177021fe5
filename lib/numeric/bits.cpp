// Functions of the bits that numbers are made of.
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include <lazy_array/assembly.hpp>
#include <lazy_array/bits.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/orientation.hpp>
#include <lazy_array/reductions.hpp>

#include "lib/core/extents.hpp"
#include "lib/core/leaves.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

/// The fields of a float32 or a float64. A float16 is worked on as a float32, which holds it exactly.
struct float_format {
    explicit float_format(dtype given)
        : type(register_type(given.id())),
          word(integer_type(true, type.itemsize())),
          fraction_bits(type == type_id::float64 ? 52 : 23),
          bias(type == type_id::float64 ? 1023 : 127) {}

    /// For exponents of normal numbers.
    any_array power_of_two(const any_array& exponents) const {
        return reinterpret((exponents.astype(word) + bias) << fraction_bits, type);
    }

    const dtype type, word;
    const std::int64_t fraction_bits, bias;
};

bool is_bits(dtype type) { return is_whole(type.id()); }

/// The array with the axis to work along last; without an axis, its elements in a row.
any_array with_axis_last(std::string_view name, handle array, optional_integer axis) {
    if (!axis) return flattened(std::move(array));
    array = at_least(std::move(array), 1);
    const std::size_t along = normalize_axis(name, *axis, array.ndim());
    return untyped(moveaxis(std::move(array), along, -1));
}

/// Where each of eight bits lies in its byte.
any_array bit_places(bit_order order) {
    const any_array rising = lazy::arange<std::uint8_t>(8);
    return order == bit_order::little ? rising : 7 - rising;
}

}  // namespace

handle byteswap(handle array) {
    const dtype type = array.dtype();
    const shape extents = array.shape();
    std::vector<std::int64_t> sources(type.itemsize());
    for (std::size_t byte = 0; byte < sources.size(); ++byte) sources[byte] = static_cast<std::int64_t>(byte);
    for (const leaf each : leaves_of(type))
        std::ranges::reverse(std::span(sources).subspan(each.offset, size_of(each.type)));
    const any_array bytes = reinterpret(with_trailing_axes(untyped(std::move(array)), 1), type_id::uint8);
    return reinterpret(bytes(ellipsis, sources), type).reshape(extents);
}

std::pair<handle, handle> frexp(handle array) {
    const any_array given = as_real_float("frexp", std::move(array));
    const float_format format(given.dtype());
    const any_array x = given.astype(format.type);
    const any_array is_subnormal = abs(x) < std::ldexp(1.0, static_cast<int>(1 - format.bias));
    const any_array bits =
        reinterpret(where(is_subnormal, x * std::ldexp(1.0, static_cast<int>(format.fraction_bits)), x), format.word);
    const std::int64_t field = (2 * format.bias + 1) << format.fraction_bits;
    const any_array fraction = reinterpret((bits & ~field) | ((format.bias - 1) << format.fraction_bits), format.type);
    const any_array exponent = ((bits & field) >> format.fraction_bits) - (format.bias - 1);
    const any_array is_ordinary = x != 0 && isfinite(x);
    return {
        where(is_ordinary, fraction, x).astype(given.dtype()),
        where(is_ordinary, where(is_subnormal, exponent - format.fraction_bits, exponent), 0).astype(type_id::int32)};
}

handle ldexp(operand x, operand exponents) {
    if (const dtype type = own_type(exponents); !is_bits(type) || type == type_id::uint64)
        throw type_error(fmt::format("ldexp: the exponents are integers up to int64, not {}", type.name()));
    const any_array given = as_real_float("ldexp", as_array(std::move(x)));
    const float_format format(given.dtype());
    const auto [fraction, own] = frexp(given.astype(format.type));
    const std::int64_t reach = 4 * format.bias;
    const any_array added = lazy::clip(as_array("ldexp", std::move(exponents), type_id::int64), -reach, reach);
    const any_array total = lazy::clip(untyped(own) + added, -format.bias - format.fraction_bits - 3, format.bias + 2);
    // The first product is exact, so only the second rounds.
    const any_array half = total >> 1;
    return (untyped(fraction) * format.power_of_two(half) * format.power_of_two(total - half)).astype(given.dtype());
}

handle spacing(handle array) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const any_array x = as_real_float("spacing", std::move(array));
    // NumPy steps upward from a negative float16.
    const any_array upward = nextafter(x, infinity);
    const any_array next = x.dtype() == type_id::float16 ? upward : where(x < 0, nextafter(x, -infinity), upward);
    return where(isinf(x), x - x, next - x);
}

handle bitwise_count(handle array) {
    require_integers("bitwise_count", array.dtype(), true);
    const std::size_t size = array.dtype().itemsize();
    const any_array magnitudes = abs(untyped(std::move(array))).astype(integer_type(false, size));
    any_array counts = magnitudes.astype(size == 8 ? type_id::uint64 : type_id::uint32);
    // Neighbouring fields of 1, 2, 4, ... bits are added, until one holds the total.
    const std::uint64_t ones = size == 8 ? UINT64_MAX : UINT32_MAX;
    for (std::size_t width = 1; width < 8 * size; width *= 2) {
        const std::uint64_t every_other = ones / ((std::uint64_t{1} << width) + 1);
        counts = (counts & every_other) + (counts >> width & every_other);
    }
    return std::move(counts).astype(type_id::uint8);
}

handle packbits(handle array, const bit_options& options) {
    require_integers("packbits", array.dtype(), true);
    const any_array bits = with_axis_last("packbits", astype(std::move(array), type_id::bool_), options.axis);
    shape extents = bits.shape();
    std::vector<pad_widths::sides> filling(extents.size(), {0, 0});
    filling.back().after = -extents.back() & 7;
    extents.back() = divide_up(extents.back(), 8);
    extents.push_back(8);
    const any_array eights =
        untyped(detail::pad(bits.astype(type_id::uint8), filling, pad_mode::constant, {})).reshape(extents);
    return moveaxis(lazy::sum<std::uint8_t>(eights << bit_places(options.bitorder), -1), -1, options.axis.value_or(0));
}

handle unpackbits(handle array, const bit_options& options) {
    if (array.dtype() != type_id::uint8)
        throw type_error(fmt::format("unpackbits: takes uint8, not {}", array.dtype().name()));
    const any_array bytes = with_axis_last("unpackbits", std::move(array), options.axis);
    shape extents = bytes.shape();
    const std::int64_t held = extents.back() *= 8;
    const std::int64_t count = options.count.value_or(held);
    if (count < -held) throw value_error(fmt::format("unpackbits: {} bits cannot be left off {}", -count, held));
    const any_array bits = (with_trailing_axes(bytes, 1) >> bit_places(options.bitorder) & 1).reshape(extents);
    std::vector<pad_widths::sides> filling(extents.size(), {0, 0});
    filling.back().after = std::max<std::int64_t>(count - held, 0);
    return moveaxis(detail::pad(bits(ellipsis, slice(count)), filling, pad_mode::constant, {}), -1,
                    options.axis.value_or(0));
}

}  // namespace lazy::detail
