// Reads arbitrary text as a manifest. A line that is accepted must survive being written and read again, and planning.
#include <cstdlib>
#include <stdexcept>

#include <lazy_array/error.hpp>

#include "codegen/generate.hpp"
#include "lib/manifest/lines.hpp"
#include "lib/manifest/manifest.hpp"
#include "lib/plan/plan.hpp"

namespace {

using namespace lazy::detail;

void plan_for_each_device(const flat_graph& graph) {
    for (const generality level : {generality::none, generality::cuts}) {
        const device_traits device{.gpu_schedule = graph.nodes.size() % 2 == 0};
        for (const plan_step& step : make_plan(graph, device, level).steps) generate_source(step.spec, device);
    }
}

void check(std::string_view line) {
    split_expression_line(line);
    const manifest_entry entry = read_entry(line);
    const std::string written = write_entry(entry);
    try {
        if (write_entry(read_entry(written)) != written) std::abort();
    } catch (const lazy::error&) {
        std::abort();
    }
    try {
        plan_for_each_device(entry.graph);
    } catch (const std::logic_error&) {  // NOLINT(bugprone-empty-catch): a text that names no template, or the like
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
    try {
        for (const manifest_line& line : lines_of({reinterpret_cast<const char*>(data), size})) check(line.text);
    } catch (const lazy::error&) {  // NOLINT(bugprone-empty-catch): a refusal is a correct outcome
    }
    return 0;
}
