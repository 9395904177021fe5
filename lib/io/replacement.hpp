#pragma once

#include <functional>
#include <string>

#include "lib/core/file.hpp"

// Each function has `write` fill a temporary file, and only then gives `path` those contents. A symbolic link is
// followed, and an old file keeps its owner, group, mode, extended attributes and hard links. They throw
// `std::system_error`.
namespace lazy::detail {

/// Where the file system allows, the temporary file has no name, so that a process that is killed leaves nothing.
void replace_file(const std::string& path, const std::function<void(const file&)>& write);
/// `write` gets the path of the temporary file, which other processes can open.
void replace_file_by_name(const std::string& path, const std::function<void(const std::string&)>& write);

/// For the signal handler of a program that saves from one thread: removes the temporary file, if it has a name.
void remove_partial_file() noexcept;

/// Whether `path` is a device or a pipe, which can be written but not replaced.
bool is_stream(const std::string& path);

}  // namespace lazy::detail
