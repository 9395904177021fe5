#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include <lazy_array/detail/compiling.hpp>

#include "lib/graph/deferred_work.hpp"
#include "lib/ops/equal_masks.hpp"
#include "lib/ops/ties.hpp"

namespace lazy::detail {

class call_arguments;
struct compiled_trace;

/// While one lives, this thread traces a function. Its caller gives each source a holder, makes the arguments of those,
/// calls the function, has the outputs taken, destroys what it has made, stops, and finishes.
class trace_session {
public:
    /// The arguments are prepared, and outlast it.
    trace_session(const call_arguments& given, std::span<const scalar> numbers);
    trace_session(const trace_session&) = delete;
    trace_session& operator=(const trace_session&) = delete;
    ~trace_session();

    scalar number(std::size_t position) const;
    /// Makes `blank`, which stays where it is, hold the stand-in for a source.
    void place_source(std::size_t source, handle& blank);
    /// Makes `blank` an argument that is an alias, once its source has a holder.
    void place_alias(std::size_t argument, handle& blank) const;
    void take_outputs(result_list results);

    /// Whether an array that the function has changed, other than its arguments, is still there.
    bool has_changed_other_arrays() const;
    /// Ends the tracing. Throws `value_error` if there are such arrays, which get their old values back.
    void stop_or_refuse();
    /// Comes last, and evaluates what the function captures.
    std::shared_ptr<compiled_trace> finish();

private:
    friend void note_assignment(handle& array);

    struct assignment {
        tie_ref array;
        node_ref old_value;
    };

    /// Gives false if a generator that lives on has been replaced.
    bool stop() noexcept;
    void add_output(node_ref value);
    void evaluate_captured();

    const call_arguments& given_;
    std::shared_ptr<compiled_trace> trace_;
    std::vector<handle*> holders_;
    std::vector<deferred_work> work_;
    std::map<const tie*, assignment> assignments_;
    equal_masks masks_;
    node_list outputs_;
};

/// Comes before an array takes another value on a thread that is tracing a function.
void note_assignment(handle& array);

}  // namespace lazy::detail
