#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <lazy_array/dtype.hpp>

namespace lazy::detail {

/// What the generated half of an algorithm's kernel offers to its hand-written half in codegen/skeletons.
/// A graph holds it as text, one declaration a line:
///
///     kernel NAME LANES
///     option NAME VALUE               a macro
///     number NAME                     the argument `p.NAME`
///     record NAME TYPE...             a struct, and NAME_lanes, the same with vectors
///     load|store|function NAME LANES STORES, or buffer NAME 1 1
///     returns RECORD                  belongs to the function above; all but the first come back through pointers
///     takes RECORD PARAMETER...       an argument of it, and the parameter that each member is
///
/// The node's inputs are, function by function, the leaves returned and then a value and a target for each store.
struct skeleton_form {
    struct record {
        std::string_view name;
        std::vector<type_id> members;
    };
    struct operand {
        std::string_view record;
        std::vector<std::int64_t> parameters;
    };
    struct function {
        /// Loads and stores take a position first, and with several lanes a count. A buffer is a plain pointer.
        std::string_view role;
        std::string_view name;
        int lanes = 1;
        std::size_t stores = 0;
        std::size_t returned_leaves = 0;
        std::vector<std::string_view> returns = {};
        std::vector<operand> takes = {};
    };

    /// The views point into `text`.
    static skeleton_form parse(std::string_view text);
    const record& find_record(std::string_view wanted) const;

    std::string_view name;
    int lanes = 1;
    std::vector<std::pair<std::string_view, std::string_view>> options;
    std::vector<std::string_view> numbers;
    std::vector<record> records;
    std::vector<function> functions;
};

}  // namespace lazy::detail
