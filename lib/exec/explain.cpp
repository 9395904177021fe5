#include "lib/exec/explain.hpp"

#include <fmt/format.h>

#include "lib/exec/evaluate.hpp"
#include "lib/plan/describe.hpp"
#include "lib/prewarm/dry_executor.hpp"

namespace lazy::detail {
namespace {

std::string_view manner_of(std::optional<library> called) {
    if (!called) return "with kernels of its own";
    switch (*called) {
        case library::openblas: return "on the host with OpenBLAS";
        case library::clblast: return "with CLBlast's kernels";
        case library::lapack: return "on the host with LAPACK";
        default: return "with VkFFT's kernels";
    }
}

std::string heading_of(const dry_executor::lowered_primitive& lowered) {
    std::string results;
    for (const result_spec& each : lowered.results) {
        if (each.is_wanted)
            results +=
                fmt::format("{}{} {}", results.empty() ? "" : " and ", each.type.name(), to_string(each.extents));
    }
    const bool is_bound = std::holds_alternative<compact_attributes>(lowered.attributes);
    return fmt::format(
        "first, {}: {}, giving {}{}\n{}", manner_of(lowered.called), lowered.name, is_bound ? "at most " : "", results,
        lowered.waits ? "  it waits for a value from the device, which may change the launches below\n" : "");
}

}  // namespace

std::string explain(const node_list& roots, bool with_source) {
    node_list wanted;
    for (const node_ref& each : roots) {
        if (each->extents.elements() > 0) wanted.push_back(each);
    }
    dry_executor dry(queue_for(addresses_of(wanted)).device().traits());
    dry.launch(dry.copies_of(wanted), keep_held::when_repeated);

    std::size_t next = 0;
    const auto kernels_up_to = [&](std::size_t end) {
        plan_description kernels(dry.traits(), with_source);
        for (; next < end; ++next) kernels.add(make_plan(dry.graphs()[next], dry.traits()), dry.graphs()[next]);
        return kernels;
    };
    std::string text;
    for (const dry_executor::lowered_primitive& each : dry.primitives()) {
        text += heading_of(each);
        if (next < each.graphs_so_far) text += kernels_up_to(each.graphs_so_far).text("  ");
    }
    return text + kernels_up_to(dry.graphs().size()).text("");
}

}  // namespace lazy::detail
