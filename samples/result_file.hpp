#pragma once

#include <string>
#include <string_view>

#include <lazy_array/io.hpp>

/// Empty unless the sample's arguments end with `-o FILE.npz`.
inline std::string result_path;

/// Gives the number of words that come before those two.
inline int take_result_path(int count, char** words) {
    if (count < 3 || std::string_view(words[count - 2]) != "-o") return count;
    result_path = words[count - 1];
    return count - 2;
}

inline void keep_result(const lazy::named_arrays& arrays) {
    if (!result_path.empty()) lazy::savez(result_path, arrays);
}
