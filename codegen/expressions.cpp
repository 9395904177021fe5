// The OpenCL C for literals, ops and conversions.
#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <stdexcept>

#include "codegen/conversions.hpp"
#include "codegen/scope.hpp"

namespace lazy::detail {
namespace {

/// Exact, and the same in every locale.
std::string literal_text(type_id type, std::int64_t bits) {
    if (type == type_id::bool_) return bits != 0 ? "1" : "0";
    const std::string name = opencl_type(register_type(type));
    if (is_integer(type)) {
        const std::string number =
            bits >= 0 && bits < 128 ? std::to_string(bits) : fmt::format("{:#x}", std::uint64_t(bits));
        return type == type_id::int32 && bits < 128 ? number : fmt::format("({}){}", name, number);
    }
    const bool is_double = type == type_id::float64;
    const double number =
        is_double ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (std::isnan(number)) return fmt::format("({})NAN", name);
    if (std::isinf(number)) return fmt::format("({})({}INFINITY)", name, number < 0 ? "-" : "");
    const std::string digits = std::fabs(number) < 1024 && 2 * number == std::rint(2 * number)
                                   ? fmt::format("{:.1f}", number)
                                   : fmt::format("{:a}", number);
    return fmt::format("{}{}{}{}", digits[0] == '-' ? "(" : "", digits, is_double ? "" : "f",
                       digits[0] == '-' ? ")" : "");
}

std::string_view fast_spelling(op operation) {
    switch (operation) {
        case op::divide: return "native_divide({0}, {1})";
        case op::reciprocal: return "native_recip({0})";
        case op::sqrt: return "native_sqrt({0})";
        case op::rsqrt: return "native_rsqrt({0})";
        case op::exp: return "native_exp({0})";
        case op::exp2: return "native_exp2({0})";
        case op::log: return "native_log({0})";
        case op::log2: return "native_log2({0})";
        case op::log10: return "native_log10({0})";
        case op::sin: return "native_sin({0})";
        case op::cos: return "native_cos({0})";
        default: return info(operation).float_spelling;
    }
}

}  // namespace

std::string scope::expression(int id) {
    const value& computed = kernel_->spec.values[id];
    const int lanes = lanes_of(id);
    switch (computed.code) {
        case opcode::argument: return argument_name(computed.as<spec_scalar>().argument);
        case opcode::literal:
            return literal_text(computed.type, static_cast<std::int64_t>(computed.as<literal_value>().bits));
        case opcode::pick: return fmt::format("{}_{}", names_[computed.operands[0]], computed.as<part_value>().part);
        case opcode::pointer: return "(global void*)" + buffer_name(kernel_->spec, computed.as<spec_pointer>().buffer);
        case opcode::index:
        case opcode::quotient:
        case opcode::checked: return index(computed, lanes);
        case opcode::load: return load(id);
        case opcode::cast: return cast(computed, lanes);
        case opcode::apply: return apply(computed, lanes);
        case opcode::call:
            return call(*computed.as<call_value>().spelling, computed,
                        register_type(kernel_->spec.values[computed.operands[0]].type), lanes);
        default: throw std::logic_error("a kernel uses a value that its template has not bound");
    }
}

std::string scope::call(std::string_view spelling, const value& computed, type_id type, int lanes) {
    std::string text = kernel_->snippets.expand(spelling, type, lanes);
    const bool selects = computed.code == opcode::apply && computed.as<apply_value>().operation == op::where;
    for (std::size_t i = 0; i < computed.operands.size(); ++i) {
        std::string operand = at(computed.operands[i], lanes);
        if (i == 0 && selects) operand = resize_mask(operand, type_id::int32, type, lanes);
        const std::string hole = fmt::format("{{{}}}", i);
        for (std::size_t found = 0; (found = text.find(hole, found)) != std::string::npos;) {
            text.replace(found, hole.size(), operand);
        }
    }
    return text;
}

std::string scope::apply(const value& computed, int lanes) {
    const std::vector<value>& values = kernel_->spec.values;
    const type_id type = register_type(values[computed.operands.back()].type);
    const auto [operation, is_fast_math] = computed.as<apply_value>();
    const op_info& row = info(operation);
    std::string_view spelling = is_floating(type) ? row.float_spelling : row.integer_spelling;
    // A variance takes fast reciprocals unasked, and only NVIDIA's are known to be good enough for it.
    const bool has_fast_form = operation == op::reciprocal ? kernel_->device.is_nvidia : !kernel_->device.is_cpu;
    if (is_fast_math && type == type_id::float32 && has_fast_form) spelling = fast_spelling(operation);
    if (is_fast_math && is_floating(type) && operation == op::add) {
        for (std::size_t side = 0; side < 2; ++side) {
            const value& product = values[computed.operands[side]];
            const auto* const applied = product.find<apply_value>();
            const bool fuses = applied != nullptr && applied->operation == op::multiply && applied->is_fast_math &&
                               has(product.operands[0]) && has(product.operands[1]);
            if (!fuses) continue;
            return fmt::format("fma({}, {}, {})", at(product.operands[0], lanes), at(product.operands[1], lanes),
                               at(computed.operands[1 - side], lanes));
        }
    }
    std::string text = call(spelling, computed, type, lanes);
    return computed.type == type_id::bool_ ? resize_mask(std::move(text), type, type_id::int32, lanes) : text;
}

std::string scope::cast(const value& computed, int lanes) {
    const type_id from = kernel_->spec.values[computed.operands[0]].type;
    return conversion(kernel_->snippets, at(computed.operands[0], lanes), from, computed.type, lanes);
}

}  // namespace lazy::detail
