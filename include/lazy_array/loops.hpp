#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <lazy_array/detail/tracing.hpp>

// Loops that stay loops in the kernel, run separately for each element. Their functions are traced once. The state
// is one value or a std::tuple of values, and keeps the types that it starts with. They nest up to four deep.
namespace lazy {
namespace detail {

/// A loop while its functions are being traced.
class loop_builder : trace_scope {
public:
    explicit loop_builder(std::vector<any_array> initial);

    /// How many rounds have been done, as an int32.
    handle counter() const;
    const std::vector<any_array>& state() const { return state_; }
    /// The final state.
    std::vector<any_array> finish(handle condition, std::span<const any_array> next) const;

private:
    int level() const { return loop_depth() - 1; }

    std::vector<any_array> initial_;
    std::vector<any_array> state_;
};

/// `condition` and `body` take the counter and then the parts of the state.
template <class State, class Condition, class Body>
auto run_loop(const State& initial, const Condition& condition, const Body& body) {
    const auto start = as_arrays(initial);
    const loop_builder loop(untyped_parts(start));
    const auto arguments =
        std::tuple_cat(std::tuple{as_traced<std::int32_t>(loop.counter())}, typed_like<traced>(start, loop.state()));
    const auto next = as_arrays(std::apply(body, arguments));
    static_assert(std::tuple_size_v<decltype(next)> == std::tuple_size_v<decltype(start)>,
                  "a loop's body returns its whole state");
    auto final_state =
        typed_like<traced>(start, loop.finish(as_array(std::apply(condition, arguments)), untyped_parts(next)));
    if constexpr (operand_like<State>) {
        return std::get<0>(std::move(final_state));
    } else {
        return final_state;
    }
}

}  // namespace detail

/// `for (int i = 0; i < count; ++i) state = body(i, state...)`, giving the final state. `count` may be an array.
template <detail::operand_like Count, class State, class Body>
auto for_loop(const Count& count, const State& initial, const Body& body) {
    return detail::run_loop(
        initial, [&](const auto& i, const auto&... /*unused*/) { return i < count; }, body);
}
/// The same for each `i` from `start` up to `stop`, either of which may be an array.
template <detail::operand_like Start, detail::operand_like Stop, class State, class Body>
auto for_loop(const Start& start, const Stop& stop, const State& initial, const Body& body) {
    return detail::run_loop(
        initial, [&](const auto& round, const auto&... /*unused*/) { return round + start < stop; },
        [&](const auto& round, const auto&... state) { return body(round + start, state...); });
}

/// `while (condition(state...)) state = body(state...)`, giving the final state. Nothing stops an endless loop.
template <class State, class Condition, class Body>
auto while_loop(const State& initial, const Condition& condition, const Body& body) {
    return detail::run_loop(
        initial, [&](const auto& /*unused*/, const auto&... state) { return condition(state...); },
        [&](const auto& /*unused*/, const auto&... state) { return body(state...); });
}

}  // namespace lazy
