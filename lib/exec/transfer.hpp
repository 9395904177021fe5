#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "lib/graph/node.hpp"
#include "lib/runtime/queue.hpp"

// Stored nodes from and to host memory.
namespace lazy::detail {

/// The storage of every array without elements.
const std::shared_ptr<storage>& no_memory();
/// Throws if `memory` belongs to a stand-in, which has a size but no data.
void require_memory(const storage& memory);

/// A stored row-major node whose memory is not initialised.
node_ref allocate(queue& target, dtype type, const shape& extents);
/// A stored node holding a copy of `bytes`.
node_ref upload(queue& target, std::span<const std::byte> bytes, dtype type, const shape& extents,
                order layout = order::row_major);
/// `value` evaluated, and copied if need be so that it lies in row-major order without gaps.
node_ref evaluate_dense(node_ref value);
/// As `evaluate_dense`, and starting at the start of its buffer, as a user's OpenCL C expects.
node_ref evaluate_whole_buffer(node_ref value);
/// Waits for the index checks that a stored node depends on, and throws `index_error` if one failed.
void verify_indices(const node& stored);
/// Evaluates `value`, waits, and copies it to `bytes` in row-major order, with zeros for padding.
void download(node_ref value, std::span<std::byte> bytes);

}  // namespace lazy::detail
