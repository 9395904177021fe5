#include "lib/prewarm/rehearsal.hpp"

#include <algorithm>

#include "lib/core/storage.hpp"

namespace lazy::detail {
namespace {

thread_local rehearsal* running = nullptr;

}  // namespace

rehearsal::rehearsal(const device_traits& device) : dry_executor(device), outer_(std::exchange(running, this)) {}

rehearsal::~rehearsal() { running = outer_; }

bool rehearsal::is_running() noexcept { return running != nullptr; }

rehearsal* rehearsal::of(const walk& nodes) noexcept {
    const auto lacks_data = [](const walk::buffer_entry& each) { return is_stand_in(**each.memory); };
    return running != nullptr && std::ranges::any_of(nodes.buffers(), lacks_data) ? running : nullptr;
}

void rehearsal::make_up(dtype type, std::span<std::byte> bytes) {
    std::ranges::fill(bytes, std::byte{0});
    for (std::size_t i = 0; is_integer(type.id()) && i < bytes.size(); i += type.itemsize()) bytes[i] = std::byte{2};
}

void rehearsal::take(const walk& nodes) {
    std::vector<bool> lacks_data;
    for (const walk::entry& entry : nodes.entries()) {
        const node& target = *entry.target;
        bool lacks = target.is_stored() && is_stand_in(*target.memory);
        for (const node_ref& input : target.inputs) lacks = lacks || lacks_data[input->walk_position];
        lacks_data.push_back(lacks);
    }
    note(nodes, lacks_data);
}

}  // namespace lazy::detail
