#include "codegen/schedule_arguments.hpp"

namespace lazy::detail {

const std::vector<std::string>& split_field_names(std::string_view list) {
    // Specs point to the names, and may be in use while the process exits.
    auto* const names = new std::vector<std::string>(1);
    for (const char letter : list) {
        if (letter == ',') {
            names->emplace_back();
        } else if (letter != ' ') {
            names->back() += letter;
        }
    }
    return *names;
}

named_numbers name_numbers(const std::vector<std::string>& names, std::span<const std::int64_t> values) {
    named_numbers numbers;
    numbers.reserve(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) numbers.emplace_back(names[i].c_str(), values[i]);
    return numbers;
}

}  // namespace lazy::detail
