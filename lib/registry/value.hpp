#pragma once

#include <complex>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <lazy_array/array.hpp>

// The values that a registry function takes and gives, and their conversions to the engine's types.
namespace lazy::registry {

/// Stands for Python's unbounded integer, wide enough that `2**64 - 1` works.
__extension__ using wide_integer = __int128;

struct value;

/// A tuple or a list.
struct sequence {
    std::shared_ptr<const std::vector<value>> items;
    bool is_list;
    /// The levels, and the items at all levels. Whoever makes sequences from a user's input bounds these, since the
    /// conversions below recurse on the levels.
    int depth;
    std::size_t weight;
};

/// Numbers that steer a function and so are needed on the host, such as the edges of bins.
struct host_numbers {
    shape extents;
    /// In row-major order.
    std::vector<scalar> numbers;
    /// Absent for one plain number, which is weak.
    std::optional<dtype> type;
};

/// An operand that a compiled function gets anew at each call.
struct traced_operand {
    scalar number;
};

/// A user's operator. It is called with a 0-d array for each element, and traced.
using callback = std::function<any_array(const std::vector<any_array>&)>;

/// An argument or a result.
struct value : std::variant<bool, wide_integer, double, std::complex<double>, none_t, ellipsis_t, slice, std::string,
                            dtype, sequence, host_numbers, callback, any_array, traced_operand> {
    using variant::variant;

    /// The value if it is a `T`, else null.
    template <class T>
    const T* as() const {
        return std::get_if<T>(this);
    }
    /// Whether it is one of Python's numbers: the first four alternatives, or what stands for one.
    bool is_number() const { return index() < 4 || as<traced_operand>() != nullptr; }
    bool is_none() const { return as<none_t>() != nullptr; }
    /// What it is, for a message: "a float", "None".
    std::string_view description() const;
};

value make_sequence(std::vector<value> items, bool is_list);
value make_tuple(const shape& integers);
value make_number(scalar number);
value make_operand(detail::operand given);

// Each of these throws `type_error` if the value is of another kind. Those that give host values wait for an array.
scalar to_scalar(const value& number);
double to_real(const value& number);
std::int64_t to_integer(const value& number);
bool to_truth(const value& number);
std::string to_text(const value& text);
/// An integer or a sequence of them.
shape to_shape(const value& extents);
/// As `to_shape`, or None for all.
axes to_axes(const value& list);
/// A dtype, or its name as a string.
dtype to_dtype(const value& type);
/// A number, nested sequences of numbers, or an array.
host_numbers to_host_numbers(const value& source);
/// An array, a number, or nested sequences of numbers.
any_array to_array(value source);
/// As `to_array`, but an empty sequence holds integers.
any_array to_positions(value source);
/// As `to_array`, but a number stays weak.
detail::operand to_operand(value source);
/// The items of a sequence, or the rows of an array.
std::vector<detail::operand> to_operands(const value& source);
std::vector<detail::handle> to_arrays(const value& source);

}  // namespace lazy::registry
