#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <lazy_array/dtype.hpp>
#include <lazy_array/shape.hpp>

#include "lib/io/python_literal.hpp"

namespace lazy::detail {

/// A file's element may take no more bytes than this.
inline constexpr std::size_t max_stored_itemsize = std::size_t{1} << 20;

/// How a file lays out an element, or one field of it.
struct stored_type {
    /// A number's or a date's type, or that of the elements of a sub-array. Nothing for a record, or for what arrays
    /// cannot hold.
    std::optional<dtype> single = {};
    /// The shape of a sub-array, of whose elements the other members but `size` speak.
    shape extents = {};
    std::size_t size = 0;
    bool is_swapped = false;
    /// Whether it is a string, of bytes or of Unicode.
    bool is_text = false;
    std::vector<stored_type> fields = {};
    /// As the header has it, for messages.
    std::string spelling = {};

    /// A field's name and place.
    std::string name = {};
    std::size_t offset = 0;
};

/// Reads a header's `descr`. Throws `io_error` if it is malformed or holds Python objects.
stored_type parse_descr(const python_literal& descr);
/// The `descr` of a number, a date or a record, in its declared layout.
std::string format_descr(dtype type);

/// The dtype for a stored type, in the host's byte order. Throws `io_error` if arrays cannot hold it.
dtype natural_dtype(const stored_type& stored);

/// A vector's component, else the type itself.
dtype component_of(dtype type);

}  // namespace lazy::detail
