#include <fmt/format.h>

#include <lazy_array/loops.hpp>

#include "lib/core/leaves.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/tracing.hpp"
#include "lib/trace/loops.hpp"

namespace lazy::detail {

loop_builder::loop_builder(std::vector<any_array> initial) : trace_scope(purpose::loop), initial_(std::move(initial)) {
    if (level() >= deepest_loop) throw value_error(fmt::format("loops nest at most {} deep", deepest_loop));
    std::int64_t position = 0;
    for (const any_array& part : initial_) {
        node_list leaves;
        for (const leaf each : leaves_of(part.dtype())) leaves.push_back(make_carried(level(), position++, each.type));
        state_.push_back(array_of(make_pack(part.dtype(), std::move(leaves))));
    }
}

handle loop_builder::counter() const { return handle_of(make_carried(level(), -1, type_id::int32)); }

std::vector<any_array> loop_builder::finish(handle condition, std::span<const any_array> next) const {
    node_list inputs{convert(node_of(std::move(condition)), type_id::bool_)};
    for (const any_array& part : initial_) inputs.append(leaves_of(node_of(part)));
    for (std::size_t i = 0; i < next.size(); ++i) {
        const dtype type = initial_[i].dtype();
        if (!casts_within_kind(component_type(next[i].dtype()).id(), component_type(type).id())) {
            throw type_error(fmt::format("loop: part {} of the state starts as {}, but the body gives {}", i + 1,
                                         type.name(), next[i].dtype().name()));
        }
        inputs.append(leaves_of(convert(node_of(next[i]), type)));
    }
    inputs = reductions_as_loops(checked_body(inputs, open_loop(level())), open_loop(level()), loop_depth());
    std::vector<any_array> results;
    std::int64_t position = 0;
    for (const any_array& part : initial_) {
        node_list leaves;
        while (leaves.size() < leaves_of(part.dtype()).size()) leaves.push_back(make_loop(level(), position++, inputs));
        results.push_back(array_of(make_pack(part.dtype(), std::move(leaves))));
    }
    return results;
}

}  // namespace lazy::detail
