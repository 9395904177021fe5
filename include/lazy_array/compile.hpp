#pragma once

#include <lazy_array/detail/compiling.hpp>

namespace lazy {

/// A function from `compile`. Copies share the function and its traces, and threads may call one at the same time.
template <class F>
class compiled {
    template <class... A>
    using result_of =
        std::remove_cvref_t<std::invoke_result_t<F&, decltype(detail::passed<A>::as_is(std::declval<A&>()))...>>;

public:
    explicit compiled(F function, std::source_location where = LAZY_ARRAY_CALLER)
        : function_(std::make_shared<F>(std::move(function))), traces_(detail::make_trace_cache(where)) {}

    /// As calling the function, and then `eval` of the arrays that it has changed or returns.
    template <class... A>
    auto operator()(A&&... arguments) const {
        using result = result_of<std::remove_reference_t<A>...>;
        detail::result_list results;
        run(1, false, results, arguments...);
        if constexpr (!std::is_void_v<result>) {
            std::span<detail::handle> rest(results);
            return detail::returned<result>::take(rest);
        }
    }

    /// As `rounds` calls with the same arguments. What they return is dropped.
    template <class... A>
    void repeat(std::int64_t rounds, A&&... arguments) const {
        detail::result_list results;
        run(detail::checked_rounds("repeat", rounds), false, results, arguments...);
    }

    /// Calls the function until the one element that it returns is true, at most `limit` times, and gives the number of
    /// calls. It waits for each.
    template <class... A>
    std::int64_t repeat_until(std::int64_t limit, A&&... arguments) const {
        static_assert(detail::array_like<result_of<std::remove_reference_t<A>...>>,
                      "repeat_until needs a function that returns an array of one element");
        detail::result_list results;
        return run(detail::checked_rounds("repeat_until", limit), true, results, arguments...);
    }

private:
    template <class... A>
    std::int64_t run(std::int64_t rounds, bool stops_when_true, detail::result_list& results, A&... arguments) const {
        const auto call = [this](auto&&... given) {
            using result = result_of<A...>;
            detail::result_list arrays;
            if constexpr (std::is_void_v<result>) {
                (*function_)(std::forward<decltype(given)>(given)...);
            } else {
                detail::returned<result>::list((*function_)(std::forward<decltype(given)>(given)...), arrays);
            }
            return arrays;
        };
        if (detail::is_compiling()) {
            for (std::int64_t round = 1; round <= rounds; ++round) {
                results = call(detail::passed<A>::as_is(arguments)...);
                if (stops_when_true && detail::is_true(results[0])) return round;
            }
            return rounds;
        }
        auto trace = [&](detail::function_tracer& tracer) {
            const auto finish = [&](auto&&... given) {
                tracer.take_results(call(std::forward<decltype(given)>(given)...));
            };
            detail::with_stand_ins(tracer, finish, arguments...);
        };
        // Its address stands for the arguments' types.
        static char types;
        detail::call_request request{.identities = {&types}, .rounds = rounds, .stops_when_true = stops_when_true};
        (detail::passed<A>::list(arguments, request), ...);
        const auto call_trace = [](void* context, detail::function_tracer& tracer) {
            (*static_cast<decltype(trace)*>(context))(tracer);
        };
        return detail::call_compiled(*traces_, request, call_trace, &trace, results);
    }

    std::shared_ptr<F> function_;
    std::shared_ptr<detail::trace_cache> traces_;
};

/// Traces `function` at its first call, and from then on runs its kernels with no cost for each operation. It may write
/// to its array arguments and return arrays. Numbers that it takes as `auto` are parameters; what it captures is fixed.
template <class F>
compiled<F> compile(F function, std::source_location where = LAZY_ARRAY_CALLER) {
    return compiled<F>(std::move(function), where);
}

}  // namespace lazy
