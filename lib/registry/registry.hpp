#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/registry/row.hpp"
#include "lib/registry/signature.hpp"

// Every function that takes arrays whose types are run-time values, by name. The command and Python both read this.
namespace lazy::registry {

/// A row, once its signature has been read.
struct function : signature {
    /// The heading that it has in the reference.
    std::string_view subject;
    std::string documentation;
    implementation body;
    /// Set if it is one row of the op table, and no more.
    std::optional<detail::op> operation;
    wait_test waits = may_wait;

    std::string_view name() const { return names.front(); }
};

/// All of them, by subject.
std::span<const function> functions();
/// The one with this name or alias, or null.
const function* find(std::string_view name);

/// Calls a function; the last of `given` are named by `keywords`. Throws `type_error` if the arguments do not suit its
/// parameters, and also for an `out` or a `device`, since a value can be neither written to nor moved.
value call(const function& called, std::vector<value> given, std::span<const std::string> keywords = {});
/// The same by name. Throws `value_error` if there is no such function.
value call(std::string_view name, std::vector<value> given, std::span<const std::string> keywords = {});

/// One elementwise op. As in NumPy, an op on plain numbers gives an array with a type of its own.
any_array apply_op(detail::op operation, std::span<value> operands);

}  // namespace lazy::registry
