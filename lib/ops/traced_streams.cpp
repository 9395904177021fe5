#include "lib/ops/traced_streams.hpp"

#include <algorithm>
#include <map>
#include <mutex>

namespace lazy::detail {
namespace {

/// The generators that traces refer to, so that one which is destroyed can tell them.
struct stream_links {
    std::mutex mutex;
    std::map<const philox_state*, std::shared_ptr<std::atomic<philox_state*>>> by_address;
};
/// Null until there is one.
constinit std::atomic<stream_links*> linked_streams{nullptr};

std::shared_ptr<std::atomic<philox_state*>> link_to(const philox_state& state) {
    static stream_links* const links = linked_streams = new stream_links;
    const std::lock_guard lock(links->mutex);
    auto& link = links->by_address[&state];
    if (!link) link = std::make_shared<std::atomic<philox_state*>>(const_cast<philox_state*>(&state));
    return link;
}

void cut_link(const philox_state& state) {
    stream_links* const links = linked_streams;
    if (links == nullptr) return;
    const std::lock_guard lock(links->mutex);
    if (const auto link = links->by_address.extract(&state)) *link.mapped() = nullptr;
}

bool is_same_state(const philox_state& a, const philox_state& b) {
    return a.seed == b.seed && a.stream == b.stream && a.position == b.position;
}

}  // namespace

thread_local constinit traced_streams* traced_streams::active = nullptr;

const philox_state& note_stream_event(const philox_state& state, stream_event event) {
    if (event == stream_event::destroyed) {
        cut_link(state);
    } else if (traced_streams::active != nullptr) {
        traced_streams::active->note(state, event);
    }
    return state;
}

draw_start take_positions(philox_state& state, std::uint64_t count) {
    if (traced_streams::active == nullptr)
        return {state.seed, state.stream, std::atomic_ref(state.position).fetch_add(count)};
    const draw_start start = traced_streams::active->note_draw(state, *symbol_table::active);
    state.position += count;
    return start;
}

traced_streams::stream& traced_streams::find(const philox_state& state) {
    const auto found = std::ranges::find(streams_, &state, [](const stream& each) { return each.state->load(); });
    return found != streams_.end() ? *found : streams_.emplace_back(stream{link_to(state), state});
}

void traced_streams::note(const philox_state& state, stream_event event) {
    stream& used = find(state);
    used.is_read = used.is_read || event == stream_event::read;
    used.is_replaced = used.is_replaced || event == stream_event::replaced;
}

draw_start traced_streams::note_draw(const philox_state& state, symbol_table& numbers) {
    stream& used = find(state);
    used.draws.push_back({numbers.size(), state.position - used.start.position});
    return {numbers.add(state.seed), numbers.add(state.stream), numbers.add(state.position)};
}

bool traced_streams::finish() noexcept {
    std::erase_if(streams_, [](const stream& each) { return *each.state == nullptr; });
    for (stream& each : streams_) {
        philox_state& state = **each.state;
        each.distance = state.position - each.start.position;
        // One that was only read may be constant.
        if (!is_same_state(state, each.start)) state = each.start;
    }
    return std::ranges::none_of(streams_, &stream::is_replaced);
}

bool traced_streams::serve_again() const {
    return std::ranges::all_of(streams_, [](const stream& each) {
        const std::lock_guard lock(linked_streams.load()->mutex);
        const philox_state* const state = *each.state;
        return state != nullptr && (!each.is_read || is_same_state(*state, each.start));
    });
}

void traced_streams::advance(std::span<scalar> numbers) const {
    for (const stream& each : streams_) {
        // Python may free a generator at any time, so the lock holds its destructor back.
        const std::lock_guard lock(linked_streams.load()->mutex);
        if (*each.state == nullptr || (each.draws.empty() && each.distance == 0)) continue;
        philox_state& state = **each.state;
        const std::uint64_t first = std::atomic_ref(state.position).fetch_add(each.distance);
        for (const draw& made : each.draws) {
            numbers[made.first_number] = state.seed;
            numbers[made.first_number + 1] = state.stream;
            numbers[made.first_number + 2] = first + made.distance;
        }
    }
}

void traced_streams::go_back() const {
    for (const stream& each : streams_) {
        const std::lock_guard lock(linked_streams.load()->mutex);
        philox_state* const state = *each.state;
        if (state != nullptr && each.distance != 0) std::atomic_ref(state->position).fetch_sub(each.distance);
    }
}

}  // namespace lazy::detail
