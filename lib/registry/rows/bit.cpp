#include <lazy_array/bits.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {

std::vector<row> bit_rows() {
    return {
        {"reinterpret(x: array, /, dtype: dtype) -> array",
         "The same bytes as elements of another type. If that has another size, the last axis takes up the difference. "
         "In Python, the method `view` shares writes too.",
         [](any_array array, dtype type) { return lazy::reinterpret(std::move(array), type); }},
        {"byteswap(x: array, /) -> array", "Each number with its bytes in reverse order.", detail::byteswap},
        {"frexp(x|x: array, /) -> arrays",
         "A fraction, from 0.5 up to 1 in magnitude, and the power of two that it is multiplied by.", detail::frexp},
        {"ldexp(x1|x1: operand, x2|x2: operand, /, out: broadcast_out = None) -> array",
         "`x1` times two to the integer power `x2`, rounded once.", detail::ldexp},
        {"spacing(x|x: array, /, out: broadcast_out = None) -> array",
         "The distance from each float to the next one away from zero, with its sign.", detail::spacing},
        {"bitwise_count(x|x: array, /, out: broadcast_out = None) -> array",
         "How many bits of each integer's magnitude are set.", detail::bitwise_count},
        {"packbits(a|a: array, /, axis: int = None, bitorder: 'big'|'little' = 'big') -> array",
         "A byte for every eight integers or bools along an axis, or in row-major order, with a bit for whether each "
         "is not zero.",
         [](handle array, optional_integer axis, bit_order order) {
             return detail::packbits(std::move(array), {.axis = axis, .bitorder = order});
         }},
        {"unpackbits(a|a: array, /, axis: int = None, count: int = None, bitorder: 'big'|'little' = 'big') -> array",
         "The bits of uint8 elements. `count` says how many to give, or if it is negative, to leave off the end.",
         [](handle array, optional_integer axis, optional_integer count, bit_order order) {
             return detail::unpackbits(std::move(array), {.axis = axis, .count = count, .bitorder = order});
         }},
    };
}

}  // namespace lazy::registry
