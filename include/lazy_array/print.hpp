#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

#if __has_include(<fmt/base.h>)
#include <fmt/base.h>
#else
#include <fmt/core.h>
#endif

#include <lazy_array/array.hpp>

namespace lazy {

/// NumPy's print options.
struct print_options {
    detail::designated_only tag = {};
    /// The most digits after the point.
    int precision = 8;
    /// An array of more elements is summarised.
    std::int64_t threshold = 1000;
    /// The elements that a summary shows at each end of each axis.
    int edgeitems = 3;
    int linewidth = 75;
    /// Keeps small numbers out of scientific notation.
    bool suppress = false;
};

namespace detail {

/// `specification`, unless it is empty, is fmt's for each number.
std::string to_text(const handle& array, const print_options& options, std::string_view specification);
std::ostream& print(std::ostream& stream, const handle& array);

/// The base of the formatters. It needs only fmt's smallest header.
struct text_formatter {
    template <class Context>
    constexpr auto parse(Context& context) {
        return context.begin();
    }

    template <class Context>
    static auto write(std::string_view text, Context& context) {
        auto output = context.out();
        for (const char letter : text) *output++ = letter;
        return output;
    }
};

}  // namespace detail

/// Runs what is pending and gives the text that NumPy's `print` would, in any locale.
inline std::string to_string(const detail::handle& array, const print_options& options = {}) {
    return detail::to_text(array, options, {});
}

/// Writes `to_string(array)`.
template <class T>
std::ostream& operator<<(std::ostream& stream, const lazy_array<T>& array) {
    return detail::print(stream, array);
}

}  // namespace lazy

/// `{}` prints an array as NumPy does. A specification, as in `{:.3f}`, applies to each number.
template <lazy::detail::array_like A>
struct fmt::formatter<A, char> : lazy::detail::text_formatter {
    template <class Context>
    constexpr auto parse(Context& context) {
        auto end = context.begin();
        while (end != context.end() && *end != '}') ++end;
        specification_ = std::string_view(context.begin(), end);
        return end;
    }

    template <class Context>
    auto format(const A& array, Context& context) const {
        return write(lazy::detail::to_text(array, {}, specification_), context);
    }

private:
    std::string_view specification_;
};

template <>
struct fmt::formatter<lazy::dtype> : lazy::detail::text_formatter {
    template <class Context>
    auto format(lazy::dtype type, Context& context) const {
        return write(type.name(), context);
    }
};

template <>
struct fmt::formatter<lazy::shape> : lazy::detail::text_formatter {
    template <class Context>
    auto format(const lazy::shape& extents, Context& context) const {
        return write(lazy::to_string(extents), context);
    }
};
