#include "lib/exec/step_notes.hpp"

#include <algorithm>
#include <unordered_map>

#include "codegen/generate.hpp"
#include "codegen/main_operations.hpp"
#include "lib/core/places.hpp"
#include "lib/exec/mistakes.hpp"
#include "lib/graph/parts.hpp"
#include "lib/graph/update.hpp"
#include "lib/plan/describe.hpp"
#include "lib/plan/stretching.hpp"
#include "lib/runtime/timed.hpp"

namespace lazy::detail {

struct plan_notes {
    /// By a hash of the nodes' origins, and of the mistakes that the plan alone does not show.
    std::unordered_map<std::uint64_t, step_notes> variants;
    /// A tape has the origins of the call that it was recorded from.
    step_notes latest;
};

namespace {

constexpr std::size_t most_note_variants = 64;
/// Below this, looking through an expression would take longer than computing it.
constexpr std::int64_t least_noted_bytes = 16 << 10;
constexpr std::size_t most_noted_nodes = 64;

/// Gives the note the place of work with these origins, and the first widening among them.
void note_origins(work_note& work, std::vector<const origin*> origins) {
    origins.erase(std::unique(origins.begin(), origins.end()), origins.end());
    const mistake*& widening = work.blamed[static_cast<std::size_t>(mistake::kind::float64)];
    for (const origin*& each : origins) {
        const mistake* const made = each != nullptr ? watched_widening::mistake_at(each) : nullptr;
        if (made == nullptr) continue;
        if (widening == nullptr) widening = made;
        each = made->place;
    }
    work.place = joined_place(std::move(origins));
}

/// Whether the program still holds some of the work, which is thus stored or done again rather than fused with its use.
bool interrupts_other_work(const walk& nodes) {
    return std::ranges::any_of(nodes.entries().first(nodes.entries().size() - 1), [](const walk::entry& each) {
        return each.survives && !each.target->inputs.empty() && !only_rearranges(each.target->kind());
    });
}

const mistake* needless_copy(const plan& planned, const walk& nodes) {
    if (!planned.update || planned.update->how != update_placement::copied) return nullptr;
    const node& write = *nodes.entries().back().target;
    const node& old = *write.inputs[0];
    const int buffer = nodes.entries()[old.walk_position].buffer;
    if (buffer < 0 || nodes.is_spent(buffer) || old.memory->is_shared()) return nullptr;
    const origin* const place = write.written_at != nullptr ? write.written_at : timed::place(&buffer);
    return intern_mistake({mistake::kind::copy, place});
}

std::vector<step_note> make_notes(const plan& planned, const walk* nodes, const blame& of_all) {
    const flat_graph graph = nodes != nullptr ? nodes->flatten() : flat_graph();
    std::vector<bool> is_stored(graph.nodes.size());
    std::vector<step_note> notes;
    for (const plan_step& step : planned.steps) {
        const bytes_moved bytes = total_of(current_traffic(step), planned.offsets);
        work_note work{nullptr, bytes.read + bytes.written, of_all};
        if (nodes != nullptr) note_origins(work, origins_of(nodes_of(step, graph, is_stored), graph));
        notes.push_back({lasting_text(skeleton_name(step.spec) + main_operations(step.spec)), work});
    }
    return notes;
}

const step_notes& notes_for(const plan& planned, plan_notes& known, const walk& nodes) {
    blame of_all{};
    if (timed::read() != nullptr && interrupts_other_work(nodes))
        of_all[static_cast<std::size_t>(mistake::kind::read)] = timed::read();
    of_all[static_cast<std::size_t>(mistake::kind::copy)] = needless_copy(planned, nodes);
    std::uint64_t hash = 0;
    const auto mix = [&](const void* address) {
        hash = (hash ^ hash >> 29 ^ reinterpret_cast<std::uintptr_t>(address)) * 0x9e3779b97f4a7c15 + 1;
    };
    for (const mistake* each : of_all) mix(each);
    for (const walk::entry& each : nodes.entries()) mix(each.target->is_stored() ? nullptr : each.target->written_at);
    if (const auto found = known.variants.find(hash); found != known.variants.end()) return found->second;
    if (known.variants.size() == most_note_variants) known.variants.clear();
    step_notes made = std::make_shared<std::vector<step_note>>(make_notes(planned, &nodes, of_all));
    return known.variants[hash] = std::move(made);
}

}  // namespace

step_notes note_run(const cached_plan& ready, const walk* nodes) {
    if (!ready.notes) ready.notes = std::make_shared<plan_notes>();
    plan_notes& known = *ready.notes;
    if (nodes != nullptr) known.latest = notes_for(ready.planned, known, *nodes);
    if (!known.latest) known.latest = std::make_shared<std::vector<step_note>>(make_notes(ready.planned, nullptr, {}));
    for (const mistake::kind made : {mistake::kind::float64, mistake::kind::copy}) {
        const mistake* counted = nullptr;
        for (const step_note& each : *known.latest) {
            const mistake* const own = each.work.blamed[static_cast<std::size_t>(made)];
            if (own != nullptr && std::exchange(counted, own) != own) log_mistake(own);
        }
    }
    return known.latest;
}

work_note note_short_run(const node& root) {
    // A small result of a large array is listed, and no longer counts that as its source.
    const bool may_be_large = root.is_listed || std::max(root.bytes(), root.largest_source) >= least_noted_bytes;
    if (root.is_stored() || !may_be_large) return {};
    work_note work{nullptr, root.bytes()};
    small_vector<const node*, 16> found{&root};
    std::vector<const origin*> origins;
    for (std::size_t next = 0; next < found.size() && next < most_noted_nodes; ++next) {
        const node& each = *found[next];
        if (each.is_stored()) continue;
        origins.push_back(each.written_at);
        const bool takes_part = each.kind() == node_kind::view || each.kind() == node_kind::gather;
        for (const node_ref& input : each.inputs) {
            if (input->is_stored() && takes_part) work.bytes += std::min(input->bytes(), each.bytes());
            if (std::ranges::count(found, input.get()) > 0) continue;
            if (input->is_stored() && !takes_part) work.bytes += input->bytes();
            found.push_back(input.get());
        }
    }
    if (work.bytes < least_noted_bytes) return {};
    note_origins(work, std::move(origins));
    if (const mistake* const widening = work.blamed[static_cast<std::size_t>(mistake::kind::float64)])
        log_mistake(widening);
    return work;
}

}  // namespace lazy::detail
