// A library that the build left out has no code behind its header, so each call is under `if constexpr`.
#include "lib/exec/library_calls.hpp"

#include <lazy_array/error.hpp>

#include "lib/exec/index_checks.hpp"
#include "lib/exec/kernels.hpp"
#include "lib/exec/queues.hpp"
#include "lib/exec/tiers.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/exec/transforms.hpp"
#include "lib/linalg/availability.hpp"
#include "lib/linalg/built_with.hpp"
#include "lib/linalg/factorise.hpp"
#include "lib/linalg/gemm.hpp"
#include "lib/linalg/host_transform.hpp"
#include "lib/linalg/openblas.hpp"
#include "lib/runtime/foreign.hpp"
#include "lib/runtime/residence.hpp"
#include "lib/runtime/timed.hpp"

namespace lazy::detail {
namespace {

void run(queue& /*target*/, const blas_call& /*call*/, const node_list& inputs, const node_list& results) {
    if constexpr (is_built_with(library::openblas)) {
        const node& a = *inputs[0];
        const node& b = *inputs[1];
        const node& result = *results[0];
        const timed running(activity::host, "OpenBLAS", a.bytes() + b.bytes() + result.bytes());
        const auto left = map_to_host(a.memory, 0, a.memory->bytes, false);
        const auto right = a.memory == b.memory ? left : map_to_host(b.memory, 0, b.memory->bytes, false);
        const auto product = map_to_host(result.memory, 0, result.memory->bytes, true);
        for (std::int64_t i = 0; i < leading(a.extents, 2).elements(); ++i)
            openblas_gemm(product_at(a, b, i), left.get(), right.get(), product.get());
    }
}

void run(queue& /*target*/, const lapack_call& call, const node_list& inputs, const node_list& results) {
    std::vector<std::shared_ptr<std::byte>> mappings;
    const auto mapped = [&](const node_list& stacks, bool writable) {
        std::vector<host_stack> views;
        for (const node_ref& each : stacks) {
            const bool is_empty = each->bytes() == 0;
            mappings.push_back(is_empty ? nullptr
                                        : map_to_host(each->memory, as_stored(*each).offset, each->bytes(), writable));
            views.push_back({each->type.id(), each->extents, mappings.back().get()});
        }
        return views;
    };
    const timed running(activity::host, "LAPACK");
    for (const node_ref& each : inputs) {
        refresh_mirror(*each->memory);
        verify_indices(*each);
    }
    const std::vector<host_stack> given = mapped(inputs, false);
    const std::vector<host_stack> found = mapped(results, true);
    if constexpr (is_built_with(library::lapack)) factorise(call.name, call.attributes, given, found);
}

void run(queue& target, const transform_spec& spec, const node_list& inputs, const node_list& results) {
    if (is_host_forced(target.device())) {
        if constexpr (is_built_with(library::kissfft)) {
            const timed running(activity::host, "KissFFT", inputs[0]->bytes() + results[0]->bytes());
            const auto input = map_to_host(inputs[0]->memory, 0, inputs[0]->bytes(), false);
            return transform_on_host(spec, input.get(), results[0]->memory->host);
        }
        refuse_missing("fft on the host", library::kissfft);
    }
    if (spec.is_double && !target.device().traits().has_float64) refuse_float64(target.device());
    run_transform(target, spec, *inputs[0]->memory, *results[0]->memory);
}

}  // namespace

node_list call_library(queue& target, const library_call& wanted, const node_list& inputs,
                       std::span<const result_spec> results) {
    small_vector<queue*, 2> owners;
    index_checks::pointer checks;
    for (const node_ref& each : inputs) {
        require_memory(*each->memory);
        owners.push_back(each->memory->owner);
        const std::lock_guard lock(graph_mutex());
        checks = index_checks::join(checks, each->memory->checks);
    }
    const bool is_on_device = !is_host_forced(target.device()) && !std::holds_alternative<lapack_call>(wanted);
    // A copy from the host goes by the owner's queue, so it comes before the hand-over.
    for (const node_ref& each : inputs) {
        if (is_on_device && !target.device().shares_memory) buffer_to_read(*each->memory);
    }
    const queue_hand_over ordered(target, is_host_forced(target.device()) ? std::span<queue* const>() : owners);
    node_list stored;
    for (const result_spec& each : results) {
        stored.push_back(allocate(target, each.type, each.extents));
        if (each.extents.elements() > 0) index_checks::attach(*stored.back()->memory, checks);
    }
    std::visit([&](const auto& call) { run(target, call, inputs, stored); }, wanted);
    if (target.is_busy()) target.flush();
    return stored;
}

}  // namespace lazy::detail
