#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>

#include <lazy_array/creation.hpp>
#include <lazy_array/device.hpp>

// Where an array's values are, and ways to reach them from the host without a plain copy.
namespace lazy {
namespace detail {

handle copy(handle array);
handle streaming(handle array);
void copy_into(handle& target, operand value);
/// `keeper` is released once neither an array nor the device uses the memory.
handle borrow(std::span<const std::byte> bytes, bool writable, dtype type, const shape& extents, order layout,
              std::shared_ptr<void> keeper = {});

/// A temporary is taken only if it is known not to own its elements, as a span is.
template <class R>
concept borrowable = host_memory<std::remove_reference_t<R>> &&
    (std::is_lvalue_reference_v<R> || std::ranges::enable_borrowed_range<std::remove_cvref_t<R>>);

template <class R>
auto borrowed(R& values, const wanted_layout& wanted) {
    using T = std::remove_cv_t<host_element_t<R>>;
    return lazy_array<T>(unchecked, borrow_from_host(first_element(values), !std::is_const_v<host_element_t<R>>,
                                                     dtype::of<T>(), layout_of(values), wanted));
}

std::shared_ptr<std::byte> map_for_reading(const handle& array);
std::shared_ptr<std::byte> map_for_writing(handle& array);

/// The untyped part of `pinned_buffer`.
class pinned_bytes {
public:
    pinned_bytes(std::size_t count, std::size_t itemsize);
    std::span<std::byte> wait() const;
    handle upload(dtype type, const shape& extents) const;
    void download(const handle& array) const;

private:
    struct state;
    std::shared_ptr<state> state_;
};

}  // namespace detail

/// The device whose queue an array's memory belongs to. For a pending array, that of one of its operands, or the
/// current device if it has none.
device device_of(const detail::handle& array);

/// The values in new row-major memory of their own, queued now. A plain C++ copy is as independent, and cheaper.
template <class T>
lazy_array<T> copy(lazy_array<T> array) {
    return {detail::unchecked, detail::copy(std::move(array))};
}

/// The same values, with the hint that a stored array is read only once and should not push others out of the cache.
/// It takes effect on NVIDIA GPUs, for contiguous reads.
template <class T>
lazy_array<T> streaming(lazy_array<T> array) {
    return {detail::unchecked, detail::streaming(std::move(array))};
}

/// NumPy's `out=`: queues `value` now, into the memory that `target` has, unless another array shares that.
template <class T, detail::operand_like V>
void copyto(lazy_array<T>& target, V&& value) {
    detail::copy_into(target, std::forward<V>(value));
}

/// An array over the caller's own memory, which a CPU device uses without a copy. The memory must outlive the array
/// and every expression of it. Expressions read it when they run, not when they are written, and writes to the array
/// reach it unless it is const. Touch it only through a `host_view`, or on a CPU device after `synchronize`.
/// It takes the objects and shapes that `from_host` does.
template <detail::borrowable R>
auto borrow(R&& values) {
    return detail::borrowed(values, {});
}
template <detail::borrowable R>
auto borrow(R&& values, const shape& extents, order layout = order::row_major) {
    return detail::borrowed(values, {extents, layout});
}

/// An array's elements in row-major order as a span, while this lives; without a copy on a CPU device.
/// A view of a const array is read-only. A writable one first gives the array memory of its own, and the array
/// must not be used until the view is gone.
template <class T>
class host_view : public std::span<T> {
public:
    explicit host_view(lazy_array<std::remove_const_t<T>>& array) requires(!std::is_const_v<T>)
        : host_view(detail::map_for_writing(array), array.shape()) {}
    explicit host_view(const lazy_array<std::remove_const_t<T>>& array) requires std::is_const_v<T>
        : host_view(detail::map_for_reading(array), array.shape()) {}

    /// The array's extents.
    const lazy::shape& shape() const { return extents_; }
    /// The elements as a row-major `mdspan` of the array's rank, which must not outlive this view.
    template <class Span>
    Span as() const& {
        std::array<typename Span::index_type, Span::rank()> extents{};
        detail::require_rank("host_view", extents_, extents.size(), extents.size());
        for (std::size_t axis = 0; axis < extents.size(); ++axis) extents[axis] = extents_[axis];
        const Span span = std::apply([this](auto... extent) { return Span(this->data(), extent...); }, extents);
        const detail::host_layout layout = detail::layout_of(span);
        detail::require_row_major("host_view", layout, extents_);
        return span;
    }
    template <class Span>
    Span as() const&& = delete;  // name the view, since the span lives on its memory

private:
    host_view(std::shared_ptr<std::byte> mapped, const lazy::shape& extents)
        : std::span<T>(reinterpret_cast<T*>(mapped.get()), static_cast<std::size_t>(extents.elements())),
          mapped_(std::move(mapped)),
          extents_(extents) {}

    std::shared_ptr<std::byte> mapped_;
    lazy::shape extents_;
};
template <class T>
host_view(lazy_array<T>&) -> host_view<T>;
template <class T>
host_view(const lazy_array<T>&) -> host_view<const T>;

/// Page-locked host memory, which a GPU copies to and from at full speed while the host goes on.
/// Copies of it refer to the same memory.
template <detail::element T>
class pinned_buffer {
public:
    /// Uninitialised room for `count` elements, for the current device.
    explicit pinned_buffer(std::size_t count) : bytes_(count, sizeof(T)) {}

    /// Waits for this buffer's transfers, and gives its elements. Call it again after each new transfer.
    std::span<T> wait() const {
        const std::span<std::byte> bytes = bytes_.wait();
        return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
    }
    /// Queues a copy of the elements to a new array.
    lazy_array<T> upload(const shape& extents = -1) const {
        return {detail::unchecked, bytes_.upload(dtype::of<T>(), extents)};
    }
    /// Queues `array`, and a copy of its elements into this buffer, which must have its size.
    void download(const lazy_array<T>& array) { bytes_.download(array); }

private:
    detail::pinned_bytes bytes_;
};

}  // namespace lazy
