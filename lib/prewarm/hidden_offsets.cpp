#include "lib/prewarm/hidden_offsets.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "lib/core/cut_tuning.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/graph/update.hpp"

namespace lazy::detail {
namespace {

/// Parts this close keep their distance, as those of a stencil must, since their loads merge.
constexpr std::int64_t near = 4;
/// No kernel gains from a coarser alignment.
constexpr std::int64_t vector_bytes = 16;

/// The positions that a part takes along one axis of its array.
struct extent_along {
    std::int64_t low;
    std::int64_t length;
    /// The number of positions from one aligned address to the next; 1 if alignment does not matter.
    std::int64_t grain;
    /// Moving the part by one position adds `scale` to `offset`.
    std::int64_t* offset;
    std::int64_t scale;
};

/// The least position from `from` on that is aligned like `model`.
std::int64_t aligned_like(std::int64_t model, std::int64_t grain, std::int64_t from) {
    const std::int64_t alignment = std::gcd(model, grain);
    while (std::gcd(from, grain) != alignment) ++from;
    return from;
}

/// Moves the parts toward 0, without changing the order of their ends.
void pack_together(std::vector<extent_along>& parts, std::int64_t first_free) {
    std::ranges::sort(parts, {}, &extent_along::low);
    std::map<std::int64_t, std::int64_t> moved_ends;
    for (const extent_along& part : parts) {
        const auto after = moved_ends.upper_bound(part.low);
        const auto before = after == moved_ends.begin() ? moved_ends.end() : std::prev(after);
        const auto is_near = [&](auto end) {
            return end != moved_ends.end() && std::abs(end->first - part.low) <= near;
        };
        const auto anchor = is_near(before) ? before : after;
        const std::int64_t wanted =
            is_near(anchor) ? anchor->second + part.low - anchor->first
                            : aligned_like(part.low, part.grain,
                                           before == moved_ends.end() ? first_free : before->second + near + 1);
        const std::int64_t low = std::min(std::max(wanted, first_free), part.low);
        *part.offset -= (part.low - low) * part.scale;
        moved_ends.emplace(part.low, low);
        moved_ends.emplace(part.low + part.length, low + part.length);
    }
}

class offset_hider {
public:
    explicit offset_hider(flat_graph& graph) : graph_(graph), is_source_(graph.nodes.size()) {
        for (const flat_node& each : graph.nodes) {
            if (each.kind == node_kind::view || each.kind == node_kind::update) is_source_[each.inputs[0]] = true;
            has_slabs_ |= each.kind == node_kind::patch && slab_axis(as_patch(each).counts, each.extents);
            if (each.kind != node_kind::stored) continue;
            buffer_frame& frame = frames_[each.buffer];
            if (frame.largest == nullptr || each.extents.elements() > frame.largest->extents.elements())
                frame.largest = &each;
            frame.itemsize = std::max(frame.itemsize, static_cast<std::int64_t>(each.type.itemsize()));
        }
    }

    void run() {
        for (flat_node& each : graph_.nodes) {
            if (each.kind == node_kind::stored) add_stored(each);
            if (each.kind == node_kind::overhang) add_overhang(each);
            if (each.kind == node_kind::view) add_mapped(each, as_view(each), each.extents, source_strides(each));
            if (each.kind == node_kind::update) add_update(each);
            if (each.kind == node_kind::patch) add_patch(each);
        }
        for (auto& [axis, parts] : axes_)
            pack_together(parts, std::get<side>(axis) == side::inside ? 0 : cut_tuning.widest_edge + 1);
    }

private:
    /// An overhang's start is a shift in either direction, and is told from one that leaves only an edge.
    enum class side : std::uint8_t { inside, before, after, rolled };
    /// The array, and an axis of it by its stride in bytes. An array is a pending node, or below 0 a buffer.
    using array_axis = std::tuple<int, std::int64_t, side>;

    struct buffer_frame {
        const flat_node* largest = nullptr;
        std::int64_t itemsize = 1;
    };

    static int array_of_buffer(int buffer) { return -1 - buffer; }
    int array_under(const flat_node& each) const {
        const flat_node& source = graph_.nodes[each.inputs[0]];
        return source.kind == node_kind::stored ? array_of_buffer(source.buffer) : each.inputs[0];
    }

    shape source_strides(const flat_node& each) const {
        const flat_node& source = graph_.nodes[each.inputs[0]];
        return source.kind == node_kind::stored ? as_stored(source).strides
                                                : dense_strides(source.extents, source.type.itemsize());
    }

    static std::int64_t grain_of(const shape& part, std::int64_t stride) {
        return part.elements() > 1 ? vector_bytes / std::gcd(vector_bytes, stride) : 1;
    }

    static std::vector<std::int64_t*> offsets_of(flat_node& each) {
        std::vector<std::int64_t*> offsets;
        for_each_offset(each, [&](std::int64_t& offset) { offsets.push_back(&offset); });
        return offsets;
    }

    /// A byte offset is taken apart into positions along the axes of the largest array in its buffer.
    void add_stored(flat_node& each) {
        const stored_layout layout = as_stored(each);
        if (layout.offset == 0 && is_source_[&each - graph_.nodes.data()]) return;
        const buffer_frame& frame = frames_.at(each.buffer);
        std::set<std::int64_t, std::greater<>> units{frame.itemsize};
        for (const std::int64_t stride : as_stored(*frame.largest).strides)
            units.insert(std::max(std::abs(stride), frame.itemsize));
        std::int64_t rest = layout.offset;
        std::map<std::int64_t, std::int64_t> lengths;
        for (std::size_t axis = 0; axis < each.extents.size(); ++axis) {
            if (each.extents[axis] <= 1) continue;
            const std::int64_t reach = layout.strides[axis] * (each.extents[axis] - 1);
            rest += std::min<std::int64_t>(reach, 0);
            const auto unit = units.lower_bound(std::abs(layout.strides[axis]));
            if (unit != units.end()) lengths[*unit] += std::abs(reach) / *unit;
        }
        for (const std::int64_t unit : units) {
            axes_[{array_of_buffer(each.buffer), unit, side::inside}].push_back(
                {rest / unit, lengths[unit], grain_of(each.extents, unit), offsets_of(each)[0], unit});
            rest %= unit;
        }
    }

    void add_mapped(flat_node& each, const index_map& map, const shape& part, const shape& strides) {
        const std::vector<std::int64_t*> starts = offsets_of(each);
        for (std::size_t source = 0; source < starts.size(); ++source) {
            // Which slab is read decides which code computes it.
            const shape& whole = graph_.nodes[each.inputs[0]].extents;
            if (has_slabs_ && each.kind == node_kind::view && whole[source] <= cut_tuning.most_slabs) continue;
            const std::int64_t stride = std::abs(strides[source]);
            extent_along taken{map.start(source), 0, grain_of(part, stride), starts[source], 1};
            for (std::size_t axis = 0; axis < part.size(); ++axis) {
                const std::int64_t reach = part[axis] > 1 ? map.step(source, axis) * (part[axis] - 1) : 0;
                taken.low += std::min<std::int64_t>(reach, 0);
                taken.length += std::abs(reach);
            }
            axes_[{array_under(each), stride, side::inside}].push_back(taken);
        }
    }

    void add_update(flat_node& each) {
        const region place = as_update(each).place;
        shape strides =
            place.seen == each.extents ? source_strides(each) : dense_strides(place.seen, each.type.itemsize());
        strides.append(place.inner_strides);
        add_mapped(each, place.map, place.extents, strides);
    }

    /// A box that reaches past its array is a long roll. Where any other starts follows from the shapes.
    void add_patch(flat_node& each) {
        const patch_attributes box = as_patch(each);
        const std::vector<std::int64_t*> starts = offsets_of(each);
        for (std::size_t axis = 0; axis < each.extents.size(); ++axis) {
            const std::int64_t start = box.starts[axis];
            const std::int64_t extent = each.extents[axis];
            if (start + box.counts[axis] > extent && std::min(start, extent - start) > cut_tuning.widest_edge)
                axes_[{0, extent, side::rolled}].push_back({start, 0, 1, starts[axis], 1});
        }
    }

    void add_overhang(flat_node& each) {
        const shape strides = source_strides(each);
        const std::vector<std::int64_t*> starts = offsets_of(each);
        for (std::size_t source = 0; source < starts.size(); ++source) {
            const std::int64_t start = *starts[source];
            if (std::abs(start) <= cut_tuning.widest_edge) continue;
            axes_[{array_under(each), strides[source], start < 0 ? side::before : side::after}].push_back(
                {std::abs(start), 0, 1, starts[source], start < 0 ? -1 : 1});
        }
    }

    flat_graph& graph_;
    /// Whether a node is one that parts are taken of, or written to.
    std::vector<bool> is_source_;
    bool has_slabs_ = false;
    std::map<int, buffer_frame> frames_;
    std::map<array_axis, std::vector<extent_along>> axes_;
};

}  // namespace

void hide_offsets(flat_graph& graph) { offset_hider(graph).run(); }

}  // namespace lazy::detail
