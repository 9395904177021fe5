#include "lib/linalg/host_transform.hpp"

#include <kissfft.hh>

#include <complex>
#include <map>
#include <vector>

namespace lazy::detail {
namespace {

using number = std::complex<double>;

/// A plan has scratch memory, so each thread keeps its own.
const kissfft<double>& host_plan_for(std::int64_t length, bool is_inverse) {
    constexpr std::size_t most_plans = 16;
    thread_local std::map<std::pair<std::int64_t, bool>, kissfft<double>> plans;
    if (plans.size() > most_plans) plans.clear();
    return plans.try_emplace({length, is_inverse}, length, is_inverse).first->second;
}

template <class Real>
void transform_lines(const transform_spec& spec, const Real* input, Real* output) {
    const std::int64_t length = spec.length;
    const bool reads_reals = spec.is_real && !spec.is_inverse;
    const bool writes_reals = spec.is_real && spec.is_inverse;
    const std::int64_t half = length / 2 + 1;
    const std::int64_t read = writes_reals ? half : length;
    const std::int64_t written = reads_reals ? half : length;
    const double divisor = spec.divides ? static_cast<double>(length) : 1;
    const kissfft<double>& plan = host_plan_for(length, spec.is_inverse);
    std::vector<number> line(length);
    std::vector<number> result(length);
    for (std::int64_t outer = 0; outer < spec.outer; ++outer) {
        for (std::int64_t inner = 0; inner < spec.inner; ++inner) {
            for (std::int64_t i = 0; i < read; ++i) {
                const std::int64_t at = (outer * read + i) * spec.inner + inner;
                line[i] = reads_reals ? number(input[at]) : number(input[2 * at], input[2 * at + 1]);
            }
            if (writes_reals) {
                line[0].imag(0);
                line[length / 2].imag(0);
                for (std::int64_t i = read; i < length; ++i) line[i] = std::conj(line[length - i]);
            }
            plan.transform(line.data(), result.data());
            if (reads_reals) {
                result[0].imag(0);
                result[length / 2].imag(0);
            }
            for (std::int64_t i = 0; i < written; ++i) {
                const std::int64_t at = (outer * written + i) * spec.inner + inner;
                const number found = spec.divides ? result[i] / divisor : result[i];
                output[writes_reals ? at : 2 * at] = static_cast<Real>(found.real());
                if (!writes_reals) output[2 * at + 1] = static_cast<Real>(found.imag());
            }
        }
    }
}

}  // namespace

void transform_on_host(const transform_spec& spec, const std::byte* input, std::byte* output) {
    if (spec.is_double)
        return transform_lines(spec, reinterpret_cast<const double*>(input), reinterpret_cast<double*>(output));
    transform_lines(spec, reinterpret_cast<const float*>(input), reinterpret_cast<float*>(output));
}

}  // namespace lazy::detail
