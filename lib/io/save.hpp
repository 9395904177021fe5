#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <lazy_array/array.hpp>

namespace lazy::detail {

/// A member's name, and either an array or the whole .npy file of what no array holds, such as strings.
using archive_entry = std::pair<std::string, std::variant<any_array, std::string>>;

/// `savez` or `savez_compressed`.
void save_archive(const std::string& path, const std::vector<archive_entry>& entries, bool compress);

/// Adds or replaces one array of an .npz file, which need not exist, and keeps its other members.
void save_member(const std::string& path, const std::string& member, const any_array& array);

}  // namespace lazy::detail
