// Einstein's summation: one fused sum of products, or a chain of contractions of pairs.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include <lazy_array/einsum.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/products.hpp>
#include <lazy_array/reductions.hpp>

#include "lib/numeric/arguments.hpp"
#include "lib/numeric/subscripts.hpp"

namespace lazy::detail {
namespace {

/// An operand, and a distinct label for each axis.
struct factor {
    std::string labels;
    any_array values;
};
using factor_list = std::vector<factor>;
using label_extents = std::map<char, std::int64_t>;

bool has(std::string_view labels, char label) { return labels.find(label) != std::string_view::npos; }

/// The labels of the factors, each once, in the order in which they first occur.
std::string labels_of(std::span<const factor> factors) {
    std::string labels;
    for (const factor& each : factors) {
        for (const char label : each.labels) {
            if (!has(labels, label)) labels += label;
        }
    }
    return labels;
}

/// Takes the diagonals that repeated labels mean.
factor with_distinct_labels(factor given) {
    for (std::size_t first = 0; first < given.labels.size();) {
        const char label = given.labels[first];
        const std::size_t second = given.labels.find(label, first + 1);
        if (second == std::string::npos) {
            ++first;
            continue;
        }
        if (const shape extents = given.values.shape(); extents[first] != extents[second])
            throw shape_error(fmt::format("einsum: the axes '{}' of shape {} differ", label, to_string(extents)));
        given.values = lazy::diagonal(std::move(given.values), 0, static_cast<int>(first), static_cast<int>(second));
        given.labels.erase(second, 1).erase(first, 1).push_back(label);
    }
    return given;
}

/// The extent of each label. One of 1 broadcasts.
label_extents extents_of(const factor_list& factors) {
    label_extents extents;
    for (const factor& each : factors) {
        const shape own = each.values.shape();
        for (std::size_t axis = 0; axis < own.size(); ++axis) {
            std::int64_t& known = extents.try_emplace(each.labels[axis], 1).first->second;
            if (known != 1 && own[axis] != 1 && known != own[axis]) {
                throw shape_error(
                    fmt::format("einsum: axis {} of shape {} meets an axis of extent {}", axis, to_string(own), known));
            }
            if (known == 1) known = own[axis];
        }
    }
    return extents;
}

/// The factor with one axis for each label of `order`, ready to broadcast.
any_array aligned(factor given, std::string_view order) {
    shape own, added;
    for (std::size_t place = 0; place < order.size(); ++place) {
        const std::size_t axis = given.labels.find(order[place]);
        (axis == std::string::npos ? added : own).push_back(static_cast<int>(axis == std::string::npos ? place : axis));
    }
    return lazy::expand_dims(std::move(given.values).transpose(own), added);
}

/// The product of all the factors, summed over the labels that are not kept.
any_array summed(factor_list factors, const std::string& kept) {
    std::string order = kept;
    shape others;
    for (const char label : labels_of(factors)) {
        if (has(kept, label)) continue;
        others.push_back(std::ssize(order));
        order += label;
    }
    any_array product = aligned(std::move(factors[0]), order);
    for (factor& each : std::span(factors).subspan(1)) product = std::move(product) * aligned(std::move(each), order);
    const dtype type = product.dtype();
    return untyped(reduce(reduction::sum, std::move(product), {.axis = others}, type));
}

/// The labels of a factor that meet a condition, and their extents.
struct label_group {
    label_group(const factor& source, const auto& holds) {
        for (std::size_t axis = 0; axis < source.labels.size(); ++axis) {
            if (!holds(source.labels[axis])) continue;
            labels += source.labels[axis];
            extents.push_back(source.values.shape()[axis]);
        }
    }

    std::string labels;
    shape extents;
};

/// A pair as a stack of matrix products, unless a label broadcasts or the matrices are too small to gain by it.
std::optional<factor> as_matrix_product(factor first, factor second, const std::string& kept) {
    constexpr std::int64_t least_extent = 5;
    constexpr double least_terms = 0x1p12;
    // The next pair is then likely to sum over the leading axis of the result, which needs no copy.
    if (first.values.size() < second.values.size()) std::swap(first, second);
    const label_group stack(first, [&](char label) { return has(second.labels, label) && has(kept, label); });
    const label_group depth(first, [&](char label) { return has(second.labels, label) && !has(kept, label); });
    const label_group rows(first, [&](char label) { return !has(second.labels, label) && has(kept, label); });
    const label_group columns(second, [&](char label) { return !has(first.labels, label) && has(kept, label); });
    const auto [m, k, n] = std::array{rows.extents.elements(), depth.extents.elements(), columns.extents.elements()};
    const bool broadcasts = std::ranges::any_of(stack.labels + depth.labels, [&](char label) {
        return first.values.shape()[first.labels.find(label)] != second.values.shape()[second.labels.find(label)];
    });
    if (broadcasts || std::min({m, k, n}) < least_extent ||
        static_cast<double>(m * k) * static_cast<double>(n) < least_terms)
        return std::nullopt;
    const auto matrices = [&](factor given, const label_group& down, const label_group& across) {
        const std::string order = stack.labels + down.labels + across.labels;
        any_array values =
            given.labels.size() == order.size() ? aligned(std::move(given), order) : summed({given}, order);
        shape extents = stack.extents;
        extents.append(shape{down.extents.elements(), across.extents.elements()});
        return std::move(values).reshape(extents);
    };
    any_array product =
        lazy::matmul(matrices(std::move(first), rows, depth), matrices(std::move(second), depth, columns));
    shape extents = stack.extents;
    extents.append(rows.extents);
    extents.append(columns.extents);
    return factor{stack.labels + rows.labels + columns.labels, std::move(product).reshape(extents)};
}

/// The labels that contracting the factors at `step` must keep, for the other factors or for the output.
std::string kept_by(const factor_list& factors, const shape& step, std::string_view output) {
    std::string needed(output);
    factor_list taken;
    for (std::int64_t place = 0; place < std::ssize(factors); ++place) {
        if (std::ranges::count(step, place) == 0) needed += factors[place].labels;
    }
    for (const std::int64_t place : step) taken.push_back(factors[place]);
    std::string kept = labels_of(taken);
    std::erase_if(kept, [&](char label) { return !has(needed, label); });
    return kept;
}

/// Replaces the factors at `step` with their contraction, which comes last.
void contract(factor_list& factors, const shape& step, std::string_view output) {
    const bool is_valid = !step.empty() && std::ranges::all_of(step, [&](std::int64_t place) {
        return place >= 0 && place < std::ssize(factors) && std::ranges::count(step, place) == 1;
    });
    if (!is_valid)
        throw value_error(
            fmt::format("einsum: the step {} does not pick among {} operands", to_string(step), factors.size()));
    const std::string kept = kept_by(factors, step, output);
    factor_list taken;
    for (const std::int64_t place : step) taken.push_back(std::move(factors[place]));
    factor_list others;
    for (std::int64_t place = 0; place < std::ssize(factors); ++place) {
        if (std::ranges::count(step, place) == 0) others.push_back(std::move(factors[place]));
    }
    std::optional<factor> product = taken.size() == 2 ? as_matrix_product(taken[0], taken[1], kept) : std::nullopt;
    others.push_back(product ? std::move(*product) : factor{kept, summed(std::move(taken), kept)});
    factors = std::move(others);
}

double size_of_labels(std::string_view labels, const label_extents& extents) {
    double size = 1;
    for (const char label : labels) size *= static_cast<double>(extents.at(label));
    return size;
}

/// The pair to contract next. One that shares a label comes before an outer product, then the one that frees the most
/// memory, then the cheapest. Empty if every pair's result has more elements than `limit`.
shape best_pair(const factor_list& factors, std::string_view output, const label_extents& extents, double limit) {
    shape best;
    std::tuple<bool, double, double> best_rank;
    for (std::size_t i = 0; i < factors.size(); ++i) {
        for (std::size_t j = i + 1; j < factors.size(); ++j) {
            const std::string& first = factors[i].labels;
            const std::string& second = factors[j].labels;
            const std::string both = labels_of(std::array{factors[i], factors[j]});
            const double size = size_of_labels(kept_by(factors, {i, j}, output), extents);
            const std::tuple rank(both.size() == first.size() + second.size(),
                                  size - size_of_labels(first, extents) - size_of_labels(second, extents),
                                  size_of_labels(both, extents));
            if (size <= limit && (best.empty() || rank < best_rank))
                std::tie(best, best_rank) = std::pair(shape{i, j}, rank);
        }
    }
    return best;
}

/// As in NumPy, no intermediate is larger than the largest operand or the output. What that rules out stays fused.
void contract_greedily(factor_list& factors, std::string_view output, const label_extents& extents) {
    double limit = size_of_labels(output, extents);
    for (const factor& each : factors) limit = std::max(limit, size_of_labels(each.labels, extents));
    for (shape pair; !(pair = best_pair(factors, output, extents, limit)).empty();) contract(factors, pair, output);
}

dtype common_type_of(const std::vector<handle>& arrays) {
    std::vector<operand> operands(arrays.begin(), arrays.end());
    const dtype type = common_type(operands);
    if (type.id() == type_id::record) throw type_error(fmt::format("einsum: not defined for {}", type.name()));
    return type;
}

}  // namespace

handle einsum(std::string_view subscripts, std::vector<handle> operands, const einsum_options& options,
              std::optional<dtype> type) {
    std::vector<int> ranks;
    for (const handle& each : operands) ranks.push_back(each.ndim());
    const axis_labels labels = parse_subscripts(subscripts, ranks);
    const dtype common = type ? *type : common_type_of(operands);
    // Like a matrix product, it multiplies float16 as float32.
    const dtype wide = common == type_id::float16 && operands.size() > 1 ? type_id::float32 : common;
    factor_list factors;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        any_array values = untyped(std::move(operands[i])).astype(common).astype(wide);
        factors.push_back(with_distinct_labels({labels.operands[i], std::move(values)}));
    }
    const label_extents extents = extents_of(factors);
    for (const shape& step : options.path) contract(factors, step, labels.output);
    // One fused sum is quicker for little work.
    constexpr double least_paired_terms = 0x1p18;
    if (options.optimize || size_of_labels(labels_of(factors), extents) >= least_paired_terms)
        contract_greedily(factors, labels.output, extents);
    if (factors.size() == 1 && operands.size() > 1 && factors[0].labels.size() == labels.output.size())
        return aligned(std::move(factors[0]), labels.output).astype(common);
    return summed(std::move(factors), labels.output).astype(common);
}

handle inner(handle a, handle b) {
    if (a.ndim() == 0 || b.ndim() == 0) return tensordot(std::move(a), std::move(b), 0);
    if (a.shape().back() != b.shape().back()) {
        throw shape_error(fmt::format("inner: shapes {} and {} differ in their last extent", to_string(a.shape()),
                                      to_string(b.shape())));
    }
    return tensordot(std::move(a), std::move(b), -1, -1);
}

}  // namespace lazy::detail
