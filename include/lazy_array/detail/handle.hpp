#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <lazy_array/dtype.hpp>
#include <lazy_array/shape.hpp>

namespace lazy {

class device;
template <class T>
class lazy_array;

/// An array whose element type is a run-time value. It has the operations of `lazy_array<T>`, checked at run time.
using any_array = lazy_array<detail::dynamic>;

namespace detail {

struct node;
class tie;
struct handle_access;

/// Selects the constructors that trust the caller about the element type.
struct unchecked_t {
    explicit unchecked_t() = default;
};
inline constexpr unchecked_t unchecked{};

namespace sealed {

/// The untyped state of every array: one reference to a node of the graph.
class handle {
public:
    /// Takes over one reference to `value`.
    explicit handle(node* value) noexcept : node_(value) {}
    handle(const handle& other);
    handle(handle&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {
        if (other.tie_.load(std::memory_order_relaxed) != nullptr) finish_move(other);
    }
    handle& operator=(const handle& other) & { return *this = handle(other); }
    /// Writes through an alias, which throws if the value does not fit. Any other array takes the value as it is.
    /// That is where a loop carries a value round, so a graph that has grown too large is evaluated here.
    handle& operator=(handle&& other) &;  // NOLINT(performance-noexcept-move-constructor)
    ~handle() {
        if (node_ != nullptr || tie_.load(std::memory_order_relaxed) != nullptr) let_go();
    }

    /// The element type.
    lazy::dtype dtype() const;
    /// The extents. If one is pending, as after a mask, this runs the count.
    lazy::shape shape() const;
    /// The number of elements.
    std::int64_t size() const { return shape().elements(); }
    /// The number of axes.
    int ndim() const;
    /// The bytes that the elements take when laid out without gaps.
    std::int64_t nbytes() const { return size() * static_cast<std::int64_t>(dtype().itemsize()); }
    /// The bytes from one element to the next along each axis. A pending array will be row-major.
    lazy::shape strides() const;
    /// Whether the values are in device memory or queued to be, rather than an expression.
    bool is_evaluated() const;

private:
    friend struct detail::handle_access;
    void finish_move(handle& other) noexcept;
    void let_go() noexcept;

    node* node_;
    /// Links an array to its selections and aliases; null until the first is made.
    mutable std::atomic<tie*> tie_{nullptr};
};

}  // namespace sealed
using sealed::handle;

/// Evaluates `array` and copies it out. `bytes` has exactly its size.
void read_bytes(const handle& array, std::span<std::byte> bytes, order layout = order::row_major);
/// Reads the only element of `array`.
void read_item(const handle& array, std::span<std::byte> bytes);
/// A new array on the current device holding a copy of `bytes`, which must have exactly its size.
handle from_bytes(std::span<const std::byte> bytes, lazy::dtype type, const shape& extents,
                  order layout = order::row_major);
/// A 0-d array whose one element is a kernel argument.
handle from_element(const void* element, lazy::dtype type);
/// An array of shape (0,).
handle no_elements(lazy::dtype type);
/// Leaves `array` without elements. An alias lets go of its source, and aliases of `array` keep its values.
void release(handle& array);
/// Throws `type_error` unless `array` holds `type`.
void require_dtype(const handle& array, lazy::dtype type);
/// `array` as `type`. Throws `type_error` unless it holds that, or structs with the same fields in another layout.
handle as_held(const handle& array, lazy::dtype type);

handle to_device(const handle& array, const device& target);
handle astype(handle array, lazy::dtype type);
handle reshape(handle array, const shape& extents);
handle transpose(handle array, const axes& permutation);

}  // namespace detail
}  // namespace lazy
