#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include <lazy_array/detail/op_table.hpp>

// What a kernel's value holds besides its operands and its place; `opcode` says which goes with which. Where the
// planner's draft has a real number, the spec has the argument that brings it, so those opcodes have a struct for each.
namespace lazy::detail {

struct literal_value {
    std::uint64_t bits;
};

struct apply_value {
    op operation;
    bool is_fast_math = false;
};

struct call_value {
    /// Interned OpenCL C, with `{0}` for the first operand.
    const std::string* spelling;
    int cost = 0;
};

struct parameter_value {
    std::size_t position;
};

struct reduce_value {
    /// How many of the operands are elements.
    std::size_t elements;
    bool is_ordered;
};

/// One of several results of the operand.
struct part_value {
    std::size_t part;
};

struct carried_value {
    /// How many loops lie around its own.
    int level;
    /// Of the loop's state. Without one, it is the loop's counter.
    std::optional<std::size_t> part;
};

struct loop_value {
    int level;
};

struct foreign_value {
    /// Interned, from `foreign_text`.
    const std::string* text;
};

struct draft_scalar {
    /// The constant's node in the flat graph.
    int node;
};
struct spec_scalar {
    int argument;
};

struct draft_quotient {
    std::int64_t divisor;
    /// If so, a negative numerator counts as 0.
    bool may_be_negative;

    friend bool operator==(const draft_quotient&, const draft_quotient&) = default;
};
struct spec_quotient {
    /// With 64-bit indices a kernel divides, and with 32-bit ones it multiplies and shifts. The others are -1.
    int divisor_argument = -1;
    int multiplier_argument = -1;
    int shift_argument = -1;
    bool may_be_negative = false;
};

struct draft_checked {
    std::int64_t extent;
    /// Whether negative indices wrap and bad ones are reported. Otherwise all are just clamped.
    bool reports;

    friend bool operator==(const draft_checked&, const draft_checked&) = default;
};
struct spec_checked {
    int extent_argument;
    bool reports;
};

/// The first and the last element of its buffer that a load may touch. They move with the array's offset.
struct clamp_symbols {
    int low;
    int high;
};
struct clamp_arguments {
    int low;
    int high;
};

struct draft_load {
    int slot;
    std::optional<clamp_symbols> clamp = {};
};
struct spec_load {
    int buffer;
    std::optional<clamp_arguments> clamp = {};
};

struct draft_pointer {
    int slot;
    bool is_written;
};
struct spec_pointer {
    int buffer;
};

using value_attributes =
    std::variant<std::monostate, literal_value, apply_value, call_value, parameter_value, reduce_value, part_value,
                 carried_value, loop_value, foreign_value, draft_scalar, spec_scalar, draft_quotient, spec_quotient,
                 draft_checked, spec_checked, draft_load, spec_load, draft_pointer, spec_pointer>;

}  // namespace lazy::detail
