#pragma once

#include <complex>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <lazy_array/array.hpp>

namespace lazy::cli {

/// Stands for Python's unbounded integer, wide enough that `2**64 - 1` works.
__extension__ using wide_integer = __int128;

struct value;

/// A tuple or a list.
struct sequence {
    std::shared_ptr<const std::vector<value>> items;
    bool is_list;
    /// The levels and the items at all levels. Names let a short text describe a huge sequence, so both are capped.
    int depth;
    std::size_t weight;
};

/// What a part of an expression comes to.
struct value : std::variant<bool, wide_integer, double, std::complex<double>, none_t, ellipsis_t, slice, std::string,
                            dtype, sequence, any_array> {
    using variant::variant;

    /// The value if it is a `T`, else null.
    template <class T>
    const T* as() const {
        return std::get_if<T>(this);
    }
    /// Whether it is one of Python's numbers: the first four alternatives.
    bool is_number() const { return index() < 4; }
    /// What it is, for a message: "a float", "None".
    std::string_view description() const;
};

value make_sequence(std::vector<value> items, bool is_list);
value make_tuple(const shape& integers);

// Each of these throws `type_error` if the value is of another kind.
scalar to_scalar(const value& number);
std::int64_t to_integer(const value& number);
bool to_truth(const value& number);
/// An integer or a sequence of them.
shape to_shape(const value& extents);
axes to_axes(const value& list);
/// A dtype, or its name as a string.
dtype to_dtype(const value& type);
/// An array, a number, or nested sequences of numbers.
any_array to_array(const value& source);
/// As `to_array`, but a number stays weak.
detail::operand to_operand(const value& source);

}  // namespace lazy::cli
