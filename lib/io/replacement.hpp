#pragma once

#include <functional>
#include <string>

namespace lazy::detail {

/// Has `write` fill a temporary file, whose path it is given, and then puts that in the place of `path` in one step.
/// An old file's permissions are kept and a symbolic link is followed. Throws `std::system_error`.
void replace_file(const std::string& path, const std::function<void(const std::string&)>& write);

/// Whether `path` is a device or a pipe, which can be written but not replaced.
bool is_stream(const std::string& path);

}  // namespace lazy::detail
