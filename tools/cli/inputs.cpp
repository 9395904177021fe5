#include "tools/cli/inputs.hpp"

#include <unistd.h>

#include <filesystem>
#include <map>

#include <fmt/format.h>
#include <lazy_array/evaluation.hpp>
#include <lazy_array/io.hpp>

#include "lib/expression/names.hpp"
#include "lib/expression/tokens.hpp"

namespace lazy::cli {
namespace {

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

value constant(std::string_view text) { return interpret(parse_expression(text), {}); }

bool is_literal(const std::string& text) {
    const bool is_numeric = text.find_first_not_of("0123456789+-._ej") == std::string::npos;
    return is_numeric || text == "-inf" || find_constant(text).has_value();
}

/// Members of one archive come from one version of it, even if it is replaced meanwhile.
using open_archives = std::map<std::string, npz_file>;

value read_input(const std::string& text, stand_ins policy, open_archives& archives) {
    if (exists(text)) return load(text);
    if (const auto named = find_member_path(text))
        return archives.try_emplace(named->archive, named->archive).first->second.load(named->member);
    if (const std::size_t bracket = text.find('['); text.ends_with(']') && is_identifier(text.substr(0, bracket))) {
        const std::string name = text.substr(0, bracket);
        const dtype type = to_dtype(find_constant(name).value_or(name));
        if (policy == stand_ins::refused)
            throw value_error(fmt::format("{} has no values to evaluate; give a file", text));
        return detail::stand_in(type, to_shape(constant(text.substr(bracket))));
    }
    if (text.starts_with('[')) return to_array(constant(text));
    return is_literal(text) ? constant(text) : value(load(text));
}

}  // namespace

std::optional<member_path> find_member_path(const std::string& text) {
    // Both a path and a member's name may hold colons.
    for (std::size_t colon = text.find(':'); colon != std::string::npos; colon = text.find(':', colon + 1)) {
        const std::string path = text.substr(0, colon);
        std::error_code ignored;
        if (path.ends_with(".npz") || std::filesystem::is_regular_file(path, ignored))
            return member_path{path, text.substr(colon + 1)};
    }
    return std::nullopt;
}

variables read_inputs(std::span<const std::string> inputs, stand_ins policy) {
    variables names;
    open_archives archives;
    for (const std::string& input : inputs) {
        const std::size_t equals = input.find('=');
        const std::string name = input.substr(0, equals);
        if (equals == std::string::npos || equals + 1 == input.size() || !is_identifier(name)) {
            throw value_error(fmt::format("\"{}\" is not NAME=FILE; an expression with spaces needs quotes", input));
        }
        if (names.contains(name)) throw value_error(fmt::format("the input '{}' is given twice", name));
        try {
            names.emplace(name, read_input(input.substr(equals + 1), policy, archives));
        } catch (const device_error&) {
            throw;
        } catch (const error& failure) {
            throw error(fmt::format("input '{}': {}", name, failure.what()));
        }
    }
    return names;
}

}  // namespace lazy::cli
