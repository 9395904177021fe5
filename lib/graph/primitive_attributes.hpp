#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <variant>

#include "lib/core/transform_spec.hpp"

// Every primitive: its name, its attributes, and in the comment its operands and results. `fields` names the attributes
// that its kernels can depend on, which are those that a manifest holds.
//
// A *function* is a list of open nodes, one for each leaf of its result. Its parameters number the leaves of its first
// argument, and then those of its second.
namespace lazy::detail {

struct no_attributes {
    void fields(auto& /*visit*/) {}
};

/// The inclusive scan of some values. If bools of their shape follow, it starts afresh where those are true.
/// Function: the operator.
struct scan_attributes {
    static constexpr std::string_view name = "scan";
    std::int64_t axis = 0;

    void fields(auto& visit) { visit("axis", axis); }
};

/// The 0-d fold of some values in row-major order. Functions: the operator, then the result given the total.
struct fold_attributes : no_attributes {
    static constexpr std::string_view name = "fold";
};

/// The fold of each segment. Operands: values with one axis, or rows of them with two; int64 starts and ends; and a 0-d
/// initial value. The result has any shape that holds a value or a row for each segment. Function: the operator.
struct fold_segments_attributes : no_attributes {
    static constexpr std::string_view name = "fold_segments";
    /// The length of the longest segment, and of all together. They choose the launches, but not the kernel.
    std::int64_t longest = INT64_MAX;
    std::int64_t covered = INT64_MAX;
};

/// A stable sort of real columns that move together. Each has one axis, in which the lines to sort lie end to end. The
/// results are the last columns before any groups, with the lines along `axis`. Function, if any: a comparison of keys.
struct sort_attributes {
    static constexpr std::string_view name = "sort";
    std::int64_t axis = 0;
    /// How many columns are keys. The first counts most.
    std::int64_t keys = 1;
    /// NaNs come last either way.
    bool descending = false;
    /// Only these bits of a key count, after it has been mapped to an unsigned integer in the same order.
    std::int64_t begin_bit = 0;
    std::int64_t end_bit = 64;
    /// Whether the last column holds numbers from 0 up to at most its length, which count before the keys do.
    bool has_groups = false;

    void fields(auto& visit) {
        visit("axis", axis);
        visit("keys", keys);
        visit("descending", descending);
        visit("begin_bit", begin_bit);
        visit("end_bit", end_bit);
        visit("has_groups", has_groups);
    }
};

/// For each row of a real matrix, the elements that a sort would put at `rank` and just after it, as floats. Both are
/// NaN if the row has a NaN. Past the end, the second is arbitrary.
struct select_neighbours_attributes : no_attributes {
    static constexpr std::string_view name = "select_neighbours";
    std::int64_t rank = 0;
};

/// For each row of a real matrix, the first elements of its stable sort, and their row-major positions in the matrix,
/// negated if descending.
struct select_first_attributes {
    static constexpr std::string_view name = "select_first";
    bool descending = false;

    void fields(auto& visit) { visit("descending", descending); }
};

/// How often each slot occurs among some int32 or int64 slots with one axis. If weights follow, their sum instead.
struct count_attributes {
    static constexpr std::string_view name = "count";
    /// The result leaves out this many slots at either end.
    std::int64_t margin = 0;

    void fields(auto& visit) { visit("margin", margin); }
};

/// The values where a mask is true. Both have one axis. The result has their extent until it has run.
struct compact_attributes : no_attributes {
    static constexpr std::string_view name = "compact";
};

/// Each of some values at its position. The positions come first, and are a permutation.
struct permute_attributes : no_attributes {
    static constexpr std::string_view name = "permute";
};

/// The next versions of some arrays of one size. Operands: the arrays, row-major positions in them, and values for each
/// array; all but the arrays have one axis. Among equal positions the last wins.
struct scatter_attributes {
    static constexpr std::string_view name = "scatter";
    /// Where the values go in an element, in bytes. They have the type of the field there.
    std::int64_t field_offset = 0;

    void fields(auto& visit) { visit("field_offset", field_offset); }
};

/// As `scatter` to one array, but it adds, in an order that is the same in every run. The values may be of a wider
/// type; sums are then made in that, and converted. If they have two axes, each is a row, and the positions count
/// rows of that length. Function, if any: an associative operator to use in place of addition.
struct scatter_add_attributes : no_attributes {
    static constexpr std::string_view name = "scatter_add";
};

/// The products of two stacks of float32, float64 or complex matrices, in any shape of that size.
/// Function: the product of two elements. Under fast math, it lets float32 factors be rounded to 11 bits.
struct product_attributes : no_attributes {
    static constexpr std::string_view name = "product";
};

/// A fold of each row of a real product, in any order. The results are the parts of its state, in any shape.
/// Functions: the product's; the elements to fold, which are elementwise in an element of the product and broadcast to
/// its shape; and for each part the identity, then each step, then each merge, as in a `reduce` node.
struct product_fold_attributes {
    static constexpr std::string_view name = "product_fold";
    std::int64_t elements = 1;

    void fields(auto& visit) { visit("elements", elements); }
};

/// `normalised(applied(w) @ c, sum(w), max(s))` for real operands a, b and c, where `s = score(a @ b)` and
/// `w = weight(s)`. The sum and the greatest are of each row, and are the second and third results. All three may have
/// any shape. Functions: the product's, and then those four, which are elementwise and may read arrays. `weight` and
/// `applied` only scale, and `normalised` reads no array with columns.
struct attention_attributes {
    static constexpr std::string_view name = "attention";
    enum function : std::uint8_t { multiply, score, weight, applied, normalised };
    /// Whether `w = weight(exp(s - max(s)))` instead. Otherwise the third result is arbitrary.
    bool shifts = false;

    void fields(auto& visit) { visit("shifts", shifts); }
};

/// A function of `linalg` on each matrix of a stack, or for `solve` of two stacks. The results say the rest: whether
/// there are vectors, and how many.
struct factorisation_attributes {
    static constexpr std::string_view name = "factorisation";
    enum class method : std::uint8_t { solve, inv, det, slogdet, cholesky, qr, svd, eigh, eig };
    static constexpr std::array<std::string_view, 9> method_names{"solve", "inv", "det",  "slogdet", "cholesky",
                                                                  "qr",    "svd", "eigh", "eig"};
    method routine = method::solve;
    /// Which triangle `cholesky` and `eigh` read.
    bool upper = false;

    void fields(auto& visit) {
        visit("routine", routine);
        visit("upper", upper);
    }
};

/// A Fourier transform along one axis.
struct transform_attributes {
    static constexpr std::string_view name = "transform";
    transform_spec spec;

    void fields(auto& visit) {
        visit("outer", spec.outer);
        visit("length", spec.length);
        visit("inner", spec.inner);
        visit("is_real", spec.is_real);
        visit("is_double", spec.is_double);
        visit("is_inverse", spec.is_inverse);
        visit("divides", spec.divides);
    }
};

using primitive_attributes =
    std::variant<scan_attributes, fold_attributes, fold_segments_attributes, sort_attributes,
                 select_neighbours_attributes, select_first_attributes, count_attributes, compact_attributes,
                 permute_attributes, scatter_attributes, scatter_add_attributes, product_attributes,
                 product_fold_attributes, attention_attributes, factorisation_attributes, transform_attributes>;

}  // namespace lazy::detail
