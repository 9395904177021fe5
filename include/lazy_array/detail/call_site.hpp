#pragma once

#include <concepts>
#include <source_location>
#include <type_traits>
#include <utility>

// As a default argument, the line of the call. The library's own calls name none, so that a message blames the user's.
#ifdef LAZY_ARRAY_INTERNAL
#define LAZY_ARRAY_CALLER std::source_location()
#else
#define LAZY_ARRAY_CALLER std::source_location::current()
#endif

namespace lazy::detail {

/// While it lives, messages about this thread's evaluations name this line, unless that is 0.
class call_site {
public:
    explicit call_site(std::source_location where) noexcept;
    call_site(const call_site&) = delete;
    call_site& operator=(const call_site&) = delete;
    ~call_site();

private:
    std::source_location outer_;
};

/// A first argument that brings the line of its call, for functions that end in a parameter pack.
template <class T>
struct located {
    template <std::convertible_to<T> Given>
    requires(!std::is_reference_v<T> || std::derived_from<std::remove_cvref_t<Given>, std::remove_cvref_t<T>>)
        // NOLINTNEXTLINE(bugprone-forwarding-reference-overload)
        located(Given&& given, std::source_location caller = LAZY_ARRAY_CALLER)
        : value(static_cast<T>(std::forward<Given>(given))), where(caller) {}

    T value;
    std::source_location where;
};

}  // namespace lazy::detail
