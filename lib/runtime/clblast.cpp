#include "lib/runtime/clblast.hpp"

#include <fmt/format.h>

#include <optional>
#include <set>
#include <tuple>

#include <lazy_array/error.hpp>

#include "lib/core/log.hpp"
#include "lib/core/shared_library.hpp"
#include "lib/runtime/counters.hpp"
#include "lib/runtime/foreign.hpp"
#include "lib/runtime/opencl.hpp"
#include "lib/runtime/residence.hpp"
#include "lib/runtime/signal_handlers.hpp"
#include "lib/runtime/timed.hpp"
#include "lib/runtime/timed_command.hpp"

#include <clblast_c.h>

namespace lazy::detail {
namespace {

const shared_library& clblast() {
    static const auto* const library = new shared_library("libclblast.so.1", LAZY_ARRAY_CLBLAST_FOLDER);
    return *library;
}

/// CLBlast builds one program for each routine and type.
struct compiled_routines {
    using key = std::tuple<const hardware*, type_id, bool>;
    static key key_of(const hardware& device, const gemm_call& call) { return {&device, call.type, call.count > 1}; }

    std::mutex mutex;
    std::set<key> keys;
};

compiled_routines& compiled() {
    static auto* const routines = new compiled_routines;
    return *routines;
}

CLBlastTranspose transpose_of(const gemm_operand& operand) {
    return operand.is_transposed ? CLBlastTransposeYes : CLBlastTransposeNo;
}

struct launch {
    /// `one` gives the type of the factors.
    template <class Number>
    int with(Number one, auto scratch_size, auto gemm, auto batched_gemm) const {
        const auto [type, rows, columns, depth, count, left, right, result_offset] = call;
        cl_command_queue commands = native_queue(target);
        if (count > 1) {
            return batched_gemm(CLBlastLayoutRowMajor, transpose_of(left), transpose_of(right), rows, columns, depth,
                                one, a, 0, left.lead, left.stride, b, 0, right.lead, right.stride, Number{}, result, 0,
                                columns, rows * columns, count, &commands, nullptr);
        }
        std::size_t bytes = 0;
        const int status =
            scratch_size(CLBlastLayoutRowMajor, transpose_of(left), transpose_of(right), rows, columns, depth,
                         left.offset, left.lead, right.offset, right.lead, result_offset, columns, &commands, &bytes);
        if (status != CLBlastSuccess) return status;
        const auto scratch = bytes > 0 ? target.pool().allocate(static_cast<std::int64_t>(bytes)) : nullptr;
        // Another thread's held launches may have yet to use that memory.
        target.release_launches();
        return gemm(CLBlastLayoutRowMajor, transpose_of(left), transpose_of(right), rows, columns, depth, one, a,
                    left.offset, left.lead, b, right.offset, right.lead, Number{}, result, result_offset, columns,
                    &commands, nullptr, scratch ? buffer_to_write(*scratch) : nullptr);
    }

    int operator()() const {
#define LAZY_ARRAY_ROUTINES(letter)                                        \
    LAZY_ARRAY_IMPORT(clblast(), CLBlast##letter##GemmTempBufferSize),     \
        LAZY_ARRAY_IMPORT(clblast(), CLBlast##letter##gemmWithTempBuffer), \
        LAZY_ARRAY_IMPORT(clblast(), CLBlast##letter##gemmStridedBatched)
        switch (call.type) {
            case type_id::float32: return with(1.0F, LAZY_ARRAY_ROUTINES(S));
            case type_id::float64: return with(1.0, LAZY_ARRAY_ROUTINES(D));
            case type_id::complex64: return with(cl_float2{{1, 0}}, LAZY_ARRAY_ROUTINES(C));
            default: return with(cl_double2{{1, 0}}, LAZY_ARRAY_ROUTINES(Z));
        }
#undef LAZY_ARRAY_ROUTINES
    }

    queue& target;
    const gemm_call& call;
    cl_mem a, b, result;
};

}  // namespace

bool has_clblast() { return static_cast<bool>(clblast()); }

bool is_clblast_compiled(const hardware& device, const gemm_call& call) {
    const std::lock_guard lock(compiled().mutex);
    return compiled().keys.contains(compiled_routines::key_of(device, call));
}

void clblast_gemm(queue& target, const gemm_call& call, const storage& a, const storage& b, const storage& result) {
    target.limit_backlog();
    const std::lock_guard lock(compiled().mutex);
    std::optional<handler_guard> compiling;
    if (!compiled().keys.contains(compiled_routines::key_of(target.device(), call))) compiling.emplace();
    const timed first_call(activity::compile, compiling ? "CLBlast" : nullptr);
    const launch product{target, call, buffer_to_read(a), buffer_to_read(b), buffer_to_write(result)};
    // CLBlast gives the event of only its last kernel.
    target.release_launches();
    timed_command timing(target, "CLBlast");
    timing.mark();
    check_status(product(), "multiplying matrices with CLBlast");
    timing.mark();
    target.note_command();
    if (compiled().keys.insert(compiled_routines::key_of(target.device(), call)).second) ++counters.kernels_compiled;
    ++counters.kernels_launched;
    if (log_enabled()) {
        log_line(fmt::format("launched CLBlast: {} of ({}, {}) by ({}, {})", call.count, call.rows, call.depth,
                             call.depth, call.columns));
    }
}

}  // namespace lazy::detail
