#pragma once

#include <string>
#include <string_view>

#include "lib/plan/plan.hpp"

namespace lazy::detail {

/// Plans in Graphviz's DOT language, for `explain`: each kernel is a frame around its operations, and each array in
/// memory a box.
class plan_drawing {
public:
    explicit plan_drawing(const device_traits& device) : device_(device) {}

    void add(const plan& planned, const flat_graph& graph);
    /// A sheet of words beside the kernels.
    void add_note(std::string_view words);
    std::string text() const;

private:
    /// Gives the number of the new shape.
    int add_shape(std::string_view label, std::string_view look);
    void add_arrow(int from, int to);

    device_traits device_;
    std::string shapes_;
    std::string arrows_;
    int shape_count_ = 0;
    int kernels_ = 0;
};

}  // namespace lazy::detail
