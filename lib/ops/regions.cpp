#include "lib/ops/regions.hpp"

#include <algorithm>
#include <numeric>

#include "lib/core/leaves.hpp"
#include "lib/core/structs.hpp"
#include "lib/ops/indexing.hpp"

namespace lazy::detail {
namespace {

bool is_one_position(const index_item& item) {
    const handle* const array = std::get_if<handle>(&item);
    return array == nullptr || (array->ndim() == 0 && array->dtype() != type_id::bool_);
}

/// An index that the device holds, counted from the start of its axis.
node_ref position_for(const axis_indices& given, std::int64_t extent) {
    return given.is_in_range ? given.indices : make_gather(make_position(extent), {given.indices}, {-1}, {}, true);
}

/// Follows steps through the coordinates of an array. Each `take` says whether the part is still a region.
class locator {
public:
    locator(dtype type, const shape& extents) : type_(type), seen_(extents) {
        for (const std::int64_t extent : extents) add_source(extent);
    }

    bool take(const field_step& step) {
        const field_info& field = type_.fields()[step.position];
        field_offset_ += static_cast<std::int64_t>(field.offset);
        type_ = field.type;
        if (const sub_array* const inner = sub_array_of(type_)) {
            for (const std::int64_t extent : inner->extents) add_source(extent);
            inner_strides_.append(dense_strides(inner->extents, inner->element.itemsize()));
            type_ = inner->element;
        }
        return true;
    }

    bool take(const index_list& items) {
        if (!std::ranges::all_of(items, is_one_position)) return false;
        const mapped_part part = resolve_index(extents(), items);
        compose(part.map, part.extents);
        for (std::size_t i = part.arrays.size(); i-- > 0;) {
            axis& picked = axes_[part.arrays[i].axis];
            offsets_.push_back(position_for(part.arrays[i], picked.extent));
            offset_axes_.push_back(std::move(picked));
            axes_.erase_at(part.arrays[i].axis);
        }
        return true;
    }

    bool take(const transpose_step& step) {
        const mapped_part part = resolve_transpose(extents(), step.permutation);
        compose(part.map, part.extents);
        return true;
    }

    bool take(const map_step& step) {
        const index_map map(step.map, step.extents.size());
        const stored_layout positions = stored_layout{0, dense_strides(extents(), 1)}.through(map, step.extents.size());
        compose(map, step.extents);
        return has_distinct_elements(positions, step.extents, 1);
    }

    static bool take(const retype_step& /*step*/) { return false; }

    /// From here on, the array counts as one row of its elements.
    bool take(const reshape_step& step) {
        if (!inner_strides_.empty()) return false;
        const shape strides = dense_strides(seen_, 1);
        const auto flatten = [&](shape& steps) {
            steps = shape{std::inner_product(steps.begin(), steps.end(), strides.begin(), std::int64_t{0})};
            return steps[0];
        };
        stored_layout positions{flatten(starts_)};
        for (axis& each : axes_) positions.strides.push_back(flatten(each.steps));
        for (axis& each : offset_axes_) flatten(each.steps);
        seen_ = shape{seen_.elements()};
        const shape wanted = complete_shape("reshape", step.extents, extents().elements());
        const node_ref reshaped = make_reshape(make_stored(nullptr, type_id::uint8, extents(), positions), wanted);
        if (!reshaped->is_stored()) return false;
        positions = as_stored(*reshaped);
        axes_.clear();
        for (std::size_t i = 0; i < wanted.size(); ++i) axes_.push_back({wanted[i], shape{positions.strides[i]}});
        return true;
    }

    located_part result() && {
        axes_.append(offset_axes_);
        located_part part{{seen_, inner_strides_, extents(), offsets_.size(), {starts_.size(), axes_.size()}}, {}, {}};
        for (std::size_t source = 0; source < starts_.size(); ++source) {
            part.place.map.start(source) = starts_[source];
            for (std::size_t i = 0; i < axes_.size(); ++i) part.place.map.step(source, i) = axes_[i].steps[source];
        }
        for (const leaf each : leaves_of(type_))
            part.leaf_offsets.push_back(field_offset_ + static_cast<std::int64_t>(each.offset));
        part.offsets = std::move(offsets_);
        return part;
    }

private:
    struct axis {
        std::int64_t extent;
        /// Along each axis of the array, and then each inner one.
        shape steps;
    };

    shape extents() const {
        shape list;
        for (const axis& each : axes_) list.push_back(each.extent);
        return list;
    }

    void add_source(std::int64_t extent) {
        starts_.push_back(0);
        axes_.push_back({extent, {}});
        for (axis& each : axes_) each.steps.resize(starts_.size(), 0);
        for (axis& each : offset_axes_) each.steps.resize(starts_.size(), 0);
        axes_.back().steps.back() = 1;
    }

    void compose(const index_map& map, const shape& next_extents) {
        small_vector<axis, 4> next;
        for (const std::int64_t extent : next_extents) {
            next.push_back({extent, {}});
            next.back().steps.resize(starts_.size(), 0);
        }
        for (std::size_t middle = 0; middle < axes_.size(); ++middle) {
            for (std::size_t source = 0; source < starts_.size(); ++source) {
                const std::int64_t step = axes_[middle].steps[source];
                starts_[source] += step * map.start(middle);
                // The step along an axis of extent 1 is never taken, and may be too large to multiply.
                for (std::size_t i = 0; i < next.size(); ++i)
                    next[i].steps[source] += next[i].extent > 1 ? step * map.step(middle, i) : 0;
            }
        }
        axes_ = std::move(next);
    }

    dtype type_;
    std::int64_t field_offset_ = 0;
    shape seen_;
    shape inner_strides_;
    shape starts_;
    small_vector<axis, 4> axes_;
    small_vector<axis, 2> offset_axes_;
    node_list offsets_;
};

}  // namespace

std::optional<located_part> locate_part(dtype type, const shape& extents, std::span<const access_step> steps) {
    locator found(type, extents);
    for (const access_step& step : steps) {
        if (!std::visit([&](const auto& each) { return found.take(each); }, step)) return std::nullopt;
    }
    return std::move(found).result();
}

}  // namespace lazy::detail
