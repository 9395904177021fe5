#include "lib/primitives/rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/detail/promotion.hpp>
#include <lazy_array/error.hpp>

#include "lib/algorithms/lowerings.hpp"
#include "lib/core/leaves.hpp"
#include "lib/primitives/table.hpp"
#include "lib/trace/rewrite.hpp"

namespace lazy::detail {
namespace {

using type_list = small_vector<type_id, 8>;

type_list leaf_types(dtype type) {
    type_list types;
    for (const leaf part : leaves_of(type)) types.push_back(part.type);
    return types;
}

type_list twice(const type_list& types) {
    type_list both = types;
    both.append(types);
    return both;
}

bool is_position_type(dtype type) { return type == type_id::int32 || type == type_id::int64; }
bool is_blas_type(dtype type) { return is_complex(type.id()) || type == type_id::float32 || type == type_id::float64; }

/// Has a rule for each primitive's attributes.
class rules {
public:
    explicit rules(const primitive_job& job) : job_(job) {}

    void require(bool holds, std::string_view rule) const {
        if (!holds) throw value_error(fmt::format("{} does not have {}", name_of(job_.attributes), rule));
    }

    void operator()(const scan_attributes& scan) const {
        counts(job_.operands.size() == 2 ? 2 : 1, 1);
        const node& values = operand(0);
        require(scan.axis >= 0 && scan.axis < std::ssize(values.extents), "an axis of its values");
        require(
            result(0).extents == values.extents && leaves_of(result(0).type).size() == leaves_of(values.type).size(),
            "a result like its values");
        if (job_.operands.size() == 2)
            require(operand(1).type == type_id::bool_ && operand(1).extents == values.extents, "a bool for each value");
        operator_on(values.type);
    }

    void operator()(const fold_attributes& /*unused*/) const {
        counts(1, 1);
        const dtype type = operand(0).type;
        require(operand(0).extents.elements() > 0 && result(0).type == type && result(0).extents.empty(),
                "values, and one of their type as its result");
        functions(twice(leaf_types(type)), twice(leaf_types(type)));
    }

    void operator()(const fold_segments_attributes& /*unused*/) const {
        counts(4, 1);
        const dtype type = operand(0).type;
        const std::int64_t width = row_length(0);
        for (const std::size_t bound : {1, 2})
            require(vector(bound).type == type_id::int64 && result(0).extents.elements() % width == 0 &&
                        operand(bound).extents[0] == result(0).extents.elements() / width,
                    "int64 bounds for each result");
        require(operand(3).type == type && operand(3).extents.empty() && result(0).type == type, "one type");
        operator_on(type);
    }

    void operator()(const sort_attributes& sort) const {
        const std::int64_t columns = std::ssize(job_.operands) - (sort.has_groups ? 1 : 0);
        require(sort.keys >= 1 && sort.keys <= columns && std::ssize(job_.results) <= columns, "enough columns");
        require(sort.begin_bit >= 0 && sort.begin_bit <= sort.end_bit && sort.end_bit <= 64, "a range of bits");
        const shape& extents = result(0).extents;
        require(sort.axis >= 0 && sort.axis < std::ssize(extents), "an axis of its results");
        type_list keys;
        for (std::size_t i = 0; i < job_.operands.size(); ++i) {
            require(!is_compound(vector(i).type.id()) && operand(i).extents[0] == extents.elements(),
                    "real columns of the results' size");
            if (std::ssize(keys) < sort.keys) keys.push_back(operand(i).type.id());
        }
        std::size_t column = columns - job_.results.size();
        for (const result_spec& each : job_.results)
            require(each.extents == extents && each.type == operand(column++).type, "results like its columns");
        require(!sort.has_groups || (extents.size() == 1 && is_position_type(job_.operands.back()->type)),
                "one line of groups");
        functions(twice(keys), job_.functions.empty() ? type_list{} : type_list{type_id::bool_});
    }

    void operator()(const select_neighbours_attributes& select) const {
        const shape& lines = selected_lines();
        require(select.rank >= 0 && select.rank < lines[1], "a rank within its rows");
        for (const result_spec& each : job_.results)
            require(each.extents == shape{lines[0]} && each.type == result(0).type && is_blas_type(each.type) &&
                        !is_complex(each.type.id()),
                    "two floats for each row");
    }

    void operator()(const select_first_attributes& /*unused*/) const {
        const shape& lines = selected_lines();
        const shape& extents = result(0).extents;
        require(extents.size() == 2 && extents[0] == lines[0] && extents[1] <= lines[1] &&
                    result(1).extents == extents && result(0).type == operand(0).type &&
                    is_position_type(result(1).type),
                "elements and positions for each row");
    }

    void operator()(const count_attributes& count) const {
        const bool has_weights = job_.operands.size() == 2;
        counts(has_weights ? 2 : 1, 1);
        const dtype type = result(0).type;
        require(is_position_type(vector(0).type) && (count.margin == 0 || count.margin == 1) &&
                    result(0).extents.size() == 1,
                "slots");
        require(has_weights ? operand(1).extents == operand(0).extents && type.id() < type_id::vector &&
                                  operand(1).type.id() < type_id::vector &&
                                  is_complex(type.id()) == is_complex(operand(1).type.id())
                            : type == type_id::int64,
                "a result that fits its weights");
        functions({}, {});
    }

    void operator()(const compact_attributes& /*unused*/) const {
        values_and_one_each(0, 1);
        require(operand(1).type == type_id::bool_, "a mask");
    }

    void operator()(const permute_attributes& /*unused*/) const {
        values_and_one_each(1, 0);
        require(is_position_type(operand(0).type), "positions");
    }

    void operator()(const scatter_attributes& scatter) const {
        writes();
        functions({}, {});
        for (std::size_t i = 0; i < job_.results.size(); ++i) {
            require(written(i).extents.size() == 1, "a value for each position");
            const auto room = static_cast<std::int64_t>(result(i).type.itemsize() - written(i).type.itemsize());
            require(scatter.field_offset >= 0 && scatter.field_offset <= room, "values that fit an element");
        }
    }

    void operator()(const scatter_add_attributes& /*unused*/) const {
        counts(3, 1);
        writes();
        require(leaves_of(written(0).type).size() == leaves_of(result(0).type).size(), "values like its elements");
        require(result(0).extents.elements() % row_length(2) == 0, "an array of whole rows");
        if (!job_.functions.empty()) operator_on(written(0).type);
    }

    void operator()(const product_attributes& /*unused*/) const {
        counts(2, 1);
        require(result(0).type == operand(0).type && result(0).extents.elements() == product().elements(),
                "matrices that fit each other");
        operator_on(operand(0).type);
    }

    void operator()(const product_fold_attributes& fold) const {
        const std::size_t parts = job_.results.size();
        const auto elements = static_cast<std::size_t>(fold.elements);
        counts(2, parts);
        require(elements > 0 && elements < job_.functions.size() && job_.functions.size() == 1 + elements + 3 * parts,
                "the functions that it takes");
        const shape extents = real_product();
        type_list state;
        for (const result_spec& each : job_.results) {
            require(each.extents.elements() == extents.elements() / extents.back(), "a result for each row");
            state.push_back(each.type.id());
        }
        type_list state_and_elements = state;
        for (const node_ref& each : sublist(job_.functions, 1, elements)) {
            elementwise(each, {operand(0).type.id()}, extents);
            state_and_elements.push_back(each->type.id());
        }
        std::size_t first = 1 + elements;
        for (const type_list& parameters : {type_list(), state_and_elements, twice(state)})
            functions(sublist(job_.functions, std::exchange(first, first + parts), parts), parameters, state);
    }

    void operator()(const attention_attributes& /*unused*/) const {
        using enum attention_attributes::function;
        counts(3, 3);
        require(job_.functions.size() == normalised + 1, "the functions that it takes");
        const shape extents = real_product();
        const shape& values = operand(2).extents;
        const type_id type = operand(2).type.id();
        require((type == operand(0).type || type == type_id::float64) && values.size() >= 2 && values.back() > 0 &&
                    broadcasts_to(leading(values, 1), joined(leading(extents, 2), {extents.back()})) &&
                    values[values.size() - 2] == extents.back(),
                "values that fit its scores");
        const shape rows = joined(leading(extents, 1), {1});
        check_shape(job_.name, joined(extents, {values.back()}), 1);
        for (std::size_t i = 0; i < 3; ++i) {
            require(result(i).type == type &&
                        result(i).extents.elements() == rows.elements() * (i == 0 ? values.back() : 1),
                    "results that fit its values");
        }
        for (const auto each : {score, weight, applied, normalised}) {
            require(job_.functions[each]->type == type, "one type");
            elementwise(job_.functions[each],
                        each == score ? type_list{operand(0).type.id()} : type_list(each == normalised ? 3 : 1, type),
                        each == normalised ? rows : extents);
        }
    }

    /// The rest is between the public function and LAPACK: a job from a manifest is never run.
    void operator()(const factorisation_attributes& how) const {
        counts(how.routine == factorisation_attributes::method::solve ? 2 : 1, job_.results.size());
        stacks(job_.operands.size());
        functions({}, {});
    }

    void operator()(const transform_attributes& transform) const {
        counts(1, 1);
        const transform_spec& spec = transform.spec;
        require(std::min({spec.outer, spec.length, spec.inner}) >= 1, "extents above 0");
        check_shape(job_.name, {spec.outer, spec.length, spec.inner}, size_of(type_id::complex128));
        require(is_supported(spec) && is_blas_type(operand(0).type) && is_blas_type(result(0).type),
                "a shape and types that VkFFT takes");
        functions({}, {});
    }

    void store() const {
        require(takes_store(job_), "a result that fits its store");
        elementwise(job_.store, {result(0).type.id()}, result(0).extents);
    }

private:
    const node& operand(std::size_t position) const { return *job_.operands[position]; }
    const result_spec& result(std::size_t position) const { return job_.results[position]; }
    const node& written(std::size_t array) const { return operand(job_.results.size() + 1 + array); }

    void counts(std::size_t operands, std::size_t results) const {
        require(job_.operands.size() == operands && job_.results.size() == results,
                "the right number of operands and results");
    }

    const node& vector(std::size_t position) const {
        require(operand(position).extents.size() == 1 && operand(position).extents[0] > 0, "an operand with one axis");
        return operand(position);
    }

    /// Of an operand that has single values or rows of them.
    std::int64_t row_length(std::size_t position) const {
        const shape& extents = operand(position).extents;
        require((extents.size() == 1 || extents.size() == 2) && extents.elements() > 0, "values or rows of them");
        return extents.elements() / extents[0];
    }

    /// Gives the nodes that depend on the parameters.
    std::vector<node*> parameters_fit(const node_list& expressions, const type_list& types) const {
        std::vector<node*> open = dependents(expressions, open_parameter);
        for (const node* each : open) {
            if (each->kind() != node_kind::parameter) continue;
            const std::size_t position = as_parameter(*each).position;
            require(position < types.size() && each->type == types[position] && each->extents.empty(),
                    "the parameters that it binds");
        }
        return open;
    }

    void functions(const node_list& given, const type_list& parameters, const type_list& results) const {
        const auto is_one = [](const node_ref& function, type_id type) {
            return function->type == type && function->extents.empty();
        };
        require(std::ranges::equal(given, results, is_one), "the functions that it takes");
        parameters_fit(given, parameters);
    }

    void functions(const type_list& parameters, const type_list& results) const {
        functions(job_.functions, parameters, results);
    }

    /// For a function that may read arrays.
    void elementwise(const node_ref& function, const type_list& parameters, const shape& extents) const {
        require(!is_compound(function->type.id()) && broadcasts_to(function->extents, extents),
                "a result that fits its store");
        for (const node* each : parameters_fit({function}, parameters))
            require(each->kind() == node_kind::parameter || is_elementwise(each->kind()), "an elementwise store");
    }

    /// Gives the shape of the product of the first two operands.
    shape product() const {
        const shape batch = stacks(2);
        const shape& a = operand(0).extents;
        const shape& b = operand(1).extents;
        const shape extents = joined(batch, {a[a.size() - 2], b.back()});
        check_shape(job_.name, joined(extents, {a.back()}), 1);
        require(a.back() > 0 && a.back() == b[b.size() - 2] && extents.elements() > 0, "matrices that fit each other");
        return extents;
    }

    shape real_product() const {
        const type_list type{operand(0).type.id()};
        require(!is_compound(type[0]), "real matrices");
        functions({job_.functions[0]}, twice(type), type);
        return product();
    }

    void operator_on(dtype type) const { functions(twice(leaf_types(type)), leaf_types(type)); }

    const shape& selected_lines() const {
        counts(1, 2);
        require(operand(0).extents.size() == 2 && suits_radix_select(job_.operands[0]), "rows to select from");
        functions({}, {});
        return operand(0).extents;
    }

    void values_and_one_each(std::size_t values, std::size_t others) const {
        counts(2, 1);
        require(vector(values).extents == vector(others).extents && result(0).type == operand(values).type &&
                    result(0).extents == operand(values).extents,
                "operands and a result of one length");
        functions({}, {});
    }

    void writes() const {
        const std::size_t arrays = job_.results.size();
        counts(2 * arrays + 1, arrays);
        require(is_position_type(vector(arrays).type), "positions");
        for (std::size_t i = 0; i < arrays; ++i) {
            require(result(i).type == operand(i).type && result(i).extents == operand(i).extents &&
                        result(i).extents.elements() == result(0).extents.elements(),
                    "results like its arrays");
            require(!written(i).extents.empty() && written(i).extents[0] == operand(arrays).extents[0],
                    "a value for each position");
        }
    }

    /// Gives the shape that the first `count` operands' stacks broadcast to.
    shape stacks(std::size_t count) const {
        shape batch;
        for (const node_ref& each : sublist(job_.operands, 0, count)) {
            require(each->extents.size() >= 2 && each->type == operand(0).type && is_blas_type(each->type),
                    "matrices of one type");
            broadcast_into(job_.name, batch, leading(each->extents, 2));
        }
        return batch;
    }

    const primitive_job& job_;
};

}  // namespace

void check_primitive(const primitive_job& job) {
    const rules checks(job);
    checks.require(
        std::ranges::any_of(job.results,
                            [](const result_spec& each) { return each.is_wanted && each.extents.elements() > 0; }),
        "a result with elements");
    std::visit(checks, job.attributes);
    if (job.store) checks.store();
}

}  // namespace lazy::detail
