#include "codegen/conversions.hpp"

#include <fmt/format.h>

#include "lib/core/leaves.hpp"

namespace lazy::detail {
namespace {

/// OpenCL's own saturating conversions differ between drivers for NaN and at the ends of the range.
std::string saturate(const std::string& number, type_id from, type_id to, int lanes) {
    const int bits = static_cast<int>(8 * size_of(to)) - (is_signed(to) ? 1 : 0);
    const std::string past = fmt::format("($S)0x1p{}f", bits);
    const std::string inside =
        fmt::format("@truncatable({}, {}, {})", number, is_signed(to) ? "-" + past : "($S)0", past);
    const std::string type = opencl_type(to, lanes);
    return fmt::format("{} ? ({})(({}){:#x}) : convert_{}({})", resize_mask(number + " >= " + past, from, to, lanes),
                       type, opencl_type(to), ~std::uint64_t{0} >> (64 - bits), type, inside);
}

}  // namespace

std::string resize_mask(std::string mask, type_id from, type_id to, int lanes) {
    if (lanes == 1 || size_of(from) == size_of(to)) return mask;
    return fmt::format("convert_{}({})", opencl_type(integer_type(true, size_of(to)), lanes), mask);
}

std::string conversion(prelude& snippets, std::string operand, type_id from, type_id to, int lanes) {
    const type_id held = register_type(from);
    const type_id wanted = register_type(to);
    if (to == type_id::bool_)
        return resize_mask(fmt::format("{} != ({})0", operand, opencl_type(held)), held, wanted, lanes);
    if (from == type_id::bool_) operand += " & 1";
    if (is_floating(held) && is_integer(wanted))
        return snippets.expand(saturate(operand, held, wanted, lanes), held, lanes);
    if (to == type_id::float16 && from == type_id::float64) {
        operand = snippets.expand(fmt::format("@round_to_odd_float({})", operand), held, lanes);
    } else if (held != wanted) {
        operand = fmt::format("convert_{}({})", opencl_type(wanted, lanes), operand);
    }
    if (to != type_id::float16) return operand;
    return snippets.expand(fmt::format("@from_half(@to_half({}))", operand), wanted, lanes);
}

}  // namespace lazy::detail
