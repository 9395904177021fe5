#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <lazy_array/array.hpp>
#include <lazy_array/detail/distribution_table.hpp>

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
handle random_draw(philox_state& state, distribution which, std::vector<operand> parameters, const shape& size,
                   dtype type);
// These advance `state` by what they draw on the way. An integer stands for the numbers below it.
handle random_permutation(philox_state& state, operand items, std::int64_t axis);
handle random_choice(philox_state& state, operand items, const shape& size, bool replace, std::optional<any_array> p,
                     std::int64_t axis);
handle random_permuted(philox_state& state, handle array, optional_integer axis);
handle random_dirichlet(philox_state& state, handle alpha, const shape& size);
handle random_multinomial(philox_state& state, operand trials, handle probabilities, const shape& size);
handle random_multivariate_hypergeometric(philox_state& state, handle colors, operand drawn, const shape& size);
/// With a tolerance, throws `linalg_error` unless the covariance is symmetric and positive semidefinite within it.
handle random_multivariate_normal(philox_state& state, handle mean, handle covariance, const shape& size,
                                  std::optional<double> tolerance);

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
    template <class T = double>
    lazy_array<T> standard_exponential(const shape& size = {}) {
        return exponential<T>(1, size);
    }

    // NumPy's other distributions. Their parameters may be arrays.

    /// From 0 to 1, with a density that goes as `x^(a - 1) (1 - x)^(b - 1)`.
    template <class T = double>
    lazy_array<T> beta(detail::operand a, detail::operand b, const shape& size = {}) {
        return draw<T>(detail::distribution::beta, {std::move(a), std::move(b)}, size);
    }
    /// The successes among `n` trials, each with the probability `p`.
    template <class T = std::int64_t>
    lazy_array<T> binomial(detail::operand n, detail::operand p, const shape& size = {}) {
        return draw<T>(detail::distribution::binomial, {std::move(n), std::move(p)}, size);
    }
    /// The sum of the squares of `df` standard normal numbers.
    template <class T = double>
    lazy_array<T> chisquare(detail::operand df, const shape& size = {}) {
        return draw<T>(detail::distribution::chisquare, {std::move(df)}, size);
    }
    /// The ratio of two `chisquare` numbers, each over its degrees of freedom.
    template <class T = double>
    lazy_array<T> f(detail::operand dfnum, detail::operand dfden, const shape& size = {}) {
        return draw<T>(detail::distribution::f, {std::move(dfnum), std::move(dfden)}, size);
    }
    /// With a density that goes as `x^(k - 1) exp(-x / scale)`.
    template <class T = double>
    lazy_array<T> gamma(detail::operand k, detail::operand scale = 1, const shape& size = {}) {
        return draw<T>(detail::distribution::gamma, {std::move(k), std::move(scale)}, size);
    }
    /// The trials up to the first success.
    template <class T = std::int64_t>
    lazy_array<T> geometric(detail::operand p, const shape& size = {}) {
        return draw<T>(detail::distribution::geometric, {std::move(p)}, size);
    }
    /// The limit of the greatest of many numbers with an exponential tail.
    template <class T = double>
    lazy_array<T> gumbel(detail::operand loc = 0, detail::operand scale = 1, const shape& size = {}) {
        return draw<T>(detail::distribution::gumbel, {std::move(loc), std::move(scale)}, size);
    }
    /// The good items among `nsample` that are drawn without replacement.
    template <class T = std::int64_t>
    lazy_array<T> hypergeometric(detail::operand ngood, detail::operand nbad, detail::operand nsample,
                                 const shape& size = {}) {
        return draw<T>(detail::distribution::hypergeometric, {std::move(ngood), std::move(nbad), std::move(nsample)},
                       size);
    }
    /// Exponential on both sides of `loc`.
    template <class T = double>
    lazy_array<T> laplace(detail::operand loc = 0, detail::operand scale = 1, const shape& size = {}) {
        return draw<T>(detail::distribution::laplace, {std::move(loc), std::move(scale)}, size);
    }
    /// With `expit` as its distribution function.
    template <class T = double>
    lazy_array<T> logistic(detail::operand loc = 0, detail::operand scale = 1, const shape& size = {}) {
        return draw<T>(detail::distribution::logistic, {std::move(loc), std::move(scale)}, size);
    }
    /// The exponential of a normal number.
    template <class T = double>
    lazy_array<T> lognormal(detail::operand mean = 0, detail::operand sigma = 1, const shape& size = {}) {
        return draw<T>(detail::distribution::lognormal, {std::move(mean), std::move(sigma)}, size);
    }
    /// From 1 on, with probabilities that go as `p^k / k`.
    template <class T = std::int64_t>
    lazy_array<T> logseries(detail::operand p, const shape& size = {}) {
        return draw<T>(detail::distribution::logseries, {std::move(p)}, size);
    }
    /// The failures before `n` successes.
    template <class T = std::int64_t>
    lazy_array<T> negative_binomial(detail::operand n, detail::operand p, const shape& size = {}) {
        return draw<T>(detail::distribution::negative_binomial, {std::move(n), std::move(p)}, size);
    }
    /// `chisquare` of normal numbers whose squared means add up to `nonc`.
    template <class T = double>
    lazy_array<T> noncentral_chisquare(detail::operand df, detail::operand nonc, const shape& size = {}) {
        return draw<T>(detail::distribution::noncentral_chisquare, {std::move(df), std::move(nonc)}, size);
    }
    /// `f` with such a numerator.
    template <class T = double>
    lazy_array<T> noncentral_f(detail::operand dfnum, detail::operand dfden, detail::operand nonc,
                               const shape& size = {}) {
        return draw<T>(detail::distribution::noncentral_f, {std::move(dfnum), std::move(dfden), std::move(nonc)}, size);
    }
    /// Lomax's distribution, which is Pareto's less 1.
    template <class T = double>
    lazy_array<T> pareto(detail::operand a, const shape& size = {}) {
        return draw<T>(detail::distribution::pareto, {std::move(a)}, size);
    }
    /// The events in a time in which `lam` are expected.
    template <class T = std::int64_t>
    lazy_array<T> poisson(detail::operand lam = 1, const shape& size = {}) {
        return draw<T>(detail::distribution::poisson, {std::move(lam)}, size);
    }
    /// From 0 to 1, with a density that goes as `x^(a - 1)`.
    template <class T = double>
    lazy_array<T> power(detail::operand a, const shape& size = {}) {
        return draw<T>(detail::distribution::power, {std::move(a)}, size);
    }
    /// The length of a vector of two normal numbers.
    template <class T = double>
    lazy_array<T> rayleigh(detail::operand scale = 1, const shape& size = {}) {
        return draw<T>(detail::distribution::rayleigh, {std::move(scale)}, size);
    }
    /// Cauchy's distribution, with its quartiles at -1 and 1.
    template <class T = double>
    lazy_array<T> standard_cauchy(const shape& size = {}) {
        return draw<T>(detail::distribution::standard_cauchy, {}, size);
    }
    /// `gamma` with the scale 1.
    template <class T = double>
    lazy_array<T> standard_gamma(detail::operand k, const shape& size = {}) {
        return draw<T>(detail::distribution::gamma, {std::move(k), 1}, size);
    }
    /// Student's distribution.
    template <class T = double>
    lazy_array<T> standard_t(detail::operand df, const shape& size = {}) {
        return draw<T>(detail::distribution::standard_t, {std::move(df)}, size);
    }
    /// With a density that rises in a line from `left` to `mode`, and falls to `right`.
    template <class T = double>
    lazy_array<T> triangular(detail::operand left, detail::operand mode, detail::operand right,
                             const shape& size = {}) {
        return draw<T>(detail::distribution::triangular, {std::move(left), std::move(mode), std::move(right)}, size);
    }
    /// An angle from -pi to pi, which `kappa` concentrates around `mu`.
    template <class T = double>
    lazy_array<T> vonmises(detail::operand mu, detail::operand kappa, const shape& size = {}) {
        return draw<T>(detail::distribution::vonmises, {std::move(mu), std::move(kappa)}, size);
    }
    /// The inverse Gaussian distribution.
    template <class T = double>
    lazy_array<T> wald(detail::operand mean, detail::operand scale, const shape& size = {}) {
        return draw<T>(detail::distribution::wald, {std::move(mean), std::move(scale)}, size);
    }
    /// An exponential number to the power `1 / a`.
    template <class T = double>
    lazy_array<T> weibull(detail::operand a, const shape& size = {}) {
        return draw<T>(detail::distribution::weibull, {std::move(a)}, size);
    }
    /// From 1 on, with probabilities that go as `k^-a`.
    template <class T = std::int64_t>
    lazy_array<T> zipf(detail::operand a, const shape& size = {}) {
        return draw<T>(detail::distribution::zipf, {std::move(a)}, size);
    }

    // These give vectors, along an axis after those of `size`. Checking their parameters waits for them.

    /// Shares that add up to 1, with a density that goes as the product of `x^(alpha - 1)`.
    lazy_array<double> dirichlet(any_array alpha, const shape& size = {}) {
        return {detail::unchecked, detail::random_dirichlet(state_, std::move(alpha), size)};
    }
    /// How often each outcome occurs in `n` trials. The last takes the probability that the others leave.
    lazy_array<std::int64_t> multinomial(detail::operand n, any_array pvals, const shape& size = {}) {
        return {detail::unchecked, detail::random_multinomial(state_, std::move(n), std::move(pvals), size)};
    }
    /// How many of each colour are among `nsample` items that are drawn without replacement.
    lazy_array<std::int64_t> multivariate_hypergeometric(any_array colors, detail::operand nsample,
                                                         const shape& size = {}) {
        return {detail::unchecked,
                detail::random_multivariate_hypergeometric(state_, std::move(colors), std::move(nsample), size)};
    }
    /// Normal with this mean and covariance. Throws `linalg_error` unless that is one, within `tol`.
    lazy_array<double> multivariate_normal(any_array mean, any_array cov, const shape& size = {}, double tol = 1e-8) {
        return {detail::unchecked,
                detail::random_multivariate_normal(state_, std::move(mean), std::move(cov), size, tol)};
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
    /// Each line along an axis in an order of its own, or without an axis, all elements in one.
    template <class T>
    lazy_array<T> permuted(lazy_array<T> array, detail::optional_integer axis = none) {
        return {detail::unchecked, detail::random_permuted(state_, std::move(array), axis)};
    }
    /// Puts an array in random order along an axis.
    template <class T>
    void shuffle(lazy_array<T>& array, std::int64_t axis = 0) {
        array.fill(permutation(array, axis));
    }
    /// Elements from along an axis of an array, or numbers below an integer, evenly or with the probabilities
    /// `p`. Checking the probabilities waits for them.
    template <detail::drawable A>
    lazy_array<detail::drawn_t<A>> choice(A&& items, const shape& size = {}, bool replace = true,
                                          std::optional<any_array> p = {}, std::int64_t axis = 0) {
        return {detail::unchecked,
                detail::random_choice(state_, std::forward<A>(items), size, replace, std::move(p), axis)};
    }

    /// Philox's 128-bit blocks as they are.
    lazy_array<uint4> blocks(const shape& size = {}) {
        return {detail::unchecked, detail::random_blocks(state_, size)};
    }

private:
    template <class T>
    lazy_array<T> draw(detail::distribution which, std::vector<detail::operand> parameters, const shape& size) {
        return {detail::unchecked, detail::random_draw(state_, which, std::move(parameters), size, dtype::of<T>())};
    }
    const detail::philox_state& noted(detail::stream_event event) const { return note_stream_event(state_, event); }

    detail::philox_state state_;
};

/// A generator with this seed, or with one from the operating system.
inline generator default_rng(std::uint64_t seed) { return generator(seed); }
generator default_rng();

}  // namespace random
}  // namespace lazy
