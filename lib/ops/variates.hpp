#pragma once

#include <functional>

#include "lib/ops/random_blocks.hpp"

// The draws that other distributions are made of. Those that take several tries loop inside the kernel.
namespace lazy::detail {

/// The random numbers of each element. They depend on its block alone, so a draw still advances a generator by its
/// size.
class variates {
public:
    using real = reals::real_value;

    /// `type` is float32 or float64.
    variates(random_block first, type_id type) : first_(std::move(first)), type_(type) {}

    /// In (0, 1).
    real uniform() { return inner_fractions(next_block().lower, type_); }
    real exponential() { return -reals::log(uniform()); }
    real normal() { return normals(next_block(), type_); }
    real gamma(const real& shape);
    /// Its logarithm, which a small shape does not bring to underflow.
    real log_gamma(const real& shape);
    /// These three give whole numbers, and need float64.
    real poisson(const real& mean);
    real binomial(const real& trials, const real& chance);
    real hypergeometric(const real& good, const real& bad, const real& drawn);

    struct proposal {
        real value;
        real is_accepted;
    };
    /// The first value that `propose` accepts, given two uniform numbers for each try.
    real by_rejection(const std::function<proposal(const real& u, const real& v)>& propose);

private:
    /// A distribution of counts whose probabilities are log-concave.
    struct counts {
        real mean, variance, mode, least, most;
        /// The logarithm of a count's probability over the mode's.
        std::function<real(const real& count)> log_ratio;
    };
    using block_source = std::function<random_block(std::uint64_t which)>;

    random_block next_block();
    real try_until_accepted(const real& is_wanted, const std::function<proposal(const block_source&)>& propose);
    real gamma_from_one(const real& shape);
    real by_ratio_of_uniforms(const real& is_wanted, const counts& form);
    real by_search(const real& is_wanted, const real& chance_of_none,
                   const std::function<real(const real&)>& ratio_to_next);

    random_block first_;
    type_id type_;
    /// How many parts of the element's stream have been handed out.
    std::uint64_t parts_ = 0;
};

}  // namespace lazy::detail
