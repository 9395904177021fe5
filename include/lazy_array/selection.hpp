#pragma once

#include <utility>

#include <lazy_array/array.hpp>

namespace lazy {

/// What indexing a non-const array gives: the values of a part, which, as a temporary, can also be assigned to.
/// Once it has a name it is an independent array.
template <class T>
class selection : public lazy_array<T> {
public:
    selection(const detail::handle& source, detail::access_step step)
        : lazy_array<T>(detail::unchecked, detail::read_part(source, step)),
          path_(detail::path_from(source, std::move(step))) {}
    template <class U>
    selection(selection<U>&& parent, detail::access_step step)
        : lazy_array<T>(detail::unchecked, detail::read_part(parent.take_snapshot(), step)),
          path_(detail::path_from(parent.path_, std::move(step))) {}
    selection(const selection&) = default;
    selection(selection&&) noexcept = default;
    ~selection() = default;

    /// Writes to the source, as if `value` had been computed first. Throws if the source is gone.
    template <detail::operand_like V>
    void operator=(V&& value) && {  // NOLINT(misc-unconventional-assign-operator): the temporary is spent
        detail::operand source(std::forward<V>(value));
        detail::write_part(path_, take_snapshot(), std::move(source));
    }
    void operator=(lazy_array<T>&& value) && {  // NOLINT(misc-unconventional-assign-operator)
        std::move(*this).template operator=<lazy_array<T>>(std::move(value));
    }
    template <detail::operand_like V>
    void fill(V&& value) && {
        std::move(*this) = std::forward<V>(value);
    }
    using lazy_array<T>::fill;

    /// Replaces the value of a named selection; the source stays as it is.
    selection& operator=(lazy_array<T> value) & {
        lazy_array<T>::operator=(std::move(value));
        return *this;
    }
    template <detail::number V>
    selection& operator=(V value) & {
        lazy_array<T>::operator=(value);
        return *this;
    }
    selection& operator=(const selection&) & = default;
    selection& operator=(selection&&) & = default;  // NOLINT(performance-noexcept-move-constructor)

#define LAZY_ARRAY_UPDATE(symbol, name)                                                     \
    using lazy_array<T>::operator symbol;                                                   \
    template <detail::operand_like V>                                                       \
    requires(detail::updates<detail::op::name, T, V>()) void operator symbol(V&& value)&& { \
        detail::operand source(std::forward<V>(value));                                     \
        detail::update_part(path_, take_snapshot(), detail::op::name, std::move(source));   \
    }
    LAZY_ARRAY_COMPOUND_ASSIGNMENTS(LAZY_ARRAY_UPDATE)
#undef LAZY_ARRAY_UPDATE

    /// A part of a temporary selection writes through to the same source: `a(i)(j) = x`.
    template <detail::index_like... I>
    selection operator()(I&&... items) && {
        return {std::move(*this), detail::make_index(std::forward<I>(items)...)};
    }
    selection operator()(detail::listed_item a, detail::listed_item b = std::nullopt,
                         detail::listed_item c = std::nullopt, detail::listed_item d = std::nullopt) && {
        return {std::move(*this), detail::listed_index(std::array{&a, &b, &c, &d})};
    }
    template <class F, std::same_as<T> S>
    selection<F> operator[](F S::*member) && {
        return {std::move(*this), detail::find_field(member)};
    }
    template <std::convertible_to<std::string_view> Name, class F = detail::dynamic>
    selection<F> operator[](const Name& name) && {
        const detail::field_step step = detail::find_field(this->dtype(), name);
        return {std::move(*this), step};
    }
    using lazy_array<T>::operator();
    using lazy_array<T>::operator[];

private:
    template <class U>
    friend class selection;

    detail::handle take_snapshot() noexcept { return std::move(static_cast<detail::handle&>(*this)); }

    detail::part_ref path_;
};

/// A part of another array that stays tied to it, from `view`. Reading gives the source's values at that moment;
/// every assignment writes to the source, also one through a `lazy_array<T>&`. It keeps the last values if the source
/// dies or changes shape.
template <class T>
class alias : public lazy_array<T> {
public:
    alias(detail::handle& source, detail::access_step step) : alias(detail::make_alias(source, std::move(step))) {}
    alias(const alias& other) : alias(detail::copy_alias(other)) {}
    alias(alias&& other) noexcept : alias(nullptr) { detail::move_alias(other, *this); }
    ~alias() = default;

    template <detail::operand_like V>
    alias& operator=(V&& value) {  // NOLINT(misc-unconventional-assign-operator)
        detail::write_whole(*this, std::forward<V>(value));
        return *this;
    }
    /// Containers, `std::swap` and `std::sort` use these two to move an alias about, which would overwrite the source.
    alias& operator=(const alias&) & = delete;  // to write another alias's values, use a.fill(b)
    alias& operator=(alias&&) & = delete;       // to write another alias's values, use a.fill(b)

    /// Exchanges the values of two parts of one shape.
    friend void swap(alias first, alias second) { detail::swap_values(first, second); }

#define LAZY_ARRAY_UPDATE(symbol, name)                                                     \
    template <detail::operand_like V>                                                       \
    requires(detail::updates<detail::op::name, T, V>()) alias& operator symbol(V&& value) { \
        detail::update_whole(*this, detail::op::name, std::forward<V>(value));              \
        return *this;                                                                       \
    }
    LAZY_ARRAY_COMPOUND_ASSIGNMENTS(LAZY_ARRAY_UPDATE)
#undef LAZY_ARRAY_UPDATE

private:
    explicit alias(detail::tie* part) noexcept : lazy_array<T>(detail::unchecked, detail::handle(nullptr)) {
        detail::adopt_alias(*this, part);
    }
};

}  // namespace lazy
