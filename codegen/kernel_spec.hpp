#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <lazy_array/detail/small_vector.hpp>
#include <lazy_array/dtype.hpp>

#include "codegen/value_attributes.hpp"
#include "lib/core/device_traits.hpp"
#include "lib/core/extents.hpp"
#include "lib/core/leaves.hpp"
#include "lib/core/structural_key.hpp"

// What the planner hands to code generation: straight-line code over loop variables. It holds structure only; every
// extent, stride, offset and scalar is an argument. The planner's drafts use the same types with real numbers.
namespace lazy::detail {

struct step_form;

/// A term's source is a value (0 and up), the number one, a loop variable, or in a draft a symbol for an offset.
inline constexpr int source_one = -1;
inline constexpr int first_symbol_source = -1000;
constexpr int loop_source(std::size_t loop) { return -2 - static_cast<int>(loop); }
constexpr bool is_loop_source(int source) { return source < source_one && source > first_symbol_source; }
constexpr std::size_t source_loop(int source) { return static_cast<std::size_t>(-2 - source); }

/// A source times `factor`, or times an argument if there is one.
struct term {
    int source;
    int argument = -1;
    std::int64_t factor = 0;

    friend bool operator==(const term&, const term&) = default;
};

/// A sum of terms, sorted by source.
using affine = small_vector<term, 3>;

/// What a value computes, and after the colon, its attributes. Those with a star have a `draft_` and a `spec_` form.
enum class opcode : std::uint8_t {
    /// In drafts only: the same as its first operand. Any others are computed too, even if nothing uses them.
    alias,
    /// A number that comes with the launch: *scalar.
    argument,
    /// A number in the source: literal_value.
    literal,
    /// The value of `place`.
    index,
    /// `place` divided, and rounded down: *quotient.
    quotient,
    /// The operand made an index below an extent: *checked.
    checked,
    /// Element `place` of a buffer, which may be clamped first: *load.
    load,
    cast,
    /// A row of the op table: apply_value.
    apply,
    /// An expression in OpenCL C: call_value.
    call,
    /// An argument of a reduction's or an algorithm's function: parameter_value.
    parameter,
    /// A fold over the reduced loops. The operands are as in `reduce_operands`: reduce_value.
    reduce,
    /// A part of the final state of its operand, which is a `reduce`: part_value.
    result,
    /// A variable of a user's loop, inside that loop: carried_value.
    carried,
    /// A user's loop. The operands are as for `node_kind::loop`: loop_value.
    loop,
    /// A call of a user's function: foreign_value.
    foreign,
    /// A result of its operand, which is a `loop` or a `foreign`: part_value.
    pick,
    /// The address of a buffer: *pointer.
    pointer,
};

struct value {
    opcode code = opcode::alias;
    type_id type = type_id::int64;
    value_attributes attributes = {};
    small_vector<int, 3> operands = {};
    affine place = {};

    /// Its attributes, which must be of this type.
    template <class Attributes>
    const Attributes& as() const {
        return std::get<Attributes>(attributes);
    }
    /// Its attributes, or null if they are of another type.
    template <class Attributes>
    const Attributes* find() const {
        return std::get_if<Attributes>(&attributes);
    }
};

/// The operands of a `reduce` value, in their order. The last three have one for each part of its state.
struct reduce_operands {
    explicit reduce_operands(const value& reduction);

    std::span<const int> elements;
    std::span<const int> identities;
    std::span<const int> steps;
    std::span<const int> merges;
};

inline std::size_t state_size(const value& reduction) { return reduce_operands(reduction).steps.size(); }
inline bool is_ordered_reduction(const value& computed) {
    return computed.code == opcode::reduce && computed.as<reduce_value>().is_ordered;
}

/// Calls `visit` with each value that `user` needs.
template <class Value, class Visit>
void for_each_operand(Value& user, const Visit& visit) {
    for (auto& operand : user.operands) visit(operand);
    for (auto& part : user.place) {
        if (part.source >= 0) visit(part.source);
    }
}

struct store {
    int source;
    int buffer;
    affine place;
    /// How many stores, from this one on, take turns at adjacent elements and are written as one; 0 for the later ones.
    int woven = 1;
};

/// A `map` kernel may run only if the earlier kernels of its plan have reported no bad index, or only if they have.
enum class store_gate : std::uint8_t { none, if_clean, if_faulty };

/// The values that a store needs: its source, and any in its address.
inline void add_needed_values(const store& each, std::vector<int>& ids) {
    ids.push_back(each.source);
    for (const term& part : each.place) {
        if (part.source >= 0) ids.push_back(part.source);
    }
}

/// The loops of a kernel are its kept ones, then its reduced ones.
enum class skeleton : std::uint8_t {
    /// No reduced loops. Lanes run along the last loop.
    map,
    /// Lanes run along the last reduced loop, and are folded at the end.
    rows,
    /// Lanes run along the last kept loop; each has its own result.
    columns,
};

/// What a CPU kernel may assume of the length of its lane loop, when it has so many rows that their set-up counts.
enum class row_class : std::uint8_t { any, one_block, one_vector };

struct buffer_parameter {
    type_id type;
    bool written = false;
};

struct argument {
    /// With `number` appended, unless that is negative.
    const char* name;
    int number;
    type_id type;
};

struct kernel_spec {
    skeleton kind = skeleton::map;
    std::size_t kept_loops = 0;
    std::size_t reduced_loops = 0;
    /// Elements that a work-item handles at once.
    int lanes = 1;
    /// Under the GPU schedule, whether a work-item's lanes lie a warp apart rather than side by side and aligned.
    bool interleaved = false;
    /// If not 0, the work-items in a group, instead of the device's usual number.
    int group_size = 0;
    type_id index_type = type_id::int32;
    /// If not 0, a work-item sees at most this many vectors of a row, and keeps values between its passes over them.
    int kept_vectors = 0;
    row_class rows = row_class::any;
    /// Whether it stands in for the kernels of other sizes. Such a kernel says so in its source, so that only
    /// prewarming puts one in the cache, and no ordinary kernel is ever taken for a faster one that is yet to be built.
    bool is_general = false;
    /// Whether the arguments are too many to pass by value, and come in a last buffer.
    bool spilled = false;
    /// The buffer that bad indices are reported to, and the one for the partial results of a split reduction; or -1.
    int fault_buffer = -1;
    int partials_buffer = -1;
    store_gate gate = store_gate::none;

    std::vector<value> values;
    std::vector<store> stores;
    std::vector<buffer_parameter> buffers;
    std::vector<argument> arguments;
    /// For the kernel of an algorithm: its form, and the values that its functions return.
    const step_form* form = nullptr;
    std::vector<int> returned;
    /// For a map over an interior, the scalar body for its edges. That has the same buffers and arguments.
    std::shared_ptr<const kernel_spec> edges;

    std::size_t lane_loop() const { return kept_loops + (kind == skeleton::rows ? reduced_loops : 0) - 1; }
    /// The work-items in each of its groups.
    int group_on(const device_traits& device) const {
        return !device.gpu_schedule ? 1 : group_size != 0 ? group_size : device.group_size;
    }
    axis_set reduced_set() const { return axis_bit(kept_loops + reduced_loops) - axis_bit(kept_loops); }
};

/// The offset of each argument in their struct, and then its size.
std::vector<std::size_t> argument_offsets(const std::vector<argument>& arguments);

/// Marks the values that depend on a `parameter`.
inline constexpr axis_set depends_on_parameter = axis_bit(63);
/// Mark the values that depend on the state, the counter, or either, of a user's loop at some nesting level.
constexpr axis_set depends_on_state(std::int64_t level) { return axis_bit(55 + 2 * level); }
constexpr axis_set depends_on_counter(std::int64_t level) { return depends_on_state(level) << 1; }
constexpr axis_set depends_on_loop(std::int64_t level) { return depends_on_state(level) | depends_on_counter(level); }
inline constexpr axis_set depends_on_any_loop = depends_on_parameter - depends_on_state(0);
/// For each value, the loops that it varies with. A reduction's results vary with the `kept` loops.
std::vector<axis_set> loop_dependencies(const std::vector<value>& values, axis_set kept);
axis_set loop_dependencies(const affine& place, const std::vector<axis_set>& known);
/// For each value, how many reductions must finish, one after another, before it is known.
std::vector<int> reduction_levels(const std::vector<value>& values);
/// The bytes of one element of each of these values together.
std::size_t element_bytes(const std::vector<value>& values, const std::vector<int>& ids);
/// What computing a value costs, in additions, once its operands are there.
int cost_of(const value& computed);
int cost_of(const std::vector<value>& values);

void describe(const value& described, structural_key& key);
void describe(const kernel_spec& spec, structural_key& key);
void describe(const device_traits& device, structural_key& key);

}  // namespace lazy::detail
