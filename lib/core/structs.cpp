#include "lib/core/structs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/error.hpp>

#include "lib/core/compound_type.hpp"

namespace lazy::detail {
namespace {

std::size_t alignment_of(dtype type) {
    std::size_t alignment = 1;
    for (const leaf part : leaves_of(type)) alignment = std::max(alignment, size_of(part.type));
    return alignment;
}

std::size_t round_up(std::size_t size, std::size_t step) { return (size + step - 1) / step * step; }

bool is_packed(dtype type) {
    if (const sub_array* inner = sub_array_of(type)) type = inner->element;
    return compound_type::of(type) != nullptr && compound_type::of(type)->declared;
}

void require_distinct_bytes(std::vector<field_info> fields) {
    std::ranges::sort(fields, {}, &field_info::offset);
    const auto first = std::ranges::adjacent_find(
        fields, [](const field_info& a, const field_info& b) { return a.offset + declared_size(a.type) > b.offset; });
    if (first == fields.end()) return;
    throw type_error(fmt::format(R"(dtype: the fields "{}" and "{}" overlap; give each bytes of its own)", first->name,
                                 std::next(first)->name));
}

/// A vector as the field with a shape that has the same numbers; any other type itself.
dtype without_vector(dtype type) {
    if (type.id() != type_id::vector) return type;
    return dtype_of(sub_array{type.fields()[0].type, std::ssize(type.fields())});
}

}  // namespace

dtype dtype_of(sub_array type) {
    if (type.extents.empty()) return type.element;
    if (const sub_array* inner = sub_array_of(type.element)) {
        type.extents.append(inner->extents);
        type.element = inner->element;
    }
    double leaves = static_cast<double>(leaves_of(type.element).size());
    for (const std::int64_t extent : type.extents) leaves *= static_cast<double>(extent);
    if (!(leaves >= 1 && leaves <= most_sub_array_leaves) || type.extents.size() > max_rank) {
        throw type_error(fmt::format("dtype: a field holds 1 to {} numbers on up to {} axes, not shape {} of {}",
                                     most_sub_array_leaves, max_rank, to_string(type.extents), type.element.name()));
    }
    const std::size_t size = static_cast<std::size_t>(type.extents.elements()) * type.element.itemsize();
    return compound_type::intern({.size = size, .inner = std::move(type)});
}

const sub_array* sub_array_of(dtype type) {
    const compound_type* const compound = compound_type::of(type);
    return compound != nullptr && compound->inner ? &*compound->inner : nullptr;
}

dtype declared_record(std::vector<field_info> fields, std::size_t itemsize) {
    const auto suits_devices = [&](const field_info& field) {
        const std::size_t alignment = alignment_of(field.type);
        return !is_packed(field.type) && field.offset % alignment == 0 && itemsize % alignment == 0;
    };
    if (std::ranges::all_of(fields, suits_devices)) return dtype::record(std::move(fields), itemsize);
    require_distinct_bytes(fields);

    packed_layout declared{{}, itemsize};
    std::size_t end = 0;
    std::size_t widest = 1;
    for (field_info& field : fields) {
        declared.offsets.push_back(std::exchange(field.offset, round_up(end, alignment_of(field.type))));
        end = field.offset + field.type.itemsize();
        widest = std::max(widest, alignment_of(field.type));
    }
    return compound_type::intern(
        {.size = round_up(end, widest), .fields = std::move(fields), .declared = std::move(declared)});
}

std::size_t declared_size(dtype type) {
    if (const sub_array* inner = sub_array_of(without_vector(type)))
        return static_cast<std::size_t>(inner->extents.elements()) * declared_size(inner->element);
    return is_packed(type) ? compound_type::of(type)->declared->size : type.itemsize();
}

std::size_t declared_offset(dtype type, std::size_t field) {
    return is_packed(type) ? compound_type::of(type)->declared->offsets[field] : type.fields()[field].offset;
}

bool have_same_fields(dtype a, dtype b) {
    const auto are_alike = [](const field_info& first, const field_info& second) {
        const dtype left = without_vector(first.type);
        const dtype right = without_vector(second.type);
        return first.name == second.name && (left == right || have_same_fields(left, right));
    };
    if (a.id() != type_id::record || b.id() != type_id::record) return false;
    if (const sub_array* left = sub_array_of(a), *right = sub_array_of(b); left != nullptr && right != nullptr)
        return left->extents == right->extents && have_same_fields(left->element, right->element);
    return !a.fields().empty() && std::ranges::equal(a.fields(), b.fields(), are_alike);
}

}  // namespace lazy::detail
