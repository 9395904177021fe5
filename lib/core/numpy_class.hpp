#pragma once

#include <cstdint>
#include <string>

#include <lazy_array/error.hpp>

// Failures for which NumPy raises another class than the one that our error becomes in Python.
namespace lazy::detail {

/// In the order of `NUMPY_CLASSES` in python/lazy_array/_errors.py.
enum class numpy_class : std::uint8_t { axis, overflow, casting, linalg, index, value, type, zero_division };

struct has_numpy_class {
    numpy_class in_numpy;
};

/// To C++ this is an `Error`. The Python module raises an exception of both classes.
template <class Error>
class also : public Error, public has_numpy_class {
public:
    also(numpy_class theirs, const std::string& message) : Error(message), has_numpy_class{theirs} {}
};

}  // namespace lazy::detail
