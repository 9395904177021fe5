#include "lib/core/memory_notes.hpp"

#include <algorithm>
#include <list>
#include <mutex>

namespace lazy::detail {
namespace {

constexpr std::size_t most_notes = 64;
/// The notes on some memory may be this many times its size together, which is what the order of bytes takes.
constexpr std::int64_t most_bytes_per_source_byte = 12;

struct filed_note {
    structural_key words;
    std::vector<const storage*> sources;
    memory_note note;

    bool is_on(const storage* memory) const { return std::ranges::count(sources, memory) > 0; }
    std::int64_t bytes() const {
        std::int64_t total = 0;
        for (const memory_note::array& each : note.arrays) total += each.memory->bytes;
        return total;
    }
};

/// A note's arrays can have notes of their own, so notes leave the list under the lock and are destroyed after it.
struct note_file {
    std::mutex mutex;
    /// The latest used come first.
    std::list<filed_note> notes;

    template <class Predicate>
    void move_to(std::list<filed_note>& dropped, Predicate is_dropped) {
        for (auto next = notes.begin(); next != notes.end();) {
            if (const auto each = next++; is_dropped(*each)) dropped.splice(dropped.end(), notes, each);
        }
    }
};

note_file& the_note_file() {
    static auto* const file = new note_file;
    return *file;
}

}  // namespace

std::optional<memory_note> find_note(const note_key& key) {
    note_file& file = the_note_file();
    const std::lock_guard lock(file.mutex);
    const auto found = std::ranges::find(file.notes, key.words, &filed_note::words);
    if (found == file.notes.end()) return std::nullopt;
    file.notes.splice(file.notes.begin(), file.notes, found);
    return found->note;
}

void keep_note(const note_key& key, memory_note note) {
    filed_note filed{key.words, {}, std::move(note)};
    std::int64_t room = 0;
    for (const std::shared_ptr<storage>& each : key.sources) {
        filed.sources.push_back(each.get());
        room += most_bytes_per_source_byte * each->bytes;
    }
    room -= filed.bytes();
    if (room < 0) return;
    std::list<filed_note> dropped;
    note_file& file = the_note_file();
    const std::lock_guard lock(file.mutex);
    std::size_t count = 1;
    file.move_to(dropped, [&](const filed_note& each) {
        if (each.words == key.words) return true;
        const bool competes =
            each.bytes() > 0 && std::ranges::any_of(filed.sources, [&](const storage* own) { return each.is_on(own); });
        return (competes && (room -= each.bytes()) < 0) || ++count > most_notes;
    });
    for (const storage* const each : filed.sources) each->has_notes = true;
    file.notes.push_front(std::move(filed));
}

void drop_notes_on(const storage& memory) noexcept {
    std::list<filed_note> dropped;
    note_file& file = the_note_file();
    const std::lock_guard lock(file.mutex);
    memory.has_notes = false;
    file.move_to(dropped, [&](const filed_note& each) { return each.is_on(&memory); });
}

void drop_all_notes() noexcept {
    std::list<filed_note> dropped;
    note_file& file = the_note_file();
    const std::lock_guard lock(file.mutex);
    dropped.swap(file.notes);
}

}  // namespace lazy::detail
