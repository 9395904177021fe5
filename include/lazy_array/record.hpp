#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include <lazy_array/dtype.hpp>

/// Makes a struct usable as an element: `LAZY_ARRAY_STRUCT(particle, position, mass);` in the struct's namespace.
/// Fields are numbers, vectors or other registered structs, 64 at most.
#define LAZY_ARRAY_STRUCT(type, ...)                                                                      \
    [[maybe_unused]] inline ::std::vector<::lazy::field_info> lazy_array_fields(const type* /*unused*/) { \
        return {LAZY_ARRAY_RESCAN(LAZY_ARRAY_FIELDS(type, __VA_ARGS__))};                                 \
    }                                                                                                     \
    static_assert(::std::is_trivially_copyable_v<type> && ::std::is_standard_layout_v<type>,              \
                  "an element must be a plain struct that can be copied byte by byte")

#define LAZY_ARRAY_FIELDS(type, name, ...)                                                      \
    ::lazy::field_info{#name, ::lazy::dtype::of<decltype(type::name)>(), offsetof(type, name)}, \
        __VA_OPT__(LAZY_ARRAY_MORE_FIELDS LAZY_ARRAY_PARENTHESES(type, __VA_ARGS__))
#define LAZY_ARRAY_MORE_FIELDS() LAZY_ARRAY_FIELDS
#define LAZY_ARRAY_PARENTHESES ()
#define LAZY_ARRAY_RESCAN(...) LAZY_ARRAY_RESCAN_16(LAZY_ARRAY_RESCAN_16(LAZY_ARRAY_RESCAN_16(__VA_ARGS__)))
#define LAZY_ARRAY_RESCAN_16(...) \
    LAZY_ARRAY_RESCAN_4(LAZY_ARRAY_RESCAN_4(LAZY_ARRAY_RESCAN_4(LAZY_ARRAY_RESCAN_4(__VA_ARGS__))))
#define LAZY_ARRAY_RESCAN_4(...) \
    LAZY_ARRAY_RESCAN_1(LAZY_ARRAY_RESCAN_1(LAZY_ARRAY_RESCAN_1(LAZY_ARRAY_RESCAN_1(__VA_ARGS__))))
#define LAZY_ARRAY_RESCAN_1(...) __VA_ARGS__
