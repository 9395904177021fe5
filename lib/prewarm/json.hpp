#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <lazy_array/dtype.hpp>
#include <nlohmann/json.hpp>

// The JSON that all formats of manifests share.
namespace lazy::detail {

using json = nlohmann::ordered_json;
using integers = std::vector<std::int64_t>;

/// Throws `value_error` for a line that is no JSON, holds a fraction, or would be costly to take apart.
json parse_line(std::string_view line);

/// JSON holds only Unicode, and source must come back byte for byte. So each byte is written as the character of that
/// number, which leaves ASCII as it is.
json bytes_to_json(std::string_view bytes);
std::string bytes_from_json(const json& text);

/// What shapes no kernel is left out: the names of fields, and the unit of a date, which becomes a struct.
json type_to_json(dtype type);
dtype type_from_json(const json& given);

template <class Range>
integers to_integers(const Range& numbers) {
    return {numbers.begin(), numbers.end()};
}

/// A failure's message, without the code that nlohmann's start with.
std::string_view cause_of(const std::exception& failure);

}  // namespace lazy::detail
