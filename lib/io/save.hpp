#pragma once

#include <string>

#include <lazy_array/array.hpp>

namespace lazy::detail {

/// Adds or replaces one array of an .npz file, which need not exist, and keeps its other members.
void save_member(const std::string& path, const std::string& member, const any_array& array);

}  // namespace lazy::detail
