#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "lib/registry/value.hpp"

// A signature is written much as in Python, with a kind in place of each annotation:
//
//     concatenate|concat(arrays: operands, /, axis: int? = 0, out: out = None, *, dtype: dtype = None) -> array
//     linalg.qr(x|a: array, /, mode: 'reduced'|'complete' = 'reduced') -> QRResult(Q, R)
//
// `|` gives a function its aliases, and a parameter the keyword that NumPy has for it. A parameter takes None if that
// is its default, or if its kind ends in `?`. `*name: kind` gathers the remaining arguments into one sequence.
// A result such as `array, or arrays by retstep` is of the second kind if a named parameter is not at its default.
namespace lazy::registry {

// X(name, its word in a signature, what a caller gives) for each kind of parameter.
// clang-format off
#define LAZY_ARRAY_KIND_TABLE(X) \
    X(array,         "array",         "An array, or anything that converts to one") \
    X(operand,       "operand",       "An array, or a plain number, which adapts to the arrays beside it") \
    X(comparand,     "comparand",     "An operand that is only compared, so an integer may be of any size") \
    X(inexact,       "inexact",       "An operand that is computed with as a float, so an integer may be of any size") \
    X(indices,       "indices",       "An integer, or an array of them or of bools; an empty list counts as integers") \
    X(arrays,        "arrays",        "A sequence of arrays, or the rows of one") \
    X(operands,      "operands",      "A sequence of operands, or the rows of an array") \
    X(numbers,       "numbers",       "A number or an array that is read on the host") \
    X(bounds,        "bounds",        "A sequence of single numbers that are read on the host") \
    X(number,        "number",        "One number of any kind") \
    X(real,          "float",         "One real number") \
    X(integer,       "int",           "One integer") \
    X(truth,         "bool",          "True or False") \
    X(text,          "str",           "A string") \
    X(shape,         "shape",         "An integer or a sequence of them") \
    X(axes,          "axes",          "An axis, a sequence of axes, or None for all") \
    X(type,          "dtype",         "An element type, or its name") \
    X(function,      "function",      "A function of single elements, which is traced, or the name of one in this list") \
    X(predicate,     "predicate",     "Such a function, or a mask") \
    X(anything,      "any",           "Numbers, strings and sequences of them, as the function describes") \
    X(out,           "out",           "In Python, an array of the result's shape that takes the result") \
    X(broadcast_out, "broadcast_out", "The same, of any shape that the result broadcasts to") \
    X(device,        "device",        "In Python, the device for the result")
// clang-format on

enum class kind : std::uint8_t {
#define LAZY_ARRAY_KIND_NAME(name, word, meaning) name,
    LAZY_ARRAY_KIND_TABLE(LAZY_ARRAY_KIND_NAME)
#undef LAZY_ARRAY_KIND_NAME
};

struct kind_info {
    std::string_view word;
    std::string_view meaning;
};

inline constexpr kind_info kind_table[] = {
#define LAZY_ARRAY_KIND_ROW(name, word, meaning) {word, meaning},
    LAZY_ARRAY_KIND_TABLE(LAZY_ARRAY_KIND_ROW)
#undef LAZY_ARRAY_KIND_ROW
};

/// Whether a parameter of this kind says where the result goes. Putting it there is the caller's job.
constexpr bool is_destination(kind which) { return which >= kind::out; }

/// How an argument is given, in the order of Python's `inspect.Parameter`.
enum class passing : std::uint8_t { by_position, either, rest, by_keyword };

struct parameter {
    std::string_view name;
    /// Another keyword for it, which serves even if `passed` is `by_position`; or empty.
    std::string_view other_name;
    passing passed = passing::either;
    kind takes = kind::anything;
    bool takes_none = false;
    /// The strings that it can be, if they are few.
    std::vector<std::string_view> choices;
    std::optional<value> otherwise;
    /// Its place among the arguments of the implementation. Destinations come last.
    std::size_t slot = 0;
};

/// What a function gives. The words in a signature are these names, `bool`, and `Name(field, ...)` for `named`.
enum class result_kind : std::uint8_t {
    array,     ///< Without axes it is a scalar, like the result of NumPy's `sum`.
    ndarray,   ///< It stays an array even without axes, like the result of NumPy's `roll`.
    arrays,    ///< A tuple of `array`.
    ndarrays,  ///< A tuple of `ndarray`.
    named,     ///< A tuple of `array` with a name for each.
    truth,     ///< A pending bool without axes, which Python reads.
    shape,     ///< A tuple of integers.
    any,       ///< What it is depends on the arguments.
};

inline constexpr std::string_view result_words[] = {"array", "ndarray", "arrays", "ndarrays",
                                                    "named", "bool",    "shape",  "any"};

struct signature {
    /// The name and then the aliases, each with its module if it has one: "linalg.inv".
    std::vector<std::string_view> names;
    std::vector<parameter> parameters;
    /// For each slot, the position of its parameter.
    std::vector<std::size_t> in_slots;
    result_kind gives = result_kind::array;
    /// For a named tuple, its name and then its fields.
    std::vector<std::string_view> result_names;
    /// For the stubs: what it gives instead if any of the `deciding` parameters is not at its default.
    result_kind gives_instead = result_kind::any;
    std::vector<std::string_view> deciding;
};

/// The result refers to `text`. Throws `std::logic_error` if that is malformed, which is a mistake in a row.
signature parse_signature(std::string_view text);

}  // namespace lazy::registry
