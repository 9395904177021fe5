#pragma once

#include <optional>
#include <span>

#include "lib/ops/handles.hpp"

// How an array that is no alias gets from one version to the next.
namespace lazy::detail {

/// Whether the array's writes have to arrive in memory that the user can see.
bool is_shared(const handle& array);
/// A scatter takes row-major positions. For the user's memory in another layout, this gives a copy to scatter into,
/// which must then be written back whole.
std::optional<handle> copy_for_scatter(const handle& array);

/// Rebinds each array to the write whose input at that position it is, and queues those. They run at once if asked to,
/// or if they touch the user's memory; when that fails, the arrays are as they were.
void take_versions(std::span<handle* const> arrays, node_list writes, bool at_once);
inline void take_version(handle& array, node_ref write, bool at_once) {
    node_list writes;
    writes.push_back(std::move(write));
    take_versions(std::array{&array}, std::move(writes), at_once);
}

/// For code that writes by itself: makes `array` stored in memory that nothing else can read and that is row-major
/// without gaps, copying it if need be. Gives its node.
node& make_writable(handle& array);
/// As `make_writable`, and at the start of its buffer, as OpenCL code expects.
node& make_whole_buffer(handle& array);

}  // namespace lazy::detail
