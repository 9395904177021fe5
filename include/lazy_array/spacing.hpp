#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <lazy_array/creation.hpp>
#include <lazy_array/detail/common_type.hpp>

// Evenly spaced values whose ends may be arrays. They are index arithmetic, and take no memory.
namespace lazy {
namespace detail {

handle linspace_between(operand start, operand stop, std::int64_t count, bool endpoint, std::optional<dtype> type,
                        std::int64_t axis);
/// NumPy's `retstep`: NaN if there is no interval.
handle linspace_step(operand start, operand stop, std::int64_t count, bool endpoint);
handle logspace(operand start, operand stop, std::int64_t count, bool endpoint, operand base, std::optional<dtype> type,
                std::int64_t axis);
handle geomspace(operand start, operand stop, std::int64_t count, bool endpoint, std::optional<dtype> type,
                 std::int64_t axis);

}  // namespace detail

/// `linspace` between arrays, or an array and a number. The values run along a new axis. `R` chooses the type.
template <class R = void, detail::operand_like Start, detail::operand_like Stop>
requires detail::array_like<Start> || detail::array_like<Stop>
auto linspace(Start&& start, Stop&& stop, detail::integer count = 50, bool endpoint = true, std::int64_t axis = 0) {
    return detail::result_as<detail::chosen_t<R, detail::common_t<Start, Stop, double>>>(detail::linspace_between(
        std::forward<Start>(start), std::forward<Stop>(stop), count.value, endpoint, detail::named_type<R>(), axis));
}

/// `base` to the powers that `linspace` gives. Each of the three may be an array. `R` chooses the type.
template <class R = void, detail::operand_like Start, detail::operand_like Stop, detail::operand_like Base = double>
auto logspace(Start&& start, Stop&& stop, detail::integer count = 50, bool endpoint = true, Base&& base = 10.0,
              std::int64_t axis = 0) {
    using powers = lazy_array<detail::common_t<Start, Stop, double>>;
    return detail::result_as<detail::chosen_t<R, detail::common_t<powers, Base>>>(
        detail::logspace(std::forward<Start>(start), std::forward<Stop>(stop), count.value, endpoint,
                         std::forward<Base>(base), detail::named_type<R>(), axis));
}

/// Values from `start` to `stop` with a constant ratio. Either may be an array, whose check for zeros waits.
template <class R = void, detail::operand_like Start, detail::operand_like Stop>
auto geomspace(Start&& start, Stop&& stop, detail::integer count = 50, bool endpoint = true, std::int64_t axis = 0) {
    return detail::result_as<detail::chosen_t<R, detail::common_t<Start, Stop, lazy_array<double>>>>(detail::geomspace(
        std::forward<Start>(start), std::forward<Stop>(stop), count.value, endpoint, detail::named_type<R>(), axis));
}

}  // namespace lazy
