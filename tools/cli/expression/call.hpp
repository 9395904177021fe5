#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tools/cli/expression/value.hpp"

namespace lazy::cli {

/// The arguments of one call. A function takes its parameters in order, one statement each, and so states its
/// signature. Failures throw `type_error`.
class call {
public:
    /// The last of `arguments` are named by `keywords`.
    call(std::string_view function, std::vector<value> arguments, const std::vector<std::string>& keywords);

    /// The next parameter, given by position or by name.
    value required(std::string_view name);
    /// The same, if it is given and is not None.
    std::optional<value> optional(std::string_view name);
    /// The same, with a default that a given None does not stand for.
    value or_else(std::string_view name, value otherwise) { return take(name, true).value_or(std::move(otherwise)); }
    std::int64_t integer_or(std::string_view name, std::int64_t otherwise) {
        return to_integer(optional(name).value_or(wide_integer{otherwise}));
    }
    /// A parameter that can only be given by name.
    std::optional<value> keyword(std::string_view name);
    /// Makes the remaining positional arguments one tuple, if there are several: `a.reshape(2, 3)`.
    void gather_rest();
    /// Complains of any argument that no parameter took.
    void finish() const;

private:
    std::optional<value> take(std::string_view name, bool by_position);

    std::string_view function_;
    std::vector<value> positional_;
    std::size_t next_ = 0;
    std::vector<std::pair<std::string, value>> named_;
};

}  // namespace lazy::cli
