#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <lazy_array/dtype.hpp>

#include "lib/core/storage.hpp"
#include "lib/core/structural_key.hpp"

// What has been worked out from the bytes in some memory, such as the extremes of some indices or their order. A note
// lasts until any of that memory is written or freed. It only saves work, so it may also be dropped at any time.
namespace lazy::detail {

struct memory_note {
    /// Elements that lie without gaps from the start of their memory.
    struct array {
        std::shared_ptr<storage> memory;
        type_id type;
        std::int64_t size;
    };

    std::vector<std::int64_t> numbers = {};
    std::vector<array> arrays = {};
};

struct note_key {
    structural_key words;
    /// While the key holds these, nothing overwrites or frees them. A note does not hold them.
    std::vector<std::shared_ptr<storage>> sources;
};

std::optional<memory_note> find_note(const note_key& key);
/// Replaces any note with that key. One that is far larger than its sources is not kept.
void keep_note(const note_key& key, memory_note note);

void drop_notes_on(const storage& memory) noexcept;
void drop_all_notes() noexcept;

/// Whatever writes or frees memory calls this.
inline void forget_contents(const storage& memory) noexcept {
    if (memory.has_notes.load(std::memory_order_relaxed)) drop_notes_on(memory);
}

}  // namespace lazy::detail
