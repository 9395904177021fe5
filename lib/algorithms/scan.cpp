#include <fmt/format.h>

#include <lazy_array/scan.hpp>

#include "lib/algorithms/scan_passes.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/movement.hpp"

namespace lazy::detail {
namespace {

/// The operands of a scan, checked, and flattened if it has no axis.
struct scan_operands {
    scan_operands(std::string_view name, handle array, const scan_options& options)
        : values(node_of(std::move(array))) {
        if (options.heads) {
            heads = convert(node_of(*options.heads), type_id::bool_);
            require_same_shape(name, "the array and its heads", values, heads);
        }
        if (!options.axis || values->extents.empty()) {
            values = flatten(values);
            if (heads) heads = flatten(heads);
        }
        axis = normalize_axis(name, options.axis.value_or(0), values->extents.size());
    }

    /// Where the scan starts, or starts afresh.
    any_array starts() const {
        const any_array is_first = array_of(make_position(values->extents[axis], axis, values->extents.size())) == 0;
        return heads ? any_array(is_first || array_of(heads)) : is_first;
    }

    handle scan(std::string_view name, const binary_function& combine, dtype type) const {
        const node_list inputs = heads ? node_list{values, heads} : node_list{values};
        const auto run = [combine, type, along = axis, count = inputs.size()](const node_list& given) {
            return node_list{scan_now(given[0], combine, count > 1 ? given[1] : node_ref(), along, type,
                                      given.size() > count ? given.back() : node_ref())};
        };
        return handle_of(defer(name, inputs, type, values->extents, run, type == combine.left[0]->type));
    }

    node_ref values;
    node_ref heads;
    std::size_t axis;
};

}  // namespace

handle cumulate(op operation, handle array, const scan_options& options, std::optional<dtype> type) {
    const std::string_view name = operation == op::add ? "cumsum" : "cumprod";
    scan_operands operands(name, std::move(array), options);
    const dtype given = operands.values->type;
    if (given.id() == type_id::record)
        throw type_error(fmt::format("{}: not defined for {}; scan a field", name, given.name()));
    const dtype component = component_type(type.value_or(sum_type(component_type(given).id())));
    const dtype result = with_components(given, component);
    const dtype wide = component == type_id::float16 ? with_components(given, type_id::float32) : result;
    operands.values = convert(convert(operands.values, result), wide);
    return operands.scan(name, function_of(operation, wide), result);
}

handle scan_with(const traced_function& combine, handle array, std::optional<operand> initial, bool exclusive,
                 const scan_options& options) {
    const std::string_view name = exclusive ? "exclusive_scan" : "inclusive_scan";
    const dtype type = combine.parameters[0].dtype();
    scan_operands operands(name, astype(std::move(array), type), options);
    // An initial value is worked into the elements at which the scan starts, so that one kernel serves every form.
    if (initial) {
        const any_array start = array_of(initial_value(name, std::move(*initial), type));
        const any_array values = array_of(operands.values);
        operands.values = node_of(
            exclusive
                ? where(operands.starts(), start, array_of(previous_along(operands.values, operands.axis)))
                : where(operands.starts(), apply_traced(combine, std::array{start, values}).astype(type), values));
    }
    return operands.scan(name, function_of(combine, type), type);
}

node_ref fold_in_order(const traced_function& combine, const node_ref& values, const node_ref& start) {
    // On a GPU, the planner's reduction is faster for wider elements.
    constexpr std::int64_t widest = 8;
    const dtype type = values->type;
    if (values->open || (start && (start->open || !start->extents.empty())) || values->extents.elements() < 2 ||
        record_bytes(leaves_of(values)) > widest) {
        return {};
    }
    const node_list inputs = start ? node_list{values, start} : node_list{values};
    const auto run = [combine, type, count = inputs.size()](const node_list& given) {
        any_array total = combine.parameters[0];
        if (count > 1) total = apply_traced(combine, std::array{array_of(given[1]), total}).astype(type);
        const node_ref stored = given.size() > count ? with_element(given.back(), node_of(total)) : node_of(total);
        return node_list{fold_now(given[0], function_of(combine, type), stored)};
    };
    return defer("reduce", inputs, type, {}, run, !is_compound(type.id()));
}

}  // namespace lazy::detail
