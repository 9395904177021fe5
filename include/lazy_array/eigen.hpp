#pragma once

// Arrays as Eigen's matrices. `from_host` and `borrow` go the other way, and need nothing from here.
#include <Eigen/Core>

#include <lazy_array/memory.hpp>

namespace lazy {

/// A matrix, or a vector as a column, as an `Eigen::Map` while this lives; without a copy on a CPU device. Its rules
/// are those of the `host_view` that it holds.
template <class T>
class eigen_view : public Eigen::Map<std::conditional_t<
                       std::is_const_v<T>,
                       const Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>,
                       Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>> {
    using map = typename eigen_view::Map;

public:
    template <detail::array_like A>
    explicit eigen_view(A&& array)  // NOLINT(bugprone-forwarding-reference-overload)
        : eigen_view(host_view<T>(as_matrix(array))) {}
    eigen_view(const eigen_view&) = default;

    /// As for any map, assignment writes the elements.
    using map::operator=;
    eigen_view& operator=(const eigen_view& other) {  // NOLINT(bugprone-unhandled-self-assignment)
        map::operator=(other);
        return *this;
    }

private:
    template <class A>
    static A& as_matrix(A& array) {
        detail::require_rank("eigen_view", array.shape(), 1, 2);
        return array;
    }
    explicit eigen_view(host_view<T> elements)
        : map(elements.data(), elements.shape()[0], elements.shape().size() > 1 ? elements.shape()[1] : 1),
          elements_(std::move(elements)) {}

    host_view<T> elements_;
};
template <class T>
eigen_view(lazy_array<T>&) -> eigen_view<T>;
template <class T>
eigen_view(const lazy_array<T>&) -> eigen_view<const T>;

}  // namespace lazy
