#pragma once

#include "lib/core/gemm_call.hpp"
#include "lib/runtime/queue.hpp"

namespace lazy::detail {

/// Whether CLBlast is installed.
bool has_clblast();
/// Whether CLBlast has compiled the kernels for such a call in this process. It offers no way to store them.
bool is_clblast_compiled(const hardware& device, const gemm_call& call);
/// Queues the products. If there are several, each operand and the result must fill its buffer from the start without
/// gaps: for some sizes CLBlast ignores offsets and strides.
void clblast_gemm(queue& target, const gemm_call& call, const storage& a, const storage& b, const storage& result);

}  // namespace lazy::detail
