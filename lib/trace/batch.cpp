#include "lib/trace/batch.hpp"

#include "lib/graph/attributes.hpp"
#include "lib/graph/patch.hpp"
#include "lib/trace/rewrite.hpp"

namespace lazy::detail {
namespace {

shape batch_axes(const node& batched, std::size_t own_rank) {
    return std::span(batched.extents).first(batched.extents.size() - own_rank);
}

shape followed_by(shape extents, std::span<const std::int64_t> more) {
    extents.append(more);
    return extents;
}

/// One node of a function, and its inputs once they are batched.
class batched_node {
public:
    batched_node(const node& original, node_list inputs) : original_(original), inputs_(std::move(inputs)) {
        for (std::size_t i = 0; i < inputs_.size(); ++i)
            broadcast_into("operator", batch_, batch_axes(*inputs_[i], own_rank(i)));
        extents_ = followed_by(batch_, original.extents);
        check_shape("operator", extents_, original.type.itemsize());
    }

    node_ref make() && {
        switch (original_.kind()) {
            case node_kind::reshape: return make_reshape(inputs_[0], extents_);
            case node_kind::view: return make_view(inputs_[0], extended_map(), extents_);
            case node_kind::overhang: return overhang();
            case node_kind::patch: return patch();
            case node_kind::gather: return gather();
            case node_kind::reduce: return reduce();
            default: align(0, original_.extents.size()); return with_inputs(original_, inputs_, extents_);
        }
    }

private:
    std::size_t own_rank(std::size_t input) const { return original_.inputs[input]->extents.size(); }

    /// Makes the inputs from `first` on broadcast to the batch axes followed by `rank` others.
    void align(std::size_t first, std::size_t rank) {
        for (std::size_t i = first; i < inputs_.size(); ++i) inputs_[i] = with_own_rank(inputs_[i], own_rank(i), rank);
    }

    index_map extended_map() const {
        const std::size_t added = batch_.size();
        const index_map own = as_view(original_);
        index_map map(inputs_[0]->extents.size(), extents_.size());
        for (std::size_t axis = 0; axis < added; ++axis) map.step(axis, axis) = 1;
        for (std::size_t source = 0; source < own_rank(0); ++source) {
            map.start(added + source) = own.start(source);
            for (std::size_t axis = 0; axis < original_.extents.size(); ++axis)
                map.step(added + source, added + axis) = own.step(source, axis);
        }
        return map;
    }

    node_ref overhang() const {
        const index_map map = extended_map();
        shape origin;
        for (std::size_t axis = 0; axis < extents_.size(); ++axis) origin.push_back(-map.start(axis));
        return make_overhang(inputs_[0], origin, extents_);
    }

    node_ref patch() {
        align(0, original_.extents.size());
        const patch_attributes own = as_patch(original_);
        shape starts;
        starts.resize(batch_.size(), 0);
        return make_patch(inputs_[0], inputs_[1], {followed_by(starts, own.starts), followed_by(batch_, own.counts)},
                          extents_);
    }

    node_ref gather() {
        align(1, original_.extents.size());
        node_ref result = with_inputs(original_, inputs_, extents_);
        const auto added = std::ssize(batch_);
        const gather_attributes own = as_gather(original_);
        gather_attributes batched{own.is_checked};
        for (auto axis = added - std::ssize(batch_axes(*inputs_[0], own_rank(0))); axis < added; ++axis)
            batched.sources.push_back(axis);
        for (const std::int64_t follows : own.sources)
            batched.sources.push_back(follows < 0 ? follows : added + follows);
        set_attributes(*result, batched);
        return result;
    }

    node_ref reduce() {
        align(0, own_rank(0));
        const shape whole = followed_by(batch_, original_.inputs[0]->extents);
        check_shape("operator", whole, inputs_[0]->type.itemsize());
        inputs_[0] = make_broadcast(inputs_[0], whole);
        node_ref result = with_inputs(original_, inputs_, extents_);
        reduce_attributes batched = as_reduce(original_);
        batched.axes <<= batch_.size();
        set_attributes(*result, batched);
        return result;
    }

    const node& original_;
    node_list inputs_;
    shape batch_;
    shape extents_;
};

}  // namespace

node_ref with_own_rank(node_ref batched, std::size_t own_rank, std::size_t rank) {
    if (own_rank == rank || batched->extents.size() == own_rank) return batched;
    shape extents = batch_axes(*batched, own_rank);
    extents.resize(extents.size() + rank - own_rank, 1);
    extents.append(std::span(batched->extents).last(own_rank));
    return make_reshape(std::move(batched), std::move(extents));
}

node_list batch(const node_list& roots, const parameter_values& values_of) {
    const auto is_bound = [&](const node& parameter) { return static_cast<bool>(values_of(parameter)); };
    return rewrite(roots, dependents(roots, open_parameter, is_bound), [&](const node& original, node_list inputs) {
        return inputs.empty() ? values_of(original) : batched_node(original, std::move(inputs)).make();
    });
}

}  // namespace lazy::detail
