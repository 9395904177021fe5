#pragma once

#include "lib/profile/report.hpp"

namespace lazy::detail {

/// The mistakes that have been made often enough to mention, the one with the most time at stake first.
std::vector<profile_advice> advice_of(const report& measured, paths form);

}  // namespace lazy::detail
