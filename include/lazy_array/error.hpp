#pragma once

#include <stdexcept>

namespace lazy {

/// The base of every exception that the library throws.
class error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Shapes that do not fit together, or an extent or axis that cannot be.
class shape_error : public error {
public:
    using error::error;
};

/// An element type that an operation does not take, or a scalar that does not fit its type.
class type_error : public error {
public:
    using error::error;
};

/// An index outside its axis.
class index_error : public error {
public:
    using error::error;
};

/// An argument of the right type and shape whose value makes no sense, such as a step of zero.
class value_error : public error {
public:
    using error::error;
};

/// A file that cannot be read or written.
class io_error : public error {
public:
    using error::error;
};

/// No usable device, or a failure that the OpenCL driver reports.
class device_error : public error {
public:
    using error::error;
};

/// A kernel that does not build. The message holds the build log and where the source was saved.
class compile_error : public error {
public:
    using error::error;
};

/// The device or the memory limit has no room for an array.
class out_of_memory : public error {
public:
    using error::error;
};

}  // namespace lazy
