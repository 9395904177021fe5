#include "codegen/rolled_kernel.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "codegen/snippets.hpp"
#include "codegen/text_template.hpp"
#include "lib/core/roll_tuning.hpp"
#include "lib/core/rolled_table.hpp"

namespace lazy::detail {
namespace {

constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/// What a generated program defines outside its functions, and would clash with another's.
struct defined_names {
    explicit defined_names(std::string_view source) {
        for (bool is_continued = false; !source.empty();) {
            const std::string_view line = source.substr(0, source.find('\n'));
            source.remove_prefix(std::min(line.size() + 1, source.size()));
            const bool is_directive = is_continued || line.starts_with('#');
            is_continued = is_directive && line.ends_with('\\');
            if (constexpr std::string_view mark = "#define "; line.starts_with(mark))
                macros.insert(first_word(line.substr(mark.size())));
            if (!is_directive) read_code(line.substr(0, line.find("//")));
        }
        std::erase_if(declared, [&](std::string_view name) { return macros.contains(name) || name.starts_with("__"); });
    }

    std::set<std::string_view> macros;
    /// Functions, types and constants.
    std::set<std::string_view> declared;

private:
    static std::string_view first_word(std::string_view text) {
        return text.substr(0, text.find_first_not_of(name_letters));
    }

    void read_code(std::string_view code) {
        for (std::string_view before; !code.empty();) {
            const std::string_view word = first_word(code);
            const char letter = code.front();
            code.remove_prefix(std::max<std::size_t>(word.size(), 1));
            if (letter == ' ') continue;
            if (depth_ == 0 && !before.empty() && std::string_view("([=;").find(letter) != std::string_view::npos)
                declared.insert(before);
            depth_ += letter == '(' || letter == '{' || letter == '[' ? 1 : 0;
            depth_ -= letter == ')' || letter == '}' || letter == ']' ? 1 : 0;
            before = word;
        }
    }

    int depth_ = 0;
};

void replace_everywhere(std::string& text, std::string_view old, std::string_view replacement) {
    for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += replacement.size())
        text.replace(at, old.size(), replacement);
}

/// A body is told which group it stands for, and shares the kernel's local memory.
std::string as_part_of_a_kernel(std::string source) {
    replace_everywhere(source, "get_group_id(0)", "rolled_group");
    replace_everywhere(source, "get_global_id(0)", "(rolled_group * GROUP + get_local_id(0))");
    for (const char* type : {"ulong", "ulong4"}) {
        replace_everywhere(source, fmt::format("local {} scratch[GROUP];", type),
                           "local void* const scratch = rolled_scratch;");
    }
    return source;
}

std::string body_text(const kernel_spec& spec, const generated_kernel& single, holes parts,
                      const device_traits& device) {
    const std::string source = as_part_of_a_kernel(single.source);
    const defined_names names(source);
    std::string renames;
    std::string endings;
    for (const std::string_view name : names.declared) {
        renames += parts.fill(fmt::format("#define {0} {0}_of${{n}}", name));
        endings += fmt::format("#undef {}\n", name);
    }
    for (const std::string_view name : names.macros) endings += fmt::format("#undef {}\n", name);
    std::string buffers;
    for (std::size_t i = 0; i < spec.buffers.size(); ++i)
        buffers += fmt::format("(global {}*)buffers[picks[{}]], ", opencl_type(spec.buffers[i].type), i);
    const std::size_t heading = source.find(fmt::format("KERNEL({})", single.name));
    parts.set("front", source.substr(0, heading)).set("body", source.substr(heading)).set("name", single.name);
    parts.set("renames", renames).set("endings", endings).set("buffers", buffers).when("gpu", device.gpu_schedule);
    return parts.fill(find_template("rolled_body", device)) + '\n';
}

/// The holes that depend on no body.
holes kernel_parts(const device_traits& device) {
    constexpr std::size_t per_line = 4;
    std::string parameters;
    std::string list;
    for (std::size_t i = 0; i < rolled_buffers; ++i) {
        const char separator = (i + 1) % per_line == 0 ? '\n' : ' ';
        parameters += fmt::format("global uchar* buffer{},{}", i, separator);
        list += fmt::format("buffers[{0}] = buffer{0};{1}", i, separator);
    }
    holes parts;
    parts.set("parameters", parameters).set("list", list).set("count", std::to_string(rolled_buffers));
    parts.set("space", device.gpu_schedule ? "local" : "private");
    return parts.set("group", std::to_string(device.group_size))
        .set("counter_line", std::to_string(counter_line_bytes));
}

}  // namespace

bool can_be_rolled(const kernel_spec& spec) {
    // No estimate bounds the time of a user's loop.
    const auto is_users = [](const value& each) {
        return each.code == opcode::foreign || each.code == opcode::pointer || each.code == opcode::loop;
    };
    return spec.form == nullptr && !spec.spilled && spec.group_size == 0 && spec.buffers.size() <= most_body_buffers &&
           spec.values.size() <= roll_tuning.most_body_values && std::ranges::none_of(spec.values, is_users) &&
           argument_offsets(spec.arguments).back() <= most_body_argument_bytes;
}

generated_roll generate_roll(std::span<const kernel_spec> specs, const device_traits& device) {
    std::vector<generated_kernel> singles;
    for (const kernel_spec& spec : specs) singles.push_back(generate_kernel(spec, device));
    std::vector<std::size_t> order(specs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return std::tie(singles[i].name, singles[i].source); });

    holes parts = kernel_parts(device);
    std::string source;
    std::string cases;
    for (std::size_t body = 0; body < order.size(); ++body) {
        parts.set("n", std::to_string(body));
        source += body_text(specs[order[body]], singles[order[body]], parts, device);
        cases += parts.fill(find_template("rolled_case", device));
    }
    std::string name =
        fmt::format("rolled_{}_{:06x}", order.size(), XXH3_64bits(source.data(), source.size()) & 0xffffff);
    parts.set("name", name).set("cases", cases);
    source += parts.fill(find_template("rolled_front", device)) + '\n' + parts.fill(find_template("rolled", device));
    return {{std::move(name), std::move(source)}, std::move(order)};
}

}  // namespace lazy::detail
