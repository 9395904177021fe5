#include "lib/prewarm/node_format.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include <lazy_array/error.hpp>

#include "lib/core/step_form.hpp"
#include "lib/graph/axes.hpp"
#include "lib/graph/build.hpp"
#include "lib/graph/update.hpp"
#include "lib/prewarm/dry_executor.hpp"
#include "lib/prewarm/kind_names.hpp"
#include "lib/trace/loops.hpp"

namespace lazy::detail {
namespace {

/// Far beyond any device, and far enough from 2^63 for the planner's sums of addresses.
constexpr double most_bytes = 0x1p54;
constexpr double furthest_address = 0x1p60;

constexpr std::array<std::string_view, 4> role_names{"load", "store", "function", "buffer"};

template <class Table, class Name = std::identity>
std::ptrdiff_t position_in(const Table& table, const json& name, std::string_view what, Name name_of = {}) {
    const auto wanted = name.get<std::string>();
    const auto found = std::ranges::find(table, wanted, name_of);
    if (found == std::end(table)) throw value_error(fmt::format("\"{:.40}\" is no {}", wanted, what));
    return found - std::begin(table);
}

// Writing.

json map_to_json(const index_map& map, std::size_t view_rank) {
    json axes = json::array();
    for (auto row = std::span(map.numbers()); !row.empty(); row = row.subspan(view_rank + 1))
        axes.push_back({{"start", row[0]}, {"steps", to_integers(row.subspan(1, view_rank))}});
    return axes;
}

json reduction_to_json(const flat_node& each) {
    const reduce_attributes attributes = as_reduce(each);
    integers axes;
    for (std::size_t axis = 0; attributes.axes >> axis != 0; ++axis) {
        if (contains(attributes.axes, axis)) axes.push_back(static_cast<std::int64_t>(axis));
    }
    if (attributes.state == 0) return {{"op", info(each.operation).name}, {"axes", axes}};
    return {
        {"axes", axes}, {"state", attributes.state}, {"part", attributes.result}, {"ordered", attributes.is_ordered}};
}

json update_to_json(const update_attributes& written) {
    const region& place = written.place;
    return {{"seen", to_integers(place.seen)},
            {"inner_strides", to_integers(place.inner_strides)},
            {"region", to_integers(place.extents)},
            {"map", map_to_json(place.map, place.extents.size())},
            {"leaf_offsets", to_integers(written.leaf_offsets)},
            {"shared", written.is_shared},
            {"passes_faults", written.passes_faults}};
}

json step_to_json(const flat_node& each) {
    const step_form& form = *each.form;
    json result = {{"kernel", form.kernel},
                   {"lanes", form.lanes},
                   {"options", json::array()},
                   {"records", json::array()},
                   {"functions", json::array()},
                   {"arguments", form.numbers},
                   {"launches", to_integers(each.numbers)}};
    for (const auto& [name, value] : form.options) result["options"].push_back({{"name", name}, {"value", value}});
    for (const auto& [name, members] : form.records) {
        json types = json::array();
        for (const type_id member : members) types.push_back(type_to_json(member));
        result["records"].push_back({{"name", name}, {"members", std::move(types)}});
    }
    for (const step_form::function& declared : form.functions) {
        json takes = json::array();
        for (const auto& [record, parameters] : declared.takes)
            takes.push_back({{"record", record}, {"parameters", parameters}});
        result["functions"].push_back({{"role", role_names.at(static_cast<std::size_t>(declared.kind))},
                                       {"name", declared.name},
                                       {"lanes", declared.lanes},
                                       {"stores", declared.stores},
                                       {"returns", declared.returns},
                                       {"takes", std::move(takes)}});
    }
    return result;
}

json attributes_to_json(const flat_node& each) {
    switch (each.kind) {
        case node_kind::stored: {
            const stored_layout layout = as_stored(each);
            return {{"buffer", each.buffer}, {"offset", layout.offset}, {"strides", to_integers(layout.strides)}};
        }
        case node_kind::literal: return {{"bits", as_literal(each).bits}};
        case node_kind::elementwise: return {{"op", info(each.operation).name}};
        case node_kind::call: return {{"text", bytes_to_json(*each.text)}, {"cost", as_call(each).cost}};
        case node_kind::view:
        case node_kind::overhang: return {{"map", map_to_json(as_view(each), each.extents.size())}};
        case node_kind::patch: {
            const patch_attributes box = as_patch(each);
            return {{"starts", to_integers(box.starts)}, {"counts", to_integers(box.counts)}, {"write", box.is_write}};
        }
        case node_kind::gather:
            return {{"sources", to_integers(as_gather(each).sources)}, {"checked", as_gather(each).is_checked}};
        case node_kind::reduce: return reduction_to_json(each);
        case node_kind::parameter: return {{"position", as_parameter(each).position}};
        case node_kind::carried: return {{"level", as_carried(each).level}, {"part", as_carried(each).part}};
        case node_kind::loop: return {{"level", as_loop(each).level}, {"part", as_loop(each).part}};
        case node_kind::foreign: return {{"text", bytes_to_json(*each.text)}, {"leaf", as_foreign(each).leaf}};
        case node_kind::pointer: return {{"written", as_pointer(each).is_written}};
        case node_kind::step: return step_to_json(each);
        case node_kind::update: return update_to_json(as_update(each));
        default: return json::object();
    }
}

// Reading.

void require(bool holds, const char* otherwise) {
    if (!holds) throw value_error(otherwise);
}

index_map map_from_json(const json& axes, std::size_t view_rank) {
    number_list numbers;
    for (const json& axis : axes) {
        numbers.push_back(axis.at("start").get<std::int64_t>());
        numbers.append(axis.at("steps").get<integers>());
        require(axis.at("steps").size() == view_rank, "its map needs a step for each axis");
    }
    return {std::move(numbers), view_rank};
}

step_form form_from_json(const json& given) {
    step_form form{given.at("kernel").get<std::string>(), given.at("lanes").get<int>()};
    given.at("arguments").get_to(form.numbers);
    for (const json& each : given.at("options"))
        form.options.push_back({each.at("name").get<std::string>(), each.at("value").get<std::int64_t>()});
    for (const json& each : given.at("records")) {
        form.records.push_back({each.at("name").get<std::string>()});
        for (const json& member : each.at("members"))
            form.records.back().members.push_back(type_from_json(member).id());
    }
    for (const json& each : given.at("functions")) {
        form.functions.push_back({static_cast<step_form::role>(position_in(role_names, each.at("role"), "role")),
                                  each.at("name").get<std::string>(), each.at("lanes").get<int>(),
                                  each.at("stores").get<std::size_t>(),
                                  each.at("returns").get<std::vector<std::string>>()});
        for (const json& taken : each.at("takes")) {
            form.functions.back().takes.push_back(
                {taken.at("record").get<std::string>(), taken.at("parameters").get<integers>()});
        }
    }
    return form;
}

using stand_in_buffers = std::map<std::int64_t, std::shared_ptr<storage>>;

class node_reader {
public:
    node_reader(const json& given, const node_list& earlier, stand_in_buffers& buffers)
        : given_(given),
          kind_(kind_names[position_in(kind_names, given.at("kind"), "kind of node", &named_kind::name)].kind),
          type_(type_from_json(given.at("type"))),
          extents_(get<integers>("shape")),
          buffers_(buffers) {
        check_shape("shape", extents_, type_.itemsize());
        require(static_cast<double>(extents_.elements()) * static_cast<double>(type_.itemsize()) < most_bytes,
                "it is larger than any device");
        require(!is_compound(type_.id()) || kind_ == node_kind::stored || kind_ == node_kind::pack ||
                    kind_ == node_kind::update,
                "it cannot have a compound type");
        for (const std::int64_t position : given.value("inputs", integers())) {
            require(position >= 0 && position < std::ssize(earlier), "an input does not come before it");
            take_input(earlier[position]);
        }
    }

    node_ref read() {
        node_ref made = build();
        require(made->kind() == kind_ && !std::ranges::count(inputs_, made), "it does nothing");
        require(made->type == type_, "its type does not follow from its inputs");
        require(made->inputs.size() == inputs_.size(), "it has too many inputs");
        // Rewrites of traced functions can leave a value with a wider shape than its operands have.
        if (broadcasts() && broadcasts_to(made->extents, extents_)) made->extents = extents_;
        require(made->extents == extents_, "its shape does not follow from its inputs");
        require(made->open == 0 || kind_ != node_kind::reduce, "it depends on a free parameter");
        made->fast_math = given_.value("fast_math", false);
        return made;
    }

private:
    template <class T>
    T get(const char* name) const {
        return given_.at(name).get<T>();
    }
    op operation() const { return static_cast<op>(position_in(op_table, given_.at("op"), "op", &op_info::name)); }

    const node_ref& first() const {
        require(!inputs_.empty(), "it needs an input");
        return inputs_[0];
    }
    node_list rest(std::size_t from) const { return sublist(inputs_, from, inputs_.size() - from); }

    bool broadcasts() const {
        constexpr node_kind kinds[] = {node_kind::elementwise, node_kind::cast,    node_kind::call,
                                       node_kind::loop,        node_kind::foreign, node_kind::pack};
        return std::ranges::count(kinds, kind_) > 0;
    }

    /// These hold of what the planner is given, though not of every graph that a program builds.
    void take_input(const node_ref& input) {
        const bool is_old_version = kind_ == node_kind::update && inputs_.empty();
        require(input->kind() != node_kind::step && input->kind() != node_kind::update, "an input is not yet written");
        require(is_old_version || !is_compound(input->type.id()), "an input has a compound type");
        require(input->extents.elements() > 0 || extents_.elements() == 0 || kind_ == node_kind::step,
                "an input is empty");
        inputs_.push_back(input);
    }

    node_ref build() {
        const type_id type = type_.id();
        switch (kind_) {
            case node_kind::stored: return stored();
            case node_kind::constant: return make_constant(0, type, extents_);
            case node_kind::literal: return make_literal_of_bits(get<std::uint64_t>("bits"), type);
            case node_kind::position: return make_position(extents_.elements());
            case node_kind::elementwise: return make_elementwise(operation(), inputs_);
            case node_kind::cast: return make_cast(first(), type);
            case node_kind::call: return make_call(bytes_from_json(given_.at("text")), get<int>("cost"), type, inputs_);
            case node_kind::view:
            case node_kind::overhang:
                return make_mapped(kind_, first(), map_from_json(given_.at("map"), extents_.size()), extents_);
            case node_kind::reshape: return make_pending_reshape(first(), extents_);
            case node_kind::patch: return patch();
            case node_kind::gather: return gather();
            case node_kind::reduce: return reduction();
            case node_kind::parameter: return make_parameter(get<std::size_t>("position"), type);
            case node_kind::carried: return make_carried(get<int>("level"), get<std::int64_t>("part"), type);
            case node_kind::loop: return make_loop(get<int>("level"), get<std::int64_t>("part"), inputs_);
            case node_kind::foreign:
                return make_foreign("foreign", intern_text(bytes_from_json(given_.at("text"))),
                                    get<std::size_t>("leaf"), type, inputs_);
            case node_kind::pointer: return make_pointer(first(), get<bool>("written"));
            case node_kind::pack: return pack();
            case node_kind::step: return step();
            default: return update();
        }
    }

    node_ref stored() {
        const stored_layout layout{get<std::int64_t>("offset"), get<integers>("strides")};
        require(layout.strides.size() == extents_.size(), "it needs a stride for each axis");
        double end = std::abs(static_cast<double>(layout.offset)) + static_cast<double>(type_.itemsize());
        for (std::size_t axis = 0; axis < extents_.size(); ++axis)
            end += std::abs(static_cast<double>(layout.strides[axis]) * static_cast<double>(extents_[axis] - 1));
        require(end < furthest_address, "its strides reach further than any device");
        std::shared_ptr<storage>& memory = buffers_[get<std::int64_t>("buffer")];
        if (!memory) memory = make_stand_in(type_id::uint8, static_cast<std::int64_t>(end))->memory;
        return make_stored(memory, type_, extents_, layout);
    }

    node_ref patch() const {
        require(inputs_.size() == 2, "it needs two inputs");
        const patch_attributes box{get<integers>("starts"), get<integers>("counts"), get<bool>("write")};
        check_shape("counts", box.counts, type_.itemsize());
        require(box.counts.elements() > 0 || extents_.elements() == 0, "its box is empty");
        return make_patch(inputs_[0], inputs_[1], box, extents_);
    }

    node_ref gather() const {
        const node_ref& source = first();
        return make_gather(source, rest(1), get<integers>("sources"), extents_, get<bool>("checked"));
    }

    node_ref pack() const {
        require(is_compound(type_.id()), "it needs a compound type");
        return make_pack(type_, inputs_);
    }

    node_ref reduction() const {
        const axis_set axes = normalize_axes("reduce", shape(get<integers>("axes")), first()->extents.size());
        const bool keepdims = extents_.size() == first()->extents.size();
        if (given_.contains("op")) return make_reduce(operation(), first(), axes, keepdims);
        const auto state = get<std::size_t>("state");
        require(state <= inputs_.size() / 3, "it has too few inputs");
        const std::size_t elements = inputs_.size() - 3 * state;
        const auto functions = [&](std::size_t which) { return sublist(inputs_, elements + which * state, state); };
        return make_reduce({functions(0), functions(1), functions(2), get<bool>("ordered")},
                           sublist(inputs_, 0, elements), axes, keepdims, get<std::size_t>("part"));
    }

    node_ref step() const {
        number_list launches;
        launches.append(get<integers>("launches"));
        return make_step(form_from_json(given_), extents_.elements(), std::move(launches), inputs_);
    }

    node_ref update() const {
        const node_ref& base = first();
        const shape part = get<integers>("region");
        const shape leaf_offsets = get<integers>("leaf_offsets");
        require(leaf_offsets.size() < inputs_.size(), "it has too few inputs");
        const node_list offsets = rest(1 + leaf_offsets.size());
        const region place{get<integers>("seen"), get<integers>("inner_strides"), part, offsets.size(),
                           map_from_json(given_.at("map"), part.size())};
        check_shape("region", place.seen, type_.itemsize());
        check_shape("region", part, type_.itemsize());
        require(part.elements() > 0, "it writes nothing");
        return make_update(base, {place, leaf_offsets, get<bool>("shared"), get<bool>("passes_faults")},
                           sublist(inputs_, 1, leaf_offsets.size()), offsets);
    }

    const json& given_;
    node_kind kind_;
    dtype type_;
    shape extents_;
    node_list inputs_;
    stand_in_buffers& buffers_;
};

}  // namespace

json nodes_to_json(const flat_graph& graph) {
    json nodes = json::array();
    for (const flat_node& each : graph.nodes) {
        json& written = nodes.emplace_back(json{
            {"kind", kind_name(each.kind)}, {"type", type_to_json(each.type)}, {"shape", to_integers(each.extents)}});
        if (!each.inputs.empty()) written["inputs"] = to_integers(each.inputs);
        written.update(attributes_to_json(each));
        if (each.fast_math && each.kind != node_kind::stored) written["fast_math"] = true;
        if (each.is_root) written["root"] = true;
    }
    return nodes;
}

node_list nodes_from_json(const json& nodes) {
    require(nodes.is_array(), "\"nodes\" must be a list");
    node_list built;
    stand_in_buffers buffers;
    for (const json& given : nodes) {
        try {
            built.push_back(node_reader(given, built, buffers).read());
        } catch (const std::exception& failure) {
            throw value_error(fmt::format("node {}: {}", built.size(), cause_of(failure)));
        }
    }
    return built;
}

}  // namespace lazy::detail
