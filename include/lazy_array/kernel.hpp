#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include <lazy_array/array.hpp>

namespace lazy {

/// The work-items of a launch, in up to three dimensions: `{n}`, `{.global = {w, h}, .local = {16, 16}}`.
struct launch_range {
    shape global;
    /// Left to the driver if empty.
    shape local = {};
};

/// The argument for a `local` pointer.
struct local_memory {
    std::size_t bytes;
};

namespace detail {

struct kernel_argument {
    template <class A>
    explicit kernel_argument(A&& value) {  // NOLINT(bugprone-forwarding-reference-overload)
        if constexpr (array_like<A>) {
            array = &value;
            is_writable = std::is_lvalue_reference_v<A> && !std::is_const_v<std::remove_reference_t<A>>;
        } else if constexpr (std::is_same_v<std::remove_cvref_t<A>, local_memory>) {
            size = value.bytes;
        } else {
            static_assert(element<std::remove_cvref_t<A>>, "a kernel takes arrays, elements and local_memory");
            bytes = &value;
            size = sizeof value;
        }
    }

    const handle* array = nullptr;
    bool is_writable = false;
    const void* bytes = nullptr;
    std::size_t size = 0;
};

}  // namespace detail

/// A whole kernel in OpenCL C, compiled at its first launch on each device and kept in the disk cache.
class kernel {
public:
    kernel(std::string_view source, std::string_view name);

    /// Queues the kernel. An array becomes a `global` pointer to its row-major elements; the kernel may write to a
    /// non-const lvalue, which first gets memory of its own, and must not write to any other. A scalar is passed
    /// as its C++ type. Nothing checks that the kernel stays inside its arrays.
    template <class... A>
    void operator()(const launch_range& range, A&&... arguments) const {
        launch(range, std::array<detail::kernel_argument, sizeof...(A)>{
                          detail::kernel_argument(std::forward<A>(arguments))...});
    }

    /// The same for a caller that puts its arguments together at run time.
    void launch(const launch_range& range, std::span<const detail::kernel_argument> arguments) const;

private:
    struct state;
    std::shared_ptr<state> state_;
};

}  // namespace lazy
