// Prices a European call option by Monte Carlo. The paths are made, priced and averaged in one pass, with no array.

#include <cmath>
#include <numbers>

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

#include "size_argument.hpp"

namespace {

constexpr double spot = 100;
constexpr double strike = 105;
constexpr double interest = 0.03;
constexpr double volatility = 0.25;
constexpr double years = 1;

double black_scholes_price() {
    const auto normal_below = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
    const double spread = volatility * std::sqrt(years);
    const double d = (std::log(spot / strike) + interest * years) / spread + spread / 2;
    return spot * normal_below(d) - strike * std::exp(-interest * years) * normal_below(d - spread);
}

bool price(std::int64_t paths) {
    lazy::random::generator random(2024);
    const double drift = (interest - volatility * volatility / 2) * years;
    const auto final_spot = spot * exp(random.normal<float>(drift, volatility * std::sqrt(years), paths));
    const auto payoff = std::exp(-interest * years) * maximum(final_spot - strike, 0);
    const auto estimate = mean(payoff);
    const auto standard_error = stddev(payoff) / std::sqrt(static_cast<double>(paths));
    lazy::eval(estimate, standard_error);

    const double exact = black_scholes_price();
    fmt::print("{} paths: {:.4f} +- {:.4f}; Black-Scholes gives {:.4f}; {} bytes of device memory\n", paths,
               estimate.item(), standard_error.item(), exact, lazy::stats().peak_bytes);
    keep_result({{"estimate", estimate}, {"standard_error", standard_error}});
    return std::abs(estimate.item() - exact) < 4 * standard_error.item();
}

}  // namespace

int main(int count, char** words) { return run_with_size(count, words, "paths", 1000, std::int64_t{1} << 28, price); }
