// An element's slot is the number of edges at or below it: slot 0 and the last slot take what lies outside the bins.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/histogram.hpp>
#include <lazy_array/reductions.hpp>

#include "lib/core/calls.hpp"
#include "lib/core/leaves.hpp"
#include "lib/exec/device_executor.hpp"
#include "lib/ops/algorithms/masked_elements.hpp"
#include "lib/ops/algorithms/searching.hpp"
#include "lib/ops/conversion.hpp"

namespace lazy::detail {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double rounded_to(type_id type, double value) {
    if (type == type_id::float16) return static_cast<float>(float16(value));
    return type == type_id::float32 ? static_cast<float>(value) : value;
}

/// NumPy's linspace, computed in `precision` and rounded to `type`.
std::vector<double> even_edges(std::string_view name, std::int64_t bins, double low, double high, type_id precision,
                               type_id type) {
    if (bins < 1 || bins > 1 << 30) throw value_error(fmt::format("{}: there cannot be {} bins", name, bins));
    if (!std::isfinite(low) || !std::isfinite(high) || low >= high) {
        throw value_error(fmt::format("{}: the range from {} to {} is not finite and rising", name, low, high));
    }
    const double step = rounded_to(precision, rounded_to(precision, high - low) / static_cast<double>(bins));
    std::vector<double> edges;
    for (std::int64_t i = 0; i <= bins; ++i) {
        edges.push_back(
            rounded_to(type, i == bins ? high : rounded_to(precision, static_cast<double>(i) * step) + low));
        if (std::isfinite(edges[i]) && (i == 0 || edges[i] > edges[i - 1])) continue;
        throw value_error(
            fmt::format("{}: {} cannot tell {} bins from {} to {} apart", name, dtype(type).name(), bins, low, high));
    }
    return edges;
}

bool is_whole(const scalar& number) { return kind_of(number.id()) < 2; }

bool is_at_most(const scalar& a, const scalar& b) {
    if (!is_whole(a) || !is_whole(b)) return a.real() <= b.real();
    const auto key = [](const scalar& each) { return std::pair(each.id() == type_id::uint64, each.integer()); };
    return key(a) <= key(b);
}

/// The 64-bit integer type that holds all the numbers, if one does.
std::optional<type_id> integer_type_of(const std::vector<scalar>& numbers) {
    for (const type_id type : {type_id::int64, type_id::uint64}) {
        if (std::ranges::all_of(numbers, [&](const scalar& each) { return is_whole(each) && fits(each, type); }))
            return type;
    }
    return std::nullopt;
}

/// Finds the slots of the elements of one array. Those that a mask leaves out go to slot 0.
class binning {
public:
    binning(std::string_view name, handle array, bool takes_mask)
        : given_(peek(std::move(array)), takes_mask), values_(given_.values) {
        require_real(name, values_);
        edge_type_ = mean_type(values_->type.id());
        values_ = make_cast(values_, register_type(edge_type_));
    }

    const node_ref& values() const { return values_; }
    type_id edge_type() const { return edge_type_; }

    /// Waits for the least and the greatest element, if there are any.
    std::optional<std::pair<double, double>> extremes() const {
        if (values_->extents.elements() == 0) return std::nullopt;
        // Reading floats as doubles would take a kernel that not every device can run.
        const auto [low, high] = values_->type == type_id::float64 ? read_extremes<double>() : read_extremes<float>();
        return low > high ? std::nullopt : std::optional(std::pair(low, high));
    }

    /// The least value of the elements' type that is not below `edge`, or that is above it.
    double threshold(double edge, bool excludes_edge) const {
        const double near = rounded_to(values_->type.id(), edge);
        if (near > edge || (near == edge && !excludes_edge)) return near;
        // Nothing is above infinity, and nothing compares with NaN.
        if (near == infinity) return std::numeric_limits<double>::quiet_NaN();
        return values_->type == type_id::float64 ? std::nextafter(near, infinity)
                                                 : std::nextafter(static_cast<float>(near), INFINITY);
    }

    /// NaN, the thresholds for the edges, and then the edges themselves, in one upload.
    void upload_edges(const std::vector<double>& edges, bool includes_last) {
        std::vector<double> table{std::numeric_limits<double>::quiet_NaN()};
        for (const double edge : edges) table.push_back(threshold(edge, includes_last && table.size() == edges.size()));
        table.insert(table.end(), edges.begin(), edges.end());
        const std::vector<float> narrow(table.begin(), table.end());
        const bool is_wide = values_->type == type_id::float64;
        table_ = device_executor({values_}).upload(
            values_->type.id(), is_wide ? std::as_bytes(std::span(table)) : std::as_bytes(std::span(narrow)));
        const auto count = static_cast<std::int64_t>(edges.size());
        thresholds_ = slice_axis(table_, 0, 1, count);
        edges_ = make_cast(slice_axis(table_, 0, 1 + count, count), edge_type_);
    }
    const node_ref& edges() const { return edges_; }

    /// Integers meet integer edges as integers, since a double does not hold them all.
    node_ref search(const std::vector<scalar>& edges) const {
        const auto type = integer_type_of(edges);
        if (!type || !holds_integers()) return search();
        std::vector<std::int64_t> table;
        for (const scalar& edge : std::span(edges).first(edges.size() - 1)) table.push_back(edge.integer());
        const any_array elements = array_of(given_.values);
        const node_ref slots = count_before(device_executor({values_}).upload(*type, std::as_bytes(std::span(table))),
                                            values_->extents, [&](const any_array& edge) { return edge <= elements; });
        return under_mask(node_of(array_of(slots) + (elements > array_of(make_constant(edges.back(), *type)))));
    }

    /// Leaves out the integers that lie outside integer bounds, but would be rounded onto one.
    node_ref within(const node_ref& slots, const scalar& low, const scalar& high) const {
        const bool rounds = std::max(std::abs(low.real()), std::abs(high.real())) >= 0x1p53;
        if (!rounds || !holds_integers() || !is_whole(low) || !is_whole(high)) return slots;
        const any_array elements = array_of(given_.values);
        return node_of(where(
            elements >= array_of(make_constant(low, low.id())) && elements <= array_of(make_constant(high, high.id())),
            array_of(slots), 0));
    }

    node_ref search() const {
        return under_mask(count_before(thresholds_, values_->extents,
                                       [&](const any_array& edge) { return edge <= array_of(values_); }));
    }

    /// Arithmetic finds the slot, and near an edge one comparison decides, so every value falls as in a search.
    node_ref divide(const std::vector<double>& edges) const {
        const auto bins = static_cast<double>(edges.size() - 1);
        const double scale = bins / (edges.back() - edges.front());
        // In bins, how far rounding can move an element: that of the edges, and a few times that of the arithmetic.
        double error = 0;
        for (std::size_t i = 0; i < edges.size(); ++i) {
            const double place = (edges[i] - edges.front()) * scale;
            error = std::max(error, std::abs(place - static_cast<double>(i)));
        }
        const type_id type = values_->type.id();
        const double epsilon = type == type_id::float32 ? 0x1p-23 : 0x1p-52;
        error += epsilon * (4 * (bins + 2) + std::max(std::abs(edges.front()), std::abs(edges.back())) * scale);
        if (!(error < 0.25 && scale > 1e-28 && scale < 1e30)) return search();
        node_list operands{values_};
        for (const double number : {edges.front(), scale, bins + 1.75, 2 * error})
            operands.push_back(make_constant(number, type));
        operands.push_back(make_pointer(table_, false));
        return under_mask(make_call(calls::even_slot, 8, type_id::int32, operands));
    }

private:
    template <class T>
    std::pair<double, double> read_extremes() const {
        device_executor place({values_});
        const auto [low, high] = read_scalars<T>(place,
                                                 {node_of(min(given_.under_mask(array_of(values_), infinity))),
                                                  node_of(max(given_.under_mask(array_of(values_), -infinity)))},
                                                 {0, 1});
        return {low, high};
    }

    bool holds_integers() const { return kind_of(given_.values->type.id()) < 2; }
    node_ref under_mask(const node_ref& slots) const { return node_of(given_.under_mask(array_of(slots), 0)); }

    masked_elements given_;
    node_ref values_;
    type_id edge_type_;
    node_ref table_;
    node_ref thresholds_;
    node_ref edges_;
};

std::vector<double> choose_edges(const binning& elements, const histogram_bins& bins, const histogram_range& range) {
    if (bins.edges) {
        const std::vector<scalar>& given = *bins.edges;
        if (given.size() < 2 || std::ranges::adjacent_find(given, std::not_fn(is_at_most)) != given.end()) {
            throw value_error("histogram: there must be at least two edges, and none may be below the one before it");
        }
        std::vector<double> edges;
        for (const scalar& each : given) {
            if (is_complex(each.id())) throw type_error("histogram: complex numbers have no order, and are no edges");
            edges.push_back(each.real());
        }
        return edges;
    }
    const auto measured = range.bounds ? std::nullopt : elements.extremes();
    const auto [first, last] = range.bounds.value_or(std::pair<scalar, scalar>(0, 1));
    auto [low, high] = measured.value_or(std::pair(first.real(), last.real()));
    const type_id precision = measured ? elements.edge_type() : type_id::float64;
    if (low == high)
        std::tie(low, high) = std::pair(rounded_to(precision, low - 0.5), rounded_to(precision, high + 0.5));
    return even_edges("histogram", bins.count, low, high, precision, elements.edge_type());
}

/// How often each slot occurs, or the sum of any weights at which it does. The slots go from 0 up to
/// `count + 2 * margin`, and the result leaves out `margin` of them at either end.
node_ref count_slots(std::string_view name, const node_ref& slots, std::int64_t count, std::int64_t margin,
                     const node_ref& weights = {}, dtype type = type_id::int64) {
    if (slots->extents.elements() == 0) return node_of(lazy::zeros(count, type));
    primitive_job job{.name = std::string(name),
                      .attributes = count_attributes{margin},
                      .operands = {flatten(slots)},
                      .results = {{type, count}}};
    if (weights) job.operands.push_back(flatten(weights));
    return results_of(job)[0];
}

node_ref checked_weights(std::string_view name, const node_ref& values, handle weights) {
    node_ref given = node_of(std::move(weights));
    require_same_shape(name, "the array and the weights", values, given);
    if (given->type.id() >= type_id::vector)
        throw type_error(fmt::format("{}: weights cannot be {}", name, given->type.name()));
    return given;
}

}  // namespace

std::vector<scalar> numbers_of(handle array) {
    const node_ref given = node_of(std::move(array));
    require_vector("histogram", "the edges or the range", given);
    require_real("histogram", given);
    const auto read = [&]<class T>(T /*unused*/) {
        const std::vector<T> numbers = array_of(given).to_vector<T>();
        return std::vector<scalar>(numbers.begin(), numbers.end());
    };
    if (given->type == type_id::float64) return read(0.0);
    if (is_floating(given->type.id())) return read(0.0F);
    return is_signed(given->type.id()) ? read(std::int64_t{0}) : read(std::uint64_t{0});
}

std::pair<handle, handle> histogram(handle array, const histogram_bins& bins, const histogram_range& range,
                                    std::optional<any_array> weights) {
    binning elements("histogram", std::move(array), !weights);
    const node_ref weighing =
        weights ? checked_weights("histogram", elements.values(), std::move(*weights)) : node_ref();
    const std::vector<double> edges = choose_edges(elements, bins, range);
    elements.upload_edges(edges, true);
    node_ref slots = bins.edges ? elements.search(*bins.edges) : elements.divide(edges);
    if (!bins.edges && range.bounds) slots = elements.within(slots, range.bounds->first, range.bounds->second);
    const auto count = static_cast<std::int64_t>(edges.size()) - 1;
    const node_ref totals = weighing ? count_slots("histogram", slots, count, 1, weighing, weighing->type)
                                     : count_slots("histogram", slots, count, 1);
    return {handle_of(totals), handle_of(elements.edges())};
}

handle histogram_even(handle array, std::int64_t bins, double low, double high) {
    binning elements("histogram_even", std::move(array), true);
    const std::vector<double> edges =
        even_edges("histogram_even", bins, low, high, type_id::float64, elements.edge_type());
    elements.upload_edges(edges, false);
    return handle_of(count_slots("histogram_even", elements.divide(edges), bins, 1));
}

handle bincount(handle array, std::optional<any_array> weights, std::int64_t minlength) {
    const masked_elements given(peek(std::move(array)), !weights);
    const node_ref& values = given.values;
    if (!given.mask) require_vector("bincount", "the array", values);
    if (kind_of(values->type.id()) > 1 || is_compound(values->type.id()))
        throw type_error(fmt::format("bincount: counts integers, not {}", values->type.name()));
    if (minlength < 0) throw value_error(fmt::format("bincount: the least length {} is negative", minlength));
    const node_ref weighing = weights ? checked_weights("bincount", values, std::move(*weights)) : node_ref();
    if (weighing) require_real("bincount", weighing);
    std::int64_t count = minlength;
    if (values->extents.elements() > 0) {
        // What does not fit int64 turns negative.
        const any_array numbers = array_of(make_cast(values, type_id::int64));
        const auto measure = [&] {
            device_executor place({values});
            return read_scalars<std::int64_t>(
                place, {node_of(min(given.under_mask(numbers, 0))), node_of(max(given.under_mask(numbers, -1)))},
                {0, 2});
        };
        const std::vector<std::int64_t> extremes =
            measured_once("bins", given.mask ? node_list{values, given.mask} : node_list{values}, 0, measure);
        const auto [low, high] = std::pair(extremes[0], extremes[1]);
        if (low < 0 || high == INT64_MAX)
            throw value_error(fmt::format("bincount: there is no bin for {}", low < 0 ? low : high));
        count = std::max(count, high + 1);
    }
    check_shape("bincount", count, 8);
    // Memory that others can write may have changed by the time it is counted.
    const any_array wide = array_of(make_cast(values, count < INT32_MAX ? type_id::int32 : type_id::int64));
    const any_array slots = clip(wide, 0, count - 1);
    if (given.mask) return handle_of(count_slots("bincount", node_of(given.under_mask(slots + 1, 0)), count, 1));
    return handle_of(weighing ? count_slots("bincount", node_of(slots), count, 0, weighing, type_id::float64)
                              : count_slots("bincount", node_of(slots), count, 0));
}

}  // namespace lazy::detail
