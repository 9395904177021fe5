#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <source_location>
#include <vector>

#include <lazy_array/detail/compiling.hpp>

#include "lib/exec/traced_program.hpp"
#include "lib/ops/call_arguments.hpp"
#include "lib/ops/traced_streams.hpp"

// What `compile` is in every language: a call binds its arguments, finds or makes a trace, and runs that.
namespace lazy::detail {

using number_values = small_vector<scalar, 8>;

/// What a function did when it was called on stand-ins.
struct compiled_trace {
    /// An array among the program's outputs. One whose length is pending takes two: its values, and then its mask.
    struct traced_array {
        std::size_t output;
        /// The axis whose length is pending, if there is one.
        std::optional<std::size_t> masked_axis;
    };
    struct change {
        std::size_t source;
        traced_array value;
        bool keeps_type_and_shape;
    };
    struct progress {
        std::int64_t rounds = 0;
        bool has_met_condition = false;
    };

    /// Takes the values of a call's own numbers, and appends those that follow from them.
    bool serves(const call_arguments& given, number_values& values) const;
    /// Runs at least one round, and gives the sources their new values even if a later one fails. It returns early when
    /// those need another trace, and now and then so that the caller can be interrupted.
    progress run(call_arguments& given, number_values& values, std::int64_t rounds, bool stops_when_true,
                 result_list& last_results);

    node_list stand_ins;
    symbol_table numbers;
    traced_streams streams;
    std::optional<traced_program> program;
    std::vector<change> changes;
    std::vector<traced_array> results;
    /// Whether it returns one array of one element.
    bool returns_condition = false;
    /// For the language's own use.
    std::shared_ptr<const void> attachment;
};

/// The latest traces of one function.
class trace_cache {
public:
    explicit trace_cache(std::source_location where = {}) : made_at(where) {}

    /// A trace that serves the call, or null. `values` is as for `compiled_trace::serves`.
    std::shared_ptr<compiled_trace> find(const structural_key& key, const call_arguments& given,
                                         number_values& values) const;
    void add(structural_key key, std::shared_ptr<compiled_trace> trace);

    const std::source_location made_at;

private:
    using entry_list = std::vector<std::pair<structural_key, std::shared_ptr<compiled_trace>>>;

    /// A list never changes, since a number's formula may be the user's code, which runs under no lock.
    mutable std::mutex mutex_;
    std::shared_ptr<const entry_list> entries_;
};

}  // namespace lazy::detail
