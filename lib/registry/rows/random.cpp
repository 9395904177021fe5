#include <fmt/format.h>
#include <algorithm>
#include <lazy_array/random.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

/// The draws that are not in the table of distributions; nothing for any other name.
std::optional<handle> basic_draw(std::string_view name, detail::philox_state& state, const std::vector<operand>& p,
                                 const shape& size, optional_type type) {
    const auto is = [&](std::string_view other, std::size_t count) {
        if (name != other || p.size() == count) return name == other;
        throw type_error(fmt::format("{}: takes {} parameters, not {}", name, count, p.size()));
    };
    if (is("uniform", 2)) return random_uniform(state, p[0], p[1], size, type.value_or(dtype()));
    if (is("normal", 2)) return random_normal(state, p[0], p[1], size, type.value_or(dtype()));
    if (is("exponential", 1)) return random_exponential(state, p[0], size, type.value_or(dtype()));
    if (is("permutation", 1)) return random_permutation(state, p[0], 0);
    if (!is("integers", 2)) return std::nullopt;
    const dtype held = type.value_or(type_id::int64);
    return p[0].weak && p[1].weak ? random_integers(state, p[0].value, p[1].value, size, held, false)
                                  : random_integers_between(state, p[0], p[1], size, held, false);
}

std::uint64_t word_of(scalar number) {
    if (!detail::is_integer(number.id()) || number.real() < 0)
        throw value_error("draw: a seed, a stream and a position are integers from 0 to 2**64 - 1");
    return static_cast<std::uint64_t>(number.integer());
}

handle draw(const std::string& name, std::vector<operand> parameters, const shape& size, scalar seed, scalar stream,
            scalar position, optional_type type) {
    detail::philox_state state{word_of(seed), word_of(stream), word_of(position)};
    if (std::optional<handle> drawn = basic_draw(name, state, parameters, size, type)) return std::move(*drawn);
    const auto* const row = std::ranges::find(detail::distribution_table, name, &detail::distribution_info::name);
    if (row == std::end(detail::distribution_table))
        throw value_error(fmt::format("draw: there is no distribution called '{}'", name));
    return random_draw(state, static_cast<detail::distribution>(row - detail::distribution_table),
                       std::move(parameters), size,
                       type.value_or(row->gives_integers ? type_id::int64 : type_id::float64));
}

}  // namespace

std::vector<row> random_rows() {
    return {
        {"random.draw(distribution: str, *parameters: operand, size: shape = (), seed: number, stream: number = 0, "
         "position: number = 0, dtype: dtype = None) -> array",
         "What a generator with this seed and stream gives from this position on, for a distribution of single numbers "
         "such as 'uniform', 'normal', 'integers' or 'gamma', or for 'permutation'. Every parameter must be given.",
         draw},
    };
}

}  // namespace lazy::registry
