#include "lib/ops/conversion.hpp"

#include <fmt/format.h>

#include "lib/core/leaves.hpp"
#include "lib/core/numpy_class.hpp"
#include "lib/core/structs.hpp"
#include "lib/core/symbols.hpp"
#include "lib/exec/shortcuts.hpp"
#include "lib/ops/masks.hpp"
#include "lib/ops/times.hpp"

namespace lazy::detail {

// NOLINTNEXTLINE(misc-no-recursion): the inner call has no symbol
bool fits(scalar value, type_id type) {
    if (symbol_of(value) != 0) return decide(value, [type](scalar number) { return fits(number, type); });
    if (value.id() == type_id::uint64) return type == type_id::uint64;
    const int spare_bits = static_cast<int>(64 - 8 * size_of(type));
    if (is_unsigned(type))
        return value.integer() >= 0 && static_cast<std::uint64_t>(value.integer()) <= UINT64_MAX >> spare_bits;
    return value.integer() >= INT64_MIN >> spare_bits && value.integer() <= INT64_MAX >> spare_bits;
}

node_ref constant_of(std::string_view name, scalar value, dtype type) {
    if (converts_as_time(value.id(), type)) return cast_time(make_constant(value, type_id::int64), type);
    const type_id id = component_type(type).id();
    if (id == type_id::record || (is_complex(value.id()) && !is_complex(id) && id != type_id::bool_)) {
        throw type_error(fmt::format("{}: a {} number is not a {}", name, is_complex(value.id()) ? "complex" : "single",
                                     type.name()));
    }
    if (is_integer(value.id()) && is_integer(id) && !fits(value, id)) {
        const std::string digits = value.id() == type_id::uint64
                                       ? std::to_string(static_cast<std::uint64_t>(value.integer()))
                                       : std::to_string(value.integer());
        throw also<type_error>(numpy_class::overflow,
                               fmt::format("{}: the scalar {} does not fit {}; convert the array with astype first",
                                           name, digits, type.name()));
    }
    if (is_complex(id)) {
        const auto part = [](scalar whole, scalar which) -> scalar {
            return which.integer() == 0 ? whole.real() : whole.imag();
        };
        return make_pack(type, {make_constant(derive(value, 0, part), real_of(id)),
                                make_constant(derive(value, 1, part), real_of(id))});
    }
    node_ref constant = make_constant(value, id);
    return type.id() == id ? constant : convert(std::move(constant), type);
}

node_ref convert(node_ref value, dtype type) {
    const dtype from = value->type;
    if (from == type) return value;
    if (!is_compound(from.id()) && !is_compound(type.id())) return make_cast(std::move(value), type.id());
    if (converts_as_time(from, type)) return cast_time(value, type);
    const auto targets = leaves_of(type);
    node_list leaves = leaves_of(value);
    if (have_same_fields(from, type)) return make_broadcast(make_pack(type, std::move(leaves)), value->extents);
    if (is_complex(from.id()) && !is_compound(type.id())) {
        node_ref real = make_cast(std::move(leaves[0]), type.id());
        if (type.id() == type_id::bool_)
            real = make_elementwise(op::logical_or, {real, make_cast(leaves[1], type.id())});
        return make_broadcast(std::move(real), value->extents);
    }
    const sub_array* const field = sub_array_of(type);
    if (field != nullptr && from.id() == type_id::vector && field->extents == shape{std::ssize(from.fields())})
        return make_pack(type, leaves_of(convert(value, with_components(from, field->element))));
    if (!is_compound(from.id()) && type.id() != type_id::record) {
        leaves.resize(targets.size(), is_complex(type.id()) ? make_literal(0, targets[0].type) : value);
    } else if (type.id() == type_id::record || is_complex(from.id()) != is_complex(type.id()) ||
               from.id() == type_id::record || leaves.size() != targets.size()) {
        throw type_error(fmt::format("astype: {} cannot be converted to {}", from.name(), type.name()));
    }
    for (std::size_t i = 0; i < leaves.size(); ++i) leaves[i] = make_cast(std::move(leaves[i]), targets[i].type);
    return make_pack(type, std::move(leaves));
}

handle astype(handle array, dtype type) {
    node_ref value = peek(std::move(array));
    if (value->type == type) return handle_of(std::move(value));
    const auto cast = [&](node_ref settled) {
        return is_time(settled->type) || is_time(type) ? cast_time(settled, type) : convert(std::move(settled), type);
    };
    if (auto parts = element_mask(*value)) return handle_of(make_masked(cast(parts->values), parts->mask));
    return handle_of(folded(cast(settle(std::move(value)))));
}

node_ref operand_as(std::string_view name, operand&& value, dtype type) {
    if (value.weak) return constant_of(name, value.value, type);
    if (const dtype from = value.array.dtype(); (is_time(from) || is_time(type)) && !converts_as_time(from, type)) {
        throw type_error(
            fmt::format("{}: {} does not fit an array of {}; convert it with astype", name, from.name(), type.name()));
    }
    return peek(astype(std::move(value.array), type));
}

void require_dtype(const handle& array, dtype type) {
    if (array.dtype() == type) return;
    throw type_error(fmt::format("the array holds {}, not {}; astype converts it", array.dtype().name(), type.name()));
}

handle as_held(const handle& array, dtype type) {
    if (!have_same_fields(array.dtype(), type)) require_dtype(array, type);
    return astype(array, type);
}

}  // namespace lazy::detail
