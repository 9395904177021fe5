#pragma once

#include <set>
#include <string>
#include <string_view>

#include "lib/plan/plan.hpp"

namespace lazy::detail {

std::string_view reason_text(store_reason reason);
std::string_view placement_text(update_placement how);

/// The nodes that a step computes, inputs first: its results, down to what is in memory. A step that stores no node is
/// a write, which is the last one. `is_stored` gains the step's outputs.
std::vector<int> nodes_of(const plan_step& step, const flat_graph& graph, std::vector<bool>& is_stored);
std::vector<const origin*> origins_of(std::span<const int> nodes, const flat_graph& graph);

/// Plans in words, for `explain`: a line of totals, and then each kernel.
class plan_description {
public:
    plan_description(const device_traits& device, bool with_source) : device_(device), with_source_(with_source) {}

    void add(const plan& planned, const flat_graph& graph);
    /// Each line that is not empty starts with `indent`.
    std::string text(std::string_view indent) const;

private:
    device_traits device_;
    bool with_source_;
    std::string text_;
    int kernels_ = 0;
    std::int64_t moved_ = 0;
    /// A kernel that runs again has its source shown once.
    std::set<std::string> shown_;
};

}  // namespace lazy::detail
