#include <fmt/format.h>

#include <lazy_array/loops.hpp>

#include "lib/core/leaves.hpp"
#include "lib/ops/conversion.hpp"

namespace lazy::detail {
namespace {

thread_local int open_loops = 0;

node_ref make_carried(int level, std::int64_t position, type_id type) {
    node_ref result = make_node(node_kind::carried, type, {});
    result->numbers = {level, position};
    result->open = open_loop(level);
    return result;
}

}  // namespace

loop_builder::loop_builder(std::vector<any_array> initial) : initial_(std::move(initial)), level_(open_loops) {
    if (level_ >= deepest_loop) throw value_error(fmt::format("loops nest at most {} deep", deepest_loop));
    std::int64_t position = 0;
    for (const any_array& part : initial_) {
        node_list leaves;
        for (const leaf each : leaves_of(part.dtype())) leaves.push_back(make_carried(level_, position++, each.type));
        state_.push_back(array_of(make_pack(part.dtype(), std::move(leaves))));
    }
    ++open_loops;
}

loop_builder::~loop_builder() { --open_loops; }

handle loop_builder::counter() const { return handle_of(make_carried(level_, -1, type_id::int32)); }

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
    std::vector<any_array> results;
    std::int64_t position = 0;
    for (const any_array& part : initial_) {
        node_list leaves;
        for (const leaf each : leaves_of(part.dtype())) {
            leaves.push_back(make_broadcasting("loop", node_kind::loop, each.type, inputs));
            leaves.back()->numbers = {level_, position++};
            leaves.back()->open &= ~open_loop(level_);
        }
        results.push_back(array_of(make_pack(part.dtype(), std::move(leaves))));
    }
    return results;
}

}  // namespace lazy::detail
