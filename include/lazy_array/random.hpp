#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <lazy_array/array.hpp>

namespace lazy {
namespace detail {

/// Element `i` of a draw is made from the Philox4x32-10 block with key `seed` and counter (`position + i`, `stream`).
struct philox_state {
    std::uint64_t seed = 0;
    std::uint64_t stream = 0;
    std::uint64_t position = 0;
};

/// What happens to a generator other than a draw. A function that is being compiled has to know.
enum class stream_event : std::uint8_t { read, skipped, replaced, destroyed };
/// Comes before the event.
const philox_state& note_stream_event(const philox_state& state, stream_event event);

// Each advances `state` by the size of its result. The parameters broadcast to `size`; if that is (), with each other.
handle random_blocks(philox_state& state, const shape& size);
handle random_fractions(philox_state& state, const shape& size, dtype type);
handle random_standard_normal(philox_state& state, const shape& size, dtype type);
handle random_uniform(philox_state& state, operand low, operand high, const shape& size, dtype type);
handle random_normal(philox_state& state, operand mean, operand deviation, const shape& size, dtype type);
handle random_integers(philox_state& state, scalar low, scalar high, const shape& size, dtype type, bool endpoint);
handle random_integers_between(philox_state& state, operand low, operand high, const shape& size, dtype type,
                               bool endpoint);
handle random_exponential(philox_state& state, operand scale, const shape& size, dtype type);
// These advance `state` by what they draw on the way. An integer stands for the numbers below it.
handle random_permutation(philox_state& state, operand items, std::int64_t axis);
handle random_choice(philox_state& state, operand items, const shape& size, bool replace, std::optional<any_array> p);

/// The element type of an array, or of the numbers below an integer.
template <class A>
using drawn_t = std::conditional_t<array_like<A>, element_t<A>, std::int64_t>;
template <class A>
concept drawable = array_like<A> || std::integral<std::remove_cvref_t<A>>;

}  // namespace detail

namespace random {

/// A source of random arrays. A draw is a function of the seed and each element's position, not memory, so it fuses,
/// and its bits are the same on every device. Like a standard engine, a generator is a value and has no lock.
class generator {
public:
    /// Generators that differ in `seed` or in `stream` are independent.
    explicit generator(std::uint64_t seed, std::uint64_t stream = 0) : state_{seed, stream, 0} {}
    generator(const generator& other) noexcept : state_(other.noted(detail::stream_event::read)) {}
    generator& operator=(const generator& other) noexcept {
        if (this == &other) return *this;
        noted(detail::stream_event::replaced);
        state_ = other.noted(detail::stream_event::read);
        return *this;
    }
    ~generator() { noted(detail::stream_event::destroyed); }

    /// How many elements have been drawn or skipped.
    std::uint64_t position() const noexcept { return noted(detail::stream_event::read).position; }
    /// Skips as many elements as a draw of that size would take.
    void advance(std::uint64_t count) noexcept {
        state_.position = noted(detail::stream_event::skipped).position + count;
    }

    /// Uniform in [0, 1), in steps of 2^-53, 2^-24 or 2^-11.
    template <class T = double>
    lazy_array<T> random(const shape& size = {}) {
        return {detail::unchecked, detail::random_fractions(state_, size, dtype::of<T>())};
    }
    any_array random(const shape& size, dtype type) {
        return {detail::unchecked, detail::random_fractions(state_, size, type)};
    }

    /// `low + (high - low) * random(size)`. The bounds may be arrays. As in NumPy, rounding can give `high`.
    template <class T = double>
    lazy_array<T> uniform(detail::operand low = 0, detail::operand high = 1, const shape& size = {}) {
        return {detail::unchecked, uniform(std::move(low), std::move(high), size, dtype::of<T>())};
    }
    any_array uniform(detail::operand low, detail::operand high, const shape& size, dtype type) {
        return {detail::unchecked, detail::random_uniform(state_, std::move(low), std::move(high), size, type)};
    }

    /// Normal with mean 0 and standard deviation 1.
    template <class T = double>
    lazy_array<T> standard_normal(const shape& size = {}) {
        return {detail::unchecked, standard_normal(size, dtype::of<T>())};
    }
    any_array standard_normal(const shape& size, dtype type) {
        return {detail::unchecked, detail::random_standard_normal(state_, size, type)};
    }

    /// `loc + scale * standard_normal(size)`. The parameters may be arrays.
    template <class T = double>
    lazy_array<T> normal(detail::operand loc = 0, detail::operand scale = 1, const shape& size = {}) {
        return {detail::unchecked, normal(std::move(loc), std::move(scale), size, dtype::of<T>())};
    }
    any_array normal(detail::operand loc, detail::operand scale, const shape& size, dtype type) {
        return {detail::unchecked, detail::random_normal(state_, std::move(loc), std::move(scale), size, type)};
    }

    /// Exponential with the mean `scale`, which may be an array.
    template <class T = double>
    lazy_array<T> exponential(detail::operand scale = 1, const shape& size = {}) {
        return {detail::unchecked, exponential(std::move(scale), size, dtype::of<T>())};
    }
    any_array exponential(detail::operand scale, const shape& size, dtype type) {
        return {detail::unchecked, detail::random_exponential(state_, std::move(scale), size, type)};
    }

    /// Integers from `low` up to `high`, which is included if `endpoint` is set.
    /// Each value's probability is right to within 2^-128, which is at most 2^-64 of itself.
    template <class T = std::int64_t>
    lazy_array<T> integers(scalar low, scalar high, const shape& size = {}, bool endpoint = false) {
        return {detail::unchecked, integers(low, high, size, dtype::of<T>(), endpoint)};
    }
    any_array integers(scalar low, scalar high, const shape& size, dtype type, bool endpoint = false) {
        return {detail::unchecked, detail::random_integers(state_, low, high, size, type, endpoint)};
    }

    /// The same where a bound is an array. Checking the bounds waits for them.
    template <class T = std::int64_t, detail::operand_like Low, detail::operand_like High>
    requires detail::array_like<Low> || detail::array_like<High> lazy_array<T> integers(Low&& low, High&& high,
                                                                                        const shape& size = {},
                                                                                        bool endpoint = false) {
        return {detail::unchecked,
                detail::random_integers_between(state_, std::forward<Low>(low), std::forward<High>(high), size,
                                                dtype::of<T>(), endpoint)};
    }

    /// An array in random order along an axis; for an integer, the numbers below it.
    template <detail::drawable A>
    lazy_array<detail::drawn_t<A>> permutation(A&& items, std::int64_t axis = 0) {
        return {detail::unchecked, detail::random_permutation(state_, std::forward<A>(items), axis)};
    }
    /// Puts an array in random order along an axis.
    template <class T>
    void shuffle(lazy_array<T>& array, std::int64_t axis = 0) {
        array.fill(permutation(array, axis));
    }
    /// Elements from along the first axis of an array, or numbers below an integer, evenly or with the probabilities
    /// `p`. Checking the probabilities waits for them.
    template <detail::drawable A>
    lazy_array<detail::drawn_t<A>> choice(A&& items, const shape& size = {}, bool replace = true,
                                          std::optional<any_array> p = {}) {
        return {detail::unchecked, detail::random_choice(state_, std::forward<A>(items), size, replace, std::move(p))};
    }

    /// Philox's 128-bit blocks as they are.
    lazy_array<uint4> blocks(const shape& size = {}) {
        return {detail::unchecked, detail::random_blocks(state_, size)};
    }

private:
    const detail::philox_state& noted(detail::stream_event event) const { return note_stream_event(state_, event); }

    detail::philox_state state_;
};

/// A generator with this seed, or with one from the operating system.
inline generator default_rng(std::uint64_t seed) { return generator(seed); }
generator default_rng();

}  // namespace random
}  // namespace lazy
