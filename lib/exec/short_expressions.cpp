#include "lib/exec/short_expressions.hpp"

#include <numeric>

#include <lazy_array/error.hpp>

#include "lib/core/host_tuning.hpp"
#include "lib/core/log.hpp"
#include "lib/exec/engine.hpp"
#include "lib/exec/shortcuts.hpp"
#include "lib/exec/small_work.hpp"
#include "lib/exec/step_notes.hpp"
#include "lib/graph/build.hpp"
#include "lib/host/loops.hpp"
#include "lib/host/strided_folds.hpp"
#include "lib/host/strided_program.hpp"
#include "lib/host/tiles.hpp"
#include "lib/runtime/counters.hpp"
#include "lib/runtime/devices.hpp"
#include "lib/runtime/residence.hpp"
#include "lib/runtime/timed.hpp"
#include "lib/trace/rewrite.hpp"

namespace lazy::detail {
namespace {

using host::axis_numbers;
using host::most_axes;
using host::strided_array;

/// Guarded by `graph_mutex`.
struct workbench {
    host::scratch_memory scratch;
    host::strided_program program{scratch};
};

workbench& the_workbench() {
    static auto* const instance = new workbench;
    return *instance;
}

/// What becomes of a node after the statement.
enum class fate : std::uint8_t {
    /// It dies, and so does not stand in the way of a write.
    dies,
    /// It may live on, but is not worth storing.
    passes,
    /// Something else reads it too, so it is stored.
    stays,
};

bool computes(const node& each) {
    return is_elementwise(each.kind()) || each.kind() == node_kind::reduce || each.kind() == node_kind::gather;
}

/// Leaves the statement to a plan, which reports the index.
struct bad_index {};

strided_array through_view(const strided_array& source, const node& view) {
    const std::size_t rank = view.extents.size();
    strided_array viewed{source.first, {}};
    const std::int64_t* number = view.numbers.data();
    for (std::size_t from = most_axes - view.inputs[0]->extents.size(); from < most_axes; ++from) {
        viewed.first += source.strides[from] * *number++;
        for (std::size_t axis = 0; axis < rank; ++axis, ++number) {
            if (view.extents[axis] > 1) viewed.strides[most_axes - rank + axis] += source.strides[from] * *number;
        }
    }
    return viewed;
}

/// Computes nodes that a survey has found direct. The caller holds `graph_mutex`.
class short_expression {
public:
    /// `passing` is left pending the first time, although it is held: most likely by the statement alone.
    short_expression(queue& target, const node* passing, const node* written = nullptr)
        : bench_(the_workbench()), target_(target), passing_(passing), written_(written) {}
    short_expression(const short_expression&) = delete;
    short_expression& operator=(const short_expression&) = delete;
    ~short_expression() {
        bench_.program.clear();
        bench_.scratch.release();
    }

    // NOLINTBEGIN(misc-no-recursion): the survey bounds it
    void store(node& each) {
        std::shared_ptr<storage> memory = target_.pool().allocate_at_once(each.bytes(), true);
        compute(each, fate::passes, memory->host);
        become_stored(each, std::move(memory), dense_layout(each.extents, each.type.itemsize()));
    }

    /// Writes a pending node's elements in row-major order.
    void compute(node& each, fate own, std::byte* place) {
        if (each.kind() == node_kind::reduce) return fold(each, own, place);
        if (each.kind() == node_kind::gather) return gather(each, own, place);
        const std::size_t first = bench_.program.end();
        const axis_numbers extents = host::padded(each.extents);
        is_elementwise(each.kind()) ? apply(each, own, host::elements_in(extents)) : load(each, arrange(each, own));
        bench_.program.run(first, extents, host::dense_array(place, extents, each.type.itemsize()));
    }

    /// Stores the operands that an elementwise value of `count` elements broadcasts. Gives whether it is then rid of
    /// the written array, and so need not be stored itself to keep its values.
    bool store_broadcast_operands(node& each, std::int64_t count) {
        const node_kind kind = each.kind();
        if (kind == node_kind::stored) return each.memory != written_->memory;
        if (each.inputs.empty()) return true;
        if (each.extents.elements() < count) return store(each), true;
        if (computes(each) && fate_of(each, fate::passes) == fate::stays) return store(each), true;
        return std::ranges::all_of(each.inputs,
                                   [&](const node_ref& input) { return store_broadcast_operands(*input, count); });
    }
    void store_if_held() { passing_ = nullptr; }

    /// Gives false, and stores nothing to the array, if something that outlives the statement reads it.
    bool write(const written_part& part, node& value, std::optional<op> update) {
        const type_id type = part.array.type.id();
        if (update) bench_.program.load(size_of(type), part.elements);
        push(value, fate::dies, host::elements_in(part.extents));
        if (update) bench_.program.apply(host::loop_for(*update, type), 2, size_of(type));
        if (part.array.references.load(std::memory_order_acquire) != 1 + dying_references_ ||
            part.array.memory.use_count() != 1 + dying_owners_)
            return false;
        bench_.program.run(0, part.extents, part.elements);
        return true;
    }

    void find_extremes(op extreme, node& values, axis_set axes, std::byte* place) {
        host::find_extremes({extreme, values.type.id(), host::padded(values.extents),
                             axes << (most_axes - values.extents.size()), terms_of(values, fate::passes)},
                            place, bench_.scratch);
    }

    void accumulate(op operation, node& values, const node& folds) {
        push(values, fate::passes, values.extents.elements());
        bench_.program.run(0, host::padded(values.extents), elements_of(folds));
        host::accumulate(operation, values.type.id(), folds.memory->host, values.extents[0], bench_.scratch);
    }

private:
    fate fate_of(const node& each, fate readers) const {
        if (each.references.load(std::memory_order_acquire) == 1) return readers;
        return &each == passing_ && !each.computed_through ? fate::passes : fate::stays;
    }

    /// Adds the steps for an operand of a program over `count` elements.
    void push(node& each, fate readers, std::int64_t count) {
        const fate own = fate_of(each, readers);
        if (is_elementwise(each.kind()) && own != fate::stays && each.extents.elements() == count)
            return apply(each, own, count);
        load(each, resolve(each, readers));
    }

    void apply(node& each, fate own, std::int64_t count) {
        each.computed_through = true;
        for (const node_ref& input : each.inputs) push(*input, own, count);
        if (each.kind() != node_kind::elementwise || each.operation != op::positive)
            bench_.program.apply(*loop_of(each), each.inputs.size(), size_of(each.type.id()));
    }

    /// A stored bool may be any byte.
    void load(const node& each, const strided_array& elements) {
        bench_.program.load(size_of(each.type.id()), elements);
        if (each.type == type_id::bool_) bench_.program.apply(host::loop_for(type_id::uint8, type_id::bool_), 1, 1);
    }

    /// Where a node's elements lie, once they have been computed if need be.
    strided_array resolve(node& each, fate readers) {
        const fate own = fate_of(each, readers);
        if (each.is_stored()) {
            if (&each == written_) {
                dying_references_ += readers == fate::dies ? 1 : 0;
            } else if (own == fate::dies && written_ != nullptr && each.memory == written_->memory) {
                ++dying_owners_;
            }
            return elements_of(each);
        }
        if (!computes(each)) return arrange(each, own);
        if (own == fate::stays) return store(each), elements_of(each);
        const strided_array room = room_for(each);
        compute(each, own, room.first);
        return room;
    }

    /// The same for a pending node that computes nothing.
    strided_array arrange(node& each, fate own) {
        switch (each.kind()) {
            case node_kind::constant: return {reinterpret_cast<std::byte*>(&each.bits), {}};
            case node_kind::literal: return {reinterpret_cast<std::byte*>(each.numbers.data()), {}};
            case node_kind::view: return through_view(resolve(*each.inputs[0], own), each);
            case node_kind::reshape: return reshaped(resolve(*each.inputs[0], own), each);
            default: {
                const strided_array room = room_for(each);
                std::iota(reinterpret_cast<std::int32_t*>(room.first),
                          reinterpret_cast<std::int32_t*>(room.first + each.bytes()), 0);
                return room;
            }
        }
    }

    strided_array terms_of(node& each, fate readers) {
        if (each.type != type_id::bool_) return resolve(each, readers);
        const std::size_t first = bench_.program.end();
        const strided_array room = room_for(each);
        push(each, readers, each.extents.elements());
        bench_.program.run(first, host::padded(each.extents), room);
        return room;
    }

    void fold(node& each, fate own, std::byte* place) {
        each.computed_through = true;
        node& terms = *each.inputs[0];
        host::strided_fold work{each.operation,
                                each.type.id(),
                                host::padded(terms.extents),
                                as_reduce(each).axes << (most_axes - terms.extents.size()),
                                {}};
        const fate terms_fate = fate_of(terms, own);
        if (each.operation == op::add && is_floating(work.type) && terms_fate != fate::stays &&
            terms.kind() == node_kind::elementwise &&
            (terms.operation == op::multiply || terms.operation == op::square)) {
            terms.computed_through = true;
            work.terms = resolve(*terms.inputs[0], terms_fate);
            work.factors = terms.operation == op::square ? work.terms : resolve(*terms.inputs[1], terms_fate);
        } else {
            work.terms = terms_of(terms, own);
        }
        host::run_fold(work, place, bench_.scratch);
    }

    void gather(node& each, fate own, std::byte* place) {
        each.computed_through = true;
        const gather_attributes picked = as_gather(each);
        const shape& extents = each.inputs[0]->extents;
        const strided_array source = resolve(*each.inputs[0], own);
        strided_array followed{source.first, {}};
        small_vector<host::index_array, most_axes> picks;
        for (std::size_t axis = 0; axis < extents.size(); ++axis) {
            const std::int64_t stride = source.strides[most_axes - extents.size() + axis];
            if (picked.sources[axis] >= 0) {
                followed.strides[most_axes - each.extents.size() + picked.sources[axis]] += stride;
                continue;
            }
            node& indices = *each.inputs[-picked.sources[axis]];
            picks.push_back({resolve(indices, own), indices.type.itemsize(), extents[axis], stride});
        }
        if (!host::gather_array(each.type.itemsize(), host::padded(each.extents), place, followed, picks,
                                picked.is_checked))
            throw bad_index{};
    }
    // NOLINTEND(misc-no-recursion)

    strided_array room_for(const node& each) {
        return host::dense_array(bench_.scratch.take(each.bytes()), host::padded(each.extents), each.type.itemsize());
    }

    strided_array reshaped(const strided_array& source, const node& each) {
        const axis_numbers before = host::padded(each.inputs[0]->extents);
        const axis_numbers after = host::padded(each.extents);
        strided_array same{source.first, {}};
        bool keeps_axes = true;
        for (std::size_t axis = 0, from = 0; axis < most_axes && keeps_axes; ++axis) {
            if (after[axis] == 1) continue;
            while (before[from] == 1) ++from;
            keeps_axes = before[from] == after[axis];
            same.strides[axis] = source.strides[from++];
        }
        if (keeps_axes) return same;
        const std::size_t size = each.type.itemsize();
        if (source == host::dense_array(source.first, before, size))
            return host::dense_array(source.first, after, size);
        const strided_array room = room_for(each);
        host::copy_array(size, before, host::dense_array(room.first, before, size), source);
        return room;
    }

    workbench& bench_;
    queue& target_;
    const node* passing_;
    const node* written_;
    /// How many references to the written node, and how many other owners of its memory, die with the statement.
    std::uint32_t dying_references_ = 0;
    long dying_owners_ = 0;
};

attempt verdict_of(const survey& found) {
    return !found.is_direct() ? attempt::declined : found.awaited != nullptr ? attempt::must_wait : attempt::done;
}

/// Without room for a result, the planned way makes some or reports it.
template <class Work>
attempt carry_out_directly(const node& root, const Work& work) {
    std::optional<timed> running;
    if (is_profiling()) running.emplace(activity::host, "small statement", note_short_run(root));
    try {
        if (!work()) return attempt::declined;
    } catch (const out_of_memory&) {
        return attempt::declined;
    } catch (const bad_index&) {
        return attempt::faulted;
    }
    return attempt::done;
}

void count_evaluation() {
    counters.host_evaluations.fetch_add(1, std::memory_order_relaxed);
    if (log_enabled()) log_line("ran on the host: a short expression");
}

node_ref allocate_at_hand(queue& target, dtype type, const shape& extents) {
    const std::int64_t bytes = extents.elements() * static_cast<std::int64_t>(type.itemsize());
    return make_stored(target.pool().allocate_at_once(bytes, true), type, extents,
                       dense_layout(extents, type.itemsize()));
}

/// For work on the elements of `values` that has no node, and costs as much as a primitive twice over.
template <class Work>
attempt try_pass_over(node& values, const Work& work) {
    const std::lock_guard lock(graph_mutex());
    survey found(nullptr, 2 * host_tuning.primitive_cost * static_cast<double>(values.extents.elements()));
    found.take(values);
    if (found.is_large() || found.is_refused || found.needs_plan) return attempt::declined;
    if (verdict_of(found) != attempt::done) return attempt::must_wait;
    found.note_size();
    short_expression expression(found.target, &values);
    return carry_out_directly(values, [&] { return work(expression, found.target), count_evaluation(), true; });
}

}  // namespace

strided_array elements_of(const node& stored) {
    const std::size_t rank = stored.extents.size();
    strided_array found{stored.memory->host + stored.numbers[0], {}};
    for (std::size_t axis = 0; axis < rank; ++axis)
        found.strides[most_axes - rank + axis] = stored.extents[axis] > 1 ? stored.numbers[axis + 1] : 0;
    return found;
}

bool try_to_compute_at_once(node& root, engine_turn& turn) {
    if (!has_current_queue() || !takes_shortcuts()) return false;
    // Each wait may be for other memory, but only other threads' work can call for more than a few.
    for (int waits = 0; waits < 64 && !root.is_stored(); ++waits) {
        survey found(nullptr, static_cast<double>(root.extents.elements()));
        found.stops_at_plan = true;
        found.take(root);
        if (!found.is_direct()) return false;
        if (found.awaited != nullptr) {
            turn.unlocked([memory = *found.awaited] { await_memory(*memory); });
            continue;
        }
        short_expression expression(found.target, nullptr);
        return carry_out_directly(root, [&] { return expression.store(root), count_evaluation(), true; }) ==
               attempt::done;
    }
    return root.is_stored();
}

attempt try_to_write(const written_part& part, node& value, std::optional<op> update) {
    const std::lock_guard lock(graph_mutex());
    survey found(part.array.memory.get(), work_of_write(host::elements_in(part.extents)));
    found.stops_at_plan = true;
    found.take_memory(part.array.memory, true);
    found.take(value);
    if (const attempt verdict = verdict_of(found); verdict != attempt::done) return verdict;
    short_expression expression(found.target, &value, &part.array);
    return carry_out_directly(value, [&] {
        const bool is_counted = update || computes(value);
        // Storing a product costs little beside computing it again, as `a[i] = b[i] = value` would.
        if (found.reduces && !update) expression.store_if_held();
        // Past a few tiles, a pass through memory costs more than an allocation for each operand.
        const std::int64_t count = value.extents.elements();
        if (found.reads_written && value.references > 1 &&
            !(count > 4 * host::tile_elements && expression.store_broadcast_operands(value, count)))
            expression.store_if_held();
        if (!expression.write(part, value, update)) return false;
        note_host_write(*part.array.memory);
        part.array.index_bound = 0;
        found.note_size();
        if (is_counted) count_evaluation();
        return true;
    });
}

attempt try_to_compute_number(node& value, const node* operand, std::uint64_t& bits) {
    const std::lock_guard lock(graph_mutex());
    survey found;
    found.stops_at_plan = true;
    found.take(value);
    if (found.is_large() || found.is_refused || found.needs_plan || !found.reads_part || !computes(value))
        return attempt::declined;
    if (verdict_of(found) != attempt::done) return attempt::must_wait;
    short_expression expression(found.target, operand);
    return carry_out_directly(value, [&] {
        std::uint64_t element = 0;
        expression.compute(value, fate::passes, reinterpret_cast<std::byte*>(&element));
        bits = loaded_bits(value.type.id(), &element);
        return count_evaluation(), true;
    });
}

attempt try_to_find_extremes(op extreme, node& values, axis_set axes, node_ref& positions) {
    return try_pass_over(values, [&](short_expression& expression, queue& target) {
        node_ref made = make_node(node_kind::constant, type_id::int64, reduced_shape(values.extents, axes, false));
        if (!made->extents.empty()) made = allocate_at_hand(target, made->type, made->extents);
        expression.find_extremes(extreme, values, axes,
                                 made->is_stored() ? made->memory->host : reinterpret_cast<std::byte*>(&made->bits));
        made->index_bound = extents_in(values.extents, axes).elements();
        positions = std::move(made);
    });
}

attempt try_to_accumulate(op operation, node& values, node_ref& folds) {
    return try_pass_over(values, [&](short_expression& expression, queue& target) {
        node_ref made = allocate_at_hand(target, values.type, values.extents);
        expression.accumulate(operation, values, *made);
        folds = std::move(made);
    });
}

}  // namespace lazy::detail
