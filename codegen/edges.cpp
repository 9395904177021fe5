#include "codegen/edges.hpp"

#include <fmt/format.h>

#include "codegen/text_template.hpp"

namespace lazy::detail {

std::string edge_statements(kernel_context& kernel) {
    if (!kernel.spec.edges) return "";
    const kernel_spec& spec = *kernel.spec.edges;
    kernel_context edges(spec, kernel.device);
    edges.snippets = std::move(kernel.snippets);
    scope block(edges, 1, 0);
    std::vector<int> needed;
    for (const store& each : spec.stores) add_needed_values(each, needed);
    std::string body = block.compute(needed);
    for (const store& each : spec.stores) body += block.write(each);
    kernel.snippets = std::move(edges.snippets);

    const auto for_loop = [&](std::string_view name, std::size_t loop) {
        holes parts;
        parts.set("n", std::to_string(loop)).set("variable", loop_name(spec, loop));
        return parts.fill(find_template(name, kernel.device));
    };
    const bool is_gpu = kernel.device.gpu_schedule;
    std::string faces;
    std::string variables;
    for (std::size_t loop = 0; loop < spec.kept_loops; ++loop) {
        const bool is_last = loop == spec.lane_loop();
        if (is_gpu && !is_last) faces += for_loop("edge_face", loop);
        if (is_gpu || !is_last) variables.insert(0, for_loop("edge_variable", loop));
    }
    holes parts;
    parts.set("faces", faces).set("variables", variables).set("n", std::to_string(spec.lane_loop())).set("body", body);
    return parts.fill(find_template("edges", kernel.device));
}

}  // namespace lazy::detail
