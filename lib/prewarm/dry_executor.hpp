#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/algorithms/executor.hpp"

namespace lazy::detail {

/// A stored node that has a type and a shape, but no memory.
node_ref make_stand_in(dtype type, const shape& extents);
bool is_stand_in(const storage& memory);

/// The executor that notes what a device with some traits would be given, and runs nothing. What it launches becomes
/// stand-ins, so it is given copies of the user's nodes.
class dry_executor : public executor {
public:
    struct lowered_primitive {
        std::string name;
        primitive_attributes attributes;
        std::vector<result_spec> results;
        /// The size of `graphs()` when it had finished.
        std::size_t graphs_so_far = 0;
        std::optional<library> called = {};
        /// Whether it went on with a dry value.
        bool waits = false;
    };

    explicit dry_executor(const device_traits& device) : traits_(device) {}

    const device_traits& traits() const override { return traits_; }
    bool by_size(std::string_view choice, bool holds) override;
    node_ref allocate(dtype type, const shape& extents) override { return make_stand_in(type, extents); }
    node_ref allocate_zeros(type_id type, std::int64_t count) override { return make_stand_in(type, count); }
    /// The roots may have primitives below them.
    void launch(const node_list& roots, keep_held policy) override;
    node_list call(const library_call& wanted, const node_list& inputs, std::span<const result_spec> results) override;
    void read(const node_ref& /*stored*/, std::span<std::byte> /*bytes*/) override { waits_ = true; }

    /// The same graph of new nodes, over stand-ins. What the user holds of the original is held of the copy too.
    node_list copies_of(const node_list& originals);
    /// Lowers a job on copies of its inputs, and gives stand-ins for its results.
    node_list rehearse(const primitive_job& job);
    /// Lowers it in every other way that other sizes would make it go.
    void rehearse_other_sizes(const primitive_job& job);

    /// What has been launched, called and lowered, in order.
    const std::vector<flat_graph>& graphs() const { return graphs_; }
    const std::vector<transform_spec>& transforms() const { return transforms_; }
    const std::vector<lowered_primitive>& primitives() const { return primitives_; }

    /// Whether each primitive is also lowered for other sizes, and the graphs that this has given.
    bool covers_other_sizes = false;
    const std::vector<flat_graph>& other_sizes() const { return other_sizes_; }

protected:
    /// Notes an evaluation, and makes the roots that `is_chosen` stand-ins. The caller holds `graph_mutex`.
    void note(const walk& nodes, const std::vector<bool>& is_chosen);

private:
    /// Notes its old version instead, if that has to be stored first.
    void note_update(node& update);
    node_list lower_and_note(const primitive_job& job);

    device_traits traits_;
    std::vector<flat_graph> graphs_;
    std::vector<flat_graph> other_sizes_;
    std::vector<transform_spec> transforms_;
    std::vector<lowered_primitive> primitives_;
    std::vector<node_ref> held_nodes_;
    std::vector<std::shared_ptr<storage>> held_memory_;
    /// Of the primitive that is being lowered.
    std::optional<library> called_;
    bool waits_ = false;
    /// Its choices by size, in the order of their first asking, and whether each is to be answered the other way.
    std::vector<std::pair<std::string_view, bool>> choices_;
};

}  // namespace lazy::detail
