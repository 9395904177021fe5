// The twins of the skeletons whose stores go where the data say: compact.cl, count.cl, scatter.cl and scatter_fold.cl.
#include <algorithm>
#include <array>

#include "lib/host/schedules.hpp"
#include "lib/host/skeleton.hpp"

namespace lazy::detail::host {
namespace {

using position_tile = std::array<std::int64_t, tile_elements>;

template <class T>
void add_at(std::byte* sums, const std::int64_t* positions, const std::byte* terms, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i)
        reinterpret_cast<T*>(sums)[positions[i]] += reinterpret_cast<const T*>(terms)[i];
}

/// A store of a scatter that needs no routine: it writes a member of the element, or adds that to what is there.
struct direct_store {
    int buffer;
    address place;
    std::size_t size;
    std::size_t member;
    /// Null if it only writes.
    void (*add)(std::byte*, const std::int64_t*, const std::byte*, std::int64_t);
};

decltype(direct_store::add) adder_of(type_id type) {
    if (is_floating(type))
        return type == type_id::float64 ? add_at<double> : type == type_id::float32 ? add_at<float> : nullptr;
    return size_of(type) == 8 ? add_at<std::uint64_t> : size_of(type) == 4 ? add_at<std::uint32_t> : nullptr;
}

/// All of a scatter's stores as direct ones, or none. One that adds to a load adds to its own target.
std::vector<direct_store> direct_stores(routine_builder& builder, const function& stores) {
    const std::vector<value>& values = builder.spec().values;
    std::vector<direct_store> found;
    for (const store& each : step_parts(builder).stores_of("store")) {
        const value& stored = values[each.source];
        const auto* const applied = stored.find<apply_value>();
        const bool adds = applied != nullptr && applied->operation == op::add &&
                          values[stored.operands[0]].code == opcode::load && adder_of(stored.type) != nullptr;
        const auto* const given = std::ranges::find(stores.parameters, adds ? stored.operands[1] : each.source,
                                                    &std::pair<int, std::size_t>::first);
        if (given == stores.parameters.end() || stored.type == type_id::float16) return {};
        found.push_back({each.buffer, builder.address_of(each.place), size_of(stored.type), given->second,
                         adds ? adder_of(stored.type) : nullptr});
    }
    return found;
}

void store_directly(machine& runner, const direct_store& each, const position_tile& positions, const members& elements,
                    std::int64_t count) {
    const std::int64_t first = runner.first_position(each.place, machine::unplaced(1));
    std::byte* const target = runner.buffer(each.buffer) + first * static_cast<std::int64_t>(each.size);
    position_tile scaled;
    const std::int64_t stride = each.place.strides[0];
    for (std::int64_t i = 0; stride != 1 && i < count; ++i) scaled[i] = positions[i] * stride;
    const std::int64_t* const places = stride != 1 ? scaled.data() : positions.data();
    each.add != nullptr ? each.add(target, places, elements[each.member], count)
                        : scatter(each.size, target, places, elements[each.member], count);
}

}  // namespace

launcher compact_launcher(routine_builder& builder) {
    const step_parts parts(builder);
    return [load = parts.build("load"), store = parts.build("store_lanes"), totals = parts.buffer("totals"),
            size = builder.number("size"), share = builder.number("share"),
            writes = builder.number("writes")](machine& runner, std::int64_t groups) {
        const std::size_t flag = load.sizes.size() - 1;
        records kept(std::span(load.sizes).first(flag), std::min(runner.number(size), tile_elements));
        std::int64_t total = 0;
        for (std::int64_t item = 0; item < groups; ++item) {
            const std::int64_t before = total;
            const std::int64_t end = std::min((item + 1) * runner.number(share), runner.number(size));
            for (std::int64_t first = item * runner.number(share); first < end; first += tile_elements) {
                const std::int64_t count = std::min(tile_elements, end - first);
                const members loaded = load_at(runner, load, first, count);
                const std::int64_t found = std::count(loaded[flag], loaded[flag] + count, std::byte{1});
                if (runner.number(writes) != 0 && found > 0) {
                    for (std::size_t member = 0; member < flag; ++member)
                        compress(load.sizes[member], kept.at(0)[member], loaded[member], loaded[flag], count);
                    runner.call_at(store, total, found, kept.at(0).data());
                }
                total += found;
            }
            if (runner.number(writes) == 0)
                reinterpret_cast<std::int64_t*>(runner.buffer(totals))[item] = total - before;
        }
    };
}

launcher count_launcher(routine_builder& builder) {
    const step_parts parts(builder);
    return [load = parts.build("load"), counts = parts.buffer("counts"), size = builder.number("size"),
            slots = builder.number("slots"), share = builder.number("share"),
            copies = builder.number("copies")](machine& runner, std::int64_t groups) {
        position_tile found;
        for (std::int64_t item = 0; item < groups; ++item) {
            auto* const row = reinterpret_cast<std::uint32_t*>(runner.buffer(counts)) +
                              item * runner.number(copies) * runner.number(slots);
            const std::int64_t end = std::min((item + 1) * runner.number(share), runner.number(size));
            for (std::int64_t first = item * runner.number(share); first < end; first += tile_elements) {
                const std::int64_t count = std::min(tile_elements, end - first);
                widen(load.sizes[0], found.data(), load_at(runner, load, first, count)[0], count);
                for (std::int64_t i = 0; i < count; ++i) ++row[found[i]];
            }
        }
    };
}

launcher scatter_launcher(routine_builder& builder) {
    const step_parts parts(builder);
    function store = parts.build("store");
    return
        [load = parts.build("load"), direct = direct_stores(builder, store), store = store,
         size = builder.number("size"), extent = builder.number("extent")](machine& runner, std::int64_t /*groups*/) {
            position_tile positions;
            const auto is_outside = [bound = runner.number(extent)](std::int64_t at) { return at < 0 || at >= bound; };
            for (std::int64_t first = 0; first < runner.number(size); first += tile_elements) {
                const std::int64_t count = std::min(tile_elements, runner.number(size) - first);
                members elements = load_at(runner, load, first, count);
                widen(load.sizes.back(), positions.data(), elements.back(), count);
                if (!direct.empty() && std::none_of(positions.begin(), positions.begin() + count, is_outside)) {
                    for (const direct_store& each : direct) store_directly(runner, each, positions, elements, count);
                    continue;
                }
                for (std::int64_t i = 0; i < count; ++i) {
                    if (!is_outside(positions[i])) runner.call_at(store, positions[i], 1, elements.data());
                    for (std::size_t member = 0; member < elements.size(); ++member)
                        elements[member] += load.sizes[member];
                }
            }
        };
}

launcher row_scatter_launcher(routine_builder& builder) {
    const step_parts parts(builder);
    return [position = parts.build("load_position"), load = parts.build("load"), store = parts.build("store"),
            rows = builder.number("rows"), width = builder.number("width"),
            extent = builder.number("extent")](machine& runner, std::int64_t /*groups*/) {
        const std::int64_t columns = runner.number(width);
        for (std::int64_t row = 0; row < runner.number(rows); ++row) {
            const std::int64_t at =
                integer_argument::read_integer(load_at(runner, position, row, 1)[0], position.sizes[0]);
            for (std::int64_t done = 0; done < columns && at >= 0 && at < runner.number(extent);
                 done += tile_elements) {
                const std::int64_t count = std::min(tile_elements, columns - done);
                runner.call_at(store, at * columns + done, count,
                               load_at(runner, load, row * columns + done, count).data());
            }
        }
    };
}

}  // namespace lazy::detail::host
