#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "lib/host/loops.hpp"
#include "lib/plan/plan.hpp"

// A kernel's values as lists of instructions. Each instruction computes one value for a whole tile of elements, into a
// *register*: a stretch of scratch memory. Values keep their numbers in the kernel's spec, and any that are added
// follow.
namespace lazy::detail::host {

/// An integer in a launch's argument struct.
struct integer_argument {
    std::size_t offset = 0;
    /// 0 if there is no such argument.
    std::size_t size = 0;

    std::int64_t in(const std::byte* arguments) const { return read_integer(arguments + offset, size); }

    static std::int64_t read_integer(const std::byte* bytes, std::size_t size) {
        std::int32_t narrow = 0;
        std::int64_t wide = 0;
        if (size == sizeof wide) return std::memcpy(&wide, bytes, sizeof wide), wide;
        return std::memcpy(&narrow, bytes, sizeof narrow), narrow;
    }
};

/// A position in a buffer.
struct address {
    struct computed_term {
        int value;
        std::size_t size;
        std::int64_t factor;
    };

    integer_argument offset;
    /// For each loop, and then a 0 for a tile's side that follows no loop.
    shape strides;
    /// Those that are the same for all elements, and the others.
    small_vector<computed_term, 1> uniform_terms;
    small_vector<computed_term, 1> varying_terms;
};

struct user_loop;

struct instruction {
    enum class kind : std::uint8_t {
        compute,
        load,
        store,
        argument,
        literal,
        pointer,
        index,
        quotient,
        checked,
        loop,
        pick
    };

    kind what;
    /// The value that it gives, the bytes of one element of that, and the offset of its register.
    int value = -1;
    std::size_t size = 0;
    std::size_t home = 0;
    small_vector<int, 3> operands = {};
    const loop* work = nullptr;
    /// Whether a load must copy even elements that lie densely; whether a bad index is reported; whether a quotient
    /// takes a negative numerator for 0.
    bool option = false;
    int buffer = -1;
    address place = {};
    /// The limits of a clamped load; a scalar; an index's bound; a divisor, or a multiplier and a shift.
    integer_argument first = {};
    integer_argument second = {};
    std::uint64_t bits = 0;
    std::shared_ptr<const user_loop> body = nullptr;
};

using routine = std::vector<instruction>;

struct user_loop {
    struct part {
        int initial;
        int next;
        /// The value that holds it.
        int state;
        std::size_t size;
        std::size_t home;
        std::size_t next_home;
        const loop* select;
    };

    std::vector<part> parts;
    /// Each `carried` value, and the part that it is.
    std::vector<std::pair<int, std::size_t>> carried;
    /// The counter's values, with a size and a register each.
    std::vector<part> counters;
    std::size_t running_home = 0;
    routine test;
    int condition = -1;
    routine step;
};

/// A routine with arguments and results.
struct function {
    routine code;
    /// Each `parameter` value, and the argument that it is.
    small_vector<std::pair<int, std::size_t>, 4> parameters;
    small_vector<int, 2> results;
    small_vector<std::size_t, 2> sizes;
    /// If it is one loop over its first two arguments, which may overwrite either, that loop.
    const loop* as_loop = nullptr;
};

/// Makes the routines of one kernel, whose tiles have at most `width` elements.
class routine_builder {
public:
    routine_builder(const plan_step& step, std::int64_t width);

    /// Computes the targets, and then makes the stores.
    routine build(std::span<const int> targets, std::span<const store> stores = {});
    /// `arguments` has the position of the parameter that each argument stands for.
    function build_function(std::span<const int> results, std::span<const std::int64_t> arguments,
                            std::span<const store> stores = {});
    /// Computes the values that are the same for all elements, which the routines so far have left out.
    routine build_uniform();
    /// Those of them that are needed as whole tiles.
    bool is_spread(int value) const { return value < std::ssize(values_) && is_used_[value]; }

    /// The offset of new registers, one after another, each of `register_bytes`.
    std::size_t add_registers(std::size_t count = 1);
    std::size_t register_bytes() const { return register_bytes_; }
    std::size_t scratch_bytes() const { return scratch_bytes_; }
    int value_count() const { return value_count_; }

    const kernel_spec& spec() const { return step_.spec; }
    /// A number of the kernel's schedule or skeleton, by its name there.
    integer_argument number(std::string_view name) const;
    address address_of(const affine& place);

private:
    void emit(routine& code, std::span<const int> targets, std::vector<bool>& is_done, axis_set open_loops);
    void emit_value(routine& code, int id, const std::vector<bool>& is_done, axis_set open_loops);
    void emit_load(routine& code, int id);
    void emit_loop(routine& code, int id, const std::vector<bool>& is_done, axis_set open_loops);
    int emit_loop_call(routine& code, const loop& work, int operand, std::size_t size, int value = -1);
    routine emit_with_stores(std::span<const int> targets, std::span<const store> stores);
    void assign_registers(routine& code, std::span<const int> kept, bool reuses);
    integer_argument argument_at(int position) const;

    const plan_step& step_;
    std::vector<value> values_;
    std::vector<std::size_t> argument_offsets_;
    std::vector<axis_set> dependencies_;
    std::vector<bool> is_uniform_;
    std::vector<bool> is_used_;
    /// For a user's loop, the value that holds the first part of its state.
    std::vector<int> first_state_;
    int value_count_;
    std::size_t register_bytes_;
    std::size_t scratch_bytes_ = 0;
};

}  // namespace lazy::detail::host
