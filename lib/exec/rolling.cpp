#include "lib/exec/rolling.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <unordered_map>

#include "codegen/rolled_kernel.hpp"
#include "lib/core/roll_tuning.hpp"
#include "lib/core/settings.hpp"
#include "lib/exec/kernels.hpp"
#include "lib/exec/loop_finder.hpp"
#include "lib/exec/wanted_roll.hpp"
#include "lib/prewarm/recording.hpp"
#include "lib/runtime/timed_command.hpp"

namespace lazy::detail {
namespace {

struct kernel_facts {
    device_traits traits;
    /// For each element.
    int cost = 0;
    std::uint64_t written = 0;
    /// Only if it can be a body.
    std::optional<kernel_spec> spec;
    /// Whether the queue has a rolled kernel with this body.
    bool is_rolled = false;
    std::int64_t short_launches = 0;
};

/// PoCL 5's compiler crashes on the barriers of a rolled kernel, which it meets only if the GPU schedule is forced.
bool compiles_rolls(const hardware& device, const device_traits& traits) {
    return !(traits.gpu_schedule && device.platform == "Portable Computing Language" &&
             device.driver_version.starts_with("5."));
}

kernel_facts facts_about(const kernel_spec& spec, const program& kernel, const hardware& device) {
    kernel_facts facts{device.traits(), std::max(cost_of(spec.values), 1), 0, std::nullopt};
    if (!compiles_rolls(device, facts.traits)) return facts;
    // A kernel that the driver has made do with narrower groups has other traits.
    if (!can_be_rolled(spec) || kernel_in_memory(kernel_key(device, facts.traits, spec)) != &kernel) return facts;
    facts.spec = spec;
    for (std::size_t i = 0; i < spec.buffers.size(); ++i) facts.written |= std::uint64_t{spec.buffers[i].written} << i;
    return facts;
}

double work_of_step(const plan_step& step, const kernel_facts& facts) {
    return static_cast<double>(step.extents.elements()) * facts.cost;
}

bool is_small_launch(const plan_step& step, const kernel_facts& facts, std::int64_t groups) {
    if (groups < 1 || groups > roll_tuning.most_groups_side_by_side) return false;
    const double work = work_of_step(step, facts);
    if (!facts.traits.gpu_schedule)
        return work <= roll_tuning.most_cpu_work && step.extents.elements() <= roll_tuning.most_cpu_elements;
    return work <= roll_tuning.most_gpu_work && (facts.traits.is_nvidia || groups <= roll_tuning.most_groups_in_turn);
}

/// What decides where a rolled kernel may come from, and whether it is recorded.
struct fetch_rules {
    std::uint32_t recording = recording_number();
    bool is_strict = detail::is_strict();
    host_use host = host_setting();

    friend bool operator==(const fetch_rules&, const fetch_rules&) = default;
};

struct queue_state {
    std::unordered_map<const program*, kernel_facts> kernels;
    /// At the latest launch: its kind, the queue's count of uses, and the bytes that the device had given out.
    bool was_short = false;
    std::uint64_t uses = 0;
    std::int64_t allocated = 0;

    // The finder starts afresh when the traits or the rules change.
    device_traits traits;
    fetch_rules rules;
    loop_finder finder;
};

struct missing_roll {
    queue* target;
    wanted_roll wanted;
};

struct rolling_state {
    std::mutex mutex;
    std::map<queue*, queue_state> queues;
    std::list<missing_roll> missing;
    std::int64_t launches_since_fetch = 0;
    std::atomic<bool> is_due{false};
};

rolling_state& the_rolling_state() {
    static auto* const instance = new rolling_state;
    return *instance;
}

/// The state of one queue, under the lock.
class watched_queue {
public:
    explicit watched_queue(queue& target)
        : all_(the_rolling_state()), lock_(all_.mutex), target_(target), own_(all_.queues[&target]) {}

    queue_state& state() { return own_; }

    kernel_facts& facts_of(const plan_step& step, const program& kernel) {
        const auto found = own_.kernels.find(&kernel);
        if (found != own_.kernels.end()) return found->second;
        return own_.kernels[&kernel] = facts_about(step.spec, kernel, target_.device());
    }

    /// Gives whether the launch should start a run of held ones.
    bool note(const program& kernel, kernel_facts& facts, bool is_short) {
        const std::uint64_t uses = target_.uses();
        const bool follows_use = std::exchange(own_.uses, uses) != uses;
        const bool joins = std::exchange(own_.was_short, is_short) && !follows_use;
        if (follows_use) own_.finder.note_use();
        if (!is_short) return false;
        ++facts.short_launches;
        if (const fetch_rules rules; rules != own_.rules || facts.traits != own_.traits) {
            own_.rules = rules;
            own_.traits = facts.traits;
            own_.finder = {};
        }
        if (auto members = own_.finder.note(&kernel, joins); !members.empty()) ask_for_roll(std::move(members));
        if (!all_.missing.empty() && ++all_.launches_since_fetch >= roll_tuning.settled_launches) all_.is_due = true;
        const bool would_wait = own_.rules.host == host_use::never || own_.rules.is_strict;
        return facts.is_rolled || (would_wait && own_.finder.suspects_loop());
    }

    bool has_new_memory() {
        const std::int64_t allocated = target_.device().allocated;
        const std::int64_t grown = allocated - std::exchange(own_.allocated, allocated);
        return grown >= roll_tuning.least_risky_bytes && !target_.device().shares_memory;
    }

private:
    void ask_for_roll(std::vector<const program*> members) {
        const auto spec_of = [&](const program* each) -> const kernel_spec& {
            return own_.kernels.at(each).spec.value();
        };
        const auto reduces = [&](const program* each) { return spec_of(each).kind != skeleton::map; };
        if (own_.traits.is_cpu && own_.traits.gpu_schedule &&
            std::ranges::count_if(members, reduces) > roll_tuning.most_reductions_for_pocl)
            std::erase_if(members, reduces);
        if (members.empty()) return;
        std::vector<kernel_spec> specs;
        for (const program* each : members) specs.push_back(spec_of(each));
        all_.missing.push_back(
            {&target_, wanted_roll(target_.device(), own_.traits, std::move(members), std::move(specs))});
        all_.is_due = true;
    }

    rolling_state& all_;
    std::lock_guard<std::mutex> lock_;
    queue& target_;
    queue_state& own_;
};

/// For a small launch. Null if it is rolled.
const char* why_not_rolled(const plan_step& step, const kernel_facts& facts, bool uses_shared_memory,
                           bool follows_use) {
    if (uses_shared_memory) return "they use borrowed, wrapped or handed-out memory; work on a copy";
    if (step.spec.form != nullptr) return "sorts, scans, selections and scatters never are; do many in one call";
    if (!facts.spec) return "a kernel with OpenCL C of your own, a traced loop or very many operations never is";
    if (follows_use) return "a read, an eval or a copy comes between them; move that out of the loop";
    if (facts.is_rolled) return nullptr;
    return is_strict() ? "strict mode finds no rolled kernel in the cache; record the loop and prewarm it"
                       : "the rolled kernel is yet to be compiled, or the loop has too many different kernels";
}

/// Nothing if the launch should go to the driver at once.
std::optional<launch_request> request_to_hold(queue& target, const plan_step& step, program& kernel,
                                              std::int64_t groups, bool uses_shared_memory) {
    watched_queue watched(target);
    kernel_facts& facts = watched.facts_of(step, kernel);
    const bool is_short = !uses_shared_memory && facts.spec && is_small_launch(step, facts, groups);
    if (is_profiling() && is_small_launch(step, facts, groups))
        noted_launches::blame_on_loop(
            why_not_rolled(step, facts, uses_shared_memory, watched.state().uses != target.uses()));
    const bool starts_run = watched.note(kernel, facts, is_short);
    // Other launches wait behind held ones, so that one table serves several rounds.
    const bool follows = target.holds_launches() && facts.spec && !uses_shared_memory;
    if (watched.has_new_memory() || !(starts_run || follows)) return std::nullopt;
    const double work = work_of_step(step, facts) / static_cast<double>(step.launches.size());
    return launch_request{&kernel, {}, facts.written, {}, groups, is_short, work};
}

/// On a GPU the program has waited for its other kernels too, and the worker may be far behind with their machine code.
bool is_overdue(const missing_roll& each) {
    if (!each.target->device().is_gpu) return false;
    watched_queue watched(*each.target);
    std::int64_t launches = 0;
    for (const program* body : each.wanted.bodies()) {
        const kernel_facts& facts = watched.state().kernels.at(body);
        launches += facts.is_rolled ? 0 : facts.short_launches;
    }
    return launches >= roll_tuning.patient_launches_per_body * std::ssize(each.wanted.bodies());
}

/// Gives whether it is settled.
bool try_to_fetch(missing_roll& each) {
    std::optional<rolled_program> roll = each.wanted.try_to_get(is_overdue(each));
    if (!roll) return each.wanted.is_lost();
    watched_queue watched(*each.target);
    for (const program* body : roll->bodies) watched.state().kernels.at(body).is_rolled = true;
    each.target->add_roll(std::move(*roll));
    return true;
}

}  // namespace

void launch_step(queue& target, const plan_step& step, program& kernel, std::span<_cl_mem* const> buffers,
                 std::span<const std::byte> arguments, std::int64_t groups, bool uses_shared_memory) {
    if (auto request = request_to_hold(target, step, kernel, groups, uses_shared_memory)) {
        request->buffers = buffers;
        request->arguments = arguments;
        if (target.try_to_hold(*request)) return;
    }
    kernel.launch(target, buffers, arguments, groups);
}

bool has_rolls_to_fetch() noexcept { return the_rolling_state().is_due.load(std::memory_order_relaxed); }

void fetch_rolls() {
    rolling_state& all = the_rolling_state();
    std::list<missing_roll> taken;
    const auto swap_lists = [&](std::list<missing_roll>& to, std::list<missing_roll>& from) {
        const std::lock_guard lock(all.mutex);
        to.splice(to.begin(), from);
        all.launches_since_fetch = 0;
    };
    all.is_due = false;
    swap_lists(taken, all.missing);
    try {
        for (auto each = taken.begin(); each != taken.end();) each = try_to_fetch(*each) ? taken.erase(each) : ++each;
    } catch (...) {
        swap_lists(all.missing, taken);
        throw;
    }
    swap_lists(all.missing, taken);
}

}  // namespace lazy::detail
