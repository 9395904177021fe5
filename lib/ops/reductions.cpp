#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

#include <lazy_array/elementwise.hpp>
#include <lazy_array/reductions.hpp>

#include "lib/core/leaves.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/graph/deferred_work.hpp"
#include "lib/ops/assigned_value.hpp"
#include "lib/ops/complex.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/masks.hpp"
#include "lib/ops/reducers.hpp"
#include "lib/ops/times.hpp"
#include "lib/ops/value_checks.hpp"

namespace lazy::detail {
namespace {

/// One reduction of an array of numbers over checked axes. Only elements under `mask`, if there is one, take part.
class reduction_builder {
public:
    reduction_builder(std::string_view name, node_ref values, node_ref mask, axis_set axes, bool keepdims)
        : name_(name), values_(std::move(values)), mask_(std::move(mask)), axes_(axes), keepdims_(keepdims) {}

    void skip_nans() {
        if (kind_of(values_->type.id()) < 2) return;
        skips_nans_ = true;
        node_ref is_number = node_of(!isnan(array_of(values_)));
        mask_ = mask_ ? make_elementwise(op::logical_and, {mask_, is_number}) : is_number;
    }

    /// Folds the values, converted to `type`, with an op that has an identity.
    node_ref fold(op operation, dtype type, std::optional<scalar> initial = {}) const {
        const type_id wide = type == type_id::float16 ? type_id::float32 : type.id();
        if (type == type_id::bool_)
            operation = operation == op::add || operation == op::maximum || operation == op::fmax ? op::logical_or
                                                                                                  : op::logical_and;
        if (operation == op::add && values_->type == type_id::bool_ && type == type_id::int64 && !initial)
            return count_nonzero();
        node_ref terms = convert(convert(values_, type), wide);
        if (mask_) {
            const node_ref identity = convert(make_literal(identity_of(operation, real_of(wide)), real_of(wide)), wide);
            terms = node_of(where(array_of(mask_), array_of(terms), array_of(identity)));
        }
        node_ref total = is_complex(wide) && operation == op::multiply
                             ? complex_product(terms, axes_, keepdims_)
                             : map_leaves(terms, wide, [&](node_ref part) {
                                   return make_reduce(operation, std::move(part), axes_, keepdims_);
                               });
        if (initial) {
            operand operands[] = {array_of(std::move(total)),
                                  array_of(convert(assigned_as(name_, *initial, type), wide))};
            total = node_of(apply(operation, operands));
        }
        return convert(std::move(total), type);
    }

    node_ref extreme(op operation, dtype type, std::optional<scalar> initial) const {
        require_order(!initial);
        const bool is_least = operation == op::minimum || operation == op::fmin;
        return fold(is_floating(type.id()) ? operation : is_least ? op::minimum : op::maximum, type, initial);
    }

    /// How many elements take part in each result.
    any_array count(type_id type) const {
        if (!mask_) return array_of(make_constant(length(), type));
        const node_ref ones =
            make_cast(make_broadcast(mask_, values_->extents), length() <= INT32_MAX ? type_id::int32 : type_id::int64);
        return array_of(make_cast(make_reduce(op::add, ones, axes_, keepdims_), type));
    }

    node_ref count_nonzero() const {
        node_ref is_set = convert(values_, type_id::bool_);
        if (mask_) is_set = make_elementwise(op::logical_and, {mask_, is_set});
        return node_of(reduction_builder(name_, values_, is_set, axes_, keepdims_).count(type_id::int64));
    }

    node_ref mean(dtype type) const {
        require_room_for_nan(type);
        const type_id wide = type == type_id::float16 ? type_id::float32 : type.id();
        const any_array divisor = count(mean_type(real_of(wide)));
        return map_leaves(fold(op::add, wide), type, [&](node_ref total) {
            return convert(node_of(array_of(std::move(total)) / divisor), real_of(type.id()));
        });
    }

    node_ref variance(dtype type, double ddof, bool takes_root) const {
        require_room_for_nan(type);
        const type_id wide = register_type(spread_type(type.id()));
        const reducer moments = moments_reducer(wide, static_cast<bool>(mask_));
        node_ref squares;
        for (const node_ref& part : leaves_of(values_)) {
            node_list elements{make_broadcast(make_cast(part, wide), values_->extents)};
            if (mask_) elements.push_back(mask_);
            const node_ref more = make_reduce(moments, elements, axes_, keepdims_, 2);
            squares = squares ? make_elementwise(op::add, {squares, more}) : more;
        }
        const any_array degrees = count(wide) - ddof;
        // Without a degree of freedom, NumPy's `var` divides by 0 and its `nanvar` gives NaN.
        const any_array divisor = skips_nans_ && ddof > 0
                                      ? any_array(where(degrees > 0, degrees, std::numeric_limits<double>::quiet_NaN()))
                                      : maximum(degrees, 0);
        any_array result = array_of(std::move(squares)) / divisor;
        return convert(node_of(takes_root ? sqrt(std::move(result)) : std::move(result)), type);
    }

    node_ref position_of(op extreme) const {
        require_order(true);
        const type_id type = register_type(values_->type.id());
        node_ref values = make_cast(values_, type);
        if (mask_)
            values = make_elementwise(op::where, {mask_, values, make_literal(identity_of(extreme, type), type)});
        const node_ref positions = make_reshape(make_position(length()), reduced_shape(values_->extents, ~axes_, true));
        const reducer functions = extreme_reducer(extreme, type, positions->type.id(), std::popcount(axes_) == 1);
        node_ref found = make_reduce(functions, {values, positions}, axes_, keepdims_, 1);
        if (mask_) {
            found = checked_value(found, node_of(count(type_id::int64) == 0),
                                  extreme == op::minimum ? value_fault::least_of_nans : value_fault::greatest_of_nans);
        }
        found = make_cast(std::move(found), type_id::int64);
        if (!mask_) found->index_bound = length();
        return found;
    }

private:
    std::int64_t length() const { return extents_in(values_->extents, axes_).elements(); }

    void require_room_for_nan(dtype type) const {
        if (!skips_nans_ || kind_of(type.id()) >= 2) return;
        throw type_error(fmt::format("{}: the result may be NaN, which {} cannot hold; ask for a floating-point type",
                                     name_, type.name()));
    }

    void require_order(bool needs_elements) const {
        if (is_complex(values_->type.id())) throw type_error(fmt::format("{}: complex numbers have no order", name_));
        if (needs_elements && length() == 0) {
            throw shape_error(
                fmt::format("{}: the reduced axes of shape {} have no elements", name_, to_string(values_->extents)));
        }
    }

    std::string_view name_;
    node_ref values_;
    node_ref mask_;
    axis_set axes_;
    bool keepdims_;
    bool skips_nans_ = false;
};

bool is_any_of(reduction kind, std::initializer_list<reduction> kinds) {
    return std::find(kinds.begin(), kinds.end(), kind) != kinds.end();
}

node_ref reduce_numbers(reduction kind, reduction_builder builder, dtype type, const reduce_options& options) {
    using enum reduction;
    if (is_any_of(kind, {nansum, nanprod, nanmean, nanvar, nanstd, nanargmin, nanargmax})) builder.skip_nans();
    switch (kind) {
        case sum:
        case nansum: return builder.fold(op::add, type, options.initial);
        case prod:
        case nanprod: return builder.fold(op::multiply, type, options.initial);
        case min: return builder.extreme(op::minimum, type, options.initial);
        case max: return builder.extreme(op::maximum, type, options.initial);
        case nanmin: return builder.extreme(op::fmin, type, options.initial);
        case nanmax: return builder.extreme(op::fmax, type, options.initial);
        case any: return convert(builder.fold(op::add, type_id::bool_), type);
        case all: return convert(builder.fold(op::multiply, type_id::bool_), type);
        case mean:
        case nanmean: return builder.mean(type);
        case count_nonzero: return convert(builder.count_nonzero(), type);
        case argmin:
        case nanargmin: return convert(builder.position_of(op::minimum), type);
        case argmax:
        case nanargmax: return convert(builder.position_of(op::maximum), type);
        default: return builder.variance(type, options.ddof, kind == std || kind == nanstd);
    }
}

/// The least of no elements is an error, which takes knowing whether the mask selects any. A compiled
/// function leaves that to the device.
void require_selection(std::string_view name, node_ref& result, const node_ref& mask) {
    const any_array selects = lazy::any(array_of(mask));
    if (is_tracing_function()) {
        const node_ref is_empty = node_of(!selects);
        result = map_leaves(result, result->type, [&](const node_ref& part) {
            return checked_value(part, is_empty, value_fault::empty_selection);
        });
        return;
    }
    evaluate(std::array{result.get(), peek(selects).get()});
    if (!selects) throw shape_error(fmt::format("{}: the mask selects no elements", name));
}

}  // namespace

handle reduce(reduction kind, handle array, const reduce_options& options, std::optional<dtype> type) {
    if (is_time(array.dtype())) return reduce_times(kind, std::move(array), options, type);
    const std::string_view name = info(kind).name;
    const bool finds_position =
        is_any_of(kind, {reduction::argmin, reduction::argmax, reduction::nanargmin, reduction::nanargmax});
    const bool finds_extreme = is_any_of(kind, {reduction::min, reduction::max, reduction::nanmin, reduction::nanmax});
    node_ref values = peek(std::move(array));
    const dtype model = values->type;
    if (values->kind() == node_kind::carried) {
        throw type_error(
            fmt::format("{}: a loop runs separately for each element, so its state has nothing to reduce", name));
    }
    if (model.id() == type_id::record)
        throw type_error(fmt::format("{}: not defined for {}; reduce a field", name, model.name()));
    if (options.where && (finds_position || (finds_extreme && !options.initial))) {
        throw value_error(fmt::format("{}: `where` {}", name, finds_position ? "is not supported" : "needs `initial`"));
    }
    if (options.initial && !finds_extreme &&
        !is_any_of(kind, {reduction::sum, reduction::prod, reduction::nansum, reduction::nanprod}))
        throw value_error(fmt::format("{}: `initial` is not supported", name));
    axis_set axes = normalize_axes(name, options.axis, values->extents.size());
    node_ref mask = options.where ? convert(node_of(*options.where), type_id::bool_) : node_ref();
    // Reducing a selection by mask is reducing the whole array under that mask.
    auto selection = axes == 1 && !mask && !finds_position ? element_mask(*values) : std::nullopt;
    if (selection) {
        values = selection->values;
        mask = selection->mask;
        axes = axis_bit(values->extents.size()) - 1;
    }
    values = settle(std::move(values));
    if (mask && !broadcasts_to(mask->extents, values->extents)) {
        throw shape_error(fmt::format("{}: `where` of shape {} does not broadcast to {}", name,
                                      to_string(mask->extents), to_string(values->extents)));
    }
    const dtype result_type = component_type(type.value_or(info(kind).result_type(component_type(model).id())));
    const auto reduce_part = [&](node_ref part) {
        return reduce_numbers(kind, {name, std::move(part), mask, axes, options.keepdims && !selection}, result_type,
                              options);
    };
    node_ref result = model.id() == type_id::vector
                          ? map_leaves(values, with_components(model, result_type), reduce_part)
                          : reduce_part(std::move(values));
    if (selection && finds_extreme && !options.initial) require_selection(name, result, mask);
    return handle_of(selection && options.keepdims ? make_reshape(std::move(result), 1) : std::move(result));
}

}  // namespace lazy::detail
