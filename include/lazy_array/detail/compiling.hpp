#pragma once

#include <cstdint>
#include <memory>
#include <source_location>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <lazy_array/detail/traced_number.hpp>
#include <lazy_array/random.hpp>

// How `compile` passes its arguments and results to the untyped core, and back.
namespace lazy::detail {

using result_list = small_vector<handle, 2>;

/// What the core gives the code that calls a function on stand-ins.
class function_tracer {
public:
    /// Makes `blank`, which must not move, the next array among the arguments.
    virtual void place_next(handle& blank) = 0;
    virtual scalar next_number() = 0;
    /// Call it while the stand-ins live.
    virtual void take_results(result_list results) = 0;

protected:
    ~function_tracer() = default;
};

struct call_request {
    small_vector<handle*, 6> arrays = {};
    small_vector<scalar, 8> numbers = {};
    /// Whatever else must be the same for a trace to serve again.
    small_vector<const void*, 2> identities = {};
    std::int64_t rounds = 1;
    bool stops_when_true = false;
};

class trace_cache;
std::shared_ptr<trace_cache> make_trace_cache(std::source_location where);
/// Gives the number of rounds that have run, and leaves the last one's results. `trace` gets `context`.
std::int64_t call_compiled(trace_cache& traces, const call_request& request, void (*trace)(void*, function_tracer&),
                           void* context, result_list& results);
/// Whether this thread is tracing a function, of which a compiled one simply becomes a part.
bool is_compiling() noexcept;
/// Throws `value_error` if it is negative.
std::int64_t checked_rounds(const char* name, std::int64_t rounds);

inline bool is_true(handle condition) { return static_cast<bool>(any_array(unchecked, std::move(condition))); }

/// How one argument, of the type `A` with its `const`, gets to the function.
template <class A>
struct passed {
    static_assert(std::is_void_v<A>,
                  "a compiled function takes arrays, real numbers and random generators; capture anything else");
};

template <array_like A>
struct passed<A> {
    using array = lazy_array<element_t<A>>;
    using type = std::conditional_t<std::is_const_v<A>, const array, array>;

    static void list(A& given, call_request& request) { request.arrays.push_back(const_cast<array*>(&as_is(given))); }
    static type& as_is(A& given) { return given; }

    passed(A& /*given*/, function_tracer& tracer) { tracer.place_next(value); }
    type& get() { return value; }

    array value{unchecked, handle(nullptr)};
};

template <class A>
requires call_numbers::number_like<std::remove_const_t<A>>
struct passed<A> {
    using type = call_numbers::number<element_t<A>>;

    static void list(A& given, call_request& request) { request.numbers.push_back(call_numbers::scalar_of(given)); }
    static type as_is(A& given) { return given; }

    passed(A& /*given*/, function_tracer& tracer) : value(unchecked, tracer.next_number()) {}
    type get() { return value; }

    type value;
};

template <class A>
requires std::is_same_v<std::remove_const_t<A>, random::generator>
struct passed<A> {
    static void list(A& given, call_request& request) { request.identities.push_back(&given); }
    static A& as_is(A& given) { return given; }

    passed(A& given, function_tracer& /*tracer*/) : value(&given) {}
    A& get() { return *value; }

    A* value;
};

/// Holds the stand-ins in place, and makes them in order.
template <class Function>
void with_stand_ins(function_tracer& /*tracer*/, const Function& function) {
    function();
}
template <class Function, class First, class... Rest>
void with_stand_ins(function_tracer& tracer, const Function& function, First& first, Rest&... rest) {
    passed<First> own(first, tracer);
    const auto bound = [&](auto&&... later) { function(own.get(), std::forward<decltype(later)>(later)...); };
    with_stand_ins(tracer, bound, rest...);
}

/// How what the function returns, as `R`, gets to the caller, as `type`.
template <class R>
struct returned {
    static_assert(std::is_void_v<R>,
                  "a compiled function returns nothing, an array, or a tuple, pair or vector of arrays");
    using type = void;
};

template <array_like R>
struct returned<R> {
    using type = lazy_array<element_t<R>>;

    static void list(const R& value, result_list& arrays) { arrays.push_back(value); }
    static type take(std::span<handle>& arrays) {
        return {unchecked, std::move(std::exchange(arrays, arrays.subspan(1)).front())};
    }
};

template <array_like R>
struct returned<std::vector<R>> {
    using type = std::vector<typename returned<R>::type>;

    static void list(const std::vector<R>& values, result_list& arrays) { arrays.append(values); }
    static type take(std::span<handle>& arrays) {
        type values;
        while (!arrays.empty()) values.push_back(returned<R>::take(arrays));
        return values;
    }
};

template <template <class...> class Tuple, class... R>
struct returned_together {
    using type = Tuple<lazy_array<element_t<R>>...>;

    static void list(const Tuple<R...>& values, result_list& arrays) {
        std::apply([&](const auto&... each) { (arrays.push_back(each), ...); }, values);
    }
    static type take(std::span<handle>& arrays) { return type{returned<lazy_array<element_t<R>>>::take(arrays)...}; }
};
template <array_like... R>
struct returned<std::tuple<R...>> : returned_together<std::tuple, R...> {};
template <array_like A, array_like B>
struct returned<std::pair<A, B>> : returned_together<std::pair, A, B> {};

}  // namespace lazy::detail
