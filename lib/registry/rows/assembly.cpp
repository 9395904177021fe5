#include <fmt/format.h>
#include <lazy_array/assembly.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/editing.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

enum class casting : std::uint8_t { no, equiv, safe, same_kind, unsafe };

bool converts(dtype from, dtype to, casting rule) {
    if (from == to || rule == casting::unsafe) return true;
    if (rule < casting::safe) return false;
    if (from.id() < type_id::vector && to.id() < type_id::vector)
        return rule == casting::safe ? promote_types(from, to) == to : detail::casts_within_kind(from.id(), to.id());
    // Between structs, vectors and dates, the conversion itself knows what it can do.
    return (from.id() >= type_id::vector && to.id() >= type_id::vector) ||
           (detail::is_whole(from.id()) && to.is_duration());
}

/// Each array goes straight to the result's type, since the type that they have in common may lose digits.
std::vector<handle> parts_for(std::string_view name, std::vector<handle> parts, optional_type type, casting rule,
                              const optional_array& out) {
    if (out && type) throw type_error(fmt::format("{}: give out or dtype, not both", name));
    if (out) type = out->dtype();
    if (!type && rule < casting::safe && !parts.empty()) type = parts[0].dtype();
    if (!type) return parts;
    for (handle& each : parts) {
        if (!converts(each.dtype(), *type, rule)) {
            throw type_error(fmt::format("{}: {} does not convert to {} under the casting rule; convert it with astype",
                                         name, each.dtype().name(), type->name()));
        }
        each = detail::astype(std::move(each), *type);
    }
    return parts;
}

handle concatenate(std::vector<operand> operands, optional_integer axis, optional_type type, casting rule,
                   const optional_array& out) {
    const bool adapts = !type && !out && std::any_of(operands.begin(), operands.end(), std::mem_fn(&operand::weak));
    const auto common = adapts ? std::optional(detail::common_type(operands)) : std::nullopt;
    std::vector<handle> parts;
    parts.reserve(operands.size());
    for (operand& each : operands)
        parts.push_back(each.weak ? detail::full({}, std::move(each), common) : std::move(each.array));
    return detail::concatenate(parts_for("concatenate", std::move(parts), type, rule, out), axis);
}

handle stack(std::vector<handle> parts, int64_t axis, optional_type type, casting rule, const optional_array& out) {
    return detail::stack(parts_for("stack", std::move(parts), type, rule, out), axis);
}

template <auto Join>
handle stack_as(std::vector<handle> parts, optional_type type, casting rule) {
    return Join(parts_for("stack", std::move(parts), type, rule, {}));
}

/// How deep the lists around the first block are, and the most axes that any block has.
struct block_form {
    int depth = 0;
    int rank = 0;
};

void measure_blocks(const value& blocks, int level,
                    block_form& form) {  // NOLINT(misc-no-recursion): lists have a bounded depth
    const auto* const list = blocks.as<sequence>();
    if (list == nullptr) {
        if (level != form.depth) throw value_error("block: the blocks lie in lists of different depths");
        form.rank = std::max(form.rank, to_array(blocks).ndim());
        return;
    }
    for (const value& each : *list->items) measure_blocks(each, level + 1, form);
}

handle joined_blocks(const value& blocks, int depth, int rank) {  // NOLINT(misc-no-recursion): as above
    if (depth == 0) return to_array(blocks);
    std::vector<handle> parts;
    for (const value& each : *blocks.as<sequence>()->items) parts.push_back(joined_blocks(each, depth - 1, rank));
    return detail::join_blocks(std::move(parts), depth, rank);
}

handle block(const value& blocks) {
    const int depth = blocks.as<sequence>() != nullptr ? blocks.as<sequence>()->depth : 0;
    block_form form{depth, depth};
    measure_blocks(blocks, 0, form);
    return joined_blocks(blocks, depth, form.rank);
}

handle repeat(handle array, value counts, optional_integer axis) {
    if (counts.as<wide_integer>() != nullptr) return detail::repeat(std::move(array), to_integer(counts), axis);
    return detail::repeat_each(std::move(array), to_positions(std::move(counts)), axis);
}

handle take(handle array, value indices, optional_integer axis, index_mode mode) {
    if (array.ndim() == 0) array = detail::reshape(std::move(array), 1);
    return detail::take_in_mode(std::move(array), to_positions(std::move(indices)), axis, mode);
}

handle diff(handle array, int64_t order, int64_t axis, optional_array before, optional_array after) {
    if (order == 0) return array;
    if (!before && !after) return detail::diff(std::move(array), order, axis);
    const auto end = [](optional_array& given) { return given ? optional_operand(std::move(*given)) : std::nullopt; };
    return detail::diff_between(std::move(array), order, axis, end(before), end(after));
}

#define LAZY_ARRAY_CASTING \
    "*, dtype: dtype = None, casting: 'no'|'equiv'|'safe'|'same_kind'|'unsafe' = 'same_kind') -> array"
#define LAZY_ARRAY_MODE "out: out = None, mode: 'raise'|'wrap'|'clip' = 'raise') -> array"

}  // namespace

std::vector<row> assembly_rows() {
    return {
        {"concatenate|concat(arrays|arrays: operands, /, axis: int? = 0, out: out = None, " LAZY_ARRAY_CASTING,
         "Joins arrays along an axis that they have; with None, end to end in row-major order.", concatenate},
        {"stack(arrays|arrays: arrays, /, axis: int = 0, out: out = None, " LAZY_ARRAY_CASTING,
         "Joins arrays of one shape along a new axis.", stack},
        {"hstack(tup|tup: arrays, /, " LAZY_ARRAY_CASTING,
         "Joins arrays side by side: along axis 1, or their only one.", stack_as<detail::hstack>},
        {"vstack|row_stack(tup|tup: arrays, /, " LAZY_ARRAY_CASTING,
         "Joins arrays one below the other; a vector is a row.", stack_as<detail::vstack>},
        {"column_stack(tup|tup: arrays, /) -> array", "Joins arrays side by side; a vector is a column.",
         detail::column_stack},
        {"dstack(tup|tup: arrays, /) -> array", "Joins arrays along axis 2; a matrix is one layer.", detail::dstack},
        {"block(arrays: any) -> ndarray",
         "Joins nested lists of blocks: the innermost lists along the last axis, those around them along the one "
         "before.",
         block},
        {"roll(x|a: array, /, shift: shape, axis: axes = None) -> ndarray",
         "Shifts elements toward higher positions, wrapping round; without axes, in row-major order.",
         [](handle array, const shape& shift, const axes& axis) {
             return detail::roll(std::move(array), shift, axis);
         }},
        {"tile(x|A: array, /, reps: shape) -> ndarray",
         "The whole array, repeated so often along each of the last axes.", detail::tile},
        {"repeat(x|a: array, /, repeats: indices, axis: int = None) -> array",
         "Each element so many times along an axis, or in row-major order. An array of counts waits for their total.",
         repeat},
        {"diag(v: array, k: int = 0) -> array",
         "The `k`th diagonal of a matrix, or the matrix that has a vector there.", detail::diag},
        {"diagflat(v: array, k: int = 0) -> array",
         "The matrix that has the elements, in row-major order, on its `k`th diagonal.",
         [](any_array array, int64_t k) { return lazy::diagflat(std::move(array), k); }},
        {"tril(x|m: array, /, k: int = 0) -> array", "Zeros above the `k`th diagonal of the last two axes.",
         detail::tril},
        {"triu(x|m: array, /, k: int = 0) -> array", "Zeros below the `k`th diagonal of the last two axes.",
         detail::triu},
        {"diff(x|a: array, /, n: int = 1, axis: int = -1, prepend: array = None, append: array = None) -> ndarray",
         "Each element minus the one before it, `n` times over, after joining `prepend` and `append` to the ends.",
         diff},
        {"take(x|a: array, /, indices: indices, axis: int = None, " LAZY_ARRAY_MODE,
         "The elements at these positions of an axis, or of the row-major order. `mode` says what becomes of a "
         "position outside it.",
         take},
        {"choose(a: array, choices: operands, " LAZY_ARRAY_MODE,
         "For each element of `a`, that of the choice at its position. All of them broadcast.", detail::choose},
        {"take_along_axis(x|arr: array, /, indices: array, axis: int? = -1) -> array",
         "For each line along an axis, its elements at the positions in the matching line of `indices`.",
         detail::take_along_axis},
    };
}

}  // namespace lazy::registry
