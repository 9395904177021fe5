#pragma once

#include <string>

namespace lazy::detail {

/// The folder of the shared library, extension module or program that this code is part of.
const std::string& own_folder();

/// An optional library, loaded at its first use: a program that never needs it pays for neither its start-up nor its
/// threads, and runs where it is not installed. It is never unloaded.
class shared_library {
public:
    /// Takes a wheel's own copy if there is one. Otherwise looks where the system's loader does, and then in `folder`.
    shared_library(const std::string& file, const std::string& folder);

    explicit operator bool() const { return handle_ != nullptr; }
    /// Why it could not be loaded.
    const std::string& failure() const { return failure_; }
    /// Throws `error` if there is no such function.
    void* find(const char* name) const;

private:
    void* handle_;
    std::string failure_;
};

/// A pointer to the function that the library's header declares under this name. It is looked up once.
#define LAZY_ARRAY_IMPORT(library, name)                                                    \
    [] {                                                                                    \
        static const auto found = reinterpret_cast<decltype(&(name))>(library.find(#name)); \
        return found;                                                                       \
    }()

}  // namespace lazy::detail
