#pragma once

#include <cmath>
#include <source_location>
#include <type_traits>
#include <vector>

#include <doctest/doctest.h>
#include <lazy_array/array.hpp>

namespace lazy::test {

/// Checks an array's type, and its elements in row-major order to six digits. A failure names the caller's line.
inline void expect_as(dtype type, const any_array& array, std::initializer_list<double> expected,
                      const std::source_location& where) {
    INFO("at line ", where.line(), " of ", doctest::String(where.file_name()));
    CHECK(array.dtype().name() == type.name());
    const std::vector<double> found = array.to_vector<double>();
    CHECK(found.size() == expected.size());
    for (std::size_t i = 0; i < std::min(found.size(), expected.size()); ++i)
        CHECK(found[i] == doctest::Approx(expected.begin()[i]).epsilon(1e-6));
}

/// Compiles only for an array of `T`.
template <class T, class A>
void expect(const A& array, std::initializer_list<double> expected,
            const std::source_location& where = std::source_location::current()) {
    static_assert(std::is_same_v<typename A::value_type, T>);
    expect_as(dtype::of<T>(), array, expected, where);
}

}  // namespace lazy::test
