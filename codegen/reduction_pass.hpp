#pragma once

#include <string>
#include <vector>

#include "codegen/scope.hpp"

namespace lazy::detail {

/// One sweep over the reduced loops: the reductions that need no result of one another, and the stores of elements.
/// Its reductions share one state struct, `state<number>`.
class reduction_pass {
public:
    /// A kernel's passes in order. The last has no reductions if its stores need every result.
    static std::vector<reduction_pass> split(kernel_context& kernel);

    bool reduces() const { return !reductions_.empty(); }
    bool is_ordered() const;
    /// The values that each iteration computes: the elements of the reductions, and what is stored.
    std::vector<int> targets() const;
    const std::vector<const store*>& stores() const { return stores_; }

    /// The state's type, and the functions on it that the kernel's template calls.
    std::string definitions() const;
    /// The statement that adds this iteration's elements to the state `sum`.
    std::string step(const scope& body) const;
    /// Names the results of this pass as the members of `state`.
    void bind_results(scope& target, const std::string& state) const;

private:
    reduction_pass(kernel_context& kernel, int number) : kernel_(&kernel), number_(number) {}

    enum class function { identity, step, merge };
    std::string function_body(function which, int lanes) const;
    /// `pattern` once for each member of the state, with $T as its type, {0} as its name, and {1} as what turns
    /// one lane of it into a scalar.
    std::string for_members(std::string_view pattern, int lanes) const;
    std::vector<int> elements() const;

    kernel_context* kernel_;
    int number_;
    std::vector<int> reductions_;
    /// The type of each member of the state, reduction by reduction.
    std::vector<type_id> members_;
    std::vector<const store*> stores_;
};

/// Whether a store is made for each element, rather than once for each result.
bool stores_elements(const kernel_context& kernel, const store& target);

}  // namespace lazy::detail
