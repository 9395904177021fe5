#include "lib/ops/reducers.hpp"

#include <lazy_array/elementwise.hpp>

#include "lib/ops/handles.hpp"

namespace lazy::detail {
namespace {

any_array parameter(std::size_t position, type_id type) { return array_of(make_parameter(position, type)); }

}  // namespace

reducer moments_reducer(type_id type, bool masked) {
    const any_array one = array_of(make_literal(1, type));
    const any_array count = parameter(0, type);
    const any_array mean = parameter(1, type);
    const any_array squares = parameter(2, type);
    reducer functions{node_list(3, make_literal(0, type)), {}, {}};
    {
        // The weight only steers the running mean, so a fast reciprocal costs no accuracy that shows.
        const fast_math quick;
        const any_array x = masked ? where(parameter(4, type_id::bool_), parameter(3, type), mean) : parameter(3, type);
        const any_array next_count = count + (masked ? parameter(4, type_id::bool_).astype(type) : one);
        const any_array deviation = x - mean;
        const any_array next_mean = mean + deviation * reciprocal(masked ? maximum(next_count, one) : next_count);
        functions.step = {node_of(next_count), node_of(next_mean), node_of(squares + deviation * (x - next_mean))};
    }
    const fast_math exact(false);
    const any_array total = count + parameter(3, type);
    const any_array gap = parameter(4, type) - mean;
    const any_array shift = gap * (parameter(3, type) / maximum(total, one));
    functions.merge = {node_of(total), node_of(mean + shift),
                       node_of(squares + parameter(5, type) + gap * count * shift)};
    return functions;
}

reducer extreme_reducer(op extreme, type_id type, type_id position_type, bool in_order) {
    const any_array best = parameter(0, type);
    const any_array best_at = parameter(1, position_type);
    const any_array other = parameter(2, type);
    const any_array other_at = parameter(3, position_type);
    const auto choose = [&](const any_array& takes_other) {
        return node_list{node_of(where(takes_other, other, best)), node_of(where(takes_other, other_at, best_at))};
    };
    // This is also true if either is NaN.
    const any_array is_better = !(extreme == op::minimum ? other >= best : other <= best);
    const any_array is_earlier = other_at < best_at;
    const any_array replaces = is_floating(type) ? is_better && best == best : is_better;
    const any_array ties = is_floating(type) ? other == best || (other != other && best != best) : other == best;
    const node_list merge = choose(replaces || (ties && is_earlier));
    // The identity wins only if every element equals it, and then position 0 is right.
    return {{make_literal(identity_of(extreme, type), type), make_literal(0, position_type)},
            in_order ? choose(replaces) : merge,
            merge};
}

}  // namespace lazy::detail
