#pragma once

#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <lazy_array/detail/access.hpp>
#include <lazy_array/detail/call_site.hpp>
#include <lazy_array/detail/nested_list.hpp>
#include <lazy_array/detail/reduction_table.hpp>
#include <lazy_array/error.hpp>

namespace lazy {

template <class T>
class selection;
template <class T>
class alias;

/// An n-dimensional array of `T` on a device, or an expression that will become one when it is needed.
/// It is a value: copies are cheap, and no write to one array changes another.
template <class T>
class lazy_array : public detail::handle {
    static constexpr bool is_dynamic = std::is_same_v<T, detail::dynamic>;
    static_assert(is_dynamic || detail::element<T>,
                  "an element is a number, a lazy::vec, or a struct registered with LAZY_ARRAY_STRUCT");

public:
    using value_type = T;

    /// An array of shape (0,).
    lazy_array() : handle(detail::no_elements(default_dtype())) {}
    /// The values written out, nested for more axes: `{{1, 2}, {3, 4}}`. Never a shape.
    lazy_array(std::initializer_list<detail::nested_list<T>> values) requires(!is_dynamic)
        : handle(detail::nested_list<T>(values).to_array()) {}
    /// Any typed array converts to `any_array`.
    template <class U>
    requires is_dynamic lazy_array(lazy_array<U> typed)
    noexcept : handle(std::move(typed)) {}
    lazy_array(detail::unchecked_t /*unused*/, handle&& value) noexcept : handle(std::move(value)) {}

    lazy_array(const lazy_array&) = default;
    lazy_array(lazy_array&&) noexcept = default;
    lazy_array& operator=(const lazy_array&) & = default;
    lazy_array& operator=(lazy_array&&) & = default;  // NOLINT(performance-noexcept-move-constructor)
    ~lazy_array() = default;
    /// Sets every element, as `fill` does.
    template <detail::number V>
    lazy_array& operator=(V value) & {
        fill(value);
        return *this;
    }

    /// The values converted to another type. Floats saturate on the way to integers, and NaN gives 0.
    template <class U>
    lazy_array<U> astype() const& {
        return lazy_array(*this).template astype<U>();
    }
    template <class U>
    lazy_array<U> astype() && {
        return {detail::unchecked, detail::astype(std::move(*this), lazy::dtype::of<U>())};
    }
    any_array astype(lazy::dtype type) const& { return {detail::unchecked, detail::astype(*this, type)}; }
    any_array astype(lazy::dtype type) && { return {detail::unchecked, detail::astype(std::move(*this), type)}; }

    /// This `any_array` as a typed one. Throws `type_error` unless it holds `U`.
    template <class U>
    lazy_array<U> as() const {
        return {detail::unchecked, detail::as_held(*this, lazy::dtype::of<U>())};
    }

    /// The same elements in row-major order under another shape, in which one extent may be -1.
    lazy_array reshape(const lazy::shape& extents) const& { return lazy_array(*this).reshape(extents); }
    lazy_array reshape(const lazy::shape& extents) && {
        return {detail::unchecked, detail::reshape(std::move(*this), extents)};
    }
    /// The axes in the given order, or reversed.
    lazy_array transpose(const axes& permutation = {}) const& { return lazy_array(*this).transpose(permutation); }
    lazy_array transpose(const axes& permutation = {}) && {
        return {detail::unchecked, detail::transpose(std::move(*this), permutation)};
    }

    /// NumPy's indexing, with integers, `slice`, `newaxis`, `ellipsis`, integer arrays and masks.
    /// On a non-const array the result can be assigned to.
    template <detail::index_like... I>
    selection<T> operator()(I&&... items) & {
        return {*this, detail::make_index(std::forward<I>(items)...)};
    }
    template <detail::index_like... I>
    lazy_array operator()(I&&... items) const& {
        return part<T>(*this, detail::make_index(std::forward<I>(items)...));
    }
    template <detail::index_like... I>
    lazy_array operator()(I&&... items) && {
        return part<T>(std::move(*this), detail::make_index(std::forward<I>(items)...));
    }
    /// The same with braced lists among up to four items: `a(slice(), {0, 2})`.
    selection<T> operator()(detail::listed_item a, detail::listed_item b = std::nullopt,
                            detail::listed_item c = std::nullopt, detail::listed_item d = std::nullopt) & {
        return {*this, detail::listed_index(std::array{&a, &b, &c, &d})};
    }
    lazy_array operator()(detail::listed_item a, detail::listed_item b = std::nullopt,
                          detail::listed_item c = std::nullopt, detail::listed_item d = std::nullopt) const& {
        return part<T>(*this, detail::listed_index(std::array{&a, &b, &c, &d}));
    }
    template <detail::index_like I>
    selection<T> operator[](const I& position) const {
        static_assert(sizeof(I) == 0,
                      "index an array with round brackets, as a(0) or a(i, j); square ones name a field");
        return {*this, detail::make_index(position)};
    }

    /// The element at a row-major position, as a 0-d array.
    selection<T> flat(std::int64_t position) & { return {*this, detail::flat_index(shape(), position)}; }
    lazy_array flat(std::int64_t position) const& { return part<T>(*this, detail::flat_index(shape(), position)); }

    /// A field of every element: `particles[&particle::mass]`, `points[&float4::x]`.
    template <class F, std::same_as<T> S>
    selection<F> operator[](F S::*member) & {
        return {*this, detail::find_field(member)};
    }
    template <class F, std::same_as<T> S>
    lazy_array<F> operator[](F S::*member) const& {
        return part<F>(*this, detail::find_field(member));
    }
    template <class F, std::same_as<T> S>
    lazy_array<F> operator[](F S::*member) && {
        return part<F>(std::move(*this), detail::find_field(member));
    }
    /// A field by name: `table["close"]`.
    template <std::convertible_to<std::string_view> Name, class F = detail::dynamic>
    selection<F> operator[](const Name& name) & {
        return {*this, detail::find_field(dtype(), name)};
    }
    template <std::convertible_to<std::string_view> Name>
    any_array operator[](const Name& name) const& {
        return part<detail::dynamic>(*this, detail::find_field(dtype(), name));
    }

#define LAZY_ARRAY_METHOD(name)                                                             \
    template <class R = void, class Axis = reduce_options>                                  \
    auto name(const Axis& axis = {}) const& {                                               \
        return detail::reduce_method<detail::reduction::name, R>(*this, axis);              \
    }                                                                                       \
    template <class R = void, class Axis = reduce_options>                                  \
    auto name(const Axis& axis = {})&& {                                                    \
        return detail::reduce_method<detail::reduction::name, R>(::std::move(*this), axis); \
    }
    /// The reductions of these names, over one axis or with options: `a.sum(1)`, `a.max({.axis = {0, 1}})`.
    LAZY_ARRAY_METHOD(sum)
    LAZY_ARRAY_METHOD(prod)
    LAZY_ARRAY_METHOD(min)
    LAZY_ARRAY_METHOD(max)
    LAZY_ARRAY_METHOD(mean)
    LAZY_ARRAY_METHOD(var)
    LAZY_ARRAY_METHOD(std)
    LAZY_ARRAY_METHOD(any)
    LAZY_ARRAY_METHOD(all)
    LAZY_ARRAY_METHOD(argmin)
    LAZY_ARRAY_METHOD(argmax)
#undef LAZY_ARRAY_METHOD

    /// An alias of a part that stays tied to this array: each sees the other's writes.
    template <detail::index_like... I>
    alias<T> view(I&&... items) & {
        return {*this, detail::make_index(std::forward<I>(items)...)};
    }

    /// The same values on another device, or on another queue.
    lazy_array to(const device& target) const { return {detail::unchecked, detail::to_device(*this, target)}; }
    /// Lets go of the values, leaving shape (0,). Their memory is freed once no other array or expression needs it.
    void release() & { detail::release(*this); }

    /// Sets every element; `value` is a scalar or an array that broadcasts to this one.
    template <detail::operand_like V>
    void fill(V&& value) & {
        detail::write_whole(*this, std::forward<V>(value));
    }

#define LAZY_ARRAY_UPDATE(symbol, name)                                                           \
    template <detail::operand_like V>                                                             \
    requires(detail::updates<detail::op::name, T, V>()) lazy_array& operator symbol(V&& value)& { \
        detail::update_whole(*this, detail::op::name, std::forward<V>(value));                    \
        return *this;                                                                             \
    }
    /// Compound assignment keeps this array's shape and type, as in NumPy.
    LAZY_ARRAY_COMPOUND_ASSIGNMENTS(LAZY_ARRAY_UPDATE)
#undef LAZY_ARRAY_UPDATE

    /// Runs what is pending, waits, and gives the only element. Another `U` converts it.
    template <detail::element U = T>
    U item(std::source_location where = LAZY_ARRAY_CALLER) const {
        const detail::call_site site(where);
        U value{};
        detail::read_item(detail::astype(*this, lazy::dtype::of<U>()), std::as_writable_bytes(std::span(&value, 1)));
        return value;
    }
    /// The element at a row-major position, or at one index for each axis.
    template <detail::element U = T, std::integral... I>
    U item(detail::located<std::int64_t> first, I... rest) const {
        return (sizeof...(I) == 0 ? flat(first.value) : (*this)(first.value, rest...)).template item<U>(first.where);
    }
    /// The truth of the only element.
    explicit operator bool() const { return item<bool>(std::source_location()); }

    /// Runs what is pending, waits, and copies the elements into `destination`, which must have the same size.
    template <detail::element U = T>
    void copy_to(std::span<std::type_identity_t<U>> destination, order layout = order::row_major,
                 std::source_location where = LAZY_ARRAY_CALLER) const {
        const detail::call_site site(where);
        detail::read_bytes(detail::astype(*this, lazy::dtype::of<U>()), std::as_writable_bytes(destination), layout);
    }
    /// Runs what is pending, waits, and gives the elements.
    template <detail::element U = T>
    std::vector<U> to_vector(order layout = order::row_major, std::source_location where = LAZY_ARRAY_CALLER) const {
        const detail::call_site site(where);
        if constexpr (std::is_same_v<U, bool>) {
            std::vector<unsigned char> values(static_cast<std::size_t>(size()));
            detail::read_bytes(astype<bool>(), std::as_writable_bytes(std::span(values)), layout);
            return {values.begin(), values.end()};
        } else {
            std::vector<U> values(static_cast<std::size_t>(size()));
            copy_to<U>(values, layout, where);
            return values;
        }
    }

protected:
    template <class U>
    static lazy_array<U> part(handle array, const detail::access_step& step) {
        return {detail::unchecked, detail::read_part(std::move(array), step)};
    }

private:
    static lazy::dtype default_dtype() {
        if constexpr (is_dynamic) {
            return type_id::float64;
        } else {
            return lazy::dtype::of<T>();
        }
    }
};

}  // namespace lazy

#include <lazy_array/selection.hpp>
