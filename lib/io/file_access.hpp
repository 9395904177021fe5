#pragma once

#include <string>

#include "lib/core/file.hpp"

namespace lazy::detail {

/// Gives `fresh`, which only its owner can open, the owner, group, extended attributes and mode of the file at `model`.
/// At no step is it open to anyone to whom the model is not. Returns false if this user cannot give it all of them.
bool copy_access(const std::string& model, const file& fresh);

}  // namespace lazy::detail
