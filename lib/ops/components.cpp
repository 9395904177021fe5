// The parts of complex numbers, vectors and structs.
#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include <lazy_array/components.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/products.hpp>

#include "lib/core/leaves.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/field_axes.hpp"
#include "lib/ops/manipulation.hpp"
#include "lib/ops/masks.hpp"

namespace lazy::detail {
namespace {

/// Applies an elementwise `function` to a settled node, leaving a pending extent pending.
template <class Function>
handle map_elements(handle array, const Function& function) {
    node_ref value = peek(std::move(array));
    if (auto parts = element_mask(*value)) return handle_of(make_masked(function(parts->values), parts->mask));
    return handle_of(function(settle(std::move(value))));
}

bool holds_complex(std::string_view name, const handle& array) {
    if (array.dtype().id() == type_id::record) {
        throw type_error(fmt::format("{}: not defined for {}", name, array.dtype().name()));
    }
    return is_complex(array.dtype().id());
}

std::int64_t component_count(std::string_view name, dtype type) {
    if (type.id() != type_id::vector) throw type_error(fmt::format("{}: takes vectors, not {}", name, type.name()));
    return std::ssize(type.fields());
}

/// Whether the rows of a stored array lie as whole, aligned vectors do. Rows of three never do: they lack the padding.
bool lies_as_vectors(const node& stored, dtype vector) {
    const auto size = static_cast<std::int64_t>(vector.itemsize());
    const auto [offset, strides] = as_stored(stored);
    return strides.back() * stored.extents.back() == size &&
           strides.back() == static_cast<std::int64_t>(stored.type.itemsize()) && offset % size == 0 &&
           std::all_of(strides.begin(), strides.end() - 1, [&](auto bytes) { return bytes % size == 0; });
}

}  // namespace

handle real(handle array) {
    if (!holds_complex("real", array)) return array;
    return read_part(std::move(array), field_step{0});
}

handle imag(handle array) {
    if (holds_complex("imag", array)) return read_part(std::move(array), field_step{1});
    return map_elements(std::move(array), [](const node_ref& value) {
        return make_broadcast(constant_of("imag", 0, value->type), value->extents);
    });
}

handle conj(handle array) {
    if (!holds_complex("conj", array)) return array;
    return map_elements(std::move(array), [](const node_ref& value) {
        const node_list parts = leaves_of(value);
        return make_pack(value->type, {parts[0], make_elementwise(op::negative, {parts[1]})});
    });
}

handle angle(handle array, bool degrees) {
    holds_complex("angle", array);
    any_array height(unchecked, imag(array));
    any_array radians = atan2(std::move(height), any_array(unchecked, real(std::move(array))));
    return degrees ? std::move(radians) * (180 / std::numbers::pi) : std::move(radians);
}

handle make_complex(operand real_part, operand imaginary_part) {
    operand parts[] = {std::move(real_part), std::move(imaginary_part)};
    small_vector<operand_type, 2> types;
    for (const operand& each : parts) {
        const dtype type = each.weak ? dtype(each.value.id()) : each.array.dtype();
        if (is_compound(type.id())) throw type_error(fmt::format("make_complex: a part is real, not {}", type.name()));
        types.push_back({type.id(), each.weak});
    }
    return pack(complex_of(promote(types)), parts);
}

handle pack(dtype type, std::span<operand> fields) {
    if (fields.size() != type.fields().size() || fields.empty()) {
        throw type_error(
            fmt::format("pack: {} has {} fields, not {}", type.name(), type.fields().size(), fields.size()));
    }
    node_list leaves;
    for (std::size_t i = 0; i < fields.size(); ++i) {
        leaves.append(leaves_of(field_from(std::move(fields[i]), type.fields()[i].type)));
    }
    return handle_of(make_pack(type, std::move(leaves)));
}

handle component(handle array, std::int64_t position) {
    const std::int64_t count = component_count("component", array.dtype());
    if (position < -count || position >= count) {
        throw index_error(fmt::format("component: {} has no component {}", array.dtype().name(), position));
    }
    return read_part(std::move(array), field_step{static_cast<std::size_t>((position + count) % count)});
}

handle to_vectors(handle array, int count) {
    const node_ref rows = node_of(std::move(array));
    if (const sub_array* field = sub_array_of(rows->type); field != nullptr && field->extents.size() == 1)
        return handle_of(
            make_pack(dtype::vector(field->element, static_cast<int>(field->extents[0])), leaves_of(rows)));
    if (rows->extents.empty() || rows->extents.back() > 16 || (count != 0 && rows->extents.back() != count)) {
        throw shape_error(fmt::format("to_vectors: the last extent of shape {} is not {}", to_string(rows->extents),
                                      count != 0 ? std::to_string(count) : "2, 3, 4, 8 or 16"));
    }
    const dtype type = dtype::vector(rows->type, static_cast<int>(rows->extents.back()));
    node_list leaves;
    for (std::int64_t i = 0; i < rows->extents.back(); ++i) {
        leaves.push_back(pick_from_axis(rows, rows->extents.size() - 1, i));
    }
    if (leaves[0]->is_stored() && lies_as_vectors(*rows, type)) {
        return handle_of(make_stored(rows->memory, type, leaves[0]->extents, as_stored(*leaves[0])));
    }
    return handle_of(make_pack(type, std::move(leaves)));
}

handle from_vectors(handle array) {
    const node_ref vectors = node_of(std::move(array));
    const std::int64_t count = component_count("from_vectors", vectors->type);
    const dtype type = component_type(vectors->type);
    shape extents = vectors->extents;
    extents.push_back(count);
    check_shape("from_vectors", extents, type.itemsize());
    if (vectors->is_stored()) {
        stored_layout layout = as_stored(*vectors);
        layout.strides.push_back(static_cast<std::int64_t>(type.itemsize()));
        return handle_of(make_stored(vectors->memory, type, std::move(extents), layout));
    }
    const node_ref position = make_position(count);
    node_ref rows;
    std::int64_t next = 0;
    for (const node_ref& part : leaves_of(vectors)) {
        node_ref column = insert_axis(part, part->extents.size());
        const node_ref is_earlier = make_elementwise(op::less, {position, make_literal(next++, type_id::int32)});
        rows = rows ? make_elementwise(op::where, {is_earlier, rows, column}) : column;
    }
    return handle_of(std::move(rows));
}

handle length(handle array) {
    const dtype type = array.dtype();
    component_count("length", type);
    const type_id result = mean_type(component_type(type).id());
    const handle vectors = astype(std::move(array), with_components(type, register_type(result)));
    return astype(sqrt(any_array(unchecked, dot(vectors, vectors))), result);
}

}  // namespace lazy::detail
