#pragma once

#include <concepts>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include <lazy_array/detail/operand.hpp>
#include <lazy_array/slice.hpp>

// Reading and writing parts of an array.
namespace lazy::detail {

/// An integer that a compiled function gets at each call, as a 0-d array.
handle traced_position(scalar position);

/// What one position of an index can be. A list of integers counts as an index array.
struct index_item : std::variant<std::int64_t, slice, none_t, ellipsis_t, handle> {
    template <std::integral I>
    requires(!std::is_same_v<I, bool>) index_item(I position) : variant(integer(position).value) {}
    template <std::integral I>
    index_item(const call_numbers::number<I>& position) : variant(traced_position(position.as_scalar())) {}
    index_item(slice range) : variant(range) {}
    index_item(none_t axis) : variant(axis) {}
    index_item(ellipsis_t rest) : variant(rest) {}
    template <array_like A>
    index_item(A&& array)  // NOLINT(bugprone-forwarding-reference-overload)
        : variant(std::in_place_type<handle>, std::forward<A>(array)) {}
    template <std::integral I>
    index_item(const std::vector<I>& list)
        : variant(detail::from_bytes(std::as_bytes(std::span(list)), dtype::of<I>(), list.size())) {}
};

template <class I>
concept index_like = std::is_constructible_v<index_item, I>;

using index_list = small_vector<index_item, 3>;
struct field_step {
    std::size_t position;
};
struct transpose_step {
    axes permutation;
};
struct reshape_step {
    shape extents;
};
/// Coordinate `s` of the source is a start plus a step for each axis of the part, which are row `s` of `map`.
/// Diagonals, broadcasts and windows are such parts. Whoever makes the step keeps it inside the source.
struct map_step {
    shape extents;
    small_vector<std::int64_t, 6> map;
};
/// The same bytes as elements of another type. If that has another size, the last axis takes up the difference.
struct retype_step {
    dtype type;
};

/// One step from an array to a part of it.
using access_step = std::variant<index_list, field_step, transpose_step, reshape_step, map_step, retype_step>;

template <class... I>
access_step make_index(I&&... items) {
    index_list list;
    (list.push_back(index_item(std::forward<I>(items))), ...);
    return list;
}

/// One position of an index that has a braced list in it, from which a template could deduce nothing.
struct listed_item {
    listed_item(std::nullopt_t /*absent*/) {}
    template <index_like I>
    listed_item(I&& given) : item(std::forward<I>(given)) {}  // NOLINT(bugprone-forwarding-reference-overload)
    template <std::integral I>
    listed_item(std::initializer_list<I> list)
        : item(detail::from_bytes(std::as_bytes(std::span(list)), dtype::of<I>(), list.size())) {}
    /// For integers of several types, or none.
    listed_item(std::initializer_list<std::int64_t> list)
        : item(detail::from_bytes(std::as_bytes(std::span(list)), type_id::int64, list.size())) {}

    std::optional<index_item> item;
};
access_step listed_index(std::span<listed_item* const> items);

/// The field with this name, or with this offset and type. Throws `type_error` if there is none.
field_step find_field(dtype type, std::string_view name);
field_step find_field(dtype type, std::size_t offset, dtype field_type);

template <class T, class F>
field_step find_field(F T::*member) {
    const T probe{};
    const auto offset =
        reinterpret_cast<const std::byte*>(&(probe.*member)) - reinterpret_cast<const std::byte*>(&probe);
    return find_field(dtype::of<T>(), static_cast<std::size_t>(offset), dtype::of<F>());
}

/// The part of `array` that `step` leads to, as a value.
handle read_part(handle array, const access_step& step);
/// Writes `value` to the whole of `array`, keeping its shape and type.
void write_whole(handle& array, operand value);
/// `array op= value`.
void update_whole(handle& array, op operation, operand value);
/// One reference to a tie to a part of `source`, or to the part that `alias` has, for `adopt_alias` to take over.
tie* make_alias(handle& source, access_step step);
tie* copy_alias(const handle& alias);
void adopt_alias(handle& blank, tie* part) noexcept;
/// Makes `blank` what `alias` was, and leaves that empty.
void move_alias(handle& alias, handle& blank) noexcept;
/// Writes each array's values to the other. Throws `shape_error` unless they agree in shape and type.
void swap_values(handle& first, handle& second);

/// The way from a source array, held weakly, to one of its parts.
struct part_path;
using part_ref = std::shared_ptr<const part_path>;
part_ref path_from(const handle& source, access_step step);
part_ref path_from(const part_ref& parent, access_step step);
/// Writes to the part. Drops `snapshot`, the part's old value, first, because it must not count as an observer.
void write_part(const part_ref& path, handle snapshot, operand value);
void update_part(const part_ref& path, handle snapshot, op operation, operand value);

/// The index of the element at a row-major position; negative positions count from the end.
access_step flat_index(const shape& extents, std::int64_t position);

}  // namespace lazy::detail

// X(operator, op) for each compound assignment.
// clang-format off
#define LAZY_ARRAY_COMPOUND_ASSIGNMENTS(X) \
    X(+=, add) X(-=, subtract) X(*=, multiply) X(/=, divide) X(%=, remainder) \
    X(&=, bitwise_and) X(|=, bitwise_or) X(^=, bitwise_xor) X(<<=, left_shift) X(>>=, right_shift)
// clang-format on
