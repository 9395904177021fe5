#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/plan/draft.hpp"

// How many bytes a kernel moves, for `explain`. No decision rests on it.
namespace lazy::detail {

/// One load or store, over all the iterations of its kernel.
struct access_traffic {
    int slot;
    bool is_store;
    std::int64_t bytes;
    /// The first byte that it can touch, and the one after the last.
    symbolic_offset begin;
    symbolic_offset end;
};
std::vector<access_traffic> traffic_of(const draft& kernel);

struct bytes_moved {
    std::int64_t read = 0;
    std::int64_t written = 0;
};
bytes_moved total_of(std::span<const access_traffic> accesses, const guarded_offsets& offsets);

}  // namespace lazy::detail
