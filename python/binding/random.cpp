// The draws of `random`. They advance a generator, so they are no functions of their arguments, and have no rows.
#include <lazy_array/random.hpp>

#include "python/binding/bind.hpp"

namespace lazy::python {
namespace {

using detail::operand;
using detail::philox_state;
using detail::stream_event;
using std::uint64_t;

/// A generator's state. It stays at one address, where the compiled functions that draw from it find it.
struct random_stream {
    explicit random_stream(const philox_state& start) : state(start) {}
    random_stream(const random_stream&) = delete;
    random_stream& operator=(const random_stream&) = delete;
    ~random_stream() { note_stream_event(state, stream_event::destroyed); }

    philox_state state;
};

struct stream_argument {
    philox_state* state;
};

stream_argument read(nb::handle object, as<stream_argument> /*unused*/) {
    if (!nb::isinstance<random_stream>(object) || !nb::inst_ready(object)) throw type_error("expected a random stream");
    return {&nb::inst_ptr<random_stream>(object)->state};
}

/// Binds a draw, which takes the stream first. One that fails leaves that where it was.
template <auto Draw, class... A>
void bind_draw(nb::module_& module, const char* name) {
    bind(module, name, [](stream_argument source, A... arguments) {
        const uint64_t position = source.state->position;
        try {
            return Draw(*source.state, std::move(arguments)...);
        } catch (...) {
            source.state->position = position;
            throw;
        }
    });
}

handle draw_from_table(philox_state& state, uint64_t row, std::vector<operand> parameters, const shape& size,
                       dtype type) {
    if (row >= std::size(detail::distribution_table)) throw index_error("the table of distributions has no such row");
    return random_draw(state, static_cast<detail::distribution>(row), std::move(parameters), size, type);
}

philox_state state_from(nb::handle seed, nb::handle stream, nb::handle position) {
    return {from_python<uint64_t>(seed), from_python<uint64_t>(stream), from_python<uint64_t>(position)};
}

void add_stream(nb::module_& module) {
    nb::class_<random_stream>(module, "random_stream")
        .def("__init__", [](random_stream* self, nb::handle seed, nb::handle stream,
                            nb::handle position) { new (self) random_stream(state_from(seed, stream, position)); })
        .def("get",
             [](const random_stream& self) {
                 const auto [seed, stream, position] = note_stream_event(self.state, stream_event::read);
                 return nb::make_tuple(seed, stream, position);
             })
        .def("set",
             [](random_stream& self, nb::handle seed, nb::handle stream, nb::handle position) {
                 const philox_state wanted = state_from(seed, stream, position);
                 note_stream_event(self.state, stream_event::replaced);
                 self.state = wanted;
             })
        .def("advance", [](random_stream& self, nb::handle count) {
            const auto skipped = from_python<uint64_t>(count);
            self.state.position = note_stream_event(self.state, stream_event::skipped).position + skipped;
        });
}

const module_part part([](nb::module_& module) {
    add_stream(module);
    bind_draw<detail::random_fractions, shape, dtype>(module, "random_fractions");
    bind_draw<detail::random_standard_normal, shape, dtype>(module, "random_standard_normal");
    bind_draw<detail::random_uniform, operand, operand, shape, dtype>(module, "random_uniform");
    bind_draw<detail::random_normal, operand, operand, shape, dtype>(module, "random_normal");
    bind_draw<detail::random_integers, scalar, scalar, shape, dtype, bool>(module, "random_integers");
    bind_draw<detail::random_integers_between, operand, operand, shape, dtype, bool>(module, "random_integers_between");
    bind_draw<detail::random_exponential, operand, shape, dtype>(module, "random_exponential");
    bind_draw<detail::random_permutation, operand, std::int64_t>(module, "random_permutation");
    bind_draw<detail::random_choice, operand, shape, bool, std::optional<any_array>, std::int64_t>(module,
                                                                                                   "random_choice");
    bind_draw<draw_from_table, std::uint64_t, std::vector<operand>, shape, dtype>(module, "random_draw");
    bind_draw<detail::random_permuted, handle, detail::optional_integer>(module, "random_permuted");
    bind_draw<detail::random_dirichlet, handle, shape>(module, "random_dirichlet");
    bind_draw<detail::random_multinomial, operand, handle, shape>(module, "random_multinomial");
    bind_draw<detail::random_multivariate_hypergeometric, handle, operand, shape>(module,
                                                                                  "random_multivariate_hypergeometric");
    bind_draw<detail::random_multivariate_normal, handle, handle, shape, std::optional<double>>(
        module, "random_multivariate_normal");
    nb::dict rows;
    for (const detail::distribution_info& row : detail::distribution_table)
        rows[to_python(std::string(row.name))] = nb::make_tuple(&row - detail::distribution_table, row.gives_integers);
    module.attr("distributions") = rows;
});

}  // namespace
}  // namespace lazy::python
