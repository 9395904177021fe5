#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "lib/numeric/arguments.hpp"
#include "lib/registry/value.hpp"

namespace lazy::registry {

struct function;
struct parameter;

using detail::untyped;

/// What an implementation gives: a value, and what a language that imitates NumPy needs to know of it.
struct outcome {
    outcome(value&& result) : content(std::move(result)) {}
    outcome(detail::handle array) : content(untyped(std::move(array))) {}
    template <class T>
    outcome(lazy_array<T> array) : content(untyped(std::move(array))) {}
    outcome(std::pair<detail::handle, detail::handle> both);
    outcome(std::vector<detail::handle> arrays);
    outcome(std::vector<any_array> arrays);
    outcome(std::vector<lazy_array<std::int64_t>> arrays);

    value content;
    /// Whether an array without axes stays an array, where otherwise it is a scalar.
    bool keeps_arrays = false;
    /// Whether computing it can fail for the values that it is given, so that Python does so before the call returns.
    bool can_fail = false;
};

/// The array if there is just one, else a tuple of them.
inline outcome one_or_tuple(std::vector<detail::handle> arrays) {
    if (arrays.size() == 1) return std::move(arrays.front());
    return arrays;
}
/// The result with `keeps_arrays` set, for a function in which that depends on the arguments.
inline outcome as_ndarray(outcome result, bool condition = true) {
    result.keeps_arrays = condition;
    return result;
}
/// The result with `can_fail` set.
inline outcome fallible(outcome result, bool condition = true) {
    result.can_fail = condition;
    return result;
}

/// The arguments of one call. The caller finds each one's parameter, sets it, and then runs the function. Every
/// failure on the way names the function and the parameter.
class arguments {
public:
    static constexpr std::size_t most_parameters = 16;

    explicit arguments(const function& called) : called_(&called) {}

    /// The parameter for argument `position` of the `count` that are given by position.
    const parameter& by_position(std::size_t position, std::size_t count) const;
    const parameter& by_name(std::string_view keyword) const;
    /// Gives a parameter its argument, or one more if it gathers the rest.
    void set(const parameter& target, value&& given);
    outcome run() &&;

    const function& called() const { return *called_; }
    /// The argument in a slot, or else its default. Throws if there is neither.
    const value& at(std::size_t slot) const {
        return places_[slot] != 0 ? given_[places_[slot] - 1] : default_in(slot);
    }
    /// For the implementation: an argument as a `T`, which consumes an array. An `optional` stands for None, and an
    /// enum for the position among the parameter's choices.
    template <class T>
    T take(std::size_t slot) {
        const value& given = at(slot);
        converting_ = slot;
        T result = convert<T>(slot, given);
        converting_.reset();
        return result;
    }

private:
    template <class T>
    static constexpr bool is_optional = requires {
        requires std::is_same_v<T, std::optional<typename T::value_type>>;
    };

    template <class T>
    static constexpr bool holds_array =
        std::is_same_v<T, value> || std::is_same_v<T, detail::operand> || std::is_base_of_v<detail::handle, T>;

    template <class T>
    T convert(std::size_t slot, const value& given) {
        if constexpr (std::is_same_v<T, const value&>) {
            return given;
        } else if constexpr (is_optional<T>) {
            return given.is_none() ? T() : T(convert<typename T::value_type>(slot, given));
        } else if constexpr (std::is_enum_v<T>) {
            return static_cast<T>(choice(in_slot(slot), given));
        } else {
            if constexpr (holds_array<T>) {
                if (any_array* const array = array_in(slot)) return T(std::move(*array));
            }
            return read(given, std::type_identity<T>{});
        }
    }

    // The types that an implementation's parameters can have.
    template <class T>
    using as = std::type_identity<T>;
    static value read(const value& given, as<value> /*unused*/) { return given; }
    static detail::handle read(const value& given, as<detail::handle> /*unused*/) { return to_array(given); }
    static any_array read(const value& given, as<any_array> /*unused*/) { return to_array(given); }
    static detail::operand read(const value& given, as<detail::operand> /*unused*/) {
        return given.is_number() ? detail::operand(to_scalar(given)) : to_array(given);
    }
    static std::vector<detail::handle> read(const value& given, as<std::vector<detail::handle>> /*unused*/) {
        return to_arrays(given);
    }
    static std::vector<detail::operand> read(const value& given, as<std::vector<detail::operand>> /*unused*/) {
        return to_operands(given);
    }
    static host_numbers read(const value& given, as<host_numbers> /*unused*/) { return to_host_numbers(given); }
    static scalar read(const value& given, as<scalar> /*unused*/) { return to_scalar(given); }
    static double read(const value& given, as<double> /*unused*/) { return to_real(given); }
    static std::int64_t read(const value& given, as<std::int64_t> /*unused*/) { return to_integer(given); }
    static detail::optional_integer read(const value& given, as<detail::optional_integer> /*unused*/) {
        return given.is_none() ? detail::optional_integer() : to_integer(given);
    }
    static bool read(const value& given, as<bool> /*unused*/) { return to_truth(given); }
    static std::string read(const value& given, as<std::string> /*unused*/) { return to_text(given); }
    static shape read(const value& given, as<shape> /*unused*/) { return to_shape(given); }
    static axes read(const value& given, as<axes> /*unused*/) { return to_axes(given); }
    static dtype read(const value& given, as<dtype> /*unused*/) { return to_dtype(given); }
    static callback read(const value& given, as<callback> /*unused*/) { return to_callback(given); }

    /// A callback, or the name of a function.
    static callback to_callback(const value& given);
    const parameter& in_slot(std::size_t slot) const;
    std::size_t choice(const parameter& target, const value& given) const;
    const value& default_in(std::size_t slot) const;
    any_array* array_in(std::size_t slot) {
        return places_[slot] != 0 ? std::get_if<any_array>(&given_[places_[slot] - 1]) : nullptr;
    }
    void add(const parameter& target, value&& given);
    /// Throws the error that is being handled again, as one about the parameter that was being converted.
    [[noreturn]] void rethrow_for_parameter() const;

    const function* called_;
    /// Defaults are not copied here, so that a call costs only what it is given.
    detail::small_vector<value, 4> given_;
    /// For each slot, its position in `given_` from 1 on, or 0.
    std::array<std::uint8_t, most_parameters> places_{};
    std::vector<value> rest_;
    std::optional<std::size_t> converting_;
};

}  // namespace lazy::registry
