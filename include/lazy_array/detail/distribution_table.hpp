#pragma once

#include <cstdint>
#include <string_view>

namespace lazy::detail {

// X(name, its parameters as NumPy names them, whether it gives integers) for each distribution of single numbers that
// is a formula of its parameters and an element's bits.
// clang-format off
#define LAZY_ARRAY_DISTRIBUTION_TABLE(X) \
    X(beta,                 "a b",               false) \
    X(binomial,             "n p",               true) \
    X(chisquare,            "df",                false) \
    X(f,                    "dfnum dfden",       false) \
    X(gamma,                "shape scale",       false) \
    X(geometric,            "p",                 true) \
    X(gumbel,               "loc scale",         false) \
    X(hypergeometric,       "ngood nbad nsample", true) \
    X(laplace,              "loc scale",         false) \
    X(loggamma,             "shape",             false) \
    X(logistic,             "loc scale",         false) \
    X(lognormal,            "mean sigma",        false) \
    X(logseries,            "p",                 true) \
    X(negative_binomial,    "n p",               true) \
    X(noncentral_chisquare, "df nonc",           false) \
    X(noncentral_f,         "dfnum dfden nonc",  false) \
    X(pareto,               "a",                 false) \
    X(poisson,              "lam",               true) \
    X(power,                "a",                 false) \
    X(rayleigh,             "scale",             false) \
    X(standard_cauchy,      "",                  false) \
    X(standard_t,           "df",                false) \
    X(triangular,           "left mode right",   false) \
    X(vonmises,             "mu kappa",          false) \
    X(wald,                 "mean scale",        false) \
    X(weibull,              "a",                 false) \
    X(zipf,                 "a",                 true)
// clang-format on

enum class distribution : std::uint8_t {
#define LAZY_ARRAY_DISTRIBUTION_NAME(name, ...) name,
    LAZY_ARRAY_DISTRIBUTION_TABLE(LAZY_ARRAY_DISTRIBUTION_NAME)
#undef LAZY_ARRAY_DISTRIBUTION_NAME
};

struct distribution_info {
    std::string_view name;
    std::string_view parameters;
    bool gives_integers;
};

inline constexpr distribution_info distribution_table[] = {
#define LAZY_ARRAY_DISTRIBUTION_ROW(name, parameters, gives_integers) {#name, parameters, gives_integers},
    LAZY_ARRAY_DISTRIBUTION_TABLE(LAZY_ARRAY_DISTRIBUTION_ROW)
#undef LAZY_ARRAY_DISTRIBUTION_ROW
};

}  // namespace lazy::detail
