// Finds the structure of `attention_attributes` after a product.
#include <algorithm>
#include <map>

#include "lib/linalg/products.hpp"
#include "lib/primitives/fused_work.hpp"
#include "lib/trace/rewrite.hpp"

namespace lazy::detail {
namespace {

bool is_op(const node& each, op operation) {
    return each.kind() == node_kind::elementwise && each.operation == operation;
}

bool is_plain_fold(const node& each, op operation) {
    return folds_rows(each) && as_reduce(each).state == 0 && each.operation == operation;
}

/// Whether a node shows its input's elements in their order, with other axes of extent 1.
bool keeps_order(const node& each) {
    if (each.kind() == node_kind::reshape || is_op(each, op::positive))
        return each.extents.elements() == each.inputs[0]->extents.elements();
    if (each.kind() != node_kind::view || each.extents != joined(each.inputs[0]->extents, {1})) return false;
    const index_map map = as_view(each);
    for (std::size_t axis = 0; axis + 1 < each.extents.size(); ++axis) {
        if (each.extents[axis] > 1 && map.step(axis, axis) != 1) return false;
    }
    return true;
}

class attention_finder {
public:
    attention_finder(const tail& after, const primitive_job& first)
        : after_(after), first_(first), size_(*first.operands[0], *first.operands[1]), full_(after.result().extents) {}

    std::optional<fused_work> find() {
        if (full_.empty() || full_.back() != size_.columns || !find_second_product()) return std::nullopt;
        const node* left = second_->inputs[0].get();
        if (left->kind() == node_kind::reshape) left = take(*left).inputs[0].get();
        find_sum();
        // Without a sum, `weight` takes all the scaling.
        const node* const weights = sum_ != nullptr ? sum_->inputs[0].get() : left;
        if (left->extents != full_ || peel(*left, weights, applied_) != weights) return std::nullopt;
        const node* const unscaled = peel(*weights, nullptr, weight_);
        const node* const scores = after_.has(*unscaled) ? unscaled : shifted_by_greatest(*unscaled);
        if (scores == nullptr || scores->type != second_->type || (sum_ != nullptr && has_divided_weights_))
            return std::nullopt;
        const node_ref normalised = normalisation();
        return normalised && is_closed_off(*scores) ? std::optional(work_for(*scores, normalised)) : std::nullopt;
    }

private:
    /// A multiplication or division, and which of its inputs is scaled.
    struct scaling {
        const node* by;
        std::size_t scaled;
    };

    bool is_per_row(const node& each) const { return each.extents.empty() || each.extents.back() == 1; }
    bool is_per_score(const node& each) const { return after_.reaches(each) && each.extents == full_; }

    /// Counts a node's uses as the pattern's own.
    const node& take(const node& each) {
        for (const node_ref& input : each.inputs) ++uses_[input.get()];
        return each;
    }

    bool find_second_product() {
        const auto found = std::ranges::find_if(after_.later(), [&](const walk::entry& entry) {
            return entry.target->kind() == node_kind::primitive && after_.reaches(*entry.target);
        });
        if (found == after_.later().end()) return false;
        second_ = found->target;
        const primitive_job job = second_->call->job_on(second_->inputs);
        if (!std::holds_alternative<product_attributes>(job.attributes) || after_.reaches(*job.operands[1]))
            return false;
        take(*second_);
        const type_id type = second_->type.id();
        return job.operands[0]->extents == size_.extents() &&
               product_size(*job.operands[0], *job.operands[1]).batch == size_.batch &&
               (type == first_.operands[0]->type.id() || type == type_id::float64);
    }

    void find_sum() {
        const auto found = std::ranges::find_if(after_.later(), [&](const walk::entry& entry) {
            return is_plain_fold(*entry.target, op::add) && is_per_score(*entry.target->inputs[0]);
        });
        if (found != after_.later().end()) take(*(sum_ = found->target));
    }

    /// Goes down from `top` through scalings, as far as `bottom` or the tail. Factors that are the same all along a
    /// row go after the second product.
    const node* peel(const node& top, const node* bottom, std::vector<scaling>& others) {
        const node* each = &top;
        while (each != bottom && (bottom != nullptr || !after_.has(*each))) {
            if (is_op(*each, op::positive) && is_per_score(*each->inputs[0])) {
                each = take(*each).inputs[0].get();
                continue;
            }
            if (!is_op(*each, op::multiply) && !is_op(*each, op::divide)) break;
            const std::size_t scaled = is_op(*each, op::multiply) && !is_per_score(*each->inputs[0]) ? 1 : 0;
            const node& factor = *each->inputs[1 - scaled];
            if (!is_per_score(*each->inputs[scaled]) || (after_.reaches(factor) && !is_per_row(factor))) break;
            const bool goes_after = after_.reaches(factor) || (is_per_row(factor) && bottom != nullptr);
            has_divided_weights_ |= goes_after && bottom == nullptr;
            (goes_after ? per_row_ : others).push_back({&take(*each), scaled});
            each = each->inputs[scaled].get();
        }
        return each;
    }

    /// The reduction that a node shows with its rows' axis kept.
    const node& shown_by(const node& each) const {
        const node* shown = &each;
        while (each.extents == joined(leading(full_, 1), {1}) && keeps_order(*shown)) shown = shown->inputs[0].get();
        return *shown;
    }

    /// `s`, if the node is `exp(s - max(s))`.
    const node* shifted_by_greatest(const node& each) {
        if (!is_op(each, op::exp) || !is_op(*each.inputs[0], op::subtract)) return nullptr;
        const node& difference = take(*take(each).inputs[0]);
        const node& greatest = shown_by(*difference.inputs[1]);
        if (!is_per_row(*difference.inputs[1]) || !is_plain_fold(greatest, op::maximum) ||
            greatest.inputs[0] != difference.inputs[0] || !after_.has(*difference.inputs[0]))
            return nullptr;
        greatest_ = &take(greatest);
        return difference.inputs[0].get();
    }

    static node_ref scaled_by(const scaling& step, node_ref value, node_ref factor) {
        node_list inputs{std::move(value), std::move(factor)};
        std::swap(inputs[0], inputs[step.scaled]);
        return with_inputs(*step.by, inputs);
    }

    node_ref function_of(const std::vector<scaling>& steps) const {
        node_ref value = make_parameter(0, second_->type.id());
        for (auto step = steps.rbegin(); step != steps.rend(); ++step)
            value = scaled_by(*step, value, step->by->inputs[1 - step->scaled]);
        return value;
    }

    /// The `normalised` function, or null if a factor needs more of a row than its sum and its greatest.
    node_ref normalisation() const {
        const type_id type = second_->type.id();
        std::map<const node*, node_ref> known;
        const auto expression_of = [&](const node_ref& each) {
            return after_.reaches(*each) ? known[each.get()] : each;
        };
        for (const walk::entry& entry : after_.later()) {
            const node& each = *entry.target;
            if (!after_.reaches(each) || each.extents.empty() || !is_per_row(each)) continue;
            if (const node& shown = shown_by(each); &shown == sum_ || &shown == greatest_) {
                known[&each] = make_parameter(&shown == sum_ ? 1 : 2, type);
            } else if (is_elementwise(each.kind())) {
                node_list inputs;
                for (const node_ref& input : each.inputs) inputs.push_back(expression_of(input));
                if (std::ranges::count(inputs, node_ref()) == 0) known[&each] = with_inputs(each, inputs);
            }
        }
        node_ref value = make_parameter(0, type);
        for (auto step = per_row_.rbegin(); step != per_row_.rend(); ++step) {
            const node_ref factor = expression_of(step->by->inputs[1 - step->scaled]);
            if (!factor) return {};
            value = scaled_by(*step, value, factor);
        }
        return value;
    }

    /// Whether the walk needs the scores for nothing else. An array that the user holds stays pending.
    bool is_closed_off(const node& scores) {
        uses_.try_emplace(&scores);
        for (auto entry = after_.later().rbegin(); entry != after_.later().rend(); ++entry) {
            if (after_.has(*entry->target) && uses_.contains(entry->target)) take(*entry->target);
        }
        return std::ranges::all_of(uses_, [&](const auto& used) {
            const walk::entry& entry = after_.entry_of(*used.first);
            const bool has_all = after_.reaches(*used.first) && used.first->extents.elements() == full_.elements();
            return !has_all || (!entry.is_root && entry.uses == used.second);
        });
    }

    fused_work work_for(const node& scores, const node_ref& normalised) const {
        const node_ref& second_multiply = second_->inputs[2];
        fused_work work{{first_.name + " and " + second_->call->name(),
                         attention_attributes{greatest_ != nullptr},
                         {first_.operands[0], first_.operands[1], second_->inputs[1]},
                         first_.functions},
                        {},
                        after_.awaited_by(*second_->inputs[0])};
        if (work.awaited == nullptr) work.awaited = after_.awaited_by(*second_->inputs[1]);
        if (!second_multiply->fast_math) {
            work.job.functions[0] = with_inputs(*first_.functions[0], first_.functions[0]->inputs);
            work.job.functions[0]->fast_math = false;
        }
        const node_ref score = after_.expression_of(node_ref(after_.entry_of(scores).target));
        for (const node_ref& each : {score, function_of(weight_), function_of(applied_), normalised})
            work.job.functions.push_back(with_reshaped_arrays(each, full_, size_.extents()));
        for (const node* each : {second_, sum_, greatest_}) {
            work.job.results.push_back({second_->type, each != nullptr ? each->extents : size_.with_columns(1)});
            work.targets.emplace_back();
            if (each != nullptr) work.targets.back().push_back(node_ref(after_.entry_of(*each).target));
        }
        return work;
    }

    const tail& after_;
    const primitive_job& first_;
    product_size size_;
    const shape& full_;
    const node* second_ = nullptr;
    const node* sum_ = nullptr;
    const node* greatest_ = nullptr;
    /// From the top down.
    std::vector<scaling> applied_, weight_, per_row_;
    /// Whether what the sum adds has been scaled by something that is only known after the whole row.
    bool has_divided_weights_ = false;
    std::map<const node*, std::uint32_t> uses_;
};

}  // namespace

std::optional<fused_work> find_attention(const tail& after, const primitive_job& job) {
    return attention_finder(after, job).find();
}

}  // namespace lazy::detail
