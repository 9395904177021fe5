// Formulas that are called with plain numbers, through the host's loops.
#include <bit>

#include <lazy_array/formula.hpp>

#include "lib/graph/build.hpp"
#include "lib/host/loops.hpp"
#include "lib/ops/conversion.hpp"

namespace lazy::detail {
namespace {

std::uint64_t result_of(const host::loop& work, const std::array<std::uint64_t, 3>& operands) {
    const void* const addresses[] = {operands.data(), &operands[1], &operands[2]};
    std::uint64_t bits = 0;
    work.run(1, &bits, addresses);
    return bits;
}

std::uint64_t converted_bits(std::uint64_t bits, type_id from, type_id to) {
    return from == to ? bits : result_of(host::loop_for(from, to), {bits});
}

/// Integers compare exactly even where no type holds both.
scalar compare_integers(op operation, scalar x, scalar y) {
    const auto exact = [](scalar value) {
        return std::pair(value.real() >= 0, static_cast<std::uint64_t>(value.integer()));
    };
    return result_of(host::loop_for(operation, type_id::uint8), {exact(x) > exact(y), exact(x) < exact(y)}) != 0;
}

}  // namespace

scalar apply_on_host(op operation, std::span<const operand_type> types, std::span<const scalar> values) {
    const op_info& row = info(operation);
    if (row.rule == type_rule::compare && kind_of(types[0].id) < 2 && kind_of(types[1].id) < 2)
        return compare_integers(operation, values[0], values[1]);
    const resolution resolved = resolve(operation, types);
    std::array<std::uint64_t, 3> operands{};
    for (std::size_t i = 0; i < values.size(); ++i) {
        const type_id type = operation == op::where && i == 0 ? type_id::bool_ : resolved.compute;
        operands[i] = types[i].weak ? constant_of(row.name, values[i], type)->bits
                                    : converted_bits(bits_of(values[i], types[i].id), types[i].id, type);
    }
    if (resolved.compute == type_id::bool_ && operation == op::invert) operation = op::logical_not;
    const std::uint64_t bits = result_of(host::loop_for(operation, resolved.compute), operands);
    if (resolved.result == type_id::bool_) return bits != 0;
    if (!is_floating(resolved.result)) return converted_bits(bits, resolved.result, type_id::uint64);
    return std::bit_cast<double>(converted_bits(bits, resolved.result, type_id::float64));
}

}  // namespace lazy::detail
