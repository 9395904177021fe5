// Each rank that has rows reduces them to one. Every rank then gets all those rows, and merges them on its device.
#include <fmt/format.h>

#include <lazy_array/assembly.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/mpi/algorithms.hpp>

#include "lib/core/extents.hpp"
#include "lib/mpi/agreement.hpp"
#include "lib/mpi/exchange.hpp"
#include "lib/mpi/partials.hpp"
#include "lib/mpi/partition.hpp"
#include "lib/ops/conversion.hpp"

namespace lazy::detail {
namespace {

any_array reduced(reduction kind, any_array values, const reduce_options& options, std::optional<dtype> type = {}) {
    return {unchecked, reduce(kind, std::move(values), options, type)};
}

any_array merged(reduction kind, any_array partials, std::optional<scalar> initial = {}) {
    const dtype type = partials.dtype();
    return reduced(kind, std::move(partials), {.axis = 0, .keepdims = true, .initial = initial}, type);
}

/// One reduction over axes that include the first. Its results keep their reduced axes.
class sharded_reduction {
public:
    sharded_reduction(std::string operation, shard array, const reduce_options& options)
        : operation_(std::move(operation)),
          rows_(std::move(array.rows)),
          values_(std::move(array.local)),
          options_{.axis = options.axis, .keepdims = true} {
        // A rank with no rows builds its partial results on a made-up one, for their types and shapes alone.
        row_range own = own_rows(*rows_);
        if (own.count == 0) {
            own = {0, 1};
            values_ = lazy::zeros(with_rows(values_.shape(), 1), values_.dtype());
        }
        if (options.where) options_.where = broadcast_part(*options.where, values_.ndim(), own);
        const shape extents = values_.shape();
        reduced_row_ = extents_in(extents, normalize_axes("", options.axis, extents.size()) & ~axis_bit(0)).elements();
    }

    any_array fold(reduction kind, reduction merge, dtype type, std::optional<scalar> initial) {
        return merged(merge, share({partial(kind, accumulator_for(type))})[0], initial);
    }

    any_array extreme(reduction kind, dtype type, std::optional<scalar> initial) {
        options_.initial = initial;
        return merged(kind, share({partial(kind, type)})[0]);
    }

    any_array mean(bool skips_nans, dtype type) {
        const dtype wide = accumulator_for(type);
        const auto parts = share({count(skips_nans), partial(skips_nans ? reduction::nansum : reduction::sum, wide)});
        return merged(reduction::sum, parts[1]) / weights(merged(reduction::sum, parts[0]), wide);
    }

    /// The squared deviations inside each rank, plus those of the ranks' means from the mean of all.
    any_array variance(bool skips_nans, dtype type, double ddof) {
        const dtype wide = accumulator_for(type);
        const dtype type_given = values_.dtype();
        const bool is_complex_input = is_complex(type_given.id());
        const auto parts = share({count(skips_nans),
                                  partial(skips_nans ? reduction::nanmean : reduction::mean,
                                          is_complex_input ? promote_types(wide, type_id::complex64) : wide),
                                  partial(skips_nans ? reduction::nanvar : reduction::var, wide)});
        const any_array counts = weights(parts[0], wide);
        const any_array total = merged(reduction::sum, counts);
        const auto weighted_sum = [&](const any_array& terms) {
            return merged(reduction::sum, where(counts > 0, counts * terms, 0));
        };
        const any_array gaps = abs(parts[1] - weighted_sum(parts[1]) / total);
        const any_array variances = weighted_sum(parts[2] + gaps * gaps) / maximum(total - ddof, 0);
        const bool gives_nan = skips_nans && kind_of(component_type(type_given).id()) >= 2;
        return gives_nan ? any_array(where(total > ddof, variances, NAN)) : variances;
    }

    any_array position(reduction kind, reduction extreme) {
        const std::int64_t offset = own_rows(*rows_).first * reduced_row_;
        const auto parts = share({partial(extreme, {}), own_position(kind) + offset});
        const any_array winner = reduced(kind, parts[0], {.axis = 0, .keepdims = true});
        const any_array rank = lazy::arange(parts[1].shape()[0]).reshape(column_shape(parts[1]));
        return merged(reduction::max, where(rank == winner, parts[1], -1));
    }

private:
    static shape column_shape(const any_array& model) {
        shape extents = model.shape()[0];
        extents.resize(static_cast<std::size_t>(model.ndim()), 1);
        return extents;
    }

    /// Counts in the real type that goes with `type`.
    static any_array weights(const any_array& counts, dtype type) {
        return counts.astype(mean_type(real_of(component_type(type).id())));
    }

    any_array partial(reduction kind, std::optional<dtype> type) const {
        return reduced(kind, values_, options_, type);
    }

    /// A rank may hold only NaNs of a slice whose numbers lie elsewhere, which is no error.
    any_array own_position(reduction kind) const {
        const bool is_least = kind == reduction::argmin || kind == reduction::nanargmin;
        const reduction plain = is_least ? reduction::argmin : reduction::argmax;
        if (kind == plain || !is_floating(component_type(values_.dtype()).id())) return partial(plain, {});
        return reduced(plain, where(isnan(values_), is_least ? HUGE_VAL : -HUGE_VAL, values_), options_);
    }

    /// How many of this rank's elements take part in each result.
    any_array count(bool skips_nans) const {
        if (skips_nans) return reduced(reduction::count_nonzero, values_ == values_, options_);
        const any_array counted = reduced(reduction::count_nonzero, lazy::ones<bool>(values_.shape()), options_);
        return options_.where ? counted : any_array(lazy::full(counted.shape(), values_.shape()[0] * reduced_row_));
    }

    std::vector<any_array> share(std::vector<any_array> partials) {
        // Holding on to the expression would count as the user's wish to use it again.
        values_.release();
        return share_partials(operation_, *rows_, std::move(partials));
    }

    std::string operation_;
    partition_ref rows_;
    any_array values_;
    reduce_options options_;
    /// How many elements of each row go into one result.
    std::int64_t reduced_row_;
};

any_array across_ranks(reduction kind, sharded_reduction work, dtype type, const reduce_options& options) {
    using enum reduction;
    switch (kind) {
        case sum:
        case nansum:
        case count_nonzero: return work.fold(kind, sum, type, options.initial);
        case prod:
        case nanprod: return work.fold(kind, prod, type, options.initial);
        case any:
        case all: return work.fold(kind, kind, type, {});
        case min:
        case max:
        case nanmin:
        case nanmax: return work.extreme(kind, type, options.initial);
        case mean:
        case nanmean: return work.mean(kind == nanmean, type);
        case var:
        case nanvar: return work.variance(kind == nanvar, type, options.ddof);
        case std:
        case nanstd: return sqrt(work.variance(kind == nanstd, type, options.ddof));
        case argmin: return work.position(kind, min);
        case argmax: return work.position(kind, max);
        case nanargmin: return work.position(kind, nanmin);
        case nanargmax: return work.position(kind, nanmax);
    }
    throw value_error(fmt::format("{}: not defined for a sharded array", info(kind).name));
}

any_array reduce_whole(reduction kind, shard array, const reduce_options& options, std::optional<dtype> type) {
    const std::string_view name = info(kind).name;
    const shape whole = whole_shape(*array.rows, array.local);
    // The same reduction of a whole array, never run, finds the same faults on every rank and settles the result's
    // form.
    any_array model = reduced(kind, lazy::zeros(whole, array.local.dtype()), options, type);
    if (whole.elements() == 0) return model;

    const axis_set axes = normalize_axes(name, options.axis, whole.size());
    std::string operation = fmt::format("{} to shape {} over axis set {:#b}", name, to_string(model.shape()), axes);
    if (!contains(axes, 0)) {
        reduce_options own = options;
        if (own.where) own.where = broadcast_part(*own.where, array.local.ndim(), own_rows(*array.rows));
        return replicate(operation, {array.rows, reduced(kind, std::move(array.local), own, type)});
    }
    any_array result = across_ranks(kind, {std::move(operation), std::move(array), options}, model.dtype(), options);
    return std::move(result).astype(model.dtype()).reshape(model.shape());
}

}  // namespace

handle reduce_shards(reduction kind, shard array, const reduce_options& options, std::optional<dtype> type) {
    return collectively(array.rows->ranks,
                        [&] { return evaluated(reduce_whole(kind, std::move(array), options, type)); });
}

}  // namespace lazy::detail
