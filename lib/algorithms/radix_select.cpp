// The host's side of codegen/skeletons/select.cl. Nothing here waits for the device, or stores the elements.
#include <algorithm>
#include <bit>
#include <limits>

#include "lib/algorithms/host_sorts.hpp"
#include "lib/algorithms/lowerings.hpp"
#include "lib/algorithms/sort_keys.hpp"
#include "lib/algorithms/sort_passes.hpp"
#include "lib/core/cpu_tuning.hpp"
#include "lib/core/gpu_tuning.hpp"
#include "lib/core/leaves.hpp"

namespace lazy::detail {
namespace {

/// Its counts fit a GPU's local memory, and a CPU's first cache.
constexpr std::int64_t widest_digit = 11;
/// The counts of many short lines should take less memory than their elements.
constexpr std::int64_t least_elements_per_count = 8;
/// A chunk has several elements for each count that it clears and adds up.
constexpr std::int64_t chunk_granule = 4096;
constexpr std::int64_t words_in_state = 4;

node_ref either(const node_ref& a, const node_ref& b) { return make_elementwise(op::logical_or, {a, b}); }
node_ref choose(const node_ref& condition, const node_ref& a, const node_ref& b) {
    return make_elementwise(op::where, {condition, a, b});
}

/// A key as an unsigned word that has only the bits that count, from the lowest up.
node_ref key_word(const node_ref& key, bool descending) {
    const auto [begin, end] = key_bits(key->type.id());
    const node_ref word = ordered_bits(key, descending);
    return end - begin >= 32 ? word : bit_field(word, begin, end - begin);
}

/// Finds for each line the bound at or below which its first `wanted` elements lie.
class bound_search {
public:
    /// With `breaks_ties`, an element's position is a second word of its key, so no more than `wanted` lie there.
    bound_search(executor& place, const node_ref& lines, std::int64_t wanted, bool descending, bool breaks_ties)
        : place_(place),
          lines_(lines->extents[0]),
          length_(lines->extents[1]),
          wanted_(wanted),
          descending_(descending),
          elements_{flatten(lines)},
          states_(place_.allocate_zeros(type_id::uint64, lines_ * words_in_state)) {
        if (breaks_ties) elements_.push_back(make_position(lines_ * length_));
        parameters_ = parameters_like(elements_);
        words_ = {key_word(parameters_[0], descending)};
        if (breaks_ties)
            words_.push_back(make_cast(parameters_[1], integer_type(false, parameters_[1]->type.itemsize())));
        bounds_ = parameters_like(words_, words_.size());
        const auto [begin, end] = key_bits(lines->type.id());
        narrow(0, end - begin);
        if (breaks_ties) narrow(1, static_cast<std::int64_t>(std::bit_width<std::uint64_t>(lines_ * length_ - 1)));
    }

    /// The first word of each line's bound, ready to broadcast to the lines.
    node_ref bound() const {
        const node_ref first = slice_axis(make_reshape(states_, {lines_, words_in_state}), 1, 0, 1);
        return make_cast(first, words_[0]->type.id());
    }

    /// Two columns in order: the elements up to the bounds, and their row-major positions, negated if descending.
    node_list collect() const {
        const auto compare = [&](op operation, std::size_t i) {
            return make_elementwise(operation, {words_[i], bounds_[i]});
        };
        const node_ref is_tied_within =
            make_elementwise(op::logical_and, {compare(op::equal, 0), compare(op::less_equal, 1)});
        skeleton_call call = start(either(compare(op::less, 0), is_tied_within), make_literal(0, type_id::int32));
        call.option("COLLECTS", 1);
        node_list columns;
        for (const node_ref& each : elements_) columns.push_back(place_.allocate(each->type, lines_ * wanted_));
        const node_ref position = make_elementwise(
            op::multiply, {parameters_[1], make_constant(descending_ ? -1 : 1, parameters_[1]->type.id())});
        call.store("store", width::one, {"element", parameters_}, {parameters_[0], position}, columns);
        run(call, place_.allocate_zeros(type_id::uint32, lines_), 1);
        if (place_.by_size("selects one", wanted_ == 1)) return columns;
        return sort_columns(place_, columns, wanted_,
                            {.keys = 2, .descending = descending_, .has_rows = true, .merges_if_short = true});
    }

private:
    /// Settles the bits of one word of the bounds, a digit at a time from the top.
    void narrow(std::size_t word, std::int64_t bits) const {
        const auto affordable =
            static_cast<std::int64_t>(std::bit_width<std::uint64_t>(length_ / (2 * least_elements_per_count)));
        const std::int64_t most = lines_ == 1 ? widest_digit : std::min(affordable, widest_digit);
        for (std::int64_t end = bits; end > 0; end -= most) {
            const std::int64_t shift = std::max<std::int64_t>(end - most, 0);
            const std::int64_t digits = std::int64_t{1} << most;
            const node_ref counts = place_.allocate_zeros(type_id::uint32, lines_ * digits);
            count_digits(word, shift, end, counts);
            skeleton_call choice(place_, "select_digit", 1);
            choice.buffer("states", states_);
            choice.buffer("counts", counts);
            choice.launch_units(
                lines_, lines_ * digits,
                {{"digits", digits}, {"wanted", wanted_}, {"word", static_cast<std::int64_t>(word)}, {"shift", shift}});
            choice.run();
        }
    }

    /// Every pass names all the words, with empty fields for those that it has no use for, so that it is one kernel.
    void count_digits(std::size_t word, std::int64_t shift, std::int64_t end, const node_ref& counts) const {
        node_ref matches;
        node_ref digit;
        for (std::size_t i = 0; i < words_.size(); ++i) {
            const std::uint64_t above = end < 64 ? ~std::uint64_t{0} << end : 0;
            const std::uint64_t known = i < word ? ~std::uint64_t{0} : i == word ? above : 0;
            const type_id type = words_[i]->type.id();
            const node_ref differences = make_elementwise(op::bitwise_xor, {words_[i], bounds_[i]});
            const node_ref same = make_elementwise(
                op::equal,
                {make_elementwise(op::bitwise_and, {differences, make_constant(known, type)}), make_constant(0, type)});
            const node_ref field =
                make_cast(bit_field(words_[i], i == word ? shift : 0, i == word ? end - shift : 0), type_id::int32);
            matches = matches ? make_elementwise(op::logical_and, {matches, same}) : same;
            digit = digit ? make_elementwise(op::bitwise_or, {digit, field}) : field;
        }
        skeleton_call call = start(matches, digit);
        call.option("COLLECTS", 0);
        run(call, counts, counts->extents[0] / lines_);
    }

    skeleton_call start(const node_ref& is_candidate, const node_ref& digit) const {
        const node_ref result = choose(is_candidate, digit, make_literal(-1, type_id::int32));
        skeleton_call call(place_, "select_pass", place_.traits().gpu_schedule ? 1 : lanes_for(place_));
        call.option("MOST_DIGITS", std::int64_t{1} << widest_digit);
        call.load("load", width::lanes, {{"element", elements_}});
        call.function("digit_of", width::lanes, {"digit", {result}}, {{"element", parameters_}, {"bound", bounds_}});
        return call;
    }

    void run(skeleton_call& call, const node_ref& counts, std::int64_t digits) const {
        const device_traits& device = place_.traits();
        const std::int64_t size = lines_ * length_;
        const std::int64_t parts = device.gpu_schedule ? gpu_tuning.selecting_groups_per_unit * device.compute_units
                                                       : items_for(place_, size, cpu_tuning.counting_items_per_core);
        const std::int64_t chunk = divide_up(divide_up(size, parts), chunk_granule) * chunk_granule;
        const std::int64_t chunks = divide_up(length_, chunk);
        const std::vector<skeleton_call::number> numbers{
            {"length", length_}, {"chunk", chunk}, {"chunks", chunks}, {"digits", digits}, {"wanted", wanted_}};
        call.buffer("states", states_);
        call.buffer("counts", counts);
        device.gpu_schedule ? call.launch(lines_ * chunks, numbers) : call.launch_units(lines_ * chunks, size, numbers);
        call.run();
    }

    executor& place_;
    std::int64_t lines_;
    std::int64_t length_;
    std::int64_t wanted_;
    bool descending_;
    node_list elements_;
    node_ref states_;
    node_list parameters_;
    node_list words_;
    node_list bounds_;
};

/// The key's word at a rank of each line, ready to broadcast to the lines.
node_ref word_at_rank(executor& place, const node_ref& lines, std::int64_t rank) {
    if (!place.is_host()) return bound_search(place, lines, rank + 1, false, false).bound();
    const node_ref elements = flatten(lines);
    const node_ref found = pick(elements, positions_in_order(place, {elements}, lines->extents[1], {}, rank, 1));
    return make_reshape(key_word(found, false), {lines->extents[0], 1});
}

/// As `bound_search::collect`.
node_list first_on_host(executor& place, const node_ref& lines, const primitive_job& job, bool descending) {
    const node_ref elements = flatten(lines);
    const node_ref positions = positions_in_order(place, {elements}, lines->extents[1], {.descending = descending}, 0,
                                                  job.results[0].extents[1]);
    const type_id type = job.results[1].type.id();
    node_list columns{
        pick(elements, positions),
        make_elementwise(op::multiply, {make_cast(positions, type), make_constant(descending ? -1 : 1, type)})};
    place.launch(columns, keep_held::none);
    return columns;
}

}  // namespace

bool suits_radix_select(const node_ref& lines) {
    // Counts have 32 bits.
    const std::int64_t length = lines->extents[1];
    return !is_compound(lines->type.id()) && lines->extents[0] > 0 && length <= INT32_MAX &&
           length >= (lines->extents[0] > 1 ? shortest_radix_row : 2);
}

node_list lower_select_neighbours(executor& place, const primitive_job& job) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const node_ref& lines = job.operands[0];
    const std::int64_t wanted = job.as<select_neighbours_attributes>().rank + 1;
    const type_id type = job.results[0].type.id();
    const auto along_lines = [](op operation, node_ref terms) {
        return make_reduce(operation, std::move(terms), axis_bit(1), false);
    };
    const node_ref is_reached =
        make_elementwise(op::less_equal, {key_word(lines, false), word_at_rank(place, lines, wanted - 1)});
    const node_ref values = make_cast(lines, type);
    const node_ref last = along_lines(op::maximum, choose(is_reached, values, make_constant(-infinity, type)));
    const node_ref next = along_lines(op::minimum, choose(is_reached, make_constant(infinity, type), values));
    const node_ref reached = along_lines(op::add, make_cast(make_cast(is_reached, type_id::int32), type_id::int64));
    const node_ref is_repeated = make_elementwise(op::greater, {reached, make_constant(wanted, type_id::int64)});
    const node_ref lower = choose(make_elementwise(op::isnan, {next}), next, last);
    node_list both{lower, choose(either(is_repeated, make_elementwise(op::isnan, {lower})), lower, next)};
    place.launch(both, keep_held::none);
    return both;
}

node_list lower_select_first(executor& place, const primitive_job& job) {
    const shape& extents = job.results[0].extents;
    const bool descending = job.as<select_first_attributes>().descending;
    const node_list columns = place.is_host()
                                  ? first_on_host(place, job.operands[0], job, descending)
                                  : bound_search(place, job.operands[0], extents[1], descending, true).collect();
    return {make_reshape(columns[0], extents), make_reshape(columns[1], extents)};
}

}  // namespace lazy::detail
