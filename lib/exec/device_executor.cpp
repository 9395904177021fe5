#include "lib/exec/device_executor.hpp"

#include "lib/core/settings.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/library_calls.hpp"
#include "lib/exec/tiers.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/prewarm/rehearsal.hpp"
#include "lib/runtime/residence.hpp"

namespace lazy::detail {

device_executor::device_executor(const node_list& operands)
    : queue_(queue_for(addresses_of(operands))),
      is_host_(is_host_forced(device())),
      traits_(is_host_ ? host_traits : device().traits()) {}

node_ref device_executor::allocate(dtype type, const shape& extents) { return detail::allocate(queue_, type, extents); }

node_ref device_executor::allocate_zeros(type_id type, std::int64_t count) {
    node_ref result = allocate(type, count);
    if (!is_host_ && host_setting() == host_use::never) buffer_to_write(*result->memory);
    // All of the buffer, or Oclgrind would take the rest for uninitialised when a larger array reuses it.
    queue_.clear(*result->memory, result->memory->capacity);
    return result;
}

void device_executor::launch(const node_list& roots, keep_held policy) { evaluate(addresses_of(roots), policy); }

node_list device_executor::call(const library_call& wanted, const node_list& inputs,
                                std::span<const result_spec> results) {
    return call_library(queue_, wanted, inputs, results);
}

void device_executor::read(const node_ref& stored, std::span<std::byte> bytes) {
    // A public function that `precompile` runs may ask about a stand-in.
    if (!is_stand_in(*stored->memory) || !rehearsal::is_running()) download(stored, bytes);
}

node_ref device_executor::upload(type_id type, std::span<const std::byte> bytes) {
    return detail::upload(queue_, bytes, type, bytes.size() / size_of(type));
}

}  // namespace lazy::detail
