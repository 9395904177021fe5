#include "lib/linalg/host_transform.hpp"

#include <kissfft.hh>

#include <algorithm>
#include <atomic>
#include <complex>
#include <map>
#include <system_error>
#include <thread>
#include <vector>

#include "lib/core/blocked_signals.hpp"
#include "lib/core/extents.hpp"

namespace lazy::detail {
namespace {

using number = std::complex<double>;

/// Starting a thread takes about as long as transforming a tenth of so many elements.
constexpr std::int64_t elements_for_a_thread = 1 << 15;
/// Lines that lie side by side are copied together, so that each cache line is fetched once.
constexpr std::int64_t most_lines_together = 8;

/// A plan has scratch memory, so each thread keeps its own.
const kissfft<double>& host_plan_for(std::int64_t length, bool is_inverse) {
    constexpr std::size_t most_plans = 16;
    thread_local std::map<std::pair<std::int64_t, bool>, kissfft<double>> plans;
    if (plans.size() > most_plans) plans.clear();
    return plans.try_emplace({length, is_inverse}, length, is_inverse).first->second;
}

/// What one thread needs.
template <class Real>
class line_transformer {
public:
    line_transformer(const transform_spec& spec, const Real* input, Real* output)
        : spec_(spec),
          input_(input),
          output_(output),
          reads_reals_(spec.is_real && !spec.is_inverse),
          writes_reals_(spec.is_real && spec.is_inverse),
          together_(std::min(spec.inner, most_lines_together)),
          pitch_(spec.length + 4),
          plan_(host_plan_for(spec.length, spec.is_inverse)),
          lines_(together_ * pitch_),
          results_(together_ * pitch_) {}

    /// Takes groups of lines until none is left.
    void run(std::atomic<std::int64_t>& next) {
        const std::int64_t groups_across = divide_up(spec_.inner, together_);
        const std::int64_t groups = spec_.outer * groups_across;
        const std::int64_t share = divide_up(elements_for_a_thread / 8, together_ * spec_.length);
        for (std::int64_t first = 0; (first = next.fetch_add(share)) < groups;) {
            for (std::int64_t group = first; group < std::min(first + share, groups); ++group) {
                const std::int64_t inner = group % groups_across * together_;
                const std::int64_t count = std::min(together_, spec_.inner - inner);
                load(group / groups_across, inner, count);
                for (std::int64_t line = 0; line < count; ++line)
                    transform(&lines_[line * pitch_], &results_[line * pitch_]);
                store(group / groups_across, inner, count);
            }
        }
    }

private:
    std::int64_t half() const { return spec_.length / 2 + 1; }

    void load(std::int64_t outer, std::int64_t inner, std::int64_t count) {
        const std::int64_t read = writes_reals_ ? half() : spec_.length;
        for (std::int64_t i = 0; i < read; ++i) {
            for (std::int64_t line = 0, at = (outer * read + i) * spec_.inner + inner; line < count; ++line, ++at)
                lines_[line * pitch_ + i] =
                    reads_reals_ ? number(input_[at]) : number(input_[2 * at], input_[2 * at + 1]);
        }
    }

    void transform(number* line, number* result) const {
        const std::int64_t length = spec_.length;
        if (writes_reals_) {
            line[0].imag(0);
            line[length / 2].imag(0);
            for (std::int64_t i = half(); i < length; ++i) line[i] = std::conj(line[length - i]);
        }
        plan_.transform(line, result);
        if (reads_reals_) {
            result[0].imag(0);
            result[length / 2].imag(0);
        }
        for (std::int64_t i = 0; spec_.divides && i < length; ++i) result[i] /= static_cast<double>(length);
    }

    void store(std::int64_t outer, std::int64_t inner, std::int64_t count) {
        const std::int64_t written = reads_reals_ ? half() : spec_.length;
        for (std::int64_t i = 0; i < written; ++i) {
            for (std::int64_t line = 0, at = (outer * written + i) * spec_.inner + inner; line < count; ++line, ++at) {
                const number found = results_[line * pitch_ + i];
                output_[writes_reals_ ? at : 2 * at] = static_cast<Real>(found.real());
                if (!writes_reals_) output_[2 * at + 1] = static_cast<Real>(found.imag());
            }
        }
    }

    transform_spec spec_;
    const Real* input_;
    Real* output_;
    bool reads_reals_, writes_reals_;
    /// Lines lie a little more than their length apart, or a power of two would put them all in one set of the cache.
    std::int64_t together_, pitch_;
    kissfft<double> plan_;
    std::vector<number> lines_, results_;
};

template <class Real>
void transform_lines(const transform_spec& spec, const Real* input, Real* output, std::int64_t threads) {
    const std::int64_t lines = spec.outer * spec.inner;
    threads = std::max<std::int64_t>(std::min({threads, lines, lines * spec.length / elements_for_a_thread}), 1);
    std::vector<line_transformer<Real>> workers;
    workers.reserve(threads);
    while (std::ssize(workers) < threads) workers.emplace_back(spec, input, output);
    std::atomic<std::int64_t> next{0};
    std::vector<std::jthread> others;
    others.reserve(threads - 1);
    try {
        for (std::int64_t i = 1; i < threads; ++i) {
            const blocked_signals inherited;
            others.emplace_back([&, i] { workers[i].run(next); });
        }
    } catch (const std::system_error&) {
        // Those that have started do all the work.
    }
    workers[0].run(next);
}

}  // namespace

void transform_on_host(const transform_spec& spec, const std::byte* input, std::byte* output, int threads) {
    if (spec.is_double)
        return transform_lines(spec, reinterpret_cast<const double*>(input), reinterpret_cast<double*>(output),
                               threads);
    transform_lines(spec, reinterpret_cast<const float*>(input), reinterpret_cast<float*>(output), threads);
}

}  // namespace lazy::detail
