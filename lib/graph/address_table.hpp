#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace lazy::detail {

/// A hash table from words that are not 0 to pointers. Several keys come and go with each statement of a program, so
/// it allocates only to grow, unlike the standard ones.
template <class Target>
class address_table {
public:
    /// Null if the key is absent.
    Target* find(std::uintptr_t key) const noexcept { return slots_[place_of(key)].target; }

    /// Makes room for one more key.
    void reserve() {
        if (2 * count_ < slots_.size()) return;
        const std::vector<slot> old = std::exchange(slots_, std::vector<slot>(2 * slots_.size()));
        for (const slot& each : old) {
            if (each.key != 0) slots_[place_of(each.key)] = each;
        }
    }

    /// Gives the key's earlier pointer. A new key needs room.
    Target* exchange(std::uintptr_t key, Target* target) noexcept {
        slot& own = slots_[place_of(key)];
        if (std::exchange(own.key, key) == 0) ++count_;
        return std::exchange(own.target, target);
    }

    /// Removes the key, and gives its pointer.
    Target* take(std::uintptr_t key) noexcept {
        std::size_t hole = place_of(key);
        if (slots_[hole].key == 0) return nullptr;
        Target* const taken = slots_[hole].target;
        const std::size_t mask = slots_.size() - 1;
        // Later keys move up, unless that would put them before their own place.
        for (std::size_t at = (hole + 1) & mask; slots_[at].key != 0; at = (at + 1) & mask) {
            if (((at - home_of(slots_[at].key)) & mask) >= ((at - hole) & mask))
                slots_[std::exchange(hole, at)] = slots_[at];
        }
        slots_[hole] = {};
        --count_;
        return taken;
    }

private:
    struct slot {
        std::uintptr_t key = 0;
        Target* target = nullptr;
    };

    std::size_t home_of(std::uintptr_t key) const noexcept {
        return std::uint64_t{key} * 0x9e3779b97f4a7c15 >> (64 - std::countr_zero(slots_.size()));
    }
    std::size_t place_of(std::uintptr_t key) const noexcept {
        std::size_t at = home_of(key);
        while (slots_[at].key != 0 && slots_[at].key != key) at = (at + 1) & (slots_.size() - 1);
        return at;
    }

    std::vector<slot> slots_ = std::vector<slot>(1024);
    std::size_t count_ = 0;
};

}  // namespace lazy::detail
