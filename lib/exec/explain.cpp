#include "lib/exec/explain.hpp"

#include <fmt/format.h>

#include "lib/core/settings.hpp"
#include "lib/exec/drawing.hpp"
#include "lib/exec/engine.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/plan_cache.hpp"
#include "lib/plan/describe.hpp"
#include "lib/prewarm/dry_executor.hpp"

namespace lazy::detail {
namespace {

std::string_view manner_of(std::optional<library> called) {
    if (!called) return "with kernels of its own";
    switch (*called) {
        case library::openblas: return "on the host with OpenBLAS";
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

/// Whether the host would take some plans.
struct host_share {
    void add(const plan& planned) {
        cached_plan assessed{planned, {}, {}};
        assess_for_host(assessed);
        are_small = are_small && assessed.is_small;
        fitness = std::min(fitness, assessed.fitness);
    }

    std::string_view note(tier allowed) const {
        if (allowed == tier::host || (allowed == tier::either && are_small && fitness >= host::fitness::approximate))
            return "the host runs this in place of the kernels, so nothing is compiled\n";
        if (allowed == tier::either && fitness == host::fitness::exact && !is_strict())
            return "the host runs this in place of any kernel that is not yet compiled\n";
        return "";
    }

    bool are_small = true;
    host::fitness fitness = host::fitness::exact;
};

std::string drawing_of(const dry_executor& dry) {
    plan_drawing drawing(dry.traits());
    for (const dry_executor::lowered_primitive& each : dry.primitives()) drawing.add_note(heading_of(each));
    for (const flat_graph& graph : dry.graphs()) drawing.add(make_plan(graph, dry.traits()), graph);
    return drawing.text();
}

}  // namespace

std::string explain(const node_list& roots, const explain_options& options) {
    if (options.dot && options.source) throw value_error("explain: a drawing has no source; ask for one of the two");
    node_list wanted;
    for (const node_ref& each : roots) {
        if (each->extents.elements() > 0) wanted.push_back(each);
    }
    const hardware& device = queue_for(addresses_of(wanted)).device();
    dry_executor dry(device.traits());
    dry.launch(dry.copies_of(wanted), keep_held::when_repeated);
    if (options.dot) return drawing_of(dry);

    std::size_t next = 0;
    host_share share;
    const auto kernels_up_to = [&](std::size_t end) {
        plan_description kernels(dry.traits(), options.source);
        for (; next < end; ++next) {
            const plan planned = make_plan(dry.graphs()[next], dry.traits());
            kernels.add(planned, dry.graphs()[next]);
            share.add(planned);
        }
        return kernels;
    };
    std::string text;
    for (const dry_executor::lowered_primitive& each : dry.primitives()) {
        text += heading_of(each);
        if (next < each.graphs_so_far) text += kernels_up_to(each.graphs_so_far).text("  ");
    }
    text += kernels_up_to(dry.graphs().size()).text("");
    if (dry.graphs().empty()) return text;
    return text.append(share.note(tier_for(engine_turn().walk_from(addresses_of(wanted), keep_held::none), device)));
}

}  // namespace lazy::detail
