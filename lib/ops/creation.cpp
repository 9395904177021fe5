#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>

#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/evaluation.hpp>

#include "lib/core/leaves.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/ops/conversion.hpp"

namespace lazy::detail {
namespace {

any_array positions(std::string_view name, std::int64_t count, dtype type) {
    check_shape(name, count, 8);
    return array_of(convert(make_position(count), type));
}

std::int64_t range_length(scalar start, scalar stop, scalar step) {
    if (is_complex(start.id()) || is_complex(stop.id()) || is_complex(step.id()))
        throw type_error("arange: not defined for complex numbers");
    if (step.real() == 0) throw value_error("arange: the step is zero");
    if (kind_of(start.id()) < 2 && kind_of(stop.id()) < 2 && kind_of(step.id()) < 2) {
        const auto exact = [](scalar number) {
            return number.id() == type_id::uint64 ? __int128_t{static_cast<std::uint64_t>(number.integer())}
                                                  : __int128_t{number.integer()};
        };
        const __int128_t count = (exact(stop) - exact(start) + exact(step) - (step.real() > 0 ? 1 : -1)) / exact(step);
        return static_cast<std::int64_t>(std::clamp<__int128_t>(count, 0, INT64_MAX));
    }
    const double steps = (stop.real() - start.real()) / step.real();
    if (std::isnan(steps) || steps > 0x1p62) {
        throw value_error(
            fmt::format("arange: {} to {} by {} has no finite length", start.real(), stop.real(), step.real()));
    }
    const bool underflows = steps == 0 && stop.real() != start.real() && !std::signbit(steps);
    return underflows ? 1 : static_cast<std::int64_t>(std::max(std::ceil(steps), 0.0));
}

node_ref spaced_reals(double start, double stop, std::int64_t count, bool endpoint, type_id type) {
    const auto intervals = static_cast<double>(std::max<std::int64_t>(endpoint ? count - 1 : count, 1));
    const double step = (stop - start) / intervals;
    const bool is_narrow = type == type_id::float32 || type == type_id::float16;
    const any_array i = positions("linspace", count, is_narrow ? type_id::float32 : type_id::float64);
    // NumPy computes in double. Two floats for each number come as close, without needing doubles on the device.
    const auto low = [](double number) {
        return std::isfinite(static_cast<float>(number)) ? number - static_cast<float>(number) : 0;
    };
    any_array values = is_narrow ? fma(i, step, start) + fma(i, low(step), low(start)) : i * step + start;
    const any_array position = array_of(make_position(count));
    const any_array spaced = where(position == (endpoint && count > 1 ? count - 1 : -1), stop, std::move(values));
    return convert(node_of(is_integer(type) ? floor(spaced) : spaced), type);
}

}  // namespace

void throw_ragged_literal() { throw shape_error("an array literal has rows of different lengths or depths"); }

handle no_elements(dtype type) {
    return handle_of(make_stored(no_memory(), type, 0, dense_layout(0, type.itemsize())));
}

any_array stand_in(dtype type, const shape& extents) {
    check_shape("stand_in", extents, type.itemsize());
    const std::int64_t bytes = extents.elements() * static_cast<std::int64_t>(type.itemsize());
    return array_of(make_stored(std::make_shared<storage>(nullptr, nullptr, bytes, 0), type, extents,
                                dense_layout(extents, type.itemsize())));
}

handle from_bytes(std::span<const std::byte> bytes, dtype type, const shape& extents, order layout) {
    if (bytes.size() % type.itemsize() != 0) {
        throw shape_error(fmt::format("from_bytes: {} bytes are no whole number of {}", bytes.size(), type.name()));
    }
    const shape complete =
        complete_shape("from_host", extents, static_cast<std::int64_t>(bytes.size() / type.itemsize()));
    check_shape("from_host", complete, type.itemsize());
    return handle_of(upload(current_queue(), bytes, type, complete, layout));
}

handle from_element(const void* element, dtype type) {
    node_list leaves;
    for (const leaf part : leaves_of(type)) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, static_cast<const std::byte*>(element) + part.offset, size_of(part.type));
        if (part.type == type_id::float16)
            bits = bits_of(std::bit_cast<float16>(static_cast<std::uint16_t>(bits)), part.type);
        leaves.push_back(make_node(node_kind::constant, part.type, {}));
        leaves.back()->bits = bits;
    }
    return handle_of(make_pack(type, std::move(leaves)));
}

handle full(const shape& extents, operand value, std::optional<dtype> type) {
    const dtype chosen = type ? *type : value.weak ? dtype(value.value.id()) : value.array.dtype();
    check_shape("full", extents, chosen.itemsize());
    node_ref filling = settle(operand_as("full", std::move(value), chosen));
    // As in an assignment, the value may have further axes in front if they have extent 1.
    shape trimmed = filling->extents;
    while (trimmed.size() > extents.size() && trimmed[0] == 1) trimmed.erase_at(0);
    if (!broadcasts_to(trimmed, extents)) {
        throw shape_error(fmt::format("full: a value of shape {} does not broadcast to {}", to_string(filling->extents),
                                      to_string(extents)));
    }
    return handle_of(make_broadcast(make_reshape(std::move(filling), trimmed), extents));
}

handle zeros(const shape& extents, dtype type) {
    check_shape("zeros", extents, type.itemsize());
    node_list leaves;
    for (const leaf part : leaves_of(type)) leaves.push_back(make_constant(0, part.type, extents));
    return handle_of(make_pack(type, std::move(leaves)));
}

handle arange(scalar start, scalar stop, scalar step, std::optional<dtype> type) {
    const std::int64_t count = range_length(start, stop, step);
    const bool is_whole = kind_of(start.id()) < 2 && kind_of(stop.id()) < 2 && kind_of(step.id()) < 2;
    const dtype chosen = type.value_or(is_whole ? type_id::int64 : type_id::float64);
    if (chosen.id() == type_id::bool_ || chosen.id() >= type_id::vector)
        throw type_error(fmt::format("arange: not defined for {}", chosen.name()));
    const type_id real = register_type(real_of(chosen.id()));
    // As in NumPy, the step is the difference of the first two values once they have the array's type.
    const scalar second = is_whole && is_integer(real)
                              ? scalar(static_cast<std::uint64_t>(start.integer()) + step.integer())
                              : scalar(start.real() + step.real());
    const any_array first = array_of(constant_of("arange", count > 0 ? start : scalar(0), real));
    const any_array delta = array_of(make_constant(second, real)) - first;
    const any_array i = positions("arange", count, real);
    return astype(start.real() == 0 && step.real() == 1 ? i : first + i * delta, chosen);
}

handle linspace(scalar start, scalar stop, std::int64_t count, bool endpoint, dtype type) {
    if (count < 0) throw value_error(fmt::format("linspace: the count {} is negative", count));
    if (type.id() >= type_id::vector || (!is_complex(type.id()) && (is_complex(start.id()) || is_complex(stop.id())))) {
        throw type_error(fmt::format("linspace: the bounds do not give values of {}", type.name()));
    }
    node_list leaves{spaced_reals(start.real(), stop.real(), count, endpoint, real_of(type.id()))};
    if (is_complex(type.id()))
        leaves.push_back(spaced_reals(start.imag(), stop.imag(), count, endpoint, real_of(type.id())));
    return handle_of(make_pack(type, std::move(leaves)));
}

handle eye(std::int64_t rows, std::int64_t columns, std::int64_t diagonal, dtype type) {
    check_shape("eye", {rows, columns}, type.itemsize());
    return astype(array_of(make_position(columns)) - array_of(make_position(rows, 0, 2)) == diagonal, type);
}

}  // namespace lazy::detail
