#pragma once

#include <map>
#include <vector>

#include <lazy_array/profile.hpp>

#include "lib/core/places.hpp"
#include "lib/runtime/profile_log.hpp"

namespace lazy::detail {

/// A closed log, with its places in words.
struct report {
    explicit report(profile_log closed);

    profile_log log;
    std::map<const origin*, place_text> places;
};

enum class paths : bool { whole, without_folders };
inline const std::string& lines_of(const place_text& place, paths form) {
    return form == paths::whole ? place.lines : place.short_lines;
}

inline double seconds_of(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) * 1e-9; }
const char* name_of(activity kind);

/// The longest first.
std::vector<profile_row> rows_of(const report& measured, paths form);

}  // namespace lazy::detail
