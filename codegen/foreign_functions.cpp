#include "codegen/foreign_functions.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <map>
#include <set>

#include <lazy_array/error.hpp>

#include "codegen/snippets.hpp"
#include "codegen/text_template.hpp"

namespace lazy::detail {
namespace {

/// A text is the function's name and result types, its wrapper, and last its source, which can hold anything.
constexpr char separator = '\f';

std::string short_hash(std::string_view text) { return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size())); }

bool is_identifier(std::string_view name) {
    constexpr std::string_view letters = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return !name.empty() && name.find_first_not_of(letters) == std::string_view::npos && letters.find(name[0]) > 9;
}

std::string leaf_at(std::string_view variable, leaf part) {
    if (part.type == type_id::float16) throw type_error("cl_function: OpenCL C has no float16 values; declare float");
    return fmt::format("*({}*)((char*)&{} + {})", opencl_type(part.type), variable, part.offset);
}

}  // namespace

std::string foreign_text(const foreign_signature& signature) {
    if (!is_identifier(signature.name))
        throw value_error(fmt::format("cl_function: \"{}\" is not a function's name", signature.name));
    std::string parameters;
    std::string packing;
    std::string arguments;
    int count = 0;
    for (const std::optional<dtype>& type : signature.parameters) {
        const std::string variable = fmt::format("argument{}", &type - signature.parameters.data());
        const bool is_struct = type && type->id() == type_id::record;
        arguments += fmt::format("{}{}{}", arguments.empty() ? "" : ", ", is_struct ? "(void*)" : "", variable);
        if (!type) {
            parameters += fmt::format("global void* {}, ", variable);
            continue;
        }
        const auto leaves = leaves_of(*type);
        packing +=
            is_struct ? fmt::format("char {}[{}] __attribute__((aligned(128)));\n", variable, type->itemsize())
                      : fmt::format("{} {};\n", opencl_type(leaves[0].type, static_cast<int>(leaves.size())), variable);
        for (const leaf part : leaves) {
            parameters += fmt::format("{} leaf{}, ", opencl_type(register_type(part.type)), count);
            packing += fmt::format("{} = leaf{}{};\n", leaf_at(variable, part), count++,
                                   part.type == type_id::bool_ ? " != 0" : "");
        }
    }
    parameters += "long unused";
    std::string unpacking;
    std::string head(signature.name);
    const auto results = leaves_of(signature.result);
    for (std::size_t i = 0; i < results.size(); ++i) {
        head += fmt::format(" {}", dtype(results[i].type).name());
        parameters += fmt::format(", {}* result{}", opencl_type(register_type(results[i].type)), i);
        unpacking += fmt::format("*result{} = {}{};\n", i, leaf_at("result", results[i]),
                                 results[i].type == type_id::bool_ ? " != 0" : "");
    }
    const std::string call = fmt::format("{}({})", signature.name, arguments);
    const bool is_struct = signature.result.id() == type_id::record;
    holes parts;
    parts.set("parameters", parameters)
        .set("packing", packing)
        .set("unpacking", unpacking)
        .set("call", call)
        .set("name", "${name}");
    parts.set("result", is_struct ? fmt::format("__typeof__({})", call)
                        : signature.result == type_id::bool_
                            ? "bool"
                            : opencl_type(results[0].type, static_cast<int>(results.size())));
    parts.set("size", is_struct ? std::to_string(signature.result.itemsize()) : "");
    return fmt::format("{1}{0}{2}{0}{3}", separator, head, parts.fill(find_template("foreign_wrapper", {})),
                       signature.source);
}

std::string_view foreign_name(std::string_view text) { return text.substr(0, text.find(' ')); }

std::string foreign_wrapper_name(std::string_view text) { return "call_" + short_hash(text); }

std::vector<type_id> foreign_result_types(std::string_view text) {
    std::vector<type_id> types;
    const std::string_view head = text.substr(0, text.find(separator));
    for (std::size_t start = head.find(' '); start != std::string_view::npos;) {
        const std::size_t end = head.find(' ', start + 1);
        types.push_back(dtype::from_name(head.substr(start + 1, end - start - 1)).id());
        start = end;
    }
    return types;
}

std::string foreign_definitions(const kernel_spec& spec) {
    struct unit {
        std::set<std::string_view> names;
        std::set<std::string> wrappers;
    };
    std::map<std::string_view, unit> units;
    for (const value& each : spec.values) {
        if (each.code != opcode::foreign) continue;
        const std::string_view text = *each.as<foreign_value>().text;
        const std::size_t wrapper = text.find(separator) + 1;
        const std::size_t source = text.find(separator, wrapper) + 1;
        unit& found = units[text.substr(source)];
        found.names.insert(text.substr(0, text.find(' ')));
        found.wrappers.insert(
            holes().set("name", foreign_wrapper_name(text)).fill(text.substr(wrapper, source - 1 - wrapper)));
    }
    std::string definitions;
    for (const auto& [source, used] : units) {
        // Functions of one name from different sources can meet in one kernel.
        for (const std::string_view name : used.names)
            definitions += fmt::format("#define {0} {0}_{1}\n", name, short_hash(source));
        definitions += fmt::format("#line 1 \"{}\"\n{}\n#line 1 \"generated\"\n", *used.names.begin(), source);
        for (const std::string& wrapper : used.wrappers) definitions += wrapper;
        for (const std::string_view name : used.names) definitions += fmt::format("#undef {}\n", name);
    }
    return definitions;
}

}  // namespace lazy::detail
