#include "lib/io/repack.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/format.h>
#include <lazy_array/error.hpp>

#include "lib/core/leaves.hpp"
#include "lib/core/structs.hpp"
#include "lib/core/time_type.hpp"

namespace lazy::detail {
namespace {

using move_list = std::vector<number_move>;

/// Adds a move for each real number of `type`, from the device's layout to the declared one.
void add_packing_moves(dtype type, std::size_t from, std::size_t to, move_list& moves) {
    if (const sub_array* inner = sub_array_of(type)) {
        for (std::size_t i = 0; i < static_cast<std::size_t>(inner->extents.elements()); ++i) {
            add_packing_moves(inner->element, from + i * inner->element.itemsize(),
                              to + i * declared_size(inner->element), moves);
        }
    } else if (type.fields().empty()) {
        moves.push_back({from, to, leaves_of(type)[0].type, false});
    }
    for (std::size_t i = 0; i < type.fields().size(); ++i) {
        const field_info& field = type.fields()[i];
        add_packing_moves(field.type, from + field.offset, to + declared_offset(type, i), moves);
    }
}

/// Whether a stored number or date, or a sub-array of them, can be read as `type`.
bool reads_as(dtype held, dtype type) {
    if (held == type || (is_time(held) && type == type_id::int64)) return true;
    const sub_array* const inner = sub_array_of(held);
    return inner != nullptr && type.id() == type_id::vector && inner->extents == shape{std::ssize(type.fields())} &&
           reads_as(inner->element, component_of(type));
}

void match(const stored_type& stored, dtype type, std::size_t from, std::size_t to, move_list& moves) {
    const sub_array* const inner = sub_array_of(type);
    if (inner != nullptr && inner->extents == stored.extents) {
        const auto count = static_cast<std::size_t>(inner->extents.elements());
        stored_type element = stored;
        element.extents = {};
        element.size /= count;
        for (std::size_t i = 0; i < count; ++i)
            match(element, inner->element, from + i * element.size, to + i * inner->element.itemsize(), moves);
        return;
    }
    if (type.id() == type_id::record && !type.fields().empty() && !stored.fields.empty() && stored.extents.empty()) {
        for (const field_info& field : type.fields()) {
            const auto found = std::ranges::find(stored.fields, field.name, &stored_type::name);
            if (found == stored.fields.end()) {
                std::string names;
                for (const stored_type& other : stored.fields) names += ", " + python_string(other.name);
                throw type_error(
                    fmt::format("it has no field {}; it has {}", python_string(field.name), names.substr(2)));
            }
            match(*found, field.type, from + found->offset, to + field.offset, moves);
        }
        return;
    }
    if (const dtype held = natural_dtype(stored); !reads_as(held, type)) {
        throw type_error(fmt::format("{} holds {}, not {}; load that type and use astype",
                                     stored.name.empty() ? "it" : "its field " + python_string(stored.name),
                                     held.name(), type.name()));
    }
    for (const leaf part : leaves_of(type))
        moves.push_back({from + part.offset, to + part.offset, part.type, stored.is_swapped});
}

template <std::size_t Size>
void move_numbers(const std::byte* from, std::byte* to, std::size_t count, const repacking& plan,
                  const number_move& move) {
    for (std::size_t i = 0; i < count; ++i) {
        std::array<std::byte, Size> number;
        std::memcpy(number.data(), from + i * plan.from_stride + move.from, Size);
        if (move.is_swapped) std::reverse(number.begin(), number.end());
        if (Size == 1 && move.type == type_id::bool_) number[0] = std::byte{number[0] != std::byte{0}};
        std::memcpy(to + i * plan.to_stride + move.to, number.data(), Size);
    }
}

void move_block(const std::byte* from, std::byte* to, std::size_t count, const repacking& plan) {
    for (const number_move& move : plan.moves) {
        switch (size_of(move.type)) {
            case 1: move_numbers<1>(from, to, count, plan, move); break;
            case 2: move_numbers<2>(from, to, count, plan, move); break;
            case 4: move_numbers<4>(from, to, count, plan, move); break;
            default: move_numbers<8>(from, to, count, plan, move);
        }
    }
}

void move_all(const host_bytes& from, const host_bytes& to, std::size_t count, const repacking& plan) {
    // A block stays in the CPU's cache while each of its fields is moved.
    constexpr std::size_t block = 1024;
    for (std::size_t start = 0; start < count; start += block) {
        move_block(from.span().data() + start * plan.from_stride, to.span().data() + start * plan.to_stride,
                   std::min(block, count - start), plan);
    }
}

}  // namespace

repacking plan_unpacking(const stored_type& stored, dtype type) {
    repacking plan{{}, stored.size, type.itemsize()};
    match(stored, type, 0, 0, plan.moves);
    return plan;
}

repacking plan_packing(dtype type) {
    repacking plan{{}, type.itemsize(), declared_size(type)};
    add_packing_moves(type, 0, 0, plan.moves);
    return plan;
}

host_bytes repack(host_bytes bytes, std::size_t count, const repacking& plan) {
    std::size_t unmoved = 0;
    bool changes = false;
    for (const number_move& move : plan.moves) {
        if (move.from == move.to) unmoved += size_of(move.type);
        changes = changes || move.is_swapped || move.type == type_id::bool_;
    }
    if (unmoved == plan.from_stride && unmoved == plan.to_stride) {
        if (changes) move_all(bytes, bytes, count, plan);
        return bytes;
    }
    host_bytes result(count * plan.to_stride);
    move_all(bytes, result, count, plan);
    return result;
}

}  // namespace lazy::detail
