#include "lib/plan/binding.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <map>
#include <tuple>

#include "lib/core/loop_tuning.hpp"

namespace lazy::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "arguments are the low bytes of 64-bit words");

/// 32-bit indices serve when they leave room for a tile past the end.
type_id index_type_for(const draft& kernel) {
    constexpr std::int64_t limit = (std::int64_t{1} << 31) - (1 << 24);
    const std::vector<std::int64_t> largest = largest_indices(kernel);
    const shape loops = kernel.offsets->longest(kernel.extents);
    const auto last = [&](int source) { return source >= 0 ? largest[source] : loops[source_loop(source)] - 1; };
    bool fits = loops.elements() < limit && !kernel.has_wide_indices;
    draft::for_each_place(kernel, [&](const affine& place) {
        const interval reach = reach_of(place, last);
        fits = fits && reach.high < limit && -reach.low < limit &&
               kernel.offsets->is_within(offset_of(place), 1 - limit - reach.low, limit - 1 - reach.high);
    });
    for (const value& each : kernel.values) {
        if (const auto* const checked = each.find<draft_checked>()) fits = fits && checked->extent < limit;
        if (const auto* const quotient = each.find<draft_quotient>()) fits = fits && quotient->divisor < limit;
        if (const auto* const load = each.find<draft_load>(); load != nullptr && load->clamp)
            fits =
                fits && kernel.offsets->is_within(symbolic_offset::of_symbol(load->clamp->high), INT64_MIN, limit - 1);
    }
    return fits ? type_id::int32 : type_id::int64;
}

class binder {
public:
    binder(const draft& kernel, const loop_layout& layout, const edge_draft* edges)
        : kernel_(kernel), edges_(edges), staged_(layout.staged), has_general_strides_(is_short_copy(kernel)) {
        spec().kind = layout.kind;
        spec().kept_loops = layout.kept_loops;
        spec().reduced_loops = kernel.extents.size() - layout.kept_loops;
        spec().lanes = layout.lanes;
        spec().rows = layout.rows;
        spec().is_general = kernel.is_general;
        spec().interleaved = layout.interleaved;
        spec().index_type = layout.prefers_wide_indices ? type_id::int64 : index_type_for(kernel);
        if (edges != nullptr && index_type_for(edges->code) == type_id::int64) spec().index_type = type_id::int64;
        lane_loop_ = spec().lane_loop();
    }

    plan_step run(const geometry& dealt, const device_traits& device) && {
        for (const auto& number : dealt.launches[0].numbers) add_argument(number.first, -1, spec().index_type, 0);
        for (std::size_t loop = 1; loop < kernel_.extents.size(); ++loop) {
            if (loop != spec().lane_loop())
                add_argument("extent", static_cast<int>(loop), spec().index_type, kernel_.extents[loop]);
        }
        for (const value& each : kernel_.values) spec().values.push_back(bind(each, kernel_));
        for (const int id : staged_) spec().values[id].place[1] = {loop_source(spec().lane_loop() - 1), -1, 1};
        for (const store& each : kernel_.stores) {
            const int buffer = buffer_for(each.buffer, kernel_.values[each.source].type, true);
            spec().stores.push_back({each.source, buffer, bind(each.place, buffer), each.woven});
        }
        std::optional<kernel_spec> edges;
        if (edges_ != nullptr) edges = bind_edges(dealt.launches[0].groups, device);
        spec().gate = kernel_.gate;
        if (kernel_.gate != store_gate::none) spec().fault_buffer = buffer_for(fault_slot, type_id::int64, true);
        if (dealt.can_split) spec().partials_buffer = buffer_for(partials_slot, type_id::uint8, true);
        spec().kept_vectors = kernel_.is_general ? 0 : dealt.kept_vectors;
        spec().group_size = dealt.group_size;
        step_.partial_bytes = dealt.partial_bytes;
        step_.extents = kernel_.extents;
        lay_out_arguments(dealt, device);
        if (edges) attach(std::move(*edges));
        return std::move(step_);
    }

private:
    kernel_spec& spec() { return step_.spec; }

    /// The numbers are those that codegen/schedules/edges.cl reads.
    kernel_spec bind_edges(std::int64_t interior_groups, const device_traits& device) {
        const edge_shape& rounds = step_.edges = edges_->rounds;
        const type_id type = spec().index_type;
        const std::int64_t units =
            device.gpu_schedule ? rounds.elements() : rounds.extents.elements() / rounds.extents.back();
        const std::int64_t share = divide_up(units, device.gpu_schedule ? device.group_size : interior_groups);
        add_argument("edge_units", -1, type, units);
        add_argument("edge_share", -1, type, share);
        edge_groups_ = device.gpu_schedule ? share : 0;
        for (std::size_t loop = 0; loop < rounds.extents.size(); ++loop) {
            add_numbered("whole", type, rounds.extents[loop]);
            add_numbered("before", type, rounds.before[loop]);
            add_numbered("inner", type, rounds.inner(loop));
            if (device.gpu_schedule) add_numbered("face", type, rounds.face(loop).elements());
        }
        kernel_spec edges;
        edges.kept_loops = rounds.extents.size();
        edges.index_type = type;
        lane_loop_ = edges.lane_loop();
        binds_edges_ = true;
        has_general_strides_ = false;
        for (const value& each : edges_->code.values) edges.values.push_back(bind(each, edges_->code));
        for (const store& each : edges_->code.stores) {
            const int buffer = buffer_for(each.buffer, edges_->code.values[each.source].type, true);
            edges.stores.push_back({each.source, buffer, bind(each.place, buffer)});
        }
        return edges;
    }

    void attach(kernel_spec edges) {
        edges.buffers = spec().buffers;
        edges.arguments = spec().arguments;
        edges.fault_buffer = spec().fault_buffer;
        spec().edges = std::make_shared<kernel_spec>(std::move(edges));
        step_.launches[0].groups += edge_groups_;
    }

    int add_argument(const char* name, int number, type_id type, std::int64_t bits) {
        spec().arguments.push_back({name, number, type});
        bits_.push_back(bits);
        return static_cast<int>(bits_.size()) - 1;
    }

    int add_numbered(const char* name, type_id type, std::int64_t bits) {
        return add_argument(name, counts_[name]++, type, bits);
    }

    int add_patched(const char* name, symbolic_offset offset) {
        // Edges have many loads with the same limits.
        for (const auto& [known, number] : patched_) {
            if (binds_edges_ && offset.has_symbols() && known.terms() == offset.terms()) return number;
        }
        const int number = add_numbered(name, spec().index_type, 0);
        patched_.emplace_back(std::move(offset), number);
        return number;
    }

    /// A write goes through a pointer of its own, so that a kernel is the same whether or not it reads its target.
    int buffer_for(int slot, type_id type, bool written) {
        const auto [found, is_new] = buffers_.try_emplace({slot, type, written});
        if (is_new || (kernel_.is_universal && !written)) {
            found->second = static_cast<int>(step_.slots.size());
            step_.slots.push_back(slot);
            spec().buffers.push_back({type, written});
        }
        return found->second;
    }

    /// Only small strides along the lanes stay in the source, because they decide which instructions are used.
    /// Views of one buffer share their other strides.
    affine bind(const affine& place, int buffer) {
        affine bound;
        for (const term& part : without_offset(place)) {
            const bool is_lane = part.source == loop_source(lane_loop_);
            const bool is_small = is_lane ? !has_general_strides_ && part.factor >= -1 &&
                                                part.factor <= (kernel_.is_general ? 1 : loop_tuning.short_axis)
                                          : part.source >= 0 && part.factor == 1;
            if (is_small && !kernel_.is_universal) {
                bound.push_back(part);
                continue;
            }
            const auto [found, is_new] = strides_.try_emplace({buffer, part.source, part.factor}, 0);
            if (is_new) found->second = add_numbered("stride", spec().index_type, part.factor);
            bound.push_back({part.source, found->second, 0});
        }
        bound.push_back({source_one, add_patched("offset", offset_of(place)), 0});
        return bound;
    }

    value bind(const value& original, const draft& body) {
        value bound = original;
        switch (original.code) {
            case opcode::argument: {
                const int constant = original.as<draft_scalar>().node;
                auto known = std::ranges::find(constants_, constant, &std::pair<int, std::size_t>::first);
                if (known == constants_.end())
                    known = constants_.emplace(known, constant, add_numbered("scalar", original.type, 0));
                bound.attributes = spec_scalar{static_cast<int>(known->second)};
                break;
            }
            case opcode::index: bound.place = bind(original.place, -1); break;
            case opcode::quotient:
                bound.type = spec().index_type;
                bound.place = bind(original.place, -1);
                bound.attributes = bind(original.as<draft_quotient>());
                break;
            case opcode::checked:
                bound.type = spec().index_type;
                bound.attributes = bind(original.as<draft_checked>(), body.values[original.operands[0]].type);
                break;
            case opcode::pointer: {
                const auto& pointer = original.as<draft_pointer>();
                bound.attributes = spec_pointer{buffer_for(pointer.slot, original.type, pointer.is_written)};
                break;
            }
            case opcode::load: {
                const auto& load = original.as<draft_load>();
                const int buffer = buffer_for(load.slot, original.type, false);
                bound.place = bind(original.place, buffer);
                bound.attributes = spec_load{buffer, bind(load.clamp)};
                break;
            }
            default: break;
        }
        return bound;
    }

    spec_quotient bind(const draft_quotient& quotient) {
        spec_quotient bound{.may_be_negative = quotient.may_be_negative};
        if (spec().index_type == type_id::int64) {
            bound.divisor_argument = add_numbered("divisor", type_id::int64, quotient.divisor);
            return bound;
        }
        // Rounded up, 2^shift / divisor is off by less than a numerator below 2^31 can bring to a whole.
        const auto shift = 31 + static_cast<int>(std::bit_width<std::uint64_t>(quotient.divisor - 1));
        bound.multiplier_argument =
            add_numbered("multiplier", type_id::uint32, divide_up(std::int64_t{1} << shift, quotient.divisor));
        bound.shift_argument = add_numbered("shift", type_id::int32, shift);
        return bound;
    }

    spec_checked bind(const draft_checked& checked, type_id given) {
        if (checked.reports) spec().fault_buffer = buffer_for(fault_slot, type_id::int64, true);
        return {add_numbered("bound", given, checked.extent), checked.reports};
    }

    std::optional<clamp_arguments> bind(const std::optional<clamp_symbols>& clamp) {
        if (!clamp) return {};
        return clamp_arguments{add_patched("low", symbolic_offset::of_symbol(clamp->low)),
                               add_patched("high", symbolic_offset::of_symbol(clamp->high))};
    }

    void lay_out_arguments(const geometry& dealt, const device_traits& device) {
        const std::vector<std::size_t> offsets = argument_offsets(spec().arguments);
        const auto size = [&](std::size_t number) { return size_of(register_type(spec().arguments[number].type)); };
        spec().spilled =
            offsets.back() + sizeof(void*) * step_.slots.size() > static_cast<std::size_t>(device.argument_bytes);
        for (const auto& [constant, number] : constants_)
            step_.constants.push_back({constant, offsets[number], size(number)});
        for (const auto& [offset, number] : patched_) step_.offsets.push_back({offset, offsets[number], size(number)});
        for (const launch_shape& launch : dealt.launches) {
            for (std::size_t number = 0; number < launch.numbers.size(); ++number)
                bits_[number] = launch.numbers[number].second;
            std::vector<std::byte> bytes(offsets.back());
            for (std::size_t number = 0; number < bits_.size(); ++number)
                std::memcpy(&bytes[offsets[number]], &bits_[number], size(number));
            step_.launches.push_back({launch.groups, std::move(bytes)});
        }
    }

    const draft& kernel_;
    const edge_draft* edges_;
    std::vector<int> staged_;
    bool has_general_strides_;
    /// Of the body that is being bound.
    std::size_t lane_loop_ = 0;
    bool binds_edges_ = false;
    std::int64_t edge_groups_ = 0;
    plan_step step_;
    std::vector<std::int64_t> bits_;
    std::vector<std::pair<int, std::size_t>> constants_;
    std::vector<std::pair<symbolic_offset, std::size_t>> patched_;
    std::map<std::string_view, int> counts_;
    std::map<std::tuple<int, type_id, bool>, int> buffers_;
    std::map<std::tuple<int, int, std::int64_t>, int> strides_;
};

}  // namespace

void bind_geometry(plan_step& step, const geometry& dealt) {
    const std::size_t size = size_of(step.spec.index_type);
    step.launches.resize(dealt.launches.size(), step.launches[0]);
    step.partial_bytes = dealt.partial_bytes;
    for (std::size_t i = 0; i < dealt.launches.size(); ++i) {
        step.launches[i].groups = dealt.launches[i].groups;
        // These are the first arguments.
        std::byte* next = step.launches[i].arguments.data();
        const auto put = [&](std::int64_t bits) { std::memcpy(std::exchange(next, next + size), &bits, size); };
        for (const auto& number : dealt.launches[i].numbers) put(number.second);
        for (std::size_t loop = 1; loop < step.extents.size(); ++loop) {
            if (loop != step.spec.lane_loop()) put(step.extents[loop]);
        }
    }
}

plan_step bind_arguments(const draft& kernel, const loop_layout& layout, const geometry& dealt,
                         const device_traits& device, const edge_draft* edges) {
    return binder(kernel, layout, edges).run(dealt, device);
}

}  // namespace lazy::detail
