#include "lib/trace/guards.hpp"

#include <algorithm>
#include <unordered_map>

#include "lib/graph/attributes.hpp"
#include "lib/trace/rewrite.hpp"

namespace lazy::detail {
namespace {

bool is_checked_read(const node& each) { return each.kind() == node_kind::gather && as_gather(each).is_checked; }
bool can_do_harm(const node& each) { return is_checked_read(each) || each.kind() == node_kind::loop; }

/// Whether element for element, the node uses its input's value at the same place.
bool broadcasts_input(const node& user, std::size_t input) {
    const node_kind kind = user.kind();
    if (kind == node_kind::gather) return input > 0;
    return kind != node_kind::view && kind != node_kind::overhang && kind != node_kind::reshape &&
           kind != node_kind::reduce && kind != node_kind::patch;
}

/// When a value is used. Guards form a tree, in which each implies its parent and the root always holds.
struct guard {
    int parent = 0;
    /// The parent holds and `test` is `wanted`; or, without a test, one of two guards holds.
    node* test = nullptr;
    bool wanted = true;
    int either[2] = {};
    shape extents = {};
    /// The last position of a test that is itself rewritten. Only nodes after it can depend on this guard.
    int latest = -1;
    node_ref built = {};
};

class branch_guards {
public:
    branch_guards(const node_list& roots, std::span<node* const> order) : roots_(roots), order_(order) {
        for (node* const each : order) {
            const auto inputs = free_inputs(*each);
            const bool is_risky = can_do_harm(*each) || std::ranges::any_of(inputs, [&](const node_ref& input) {
                                      return risky_.contains(input.get());
                                  });
            if (is_risky) risky_[each].position = static_cast<int>(risky_.size());
        }
        for (const node_ref& root : roots) {
            visible_ |= root->open;
            use(root, 0, {});
        }
    }

    node_list apply() && {
        std::vector<node*> changing(order_.begin(), order_.end());
        std::erase_if(changing, [&](const node* each) { return !risky_.contains(each); });
        for (auto user = changing.rbegin(); user != changing.rend(); ++user) pass_down(**user);
        if (guards_.size() == 1) return roots_;
        return rewrite(roots_, changing, [&](const node& original, node_list inputs) {
            risky_node& facts = risky_.at(&original);
            if (facts.needed != 0 && can_do_harm(original)) disarm(original, inputs, build(facts.needed));
            return facts.rewritten = with_inputs(original, inputs, original.extents);
        });
    }

private:
    /// A node that can do harm, or depends on one that can.
    struct risky_node {
        int position = 0;
        int needed = -1;
        node_ref rewritten;
    };

    void pass_down(const node& user) {
        const int needed = risky_.at(&user).needed;
        const auto inputs = free_inputs(user);
        const op operation = user.kind() == node_kind::elementwise ? user.operation : op::positive;
        const bool branches = operation == op::where || operation == op::logical_and || operation == op::logical_or;
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            if (!risky_.contains(inputs[i].get())) continue;
            const bool wanted = i == 1 && operation != op::logical_or;
            use(inputs[i], branches && i > 0 ? narrowed(needed, *inputs[0], wanted) : needed,
                broadcasts_input(user, i) ? inputs[i]->extents : shape{});
        }
    }

    int narrowed(int outer, node& test, bool wanted) {
        // A test of an inner loop's state means nothing outside it; that loop's own reads were guarded with it.
        if ((test.open & ~visible_) != 0) return outer;
        guard inner{.parent = outer, .test = &test, .wanted = wanted, .extents = guards_[outer].extents};
        broadcast_into("where", inner.extents, test.extents);
        const auto rewritten = risky_.find(&test);
        inner.latest = std::max(guards_[outer].latest, rewritten != risky_.end() ? rewritten->second.position : -1);
        return add(std::move(inner));
    }

    /// Notes that `value` is used under a guard, or under the nearest weaker one that it can depend on.
    void use(const node_ref& value, int given, const shape& extents) {
        const auto found = risky_.find(value.get());
        if (found == risky_.end()) return;
        risky_node& facts = found->second;
        while (!broadcasts_to(guards_[given].extents, extents) || guards_[given].latest >= facts.position)
            given = guards_[given].parent;
        facts.needed = facts.needed < 0 ? given : either_of(facts.needed, given);
    }

    int either_of(int a, int b) {
        int shared = a;
        for (int other = b; shared != other;) {
            int& later = shared > other ? shared : other;
            later = guards_[later].parent;
        }
        if (shared == a || shared == b) return shared;
        guard both{.parent = shared, .either = {a, b}, .extents = guards_[a].extents};
        broadcast_into("where", both.extents, guards_[b].extents);
        both.latest = std::max(guards_[a].latest, guards_[b].latest);
        return add(std::move(both));
    }

    int add(guard made) {
        guards_.push_back(std::move(made));
        return static_cast<int>(guards_.size()) - 1;
    }

    node_ref build(int wanted) {
        for (std::vector<int> stack{wanted}; !stack.empty();) {
            guard& current = guards_[stack.back()];
            const std::size_t height = stack.size();
            for (const int part : {current.test != nullptr ? current.parent : current.either[0], current.either[1]}) {
                if (part != 0 && !guards_[part].built) stack.push_back(part);
            }
            if (stack.size() > height) continue;
            if (!current.built) current.built = from_parts(current);
            stack.pop_back();
        }
        return guards_[wanted].built;
    }

    node_ref from_parts(const guard& whole) const {
        if (whole.test == nullptr)
            return make_elementwise(op::logical_or, {guards_[whole.either[0]].built, guards_[whole.either[1]].built});
        const auto risky = risky_.find(whole.test);
        node_ref holds = risky != risky_.end() ? risky->second.rewritten : node_ref(whole.test);
        if (!whole.wanted) holds = make_elementwise(op::logical_not, {holds});
        return whole.parent == 0 ? holds : make_elementwise(op::logical_and, {guards_[whole.parent].built, holds});
    }

    static void disarm(const node& original, node_list& inputs, const node_ref& is_needed) {
        if (original.kind() == node_kind::loop) {
            inputs[0] = make_elementwise(op::logical_and, {is_needed, inputs[0]});
            return;
        }
        for (node_ref& index : std::span(inputs).subspan(1))
            index = make_elementwise(op::where, {is_needed, index, make_literal(0, index->type.id())});
    }

    const node_list& roots_;
    std::span<node* const> order_;
    std::uint8_t visible_ = open_parameter;
    std::unordered_map<const node*, risky_node> risky_;
    std::vector<guard> guards_{1};
};

}  // namespace

node_list guard_branches(const node_list& roots, std::span<node* const> order) {
    return branch_guards(roots, order).apply();
}

}  // namespace lazy::detail
