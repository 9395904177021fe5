#include "codegen/algorithm_kernel.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <utility>

#include "codegen/text_template.hpp"

namespace lazy::detail {
namespace {

/// A template in which each `${name}` is the template of that name.
std::string with_includes(std::string_view name, const device_traits& device) {  // NOLINT(misc-no-recursion)
    const std::string_view text = find_template(name, device);
    holes parts;
    for (std::size_t open = 0; (open = text.find("${", open)) != std::string_view::npos; open += 2) {
        const std::string_view included = text.substr(open + 2, text.find('}', open) - open - 2);
        parts.set(included, with_includes(included, device));
    }
    return parts.fill(text);
}

std::string record_definition(const step_form::record& declared, int lanes, const device_traits& device) {
    std::string members;
    for (std::size_t i = 0; i < declared.members.size(); ++i) {
        const type_id type = register_type(declared.members[i]);
        members += fmt::format(" X(m{}, {}, {}, {})", i, opencl_type(type), opencl_type(type, lanes),
                               opencl_type(integer_type(true, size_of(type)), lanes));
    }
    holes parts;
    parts.set("name", declared.name).set("members", members).when("lanes", lanes > 1);
    return parts.fill(find_template("skeleton_record", device)) + '\n';
}

/// Writes the functions one after another, each taking its share of the spec's stores and returned values.
/// In a record a bool is 0 or 1 in every lane, so that lanes can be moved between vectors and scalars.
class function_writer {
public:
    function_writer(kernel_context& kernel, const step_form& form)
        : kernel_(kernel), form_(form), stores_(kernel.spec.stores), returned_(kernel.spec.returned) {}

    std::string write(const step_form::function& declared) {
        const auto stores = take(stores_, declared.stores);
        if (declared.kind == step_form::role::buffer) {
            return fmt::format("#define {} {}\n\n", declared.name, buffer_name(kernel_.spec, stores[0].buffer));
        }
        scope block(kernel_, declared.lanes, axis_bit(kernel_.spec.lane_loop()) | depends_on_parameter);
        bind_parameters(declared, block);
        std::vector<int> targets(returned_.begin(),
                                 returned_.begin() + std::ptrdiff_t(form_.leaves_returned(declared)));
        for (const store& each : stores) targets.push_back(each.source);
        std::string body = place_in_stack(declared) + block.compute(targets);
        for (const store& each : stores) body += block.write(each);
        body += return_statements(declared, block);

        holes parts = signature(declared);
        parts.set("name", declared.name).set("body", body);
        parts.set("result", declared.returns.empty() ? "void" : type_name(declared.returns[0], declared));
        return parts.fill(find_template("skeleton_function", kernel_.device)) + '\n';
    }

private:
    template <class T>
    static std::span<const T> take(std::span<const T>& list, std::size_t count) {
        return std::exchange(list, list.subspan(count)).first(count);
    }

    static std::string type_name(std::string_view record, const step_form::function& declared) {
        return fmt::format("{}{}", record, declared.lanes > 1 ? "_lanes" : "");
    }

    /// Statements that give the loops in front of the columns their values.
    std::string place_in_stack(const step_form::function& declared) const {
        if (!form_.takes_matrices || declared.kind == step_form::role::function) return "";
        const std::size_t row_loop = kernel_.spec.lane_loop() - 1;
        return split_index(kernel_.spec, "matrix", 0, row_loop) +
               split_index(kernel_.spec, "row", row_loop, row_loop + 1);
    }

    holes signature(const step_form::function& declared) const {
        std::vector<std::string> names;
        std::string parameters;
        const auto add = [&](const std::string& type, std::string name) {
            parameters += fmt::format("{} {}, ", type, name);
            names.push_back(std::move(name));
        };
        const bool has_position = declared.kind != step_form::role::function;
        if (has_position && form_.takes_matrices) {
            add("index_t", "matrix");
            add("index_t", "row");
        }
        if (has_position) add("index_t", "column");
        if (has_position && declared.lanes > 1) add("int", "count");
        for (std::size_t i = 0; i < declared.takes.size(); ++i) {
            add(type_name(declared.takes[i].record, declared), fmt::format("x{}", i));
        }
        for (std::size_t i = 1; i < declared.returns.size(); ++i) {
            add(type_name(declared.returns[i], declared) + '*', fmt::format("also{}", i));
        }
        holes parts;
        parts.set("parameters", parameters).set("names", fmt::format("{}", fmt::join(names, ", ")));
        parts.set("count", has_position && declared.lanes > 1 ? "" : std::to_string(declared.lanes));
        return parts;
    }

    void bind_parameters(const step_form::function& declared, scope& block) const {
        const std::vector<value>& values = kernel_.spec.values;
        for (int id = 0; id < static_cast<int>(values.size()); ++id) {
            if (values[id].code != opcode::parameter) continue;
            const bool is_mask = values[id].type == type_id::bool_ && declared.lanes > 1;
            for (std::size_t i = 0; i < declared.takes.size(); ++i) {
                const auto& parameters = declared.takes[i].parameters;
                for (std::size_t member = 0; member < parameters.size(); ++member) {
                    if (std::cmp_not_equal(parameters[member], values[id].as<parameter_value>().position)) continue;
                    block.bind(id, is_mask ? fmt::format("(-x{}.m{})", i, member) : fmt::format("x{}.m{}", i, member));
                }
            }
        }
    }

    std::string return_statements(const step_form::function& declared, const scope& block) {
        std::string text;
        for (std::size_t i = 0; i < declared.returns.size(); ++i) {
            if (i == 0) text += fmt::format("{} result = {{0}};\n", type_name(declared.returns[0], declared));
            const auto& members = form_.find_record(declared.returns[i]).members;
            const auto ids = take(returned_, members.size());
            for (std::size_t member = 0; member < members.size(); ++member) {
                text +=
                    fmt::format("{}m{} = {}{};\n", i == 0 ? "result." : fmt::format("also{}->", i), member,
                                block.at(ids[member], declared.lanes), members[member] == type_id::bool_ ? " & 1" : "");
            }
        }
        return declared.returns.empty() ? text : text + "return result;\n";
    }

    kernel_context& kernel_;
    const step_form& form_;
    std::span<const store> stores_;
    std::span<const int> returned_;
};

}  // namespace

std::string algorithm_kernel(kernel_context& kernel) {
    const step_form& form = *kernel.spec.form;
    std::string text = with_includes("skeleton_header", kernel.device);
    for (const auto& [name, value] : form.options) text += fmt::format("#define {} {}\n", name, value);
    text += '\n';
    for (const step_form::record& each : form.records) text += record_definition(each, form.lanes, kernel.device);
    function_writer writer(kernel, form);
    for (const step_form::function& each : form.functions) text += writer.write(each);
    return text + with_includes(form.kernel, kernel.device);
}

}  // namespace lazy::detail
