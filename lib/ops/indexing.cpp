// NumPy's indexing: slices become index maps, and index arrays gathers.
#include "lib/ops/indexing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>

#include "lib/core/cut_tuning.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/shortcuts.hpp"
#include "lib/graph/axes.hpp"
#include "lib/graph/parts.hpp"
#include "lib/graph/patch.hpp"
#include "lib/ops/field_axes.hpp"
#include "lib/ops/joining.hpp"
#include "lib/ops/masks.hpp"
#include "lib/ops/retyping.hpp"
#include "lib/ops/small_arrays.hpp"
#include "lib/ops/traced_numbers.hpp"
#include "lib/ops/value_checks.hpp"
#include "lib/prewarm/recording.hpp"

namespace lazy::detail {
namespace {

bool is_mask(const index_item& item) {
    const handle* array = std::get_if<handle>(&item);
    return array != nullptr && array->dtype() == type_id::bool_;
}

std::int64_t resolve_position(std::int64_t position, std::int64_t extent, std::size_t axis) {
    if (position < -extent || position >= extent) {
        throw index_error(fmt::format("index {} is out of range for axis {} of extent {}", position, axis, extent));
    }
    return position < 0 ? position + extent : position;
}

/// The slabs of a patched array at positions that the host has. As a stack, they leave a kernel nothing to choose.
node_ref stack_slabs(const node_ref& source, std::size_t axis, const node& indices) {
    if (!is_at_hand(indices) || indices.extents.size() != 1 || indices.extents[0] == 0 ||
        indices.extents[0] > cut_tuning.most_slabs || !is_signed(indices.type.id()))
        return {};
    const stored_layout layout = as_stored(indices);
    const std::int64_t extent = source->extents[axis];
    const auto spare_bits = static_cast<int>(64 - 8 * indices.type.itemsize());
    node_list slabs;
    for (std::int64_t i = 0; i < indices.extents[0]; ++i) {
        const std::uint64_t bits =
            loaded_bits(indices.type.id(), indices.memory->host + layout.offset + i * layout.strides[0]);
        const std::int64_t position = static_cast<std::int64_t>(bits << spare_bits) >> spare_bits;
        if (position < -extent || position >= extent) return {};
        slabs.push_back(slice_axis(source, axis, (position + extent) % extent, 1));
    }
    return select_between(slabs, axis);
}

/// A recorded run stands for smaller ones, in which the slabs are too small to stack. This records their gather.
// NOLINTNEXTLINE(misc-no-recursion): the sample is stored, and so has no slabs
void record_gather(const node& source, std::size_t axis, const node_ref& indices) {
    shape extents;
    index_list items;
    for (const std::int64_t extent : source.extents) {
        const bool is_picked = extents.size() == axis;
        items.push_back(is_picked ? index_item(handle_of(indices)) : index_item(slice()));
        extents.push_back(is_picked ? extent : std::min<std::int64_t>(extent, 2));
    }
    const node_ref sample = make_copy(node_of(detail::zeros(extents, source.type)));
    evaluate(sample);
    evaluate(node_of(read_part(handle_of(sample), items)));
}

/// Takes the items of an index one by one. The result is a view, from which index arrays then gather.
class indexer {
public:
    indexer(const shape& source, const index_list& items) : source_(source) {
        const std::size_t rank = source_.size();
        std::size_t named = 0;
        int ellipses = 0;
        for (const index_item& item : items) {
            ellipses += std::holds_alternative<ellipsis_t>(item) ? 1 : 0;
            if (std::holds_alternative<ellipsis_t>(item) || std::holds_alternative<none_t>(item)) continue;
            named += is_mask(item) ? std::get<handle>(item).ndim() : 1;
        }
        if (ellipses > 1) throw index_error("an index can have only one ellipsis");
        if (named > rank)
            throw index_error(fmt::format("{} indices are too many for shape {}", named, to_string(source_)));
        unnamed_ = rank - named;
        for (const index_item& item : items)
            std::visit([this](const auto& each) { take(each); }, static_cast<const index_item::variant&>(item));
        while (starts_.size() < rank) take_range({0, 1, next_extent()});
    }

    mapped_part part() const {
        check_shape("index", extents_, 1);
        index_map map(starts_.size(), extents_.size());
        for (std::size_t axis = 0; axis < starts_.size(); ++axis) map.start(axis) = starts_[axis];
        for (const link& each : links_) map.step(each.source, each.view) = each.step;
        return {std::move(map), extents_, arrays_};
    }

    node_ref read(node_ref source) const {  // NOLINT(misc-no-recursion): see `record_gather`
        if (source->extents != source_) source = node_of(detail::zeros(source_, source->type));
        const index_map map = part().map;
        if (arrays_.empty()) return make_part(std::move(source), map, extents_);
        const bool takes_slabs = arrays_.size() == 1 && given_indices_ && slab_axis(*source) == arrays_[0].axis &&
                                 extents_ == source_ && map.numbers() == index_map::identity(source_.size()).numbers();
        node_ref slabs = takes_slabs ? stack_slabs(source, arrays_[0].axis, *given_indices_) : node_ref();
        if (slabs && recording_number() != 0) record_gather(*source, arrays_[0].axis, given_indices_);
        return slabs ? slabs : gather(make_view(std::move(source), map, extents_));
    }

private:
    struct link {
        std::size_t source;
        std::size_t view;
        std::int64_t step;
    };

    std::int64_t next_extent() const { return source_[starts_.size()]; }

    /// NumPy puts the axes of the index arrays where those stand, if they and the integers stand together; else first.
    void note_item(bool is_advanced) {
        if (is_advanced && !follows_advanced_) insert_at_ = ++advanced_runs_ == 1 ? extents_.size() : 0;
        follows_advanced_ = is_advanced;
    }

    void take_range(slice_range range) {
        links_.push_back({starts_.size(), extents_.size(), range.count > 1 ? range.step : 1});
        starts_.push_back(range.count > 0 ? range.start : 0);
        extents_.push_back(range.count);
    }

    void take(std::int64_t position) {
        note_item(true);
        starts_.push_back(resolve_position(position, next_extent(), starts_.size()));
    }
    void take(const slice& range) {
        note_item(false);
        take_range(resolve_slice(range, next_extent()));
    }
    void take(none_t /*unused*/) {
        note_item(false);
        extents_.push_back(1);
    }
    void take(ellipsis_t /*unused*/) {
        note_item(false);
        for (std::size_t i = 0; i < unnamed_; ++i) take_range({0, 1, next_extent()});
    }
    void take(const handle& array) {
        note_item(true);
        const node_ref indices = node_of(array);
        if (indices->type != type_id::bool_) return take_array(given_indices_ = indices);
        check_mask(indices->extents, source_, starts_.size());
        const any_array positions = array_of(true_positions(indices));
        if (indices->extents.empty()) {
            arrays_.push_back({extents_.size(), node_of(positions)});
            extents_.push_back(1);
        }
        for (const std::int64_t stride : dense_strides(indices->extents, 1)) {
            take_array(
                node_of(indices->extents.size() == 1 ? positions : floor_divide(positions, stride) % next_extent()));
        }
    }

    void take_array(node_ref indices) {
        // An operator's read may never happen, so from an empty axis it becomes one that is bad only if it does.
        if (indices->open != 0 && next_extent() == 0 && is_integer(indices->type.id())) {
            source_[starts_.size()] = 1;
            indices = checked_value(make_literal(0, type_id::int32), make_elementwise(op::equal, {indices, indices}),
                                    value_fault::empty_axis);
        }
        const bool is_in_range = (indices->index_bound != 0 && indices->index_bound <= next_extent()) ||
                                 settle_traced_position(indices, next_extent(), starts_.size());
        arrays_.push_back({extents_.size(), index_array("index", indices, next_extent()), is_in_range});
        take_range({0, 1, next_extent()});
    }

    node_ref gather(node_ref view) const {
        shape picked;
        try {
            for (const axis_indices& each : arrays_) broadcast_into("index arrays", picked, each.indices->extents);
        } catch (const shape_error& mismatch) {
            throw index_error(mismatch.what());
        }
        shape extents;
        shape sources;
        const auto* array = arrays_.begin();
        for (std::size_t axis = 0; axis < extents_.size(); ++axis) {
            if (axis == insert_at_) extents.append(picked);
            const bool is_indexed = array != arrays_.end() && array->axis == axis;
            sources.push_back(is_indexed ? arrays_.begin() - ++array : static_cast<std::int64_t>(extents.size()));
            if (!is_indexed) extents.push_back(extents_[axis]);
        }
        check_shape("index", extents, view->type.itemsize());
        node_list indices;
        for (const axis_indices& each : arrays_) {
            shape padded = each.indices->extents;
            padded.resize(padded.size() + extents.size() - insert_at_ - picked.size(), 1);
            indices.push_back(make_reshape(each.indices, padded));
        }
        const bool is_checked = !std::ranges::all_of(arrays_, &axis_indices::is_in_range);
        return make_gather(std::move(view), indices, sources, extents, is_checked);
    }

    shape source_;
    std::size_t unnamed_ = 0;
    /// The view: a start for each source axis so far, an extent for each of its own, and which follows which.
    shape starts_;
    shape extents_;
    small_vector<link, 4> links_;
    small_vector<axis_indices, 2> arrays_;
    /// The last one of integers, before any conversion.
    node_ref given_indices_;
    std::size_t insert_at_ = 0;
    int advanced_runs_ = 0;
    bool follows_advanced_ = false;
};

node_ref read_field(node_ref value, std::size_t position) {
    if (auto parts = element_mask(*value)) return make_masked(field_with_axes(parts->values, position), parts->mask);
    return field_with_axes(settle(std::move(value)), position);
}

}  // namespace

slice_range resolve_slice(const slice& given, std::int64_t extent) {
    const std::int64_t step = std::max(given.step.value_or(1), -INT64_MAX);
    if (step == 0) throw value_error("slice: the step is zero");
    const std::int64_t lowest = step > 0 ? 0 : -1;
    const auto bound = [&](std::int64_t position) {
        return std::clamp(position < 0 ? position + extent : position, lowest, extent + lowest);
    };
    const std::int64_t start = given.start ? bound(*given.start) : step > 0 ? 0 : extent - 1;
    const std::int64_t stop = given.stop ? bound(*given.stop) : step > 0 ? extent : -1;
    const std::int64_t span = step > 0 ? stop - start : start - stop;
    return {start, step, span > 0 ? divide_up(span, std::abs(step)) : 0};
}

mapped_part resolve_index(const shape& source, const index_list& items) { return indexer(source, items).part(); }

mapped_part resolve_transpose(const shape& source, const axes& permutation) {
    const std::size_t rank = source.size();
    if (normalize_axes("transpose", permutation, rank) != axis_bit(rank) - 1) {
        throw shape_error(fmt::format("transpose: {} does not order all {} axes", to_string(permutation.list()), rank));
    }
    mapped_part part{{rank, rank}, {}};
    for (std::size_t axis = 0; axis < rank; ++axis) {
        const std::size_t from =
            permutation.all() ? rank - 1 - axis : normalize_axis("transpose", permutation.list()[axis], rank);
        part.map.step(from, axis) = 1;
        part.extents.push_back(source[from]);
    }
    return part;
}

node_ref index_array(std::string_view name, node_ref indices, std::int64_t extent) {
    const type_id type = indices->type.id();
    if (!is_integer(type) && indices->extents.elements() > 0) {
        throw index_error(
            fmt::format("{}: an index array holds integers or bools, not {}", name, indices->type.name()));
    }
    if (extent == 0 && indices->extents.elements() > 0)
        throw index_error(fmt::format("{}: no index is in range for an axis of extent 0", name));
    if (type == type_id::uint64) indices = node_of(minimum(array_of(std::move(indices)), INT64_MAX));
    const bool is_narrow = promote(type, type_id::int32) == type_id::int32 && extent <= INT32_MAX;
    return make_cast(std::move(indices), is_narrow ? type_id::int32 : type_id::int64);
}

bool has_mask(const access_step& step) {
    const index_list* items = std::get_if<index_list>(&step);
    return items != nullptr && std::ranges::any_of(*items, is_mask);
}

std::optional<placed_mask> sole_mask(const access_step& step, const shape& extents) {
    const std::span<const index_item> items = std::get<index_list>(step);
    const auto chosen = std::ranges::find_if(items, is_mask);
    const auto is_whole = [](const index_item& item) {
        const auto* const range = std::get_if<slice>(&item);
        return range != nullptr && range->start.value_or(0) == 0 && range->stop.value_or(INT64_MAX) == INT64_MAX &&
               range->step.value_or(1) == 1;
    };
    const bool is_last = chosen == items.begin() + 1 && std::holds_alternative<ellipsis_t>(items.front());
    if ((!is_last && !std::all_of(items.begin(), chosen, is_whole)) || !std::all_of(chosen + 1, items.end(), is_whole))
        return std::nullopt;
    node_ref mask = node_of(std::get<handle>(*chosen));
    const std::size_t named = mask->extents.size() + items.size() - (is_last ? 2 : 1);
    // An empty mask need not have the array's shape, so it is taken as empty index arrays.
    if (mask->extents.elements() == 0 || (items.size() > 1 && (named > extents.size() || extents.elements() == 0)))
        return std::nullopt;
    const std::size_t axis = is_last ? extents.size() - named : chosen - items.begin();
    check_mask(mask->extents, extents, axis);
    return placed_mask{std::move(mask), axis};
}

bool has_index_arrays(const access_step& step) {
    const index_list* items = std::get_if<index_list>(&step);
    return items != nullptr && std::any_of(items->begin(), items->end(),
                                           [](const index_item& item) { return std::holds_alternative<handle>(item); });
}

void check_mask(const shape& mask, const shape& extents, std::size_t axis) {
    // As in NumPy, an extent of 0 matches any.
    const auto matches = [](std::int64_t own, std::int64_t other) { return own == other || own == 0; };
    if (axis + mask.size() <= extents.size() && std::equal(mask.begin(), mask.end(), extents.begin() + axis, matches))
        return;
    throw index_error(fmt::format("a mask of shape {} does not match shape {} at axis {}", to_string(mask),
                                  to_string(extents), axis));
}

handle read_part(handle array, const access_step& step) {  // NOLINT(misc-no-recursion): see `record_gather`
    if (const auto* field = std::get_if<field_step>(&step))
        return handle_of(read_field(peek(std::move(array)), field->position));
    if (const auto* order = std::get_if<transpose_step>(&step)) return transpose(std::move(array), order->permutation);
    if (const auto* other = std::get_if<reshape_step>(&step)) return reshape(std::move(array), other->extents);
    if (const auto* other = std::get_if<retype_step>(&step))
        return handle_of(retyped_node(peek(std::move(array)), other->type));
    node_ref source = node_of(std::move(array));
    if (const auto* mapped = std::get_if<map_step>(&step))
        return handle_of(make_part(std::move(source), {mapped->map, mapped->extents.size()}, mapped->extents));
    if (sub_array_of(source->type) != nullptr) return handle_of(part_of_field(source, std::get<index_list>(step)));
    if (auto chosen = has_mask(step) ? sole_mask(step, source->extents) : std::nullopt)
        return handle_of(make_masked(std::move(source), std::move(chosen->mask), chosen->axis));
    if (node_ref element = element_at_hand(*source, std::get<index_list>(step))) return handle(element.release());
    const indexer index(source->extents, std::get<index_list>(step));
    return handle_of(index.read(std::move(source)));
}

access_step flat_index(const shape& extents, std::int64_t position) {
    const std::int64_t size = extents.elements();
    if (position < -size || position >= size) {
        throw index_error(fmt::format("flat index {} is out of range for {} elements", position, size));
    }
    std::int64_t rest = position < 0 ? position + size : position;
    index_list items;
    for (const std::int64_t stride : dense_strides(extents, 1))
        items.push_back(std::exchange(rest, rest % stride) / stride);
    return items;
}

field_step find_field(dtype type, std::string_view name) {
    for (std::size_t position = 0; position < type.fields().size(); ++position) {
        if (type.fields()[position].name == name) return {position};
    }
    throw type_error(fmt::format("{} has no field \"{}\"", type.name(), name));
}

field_step find_field(dtype type, std::size_t offset, dtype field_type) {
    for (std::size_t position = 0; position < type.fields().size(); ++position) {
        if (type.fields()[position].offset == offset && type.fields()[position].type == field_type) return {position};
    }
    throw type_error(
        fmt::format("the member at offset {} is not a field of {}; add it to LAZY_ARRAY_STRUCT", offset, type.name()));
}

handle reshape(handle array, const shape& extents) {
    node_ref source = node_of(std::move(array));
    shape complete = complete_shape("reshape", extents, source->extents.elements());
    check_shape("reshape", complete, source->type.itemsize());
    return handle_of(make_reshape(std::move(source), std::move(complete)));
}

handle transpose(handle array, const axes& permutation) {
    node_ref source = node_of(std::move(array));
    mapped_part part = resolve_transpose(source->extents, permutation);
    return handle_of(make_view(std::move(source), part.map, std::move(part.extents)));
}

}  // namespace lazy::detail
