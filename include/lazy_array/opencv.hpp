#pragma once

// Arrays to and from OpenCV's `Mat`. Several channels are a last axis.
#include <climits>

#include <opencv2/core.hpp>

#include <lazy_array/memory.hpp>

namespace lazy {
namespace detail {

/// By OpenCV's number for a depth, from `CV_8U` to `CV_16F`.
inline constexpr type_id mat_depths[] = {type_id::uint8, type_id::int8,    type_id::uint16,  type_id::int16,
                                         type_id::int32, type_id::float32, type_id::float64, type_id::float16};

inline int depth_for(dtype type) {
    for (int depth = 0; depth < std::ssize(mat_depths); ++depth) {
        if (mat_depths[depth] == type) return depth;
    }
    throw type_error("mat_view: a Mat cannot hold " + type.name() + "; convert the array with astype");
}

template <class T>
dtype type_in(const cv::Mat& mat) {
    if (mat.depth() >= std::ssize(mat_depths)) throw type_error("no array holds the elements of this Mat");
    if constexpr (element<T>) require_dtype(no_elements(mat_depths[mat.depth()]), dtype::of<T>());
    return mat_depths[mat.depth()];
}

inline host_layout layout_in(const cv::Mat& mat) {
    if (mat.dims == 0) return {{0, 0}, {1, 1}};
    host_layout layout;
    for (int axis = 0; axis < mat.dims; ++axis) {
        layout.extents.push_back(mat.size[axis]);
        layout.strides.push_back(static_cast<std::int64_t>(mat.step1(axis)));
    }
    if (mat.channels() > 1) {
        layout.extents.push_back(mat.channels());
        layout.strides.push_back(1);
    }
    return layout;
}

}  // namespace detail

/// A copy of a `Mat`, or of a region of one. With `T`, throws `type_error` unless that is its type.
template <class T = detail::dynamic>
lazy_array<T> from_host(const cv::Mat& mat) {
    return {detail::unchecked, detail::copy_from_host(mat.data, detail::type_in<T>(mat), detail::layout_in(mat), {})};
}
/// An array over its memory, under the rules of `borrow`. Writes reach it unless it is const.
template <class T = detail::dynamic, class M>
requires std::derived_from<std::remove_const_t<M>, cv::Mat> lazy_array<T> borrow(M& mat) {
    return {detail::unchecked, detail::borrow_from_host(mat.data, !std::is_const_v<M>, detail::type_in<T>(mat),
                                                        detail::layout_in(mat), {})};
}

/// An array of shape (rows, columns) or (rows, columns, channels) as a `Mat` while this lives; without a copy on a CPU
/// device. It follows the rules of the `host_view` that it holds. A `Mat` does not know that it is const, so nothing
/// may write to the view of a const array, or keep a `Mat` that was copied from a view.
template <class T>
class mat_view : public cv::Mat {
public:
    template <detail::array_like A>
    explicit mat_view(A&& array)  // NOLINT(bugprone-forwarding-reference-overload)
        : mat_view(host_view<T>(as_image(array))) {}

private:
    template <class A>
    static A& as_image(A& array) {
        const shape extents = array.shape();
        detail::require_rank("mat_view", extents, 2, 3);
        const bool has_channels = extents.size() == 2 || (extents[2] >= 1 && extents[2] <= CV_CN_MAX);
        if (extents[0] > INT_MAX || extents[1] > INT_MAX || !has_channels)
            throw shape_error("mat_view: no Mat has the shape " + to_string(extents));
        detail::depth_for(array.dtype());
        return array;
    }
    explicit mat_view(host_view<T> elements)
        : cv::Mat(static_cast<int>(elements.shape()[0]), static_cast<int>(elements.shape()[1]),
                  CV_MAKETYPE(detail::depth_for(dtype::of<std::remove_const_t<T>>()),
                              static_cast<int>(elements.shape().size() > 2 ? elements.shape()[2] : 1)),
                  const_cast<std::remove_const_t<T>*>(elements.data())),
          elements_(std::move(elements)) {}

    host_view<T> elements_;
};
template <class T>
mat_view(lazy_array<T>&) -> mat_view<T>;
template <class T>
mat_view(const lazy_array<T>&) -> mat_view<const T>;

}  // namespace lazy
