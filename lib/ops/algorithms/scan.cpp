#include <fmt/format.h>

#include <lazy_array/scan.hpp>

#include "lib/ops/algorithms/arguments.hpp"
#include "lib/ops/conversion.hpp"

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

    handle scan(std::string_view name, const node_list& combine, dtype type) const {
        return handle_of(results_of({.name = std::string(name),
                                     .attributes = scan_attributes{static_cast<std::int64_t>(axis)},
                                     .operands = heads ? node_list{values, heads} : node_list{values},
                                     .functions = combine,
                                     .results = {{type, values->extents}}})[0]);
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

}  // namespace lazy::detail
