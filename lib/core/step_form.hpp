#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <lazy_array/dtype.hpp>

namespace lazy::detail {

/// The outline of a `step`: which kernel of codegen/skeletons it runs, and the generated functions that the kernel
/// calls. The node's inputs are, function by function, the leaves returned and then a value and a target for each
/// store.
struct step_form {
    /// A macro. Each value is another kernel.
    struct option {
        std::string name;
        std::int64_t value = 0;

        friend auto operator<=>(const option&, const option&) = default;
    };

    /// A struct of real members, and `NAME_lanes`, the same with vectors.
    struct record {
        std::string name;
        std::vector<type_id> members = {};

        friend auto operator<=>(const record&, const record&) = default;
    };

    /// An argument of a function, and the `parameter` node that each of its members is.
    struct argument {
        std::string record;
        std::vector<std::int64_t> parameters = {};

        friend auto operator<=>(const argument&, const argument&) = default;
    };

    /// Loads and stores take a position first, and with several lanes a count. A buffer is a plain pointer, and counts
    /// as one store.
    enum class role : std::uint8_t { load, store, function, buffer };

    struct function {
        role kind = role::function;
        std::string name;
        int lanes = 1;
        std::size_t stores = 0;
        /// Names of records. All but the first come back through pointers.
        std::vector<std::string> returns = {};
        std::vector<argument> takes = {};

        friend auto operator<=>(const function&, const function&) = default;
    };

    /// Throws `value_error` if there is none of that name.
    const record& find_record(std::string_view wanted) const;
    std::size_t leaves_returned(const function& declared) const;

    friend auto operator<=>(const step_form&, const step_form&) = default;

    std::string kernel;
    int lanes = 1;
    std::vector<option> options = {};
    /// The arguments `p.NAME`, which each launch gives values.
    std::vector<std::string> numbers = {};
    std::vector<record> records = {};
    std::vector<function> functions = {};
    /// Whether a position is three numbers: a matrix's row-major place in a stack, a row and a column.
    bool takes_matrices = false;
    /// If not 0, the work-items in a group, instead of the device's usual number.
    int group_size = 0;
};

/// The one lasting copy of `form`, so that forms compare by address.
const step_form* intern_form(const step_form& form);

}  // namespace lazy::detail
