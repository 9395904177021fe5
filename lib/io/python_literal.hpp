#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lazy::detail {

/// A value in the subset of Python that .npy headers are written in.
struct python_literal {
    enum class kind { none, boolean, integer, string, tuple, list, dictionary };

    kind is;
    std::int64_t number = 0;
    /// UTF-8.
    std::string text = {};
    /// A dictionary's keys and values alternate.
    std::vector<python_literal> items = {};
};

inline constexpr int max_literal_depth = 32;

/// Reads UTF-8 text. Throws `io_error` at a mistake.
python_literal parse_python_literal(std::string_view text);
/// `text` as a Python string. Control characters are escaped, so it is also safe to show.
std::string python_string(std::string_view text);
std::string latin1_to_utf8(std::string_view text);

}  // namespace lazy::detail
