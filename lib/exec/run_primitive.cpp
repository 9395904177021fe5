#include "lib/exec/run_primitive.hpp"

#include "lib/exec/device_executor.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/prewarm/recording.hpp"
#include "lib/prewarm/rehearsal.hpp"
#include "lib/primitives/primitive_run.hpp"
#include "lib/primitives/table.hpp"

namespace lazy::detail {
namespace {

node_list carry_out(executor& place, const primitive_job& job) {
    if (rehearsal* const trial = rehearsal::is_running() ? rehearsal_of(addresses_of(job.inputs())) : nullptr) {
        const node_list stand_ins = trial->rehearse(job);
        // A rehearsed write leaves the array as it is.
        return job.old_versions() > 0 ? sublist(job.operands, 0, job.old_versions()) : stand_ins;
    }
    const recorded_lowering lowering(job);
    return lower(place, job);
}

}  // namespace

void run_primitive(std::unique_lock<std::mutex>& lock, const walk& nodes) {
    if (store_finished_results(nodes)) return;
    {
        primitive_run work(nodes);
        lock.unlock();
        device_executor place(work.inputs());
        work.run(place, [&](const primitive_job& job) { return carry_out(place, job); });
    }
    lock.lock();
}

}  // namespace lazy::detail
