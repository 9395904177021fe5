// Writes the C++ of the host's loops to standard output, from the same op table and prelude that kernels are made of.
// lib/host/loop_table.hpp says what it defines.
#include <fmt/format.h>

#include <functional>
#include <string>
#include <vector>

#include <lazy_array/detail/op_table.hpp>

#include "codegen/conversions.hpp"
#include "lib/core/calls.hpp"
#include "lib/core/leaves.hpp"
#include "lib/host/loop_table.hpp"

namespace lazy::detail {
namespace {

constexpr std::string_view pointer_type = "const void*";
constexpr std::string_view no_loop = "{}";

std::string held_name(type_id type) { return opencl_type(type == type_id::bool_ ? type : register_type(type)); }

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

prelude new_prelude() { return prelude(device_traits{}, "rarely"); }

class loop_writer {
public:
    /// `spell` gives the result as an expression of `{0}` and so on. This gives the loop's entry in a table.
    std::string add(type_id result, const std::vector<std::string>& operands,
                    const std::function<std::string(prelude&)>& spell) {
        const int number = count_++;
        std::string expression = spell(snippets_);
        std::string parameters;
        std::string pointers;
        std::string arguments;
        for (std::size_t i = 0; i < operands.size(); ++i) {
            const bool is_pointer = operands[i] == pointer_type;
            const std::string_view comma = i > 0 ? ", " : "";
            expression = replaced(expression, fmt::format("{{{}}}", i), fmt::format("x{}", i));
            parameters += fmt::format("{}{} x{}", comma, operands[i], i);
            pointers +=
                fmt::format("    const auto x{0} = (const {1}*)operands[{0}];\n", i, is_pointer ? "void" : operands[i]);
            arguments += fmt::format("{}x{}{}", comma, i, is_pointer ? "" : "[i]");
        }
        members_ += fmt::format("INLINE {} element{}({}) {{ return {}; }}\n", held_name(result), number, parameters,
                                expression);

        prelude alone = new_prelude();
        spell(alone);
        const bool rereads = alone.text().find("rarely(") != std::string::npos;
        const auto pass = [&](std::string_view name, bool takes_branches) {
            return fmt::format(
                "    prelude<{0}> {1};\n#pragma GCC ivdep\n"
                "    for (long i = 0; i < count; ++i) (({2}*)result)[i] = {1}.element{3}({4});\n",
                takes_branches, name, held_name(result), number, arguments);
        };
        loops_ += fmt::format("void loop{}(long count, void* result, const void* const* operands) {{\n{}{}{}}}\n",
                              number, pointers, pass("first", false),
                              rereads ? "    if (!first.were_needed) return;\n" + pass("second", true) : "");
        return fmt::format("{{loop{}, {}}}", number, rereads);
    }

    std::string text() const {
        return fmt::format(
            "template <bool TakesBranches>\nstruct prelude : rare_branches<TakesBranches> {{\n"
            "using rare_branches<TakesBranches>::rarely;\n\n{}{}}};\n\n{}",
            replaced(snippets_.text(), "\nconstant ", "\nstatic constexpr "), members_, loops_);
    }

private:
    prelude snippets_ = new_prelude();
    std::string members_;
    std::string loops_;
    int count_ = 0;
};

std::string row_by_type(const std::function<std::string(type_id)>& entry) {
    std::string row;
    for (int type = 0; type < host::real_types; ++type) row += entry(static_cast<type_id>(type)) + ", ";
    return "    {" + row + "},\n";
}

std::string add_op(loop_writer& loops, const op_info& row, type_id type) {
    const std::string_view spelling = is_floating(type) ? row.float_spelling : row.integer_spelling;
    const bool is_held = type != type_id::bool_ && type != type_id::float16;
    if (!is_held || spelling.empty() || (row.rule == type_rule::logical && type != type_id::uint8))
        return std::string(no_loop);
    std::vector<std::string> operands(row.arity, held_name(type));
    if (row.rule == type_rule::select) operands[0] = held_name(type_id::bool_);
    const bool tests = row.rule == type_rule::compare || row.rule == type_rule::classify;
    return loops.add(tests ? type_id::bool_ : type, operands,
                     [&](prelude& snippets) { return snippets.expand(spelling, type, 1); });
}

std::string add_conversion(loop_writer& loops, type_id from, type_id to) {
    if (from == to) return std::string(no_loop);
    return loops.add(to, {held_name(from)},
                     [&](prelude& snippets) { return conversion(snippets, "{0}", from, to, 1); });
}

std::string add_call(loop_writer& loops, const calls::signature& call) {
    std::vector<std::string> operands;
    for (const char letter : call.operands) {
        operands.push_back(letter == 'p' ? std::string(pointer_type)
                                         : held_name(letter == 'h' ? type_id::uint16 : call.type));
    }
    return loops.add(call.result, operands,
                     [&](prelude& snippets) { return snippets.expand(call.text, call.type, 1); });
}

void print_loops() {
    loop_writer loops;
    std::string ops;
    for (const op_info& row : op_table) ops += row_by_type([&](type_id type) { return add_op(loops, row, type); });
    std::string conversions;
    for (int from = 0; from < host::real_types; ++from)
        conversions += row_by_type([&](type_id to) { return add_conversion(loops, static_cast<type_id>(from), to); });
    std::string others;
    for (const calls::signature& call : calls::signatures) others += add_call(loops, call) + ", ";
    fmt::print(
        "// Written by tools/write_host_loops.cpp.\n#include \"lib/host/opencl_c.hpp\"\n\n"
        "using namespace lazy::detail::host;\n\nnamespace {{\n\n{}\n"
        "const loop ops[][real_types] = {{\n{}}};\nconst loop conversions[][real_types] = {{\n{}}};\n"
        "const loop calls[] = {{{}}};\n\n}}  // namespace\n\n"
        "const loop_table lazy::detail::host::LOOP_TABLE{{ops, conversions, calls}};\n",
        loops.text(), ops, conversions, others);
}

}  // namespace
}  // namespace lazy::detail

int main() { lazy::detail::print_loops(); }
