#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lib/io/host_array.hpp"

// The .npy format, on the host. Messages say "it"; the caller names the file.
namespace lazy::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr std::size_t max_npy_header_bytes = std::size_t{1} << 20;

/// The bytes of one .npy file.
struct npy_source {
    /// Fills the span, stopping short only at the end, and returns how many bytes it read.
    std::function<std::size_t(std::span<std::byte>)> read;
    /// There are no more bytes than this.
    std::uint64_t size;
    /// Moves to a position. Only reading some of the rows needs it.
    std::function<void(std::uint64_t)> seek = {};
};

/// Picks the rows to read, given how many there are.
using row_choice = std::function<row_range(std::int64_t)>;

/// Reads an array as `type`, or as the type that it has. Throws `io_error` if it would take more than `limit` bytes.
host_array read_npy(const npy_source& source, std::optional<dtype> type, std::uint64_t limit,
                    const row_choice& choose = {});

/// The file's bytes as they are, if its elements are strings. Otherwise it reads only the header, and gives nothing.
std::optional<std::string> read_npy_text(const npy_source& source, std::uint64_t limit);

/// An .npy file in two parts.
struct npy_file {
    std::string header;
    host_bytes data;
};

/// Encodes a row-major array. Vectors become a last axis.
npy_file encode_npy(host_array array);
/// The header that `encode_npy` gives such an array.
std::string encode_npy_header(dtype type, shape extents);

}  // namespace lazy::detail
