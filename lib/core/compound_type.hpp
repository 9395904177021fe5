#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "lib/core/leaves.hpp"
#include "lib/core/structs.hpp"
#include "lib/core/time_type.hpp"

namespace lazy::detail {

/// Where a packed struct has its fields outside the device.
struct packed_layout {
    std::vector<std::size_t> offsets;
    std::size_t size;

    friend bool operator==(const packed_layout&, const packed_layout&) = default;
};

/// The description of a type that is no number. Each exists once and for ever, so dtypes compare by address.
/// It has `fields`, or `time`, or `inner`.
struct compound_type {
    /// The dtype with this description, whose `leaves` are worked out here.
    static dtype intern(compound_type description);
    /// Null for a number type.
    static const compound_type* of(dtype type) { return type.compound_; }

    type_id id = type_id::record;
    std::size_t size;
    std::vector<field_info> fields = {};
    std::optional<packed_layout> declared = {};
    std::optional<time_type> time = {};
    std::optional<sub_array> inner = {};
    std::vector<leaf> leaves = {};
};

}  // namespace lazy::detail
