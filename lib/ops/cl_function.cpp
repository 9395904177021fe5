#include <fmt/format.h>

#include <lazy_array/cl_function.hpp>

#include "codegen/foreign_functions.hpp"
#include "lib/core/leaves.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/tracing.hpp"
#include "lib/ops/versions.hpp"

namespace lazy::detail {
namespace {

node_ref pointer_to(const function_state& state) {
    node_ref array = state.written != nullptr ? node_ref(&make_whole_buffer(*state.written))
                                              : evaluate_whole_buffer(node_of(state.value));
    if (array->bytes() == 0) throw shape_error("cl_function: an array without elements has no address");
    return make_pointer(std::move(array), state.written != nullptr);
}

}  // namespace

handle call_foreign(const foreign_function& function, std::span<operand> arguments) {
    foreign_signature signature{function.source, function.name, function.result, {}};
    node_list inputs;
    const auto require_opencl_type = [&](dtype type) {
        if (!type.is_date() && !type.is_duration()) return;
        throw type_error(fmt::format("{}: OpenCL C has no {}; convert it with astype", function.name, type.name()));
    };
    require_opencl_type(function.result);
    const auto pass = [&](const node_ref& value) {
        require_opencl_type(value->type);
        signature.parameters.emplace_back(value->type);
        inputs.append(leaves_of(value));
    };
    for (std::size_t i = 0; i < arguments.size(); ++i)
        pass(settle(operand_as(function.name, std::move(arguments[i]), function.parameters[i])));
    bool has_effects = false;
    for (const function_state& state : function.state) {
        has_effects = has_effects || state.written != nullptr;
        if (!state.is_pointer) pass(node_of(state.value));
        if (state.is_pointer) signature.parameters.emplace_back();
        if (state.is_pointer) inputs.push_back(pointer_to(state));
    }
    const std::string* const text = intern_text(foreign_text(signature));
    const auto call = [&](node_list operands, node_ref last) {
        operands.push_back(std::move(last));
        node_list leaves;
        for (const leaf part : leaves_of(function.result))
            leaves.push_back(make_foreign(function.name, text, leaves.size(), part.type, operands));
        return make_pack(function.result, std::move(leaves));
    };
    if (!has_effects) return handle_of(call(std::move(inputs), make_literal(0, type_id::int32)));
    // A last operand that differs for each element keeps calls with effects from being hoisted out of their loops.
    return handle_of(once_for_each_element(function.name, inputs, [&](const node_list& all, const shape& extents) {
        node_ref result = call(all, make_reshape(make_position(extents.elements()), extents));
        evaluate(result);
        return result;
    }));
}

}  // namespace lazy::detail
