// The draws of `random`. They advance a generator, so they are no functions of their arguments, and have no rows.
#include <lazy_array/random.hpp>

#include "python/binding/bind.hpp"

namespace lazy::python {
namespace {

using detail::operand;
using std::uint64_t;

/// Binds a draw. It takes the generator's seed, stream and position first, and gives the array and the next position.
template <auto Draw, class... A>
void bind_draw(nb::module_& module, const char* name) {
    bind(module, name, [](uint64_t seed, uint64_t stream, uint64_t position, A... arguments) {
        detail::philox_state state{seed, stream, position};
        handle drawn = Draw(state, std::move(arguments)...);
        return std::pair(std::move(drawn), state.position);
    });
}

const module_part part([](nb::module_& module) {
    bind_draw<detail::random_fractions, shape, dtype>(module, "random_fractions");
    bind_draw<detail::random_standard_normal, shape, dtype>(module, "random_standard_normal");
    bind_draw<detail::random_uniform, operand, operand, shape, dtype>(module, "random_uniform");
    bind_draw<detail::random_normal, operand, operand, shape, dtype>(module, "random_normal");
    bind_draw<detail::random_integers, scalar, scalar, shape, dtype, bool>(module, "random_integers");
    bind_draw<detail::random_integers_between, operand, operand, shape, dtype, bool>(module, "random_integers_between");
    bind_draw<detail::random_exponential, operand, shape, dtype>(module, "random_exponential");
    bind_draw<detail::random_permutation, operand, std::int64_t>(module, "random_permutation");
    bind_draw<detail::random_choice, operand, shape, bool, std::optional<any_array>>(module, "random_choice");
});

}  // namespace
}  // namespace lazy::python
