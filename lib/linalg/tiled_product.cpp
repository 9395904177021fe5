#include "lib/linalg/tiled_product.hpp"

#include <cstdlib>

#include "lib/linalg/product_tiles.hpp"
#include "lib/linalg/tile_operands.hpp"

namespace lazy::detail {
namespace {

/// A call of the product's kernel, which lacks only what is done with the elements.
class product_call {
public:
    product_call(executor& place, const node_ref& a, const node_ref& b, const tiling& chosen, bool folds)
        : call(chosen.tiles.call(place, "product")),
          size(*a, *b),
          down(divide_up(size.rows, chosen.tiles.height())),
          across(divide_up(size.columns, chosen.tiles.width())),
          span(chosen.span) {
        call.option("FOLDS", folds ? 1 : 0);
        add_operand(place, call, "left", a, true, across * size.count() / leading(a->extents, 2).elements());
        add_operand(place, call, "right", b, false, down * size.count() / leading(b->extents, 2).elements());
    }

    void run() {
        call.launch(divide_up(size.depth, span) * size.count() * down * across, {{"rows", size.rows},
                                                                                 {"columns", size.columns},
                                                                                 {"depth", size.depth},
                                                                                 {"count", size.count()},
                                                                                 {"down", down},
                                                                                 {"across", across},
                                                                                 {"span", span}});
        call.run();
    }

    skeleton_call call;
    product_size size;
    std::int64_t down, across, span;
};

/// Gives a call `finish`, which is `store` if there is one, and the `store` of its outcome.
void add_finish(skeleton_call& call, type_id type, const node_ref& store, const node_ref& target) {
    const node_list element{make_parameter(0, type)};
    const node_list outcome{make_parameter(0, target->type.id())};
    call.load("finish", width::one, {{"outcome", store ? node_list{store} : element}}, {{"number", element}});
    call.store("store", width::one, {"outcome", outcome}, outcome, {target});
}

void multiply_by_rows(executor& place, const node_ref& a, const node_ref& b, const node_ref& target,
                      const node_ref& store, bool may_round) {
    const type_id type = a->type.id();
    product_call product(place, a, b, choose_tiling(place, product_size(*a, *b), type, may_round), false);
    const product_size& size = product.size;
    const std::int64_t parts = divide_up(size.depth, product.span);
    if (!place.by_size("split sum", parts > 1)) {
        add_finish(product.call, type, store, target);
        return product.run();
    }
    const node_ref sums = place.allocate(type, joined({std::max<std::int64_t>(parts, 2)}, size.extents()));
    add_finish(product.call, type, {}, sums);
    product.run();

    skeleton_call adding = skeleton_call::for_matrices(place, "product_parts", 0);
    adding.load("load_part", width::one, {{"number", {sums}}});
    add_finish(adding, type, store, target);
    adding.launch_units(size.extents().elements(), sums->extents.elements(),
                        {{"rows", size.rows}, {"columns", size.columns}, {"count", size.count()}, {"parts", parts}});
    adding.run();
}

}  // namespace

void multiply_into(executor& place, const node_ref& a, const node_ref& b, const node_ref& target, const node_ref& store,
                   bool may_round) {
    const shape strides = as_stored(*target).strides;
    const std::size_t last = strides.size() - 1;
    // Neighbouring work-items store neighbouring columns.
    if (target->extents[last - 1] == 1 || std::abs(strides[last]) <= std::abs(strides[last - 1]))
        return multiply_by_rows(place, a, b, target, store, may_round);
    multiply_by_rows(place, transposed_matrices(b), transposed_matrices(a), transposed_matrices(target),
                     store ? with_arrays(store, transposed_matrices) : store, may_round);
}

node_list fold_tiles(executor& place, const node_ref& a, const node_ref& b, const node_list& elements,
                     const reducer& functions, bool may_round) {
    const type_id type = a->type.id();
    const node_list state = parameters_like(functions.identity);
    product_call product(place, a, b, choose_tiling(place, product_size(*a, *b), type, may_round, record_bytes(state)),
                         true);
    node_list states;
    for (const node_ref& part : state)
        states.push_back(place.allocate(part->type, product.size.with_columns(product.across)));
    skeleton_call& call = product.call;
    call.load("finish", width::one, {{"outcome", elements}}, {{"number", {make_parameter(0, type)}}});
    call.load("load_identity", width::one, {{"state", functions.identity}});
    call.function("fold", width::one, {"state", functions.step},
                  {{"state", state}, {"outcome", parameters_like(elements, state.size())}});
    call.function("merge", width::one, {"state", functions.merge},
                  {{"state", state}, {"state", parameters_like(state, state.size())}});
    call.store("store", width::one, {"state", state}, state, states);
    product.run();
    return states;
}

node_list attend_in_tiles(executor& place, const primitive_job& job) {
    using enum attention_attributes::function;
    constexpr std::int64_t panel_width = 64;
    const product_size size(*job.operands[0], *job.operands[1]);
    const node_ref& values = job.operands[2];
    const type_id type = values->type.id();
    const std::int64_t outputs = values->extents.back();
    const std::int64_t units = place.traits().compute_units;
    // A group takes whole rows, so too few would leave the device idle for longer than storing the scores takes.
    const bool starves = size.count() * divide_up(size.rows, 64) * 4 < units && size.columns > 1024;
    if (place.by_size("attention in parts", starves || outputs > 2 * panel_width)) return {};

    const bool has_two_panels = place.by_size("wide values", outputs > panel_width);
    // Four rows for each work-item fit its registers only as floats in one panel.
    const bool is_tall = type == type_id::float32 && !has_two_panels &&
                         place.by_size("many queries", size.count() * (size.rows / 128) >= 2 * units);
    const int rows = is_tall ? 4 : 2;
    const product_tiles tiles(place.traits(), type, job.functions[multiply]->fast_math, {128, 4, rows, panel_width / 4},
                              rows * static_cast<std::int64_t>(size_of(type)));
    const std::int64_t down = divide_up(size.rows, tiles.height());
    skeleton_call call = tiles.call(place, "attention");
    call.option("PANELS", has_two_panels ? 2 : 1);
    call.option("SHIFTS", job.as<attention_attributes>().shifts ? 1 : 0);
    add_operand(place, call, "left", make_cast(job.operands[0], type), true, divide_up(size.columns, panel_width));
    add_operand(place, call, "right", make_cast(job.operands[1], type), false, down);
    add_operand(place, call, "values", values, false, down);

    const node_list x{make_parameter(0, type)};
    const node_ref narrowed = make_cast(x[0], job.operands[0]->type.id());
    const node_ref own_score = with_arrays(job.functions[score], std::identity(), {narrowed});
    call.load("score", width::one, {{"number", {own_score}}}, {{"number", x}});
    call.load("weight_of", width::one, {{"number", {job.functions[weight]}}}, {{"number", x}});
    call.load("applied", width::one, {{"number", {job.functions[applied]}}}, {{"number", x}});
    call.function("exponential", width::one, {"number", {make_elementwise(op::exp, x)}}, {{"number", x}});
    node_list results;
    for (const std::int64_t columns : {outputs, std::int64_t{1}, std::int64_t{1}})
        results.push_back(place.allocate(type, size.with_columns(columns)));
    call.store("store", width::one, {"row_sums", parameters_like(results)}, {job.functions[normalised]}, {results[0]});
    call.store("store_total", width::one, {"number", x}, x, {results[1]});
    call.store("store_most", width::one, {"number", x}, x, {results[2]});
    call.launch(
        size.count() * down,
        {{"rows", size.rows}, {"columns", size.columns}, {"depth", size.depth}, {"outputs", outputs}, {"down", down}});
    call.run();
    return results;
}

}  // namespace lazy::detail
