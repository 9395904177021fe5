#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string_view>
#include <type_traits>

#include <lazy_array/detail/handle.hpp>

// The host objects whose elements `from_host` and `borrow` can find. Having `data()` and `size()` is not enough: a
// block of a matrix has both, and its elements do not follow one another.
namespace lazy::detail {

template <class P>
concept element_pointer = std::is_pointer_v<P> && element<std::remove_cv_t<std::remove_pointer_t<P>>>;

/// Eigen's matrices, arrays, maps and blocks.
template <class M>
concept strided_matrix = requires(M& matrix) {
    { matrix.data() } -> element_pointer;
    { matrix.rows() * matrix.rowStride() + matrix.cols() * matrix.colStride() } -> std::integral;
    bool(M::IsVectorAtCompileTime);
};

template <class M>
concept has_data_handle = requires(M& span) {
    { *span.data_handle() } -> std::same_as<typename M::reference>;
};

/// `std::mdspan`, and classes with the same `rank`, `extent` and `stride` but `data()`.
template <class M>
concept strided_span = requires(M& span) {
    { span.extent(span.rank()) * span.stride(span.rank()) } -> std::integral;
    requires has_data_handle<M> || element_pointer<decltype(span.data())>;
};

template <class R>
concept host_range = requires(R& range) {
    { std::begin(range) } -> std::contiguous_iterator;
    { std::data(range) } -> element_pointer;
    std::size(range);
};

template <class R>
concept host_memory = strided_matrix<R> || strided_span<R> || host_range<R>;

/// Where a host object's elements are. The strides count elements.
struct host_layout {
    shape extents;
    shape strides;
};

template <host_memory R>
auto* first_element(R& object) {
    if constexpr (has_data_handle<R>) {
        return object.data_handle();
    } else if constexpr (strided_matrix<R> || strided_span<R>) {
        return object.data();
    } else {
        return std::data(object);
    }
}

template <class R>
using host_element_t = std::remove_pointer_t<decltype(first_element(std::declval<R&>()))>;

template <host_memory R>
host_layout layout_of(R& object) {
    if constexpr (strided_matrix<R>) {
        if (!R::IsVectorAtCompileTime)
            return {{object.rows(), object.cols()}, {object.rowStride(), object.colStride()}};
        return {object.rows() * object.cols(), object.rows() == 1 ? object.colStride() : object.rowStride()};
    } else if constexpr (strided_span<R>) {
        host_layout layout;
        for (std::size_t axis = 0; axis < static_cast<std::size_t>(object.rank()); ++axis) {
            layout.extents.push_back(static_cast<std::int64_t>(object.extent(axis)));
            layout.strides.push_back(static_cast<std::int64_t>(object.stride(axis)));
        }
        return layout;
    } else {
        return {std::size(object), 1};
    }
}

/// The shape and order that a caller asks for; without extents, the object's own.
struct wanted_layout {
    std::optional<shape> extents;
    order sequence = order::row_major;
};

/// Each throws `shape_error` unless an array of these extents can be shown as the host object that is asked for.
void require_rank(std::string_view name, const shape& extents, std::size_t least, std::size_t most);
void require_row_major(std::string_view name, const host_layout& shown, const shape& extents);

handle copy_from_host(const void* first, dtype type, const host_layout& given, const wanted_layout& wanted);
handle borrow_from_host(const void* first, bool writable, dtype type, const host_layout& given,
                        const wanted_layout& wanted);

}  // namespace lazy::detail
