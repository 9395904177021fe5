#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "lib/registry/arguments.hpp"

// What a file of rows needs. docs/architecture.md shows how to add a function.
namespace lazy::registry {

using detail::handle, detail::operand, detail::optional_integer;
using std::int64_t;
using optional_array = std::optional<any_array>;
using optional_operand = std::optional<operand>;
using optional_type = std::optional<dtype>;

/// A function, or a lambda without captures, whose parameters are those of a signature in order. Destinations come
/// last, and may be left out. `arguments::read` lists the types that a parameter can have, and `outcome` those of the
/// result.
class implementation {
public:
    /// Only the pointer differs between functions of one type, so they share their conversions.
    template <class R, class... A>
    implementation(R (*typed)(A...))
        : typed_(reinterpret_cast<erased>(typed)), run_(run_as<R, A...>), arity_(sizeof...(A)) {}
    template <class Lambda, class = decltype(&Lambda::operator())>
    implementation(Lambda lambda) : implementation(+lambda) {}
    /// One that takes its arguments out by itself.
    implementation(outcome (*untyped)(arguments&))
        : typed_(reinterpret_cast<erased>(untyped)),
          run_([](erased self, arguments& given) { return reinterpret_cast<outcome (*)(arguments&)>(self)(given); }) {}

    outcome operator()(arguments& given) const { return run_(typed_, given); }
    std::optional<std::size_t> arity() const { return arity_; }

private:
    using erased = void (*)();
    template <class A>
    using taken_as = std::conditional_t<std::is_same_v<A, const value&>, A, std::remove_cvref_t<A>>;

    template <class R, class... A>
    static outcome run_as(erased typed, arguments& given) {
        return run_with(reinterpret_cast<R (*)(A...)>(typed), given, std::index_sequence_for<A...>{});
    }
    template <class R, class... A, std::size_t... Slot>
    static outcome run_with(R (*typed)(A...), arguments& given, std::index_sequence<Slot...> /*unused*/) {
        return typed(given.take<taken_as<A>>(Slot)...);
    }

    erased typed_;
    outcome (*run_)(erased, arguments&);
    std::optional<std::size_t> arity_;
};

/// Whether a call with these arguments can compile or wait, even if its arrays are cheap to build on. Where it cannot,
/// Python keeps its lock.
using wait_test = bool (*)(const arguments&);
inline bool may_wait(const arguments& /*given*/) { return true; }
inline bool never_waits(const arguments& /*given*/) { return false; }

/// All that is said of a function, once.
struct row {
    /// As signature.hpp describes.
    std::string_view signature;
    /// One or two sentences of Markdown, for the reference and for Python's `help`.
    std::string_view documentation;
    implementation body;
    wait_test waits = may_wait;
};

}  // namespace lazy::registry
