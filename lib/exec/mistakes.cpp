#include "lib/exec/mistakes.hpp"

#include <map>
#include <mutex>

#include "lib/exec/engine.hpp"

namespace lazy::detail {
namespace {

struct widening_origins {
    std::mutex mutex;
    std::map<std::pair<const mistake*, const origin*>, origin> copies;
    std::map<const origin*, const mistake*> mistakes;
};

widening_origins& the_widening_origins() {
    static auto* const instance = new widening_origins;
    return *instance;
}

/// Null unless `wide` makes the op float64, and looks like a constant beside the data in `narrow`.
const char* cause_of_widening(const node& narrow, const node& wide) {
    if (narrow.type != type_id::float32 || narrow.extents.empty() || wide.type == type_id::float32) return nullptr;
    if (wide.kind() != node_kind::constant && wide.extents.elements() >= narrow.extents.elements()) return nullptr;
    if (wide.type == type_id::float64) return wide.extents.empty() ? "a float64 scalar" : "a float64 array";
    return wide.extents.empty() ? "an integer scalar of 32 bits or more" : "an integer array of 32 bits or more";
}

}  // namespace

void watched_read::begin(const node& value) {
    // An algorithm's own reads are not the user's to avoid.
    if (value.is_stored() || value.kind() == node_kind::constant || engine_turn::depth() > 0) return;
    work_note note{timed::place(this)};
    const mistake* const read = intern_mistake({mistake::kind::read, note.place});
    note.blamed[static_cast<std::size_t>(mistake::kind::read)] = read;
    log_mistake(read);
    reading_.emplace(activity::engine, "read", note);
}

watched_widening::watched_widening(const node* first, const node* second) {
    if (first == nullptr || second == nullptr) return;
    const char* cause = cause_of_widening(*first, *second);
    if (cause == nullptr) cause = cause_of_widening(*second, *first);
    if (cause == nullptr) return;
    const mistake* const made = intern_mistake({mistake::kind::float64, timed::place(this), cause});
    widening_origins& known = the_widening_origins();
    const std::lock_guard lock(known.mutex);
    const auto copy = known.copies.try_emplace({made, outer_}, outer_ != nullptr ? *outer_ : origin()).first;
    known.mistakes[&copy->second] = made;
    current_origin = &copy->second;
}

const mistake* watched_widening::mistake_at(const origin* written) {
    widening_origins& known = the_widening_origins();
    const std::lock_guard lock(known.mutex);
    const auto found = known.mistakes.find(written);
    return found != known.mistakes.end() ? found->second : nullptr;
}

void locate_write(node& write) {
    if (write.written_at != nullptr || write.kind() != node_kind::update) return;
    const node& old = *write.inputs[0];
    // The array and the write have one each.
    const bool is_held = old.references > 2 || (old.is_stored() && old.memory.use_count() > 1);
    if (is_held) write.written_at = timed::place(&is_held);
}

}  // namespace lazy::detail
