#include <fmt/format.h>
#include <lazy_array/reductions.hpp>
#include <lazy_array/statistical.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

using detail::reduction;

bool is_inexact(dtype type) { return detail::kind_of(type.id()) >= 2; }

/// Whether it is a mean or a spread, which divides by the count.
bool divides(reduction kind) {
    return info(kind).result_type == detail::mean_type || info(kind).result_type == detail::spread_type;
}

axes axes_for(reduction kind, const handle& array, const value& axis) {
    const auto refusal = [&](std::string_view cause) {
        return type_error(fmt::format("{}: axis: {}", info(kind).name, cause));
    };
    const auto* const other = axis.as<any_array>();
    if (other != nullptr && (other->ndim() > 0 || !detail::is_integer(other->dtype().id())))
        throw refusal("this is an array; to compare two arrays, use maximum or minimum");
    // Most of NumPy's reductions take the axis 0 or -1 of an array that has none.
    const bool is_lenient = kind != reduction::mean && kind != reduction::var && kind != reduction::std;
    const auto* const one = axis.as<wide_integer>();
    if (one != nullptr && (*one == 0 || *one == -1) && is_lenient && array.ndim() == 0) return none;
    try {
        return to_axes(axis);
    } catch (const type_error& failure) {
        throw refusal(failure.what());
    }
}

/// The type that NumPy computes in when the result goes to an array of type `out`.
optional_type type_beside(reduction kind, dtype elements, dtype out) {
    const auto rule = info(kind).result_type;
    if (rule == detail::sum_type || (rule == detail::mean_type && is_inexact(elements)))
        return promote_types(elements, out);
    if (rule != detail::same_type && !(rule == detail::spread_type && is_inexact(elements))) return std::nullopt;
    const dtype common = promote_types(elements, out);
    return detail::is_complex(common.id()) ? detail::real_of(common.id()) : common;
}

/// Unlike an elementwise function's, a reduction's `out` may be of nearly any type.
handle reduce_into(reduction kind, handle array, const reduce_options& options, optional_type type,
                   const any_array& out) {
    const dtype elements = array.dtype();
    const std::string_view name = info(kind).name;
    handle result = reduce(kind, std::move(array), options, type ? type : type_beside(kind, elements, out.dtype()));
    if (result.shape() != out.shape()) return result;
    const type_id held = out.dtype().id();
    if (info(kind).result_type == detail::count_type && (held >= type_id::uint64)) {
        throw type_error(
            fmt::format("{}: `out` holds positions, which are integers up to int64, not {}", name, out.dtype().name()));
    }
    if (is_inexact(out.dtype()) || !divides(kind)) return detail::astype(std::move(result), out.dtype());
    if (name.starts_with("nan") && is_inexact(elements)) {
        throw type_error(
            fmt::format("{}: the result may be NaN, which an `out` of {} cannot hold", name, out.dtype().name()));
    }
    // NumPy takes the root as an elementwise function, whose `out` must be of the result's kind.
    if (kind == reduction::std || kind == reduction::nanstd) return result;
    return detail::astype(std::move(result), out.dtype());
}

handle reduced(reduction kind, handle array, const value& axis, reduce_options&& options, optional_type type,
               const optional_array& out) {
    options.axis = axes_for(kind, array, axis);
    return out ? reduce_into(kind, std::move(array), options, type, *out)
               : reduce(kind, std::move(array), options, type);
}

optional_array mask_of(const value& where) {
    const bool takes_all = where.is_none() || (where.as<bool>() != nullptr && *where.as<bool>());
    return takes_all ? optional_array() : to_array(where);
}

// Reductions have six signatures between them. Each is a macro below, and the template of its name takes its
// parameters.

template <reduction Kind>
handle total(handle array, const value& axis, optional_type type, bool keepdims, std::optional<scalar> initial,
             const value& where, const optional_array& out) {
    return reduced(Kind, std::move(array), axis, {.keepdims = keepdims, .where = mask_of(where), .initial = initial},
                   type, out);
}

template <reduction Kind>
handle extreme(handle array, const value& axis, bool keepdims, std::optional<scalar> initial, const value& where,
               const optional_array& out) {
    return total<Kind>(std::move(array), axis, {}, keepdims, initial, where, out);
}

template <reduction Kind>
handle average(handle array, const value& axis, optional_type type, bool keepdims, const value& where,
               const optional_array& out) {
    return total<Kind>(std::move(array), axis, type, keepdims, {}, where, out);
}

template <reduction Kind>
handle truth(handle array, const value& axis, bool keepdims, const value& where, const optional_array& out) {
    return total<Kind>(std::move(array), axis, {}, keepdims, {}, where, out);
}

template <reduction Kind>
handle spread(handle array, const value& axis, optional_type type, double ddof, bool keepdims, const value& where,
              optional_array mean, std::optional<double> correction, const optional_array& out) {
    if (correction && ddof != 0)
        throw value_error(fmt::format("{}: give ddof or correction, not both", info(Kind).name));
    reduce_options options{.keepdims = keepdims, .ddof = correction.value_or(ddof), .where = mask_of(where)};
    if (!mean) return reduced(Kind, std::move(array), axis, std::move(options), type, out);
    options.axis = axes_for(Kind, array, axis);
    const bool skips_nans = info(Kind).name.starts_with("nan") && is_inexact(array.dtype());
    const any_array variance =
        untyped(detail::spread_around(std::move(array), std::move(*mean), options, skips_nans, type));
    return Kind == reduction::std || Kind == reduction::nanstd ? sqrt(variance) : variance;
}

template <reduction Kind>
handle position(handle array, const value& axis, bool keepdims, const optional_array& out) {
    return reduced(Kind, std::move(array), axis, {.keepdims = keepdims}, {}, out);
}

#define LAZY_ARRAY_START "(x|a: array, /, axis: axes = None, "
#define LAZY_ARRAY_OUT "out: out = None, keepdims: bool = False, "
#define LAZY_ARRAY_EXTREME LAZY_ARRAY_START LAZY_ARRAY_OUT "initial: number = None, where: operand? = True) -> array"
#define LAZY_ARRAY_TRUTH LAZY_ARRAY_START LAZY_ARRAY_OUT "*, where: operand? = True) -> array"
#define LAZY_ARRAY_POSITION LAZY_ARRAY_START "out: out = None, *, keepdims: bool = False) -> array"
#define LAZY_ARRAY_TYPED LAZY_ARRAY_START "dtype: dtype = None, "
#define LAZY_ARRAY_TOTAL LAZY_ARRAY_TYPED LAZY_ARRAY_OUT "initial: number = None, where: operand? = True) -> array"
#define LAZY_ARRAY_AVERAGE LAZY_ARRAY_TYPED LAZY_ARRAY_OUT "*, where: operand? = True) -> array"
#define LAZY_ARRAY_SPREAD                                           \
    LAZY_ARRAY_TYPED                                                \
    "out: out = None, ddof: float = 0, keepdims: bool = False, *, " \
    "where: operand? = True, mean: array = None, correction: float = None) -> array"

}  // namespace

std::vector<row> reduction_rows() {
    return {
        {"sum" LAZY_ARRAY_TOTAL, "The sum, added in blocks in a fixed order. Narrow integers widen to 64 bits.",
         total<reduction::sum>, never_waits},
        {"prod" LAZY_ARRAY_TOTAL, "The product. Narrow integers widen to 64 bits.", total<reduction::prod>,
         never_waits},
        {"min|amin" LAZY_ARRAY_EXTREME, "The least element; NaN if there is one.", extreme<reduction::min>,
         never_waits},
        {"max|amax" LAZY_ARRAY_EXTREME, "The greatest element; NaN if there is one.", extreme<reduction::max>,
         never_waits},
        {"mean" LAZY_ARRAY_AVERAGE, "The arithmetic mean; float64 for integers.", average<reduction::mean>,
         never_waits},
        {"any" LAZY_ARRAY_TRUTH, "Whether any element is true.", truth<reduction::any>, never_waits},
        {"all" LAZY_ARRAY_TRUTH, "Whether every element is true.", truth<reduction::all>, never_waits},
        {"var" LAZY_ARRAY_SPREAD, "The variance. The divisor is the count minus `ddof`, or minus `correction`.",
         spread<reduction::var>, never_waits},
        {"std" LAZY_ARRAY_SPREAD,
         "The standard deviation. The divisor is the count minus `ddof`, or minus `correction`.",
         spread<reduction::std>, never_waits},
        {"argmin" LAZY_ARRAY_POSITION, "The position of the first least element, or of the first NaN.",
         position<reduction::argmin>, never_waits},
        {"argmax" LAZY_ARRAY_POSITION, "The position of the first greatest element, or of the first NaN.",
         position<reduction::argmax>, never_waits},
        {"count_nonzero(x|a: array, /, axis: axes = None, *, keepdims: bool = False) -> array",
         "How many elements are not zero.",
         [](handle array, const value& axis, bool keepdims) {
             return position<reduction::count_nonzero>(std::move(array), axis, keepdims, {});
         },
         never_waits},
        {"nansum" LAZY_ARRAY_TOTAL, "`sum` of the elements that are not NaN.", total<reduction::nansum>, never_waits},
        {"nanprod" LAZY_ARRAY_TOTAL, "`prod` of the elements that are not NaN.", total<reduction::nanprod>,
         never_waits},
        {"nanmin" LAZY_ARRAY_EXTREME, "`min` of the elements that are not NaN.", extreme<reduction::nanmin>,
         never_waits},
        {"nanmax" LAZY_ARRAY_EXTREME, "`max` of the elements that are not NaN.", extreme<reduction::nanmax>,
         never_waits},
        {"nanmean" LAZY_ARRAY_AVERAGE, "`mean` of the elements that are not NaN.", average<reduction::nanmean>,
         never_waits},
        {"nanvar" LAZY_ARRAY_SPREAD, "`var` of the elements that are not NaN.", spread<reduction::nanvar>, never_waits},
        {"nanstd" LAZY_ARRAY_SPREAD, "`std` of the elements that are not NaN.", spread<reduction::nanstd>, never_waits},
        {"nanargmin" LAZY_ARRAY_POSITION,
         "`argmin` of the elements that are not NaN. If there are none, reading the result fails.",
         position<reduction::nanargmin>, never_waits},
        {"nanargmax" LAZY_ARRAY_POSITION,
         "`argmax` of the elements that are not NaN. If there are none, reading the result fails.",
         position<reduction::nanargmax>, never_waits},
    };
}

}  // namespace lazy::registry
