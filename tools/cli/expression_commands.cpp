#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <lazy_array/evaluation.hpp>
#include <lazy_array/print.hpp>

#include "lib/expression/names.hpp"
#include "lib/io/float_text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/inputs.hpp"
#include "tools/cli/output_file.hpp"

namespace lazy::cli {
namespace {

value build(const expression_request& request, stand_ins policy) {
    const expression parsed = parse_expression(request.text);
    return interpret(parsed, read_inputs(request.inputs, policy));
}

/// A tuple that holds arrays is several results.
std::vector<value> separate(const value& result) {
    const auto is_array = [](const value& item) { return item.as<any_array>() != nullptr; };
    const auto* tuple = result.as<sequence>();
    return tuple != nullptr && std::ranges::any_of(*tuple->items, is_array) ? *tuple->items : std::vector{result};
}

std::vector<any_array> arrays_among(const std::vector<value>& results) {
    std::vector<any_array> arrays;
    for (const value& result : results) {
        if (const auto* array = result.as<any_array>()) arrays.push_back(*array);
    }
    return arrays;
}

std::string text_of(const value& result, const print_options& options) {
    if (const auto* truth = result.as<bool>()) return *truth ? "True" : "False";
    if (const auto* integer = result.as<wide_integer>()) return fmt::format("{}", *integer);
    if (const auto* real = result.as<double>()) return detail::lone_float(*real, type_id::float64);
    if (const auto* type = result.as<dtype>()) return type->name();
    const auto* list = result.as<sequence>();
    if (list == nullptr) return to_string(to_array(result), options);

    std::vector<std::string> items;
    for (const value& item : *list->items) items.push_back(text_of(item, options));
    if (list->is_list) return fmt::format("[{}]", fmt::join(items, ", "));
    return fmt::format("({}{})", fmt::join(items, ", "), items.size() == 1 ? "," : "");
}

}  // namespace

void run_eval(const expression_request& request, const eval_options& options) {
    std::optional<output_file> output;
    if (options.output) output.emplace(*options.output);
    const std::vector<value> results = separate(build(request, stand_ins::refused));
    if (output) {
        output->save(results);
    } else {
        // A single result is left to printing, which computes only the edges of a large one.
        if (results.size() > 1) eval(arrays_among(results));
        print_options style{.precision = options.precision};
        if (options.full) style.threshold = INT64_MAX;
        for (const value& result : results) fmt::print("{}\n", text_of(result, style));
    }
    if (options.stats) {
        const statistics counts = stats();
        fmt::print(stderr, "kernels: {} compiled, {} loaded, {} launched; peak memory: {} bytes\n",
                   counts.kernels_compiled, counts.kernels_loaded, counts.kernels_launched, counts.peak_bytes);
    }
}

std::vector<any_array> arrays_of(const expression_request& request) {
    return arrays_among(separate(build(request, stand_ins::allowed)));
}

void run_explain(const expression_request& request, bool with_source) {
    const std::string plan = explain(arrays_of(request), {.source = with_source});
    fmt::print("{}{}", plan, plan.ends_with('\n') ? "" : "\n");
}

void run_functions() { fmt::print("{}\n", fmt::join(function_names(), "\n")); }

}  // namespace lazy::cli
