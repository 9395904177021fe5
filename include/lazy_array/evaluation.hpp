#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <lazy_array/array.hpp>

namespace lazy {

/// How much `explain` tells.
struct explain_options {
    detail::designated_only tag = {};
    /// Also give each kernel's OpenCL C.
    bool source = false;
    /// Give a drawing of the graph, its kernels and its cuts instead, in Graphviz's DOT language. It has no source.
    bool dot = false;
};

namespace detail {

void eval(std::span<const handle* const> arrays);
std::string explain(std::span<const handle* const> arrays, const explain_options& options);
/// An array with a type and a shape but no memory, which can be explained but not evaluated.
any_array stand_in(dtype type, const shape& extents);

template <class R>
concept array_range = requires(const R& range) {
    { *range.begin() } -> array_like;
};

template <array_range R>
std::vector<const handle*> addresses_of(const R& arrays) {
    std::vector<const handle*> addresses;
    addresses.reserve(arrays.size());
    for (const handle& array : arrays) addresses.push_back(&array);
    return addresses;
}

}  // namespace detail

/// Plans the arrays together, so that they share kernels, and queues the work. Does not wait for it.
template <detail::array_like... A>
void eval(detail::located<const detail::handle&> first, const A&... rest) {
    const detail::call_site site(first.where);
    const std::array<const detail::handle*, 1 + sizeof...(A)> addresses{&first.value, &rest...};
    detail::eval(addresses);
}
inline void eval() {}
template <detail::array_range R>
void eval(const R& arrays, std::source_location where = LAZY_ARRAY_CALLER) {
    const detail::call_site site(where);
    detail::eval(detail::addresses_of(arrays));
}

/// Waits until all queued work is done, on every device.
void synchronize();

/// What `eval` would do: the kernels, the bytes that each moves, and why anything else is stored. Runs nothing.
template <detail::array_like... A>
std::string explain(const A&... arrays) {
    const std::array<const detail::handle*, sizeof...(A)> addresses{&arrays...};
    return detail::explain(addresses, {});
}
inline std::string explain(const detail::handle& array, const explain_options& options) {
    return detail::explain(std::array{&array}, options);
}
template <detail::array_range R>
std::string explain(const R& arrays, const explain_options& options = {}) {
    return detail::explain(detail::addresses_of(arrays), options);
}

/// Counters for the whole process.
struct statistics {
    /// Kernels built from source.
    std::int64_t kernels_compiled = 0;
    /// Kernels taken from the disk cache.
    std::int64_t kernels_loaded = 0;
    std::int64_t kernels_launched = 0;
    /// Device memory that arrays hold now.
    std::int64_t bytes_in_use = 0;
    /// The most that `bytes_in_use` has been since the start or since `reset_peak_bytes`.
    std::int64_t peak_bytes = 0;
    /// Device memory kept for reuse.
    std::int64_t bytes_pooled = 0;
    /// Evaluations whose plan had to be made rather than looked up.
    std::int64_t plans_made = 0;
    /// Evaluations that the host ran in place of kernels.
    std::int64_t host_evaluations = 0;
};

/// The counters as they stand.
statistics stats();
/// Lowers `peak_bytes` to `bytes_in_use`.
void reset_peak_bytes();

}  // namespace lazy
