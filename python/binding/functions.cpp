// The functions that make, rearrange, reduce and multiply arrays.
#include <lazy_array/assembly.hpp>
#include <lazy_array/comparison.hpp>
#include <lazy_array/components.hpp>
#include <lazy_array/manipulation.hpp>
#include <lazy_array/memory.hpp>
#include <lazy_array/products.hpp>
#include <lazy_array/random.hpp>
#include <lazy_array/reductions.hpp>

#include "lib/ops/random.hpp"
#include "python/binding/bind.hpp"

namespace lazy::python {
namespace {

using detail::operand;
using detail::optional_integer;
using std::int64_t;
using std::uint64_t;

void add_creation(nb::module_& module) {
    LAZY_ARRAY_BIND(full);
    LAZY_ARRAY_BIND(zeros);
    LAZY_ARRAY_BIND(arange);
    LAZY_ARRAY_BIND(linspace);
    LAZY_ARRAY_BIND(eye);
    LAZY_ARRAY_BIND(streaming);
}

void add_rearrangements(nb::module_& module) {
    LAZY_ARRAY_BIND(concatenate);
    LAZY_ARRAY_BIND(stack);
    LAZY_ARRAY_BIND(hstack);
    LAZY_ARRAY_BIND(vstack);
    LAZY_ARRAY_BIND(roll);
    LAZY_ARRAY_BIND(tile);
    LAZY_ARRAY_BIND(repeat);
    LAZY_ARRAY_BIND(repeat_each);
    LAZY_ARRAY_BIND(tril);
    LAZY_ARRAY_BIND(triu);
    LAZY_ARRAY_BIND(diff_between);
    LAZY_ARRAY_BIND(take_along_axis);
    bind(module, "take", static_cast<handle (*)(handle, handle, optional_integer)>(&detail::take));
    bind(module, "broadcast_shapes", &broadcast_shapes);
    bind(module, "meshgrid", [](std::vector<handle> arrays, bool swaps, bool sparse) {
        return detail::meshgrid(std::move(arrays), swaps ? indexing::xy : indexing::ij, sparse);
    });
    bind(module, "pad",
         [](handle array, const std::vector<std::pair<int64_t, int64_t>>& widths, int64_t mode,
            std::optional<operand> value) {
             std::vector<detail::pad_widths::sides> sides;
             for (const auto& [before, after] : widths) sides.emplace_back(before, after);
             return detail::pad(std::move(array), std::move(sides), static_cast<pad_mode>(mode), std::move(value));
         });
}

void add_components(nb::module_& module) {
    LAZY_ARRAY_BIND(conj);
    LAZY_ARRAY_BIND(angle);
    LAZY_ARRAY_BIND(make_complex);
    LAZY_ARRAY_BIND(from_vectors);
    LAZY_ARRAY_BIND(length);
    bind(module, "to_vectors", [](handle array) { return detail::to_vectors(std::move(array), 0); });
    bind(module, "pack", [](dtype type, std::vector<operand> fields) { return detail::pack(type, fields); });
}

void add_products(nb::module_& module) {
    LAZY_ARRAY_BIND(dot);
    LAZY_ARRAY_BIND(vdot);
    LAZY_ARRAY_BIND(vecdot);
    LAZY_ARRAY_BIND(outer);
    LAZY_ARRAY_BIND(matmul);
    bind(module, "tensordot", static_cast<handle (*)(handle, handle, const shape&, const shape&)>(&detail::tensordot));
    bind(module, "isclose", [](operand a, operand b, double rtol, double atol, bool equal_nan) {
        return detail::isclose(std::move(a), std::move(b), {.rtol = rtol, .atol = atol, .equal_nan = equal_nan});
    });
    LAZY_ARRAY_BIND(array_equal);
}

/// Written out, so that it keeps the interpreter's lock where it can.
nb::object reduce(std::size_t row, nb::handle array, nb::handle axis, nb::handle keepdims, nb::handle type,
                  nb::handle mask, nb::handle initial, nb::handle ddof) {
    if (row >= std::size(detail::reduction_table)) throw index_error("the reduction table has no such row");
    const reduce_options options{.axis = from_python<axes>(axis),
                                 .keepdims = from_python<bool>(keepdims),
                                 .ddof = from_python<double>(ddof),
                                 .where = mask.is(Py_True) ? std::nullopt : from_python<std::optional<any_array>>(mask),
                                 .initial = from_python<std::optional<scalar>>(initial)};
    const auto result_type = from_python<std::optional<dtype>>(type);
    auto values = from_python<handle>(array);
    return new_array(without_gil_if(may_block(values) || options.where, [&] {
        return detail::reduce(static_cast<detail::reduction>(row), std::move(values), options, result_type);
    }));
}

void add_reductions(nb::module_& module) {
    bind_raw(module, "reduce", reduce);
    nb::dict rows;
    for (const detail::reduction_info& row : detail::reduction_table)
        rows[to_python(std::string(row.name))] = &row - detail::reduction_table;
    module.attr("reduction_rows") = rows;
}

/// Binds a draw. It takes the generator's seed, stream and position first; the caller advances the position.
template <auto Draw, class... A>
void bind_draw(nb::module_& module, const char* name) {
    bind(module, name, [](uint64_t seed, uint64_t stream, uint64_t position, A... arguments) {
        detail::philox_state state{seed, stream, position};
        return Draw(state, std::move(arguments)...);
    });
}

void add_random(nb::module_& module) {
    bind_draw<detail::random_fractions, shape, dtype>(module, "random_fractions");
    bind_draw<detail::random_standard_normal, shape, dtype>(module, "random_standard_normal");
    bind_draw<detail::random_uniform, operand, operand, shape, dtype>(module, "random_uniform");
    bind_draw<detail::random_normal, operand, operand, shape, dtype>(module, "random_normal");
    bind_draw<detail::random_integers, scalar, scalar, shape, dtype, bool>(module, "random_integers");
    bind_draw<detail::random_offsets, handle>(module, "random_offsets");
    LAZY_ARRAY_BIND(checked_spread);
}

const module_part part([](nb::module_& module) {
    add_creation(module);
    add_rearrangements(module);
    add_components(module);
    add_products(module);
    add_reductions(module);
    add_random(module);
});

}  // namespace
}  // namespace lazy::python
