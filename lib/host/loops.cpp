#include "lib/host/loops.hpp"

#include "lib/core/calls.hpp"

namespace lazy::detail::host {
namespace {

#ifdef __x86_64__
bool has_avx2() {
    static const bool has = [] {
        __builtin_cpu_init();
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    }();
    return has;
}
#endif

const loop_table& best_loops() {
#ifdef __x86_64__
    if (has_avx2()) return avx2_loops;
#endif
    return portable_loops;
}

std::size_t column_of(type_id type) { return static_cast<std::size_t>(type); }

}  // namespace

const plane_loops& best_planes() {
#ifdef __x86_64__
    if (has_avx2()) return avx2_planes;
#endif
    return portable_planes;
}

const loop& loop_for(op operation, type_id type) {
    const type_id held = type == type_id::bool_ ? type_id::uint8 : type == type_id::float16 ? type_id::float32 : type;
    return best_loops().ops[static_cast<std::size_t>(operation)][column_of(held)];
}

const loop& loop_for(type_id from, type_id to) { return best_loops().conversions[column_of(from)][column_of(to)]; }

const loop* loop_for(std::string_view call, type_id type) {
    for (const calls::signature& each : calls::signatures) {
        if (each.type == type && each.text == call) return &best_loops().calls[&each - calls::signatures];
    }
    return nullptr;
}

}  // namespace lazy::detail::host
