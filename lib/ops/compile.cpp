// `compile` for C++.
#include <fmt/format.h>

#include <lazy_array/compile.hpp>

#include "lib/ops/compiled_function.hpp"
#include "lib/ops/trace_session.hpp"

namespace lazy::detail {
namespace {

class typed_tracer final : public function_tracer {
public:
    typed_tracer(trace_session& session, const call_arguments& given)
        : session_(session), given_(given), holders_(given.sources().size(), handle(nullptr)) {}

    void place_next(handle& blank) override {
        const call_arguments::argument& next = given_.arguments()[arrays_++];
        if (!next.is_alias) return session_.place_source(next.source, blank);
        handle& holder = holders_[next.source];
        if (handle_access::raw(holder) == nullptr) session_.place_source(next.source, holder);
        session_.place_alias(arrays_ - 1, blank);
    }
    scalar next_number() override { return session_.number(numbers_++); }
    void take_results(result_list results) override { session_.take_outputs(std::move(results)); }

private:
    trace_session& session_;
    const call_arguments& given_;
    /// For the sources of aliases.
    std::vector<handle> holders_;
    std::size_t arrays_ = 0;
    std::size_t numbers_ = 0;
};

}  // namespace

std::shared_ptr<trace_cache> make_trace_cache(std::source_location where) {
    return std::make_shared<trace_cache>(where);
}

bool is_compiling() noexcept { return is_tracing_function(); }

std::int64_t checked_rounds(const char* name, std::int64_t rounds) {
    if (rounds < 0) throw value_error(fmt::format("{}: {} is no number of rounds", name, rounds));
    return rounds;
}

std::int64_t call_compiled(trace_cache& traces, const call_request& request, void (*trace)(void*, function_tracer&),
                           void* context, result_list& results) {
    // A read that knows no line of its own, as in `if (x)`, names that of `compile`.
    const call_site site(traces.made_at);
    compiled_trace::progress made;
    std::int64_t rounds = 0;
    while (rounds < request.rounds && !made.has_met_condition) {
        results.clear();
        call_arguments given(request.arrays);
        if (!given.is_prepared()) given.prepare();
        structural_key key;
        key.reserve(8 * request.arrays.size() + 4);
        for (const void* each : request.identities) key.add_address(each);
        given.describe(key);
        number_values values;
        for (const scalar each : request.numbers) values.push_back(without_symbol(each));
        std::shared_ptr<compiled_trace> found = traces.find(key, given, values);
        if (!found) {
            trace_session session(given, values);
            {
                typed_tracer tracer(session, given);
                trace(context, tracer);
            }
            session.stop_or_refuse();
            found = session.finish();
            found->numbers.append_traced(values);
            traces.add(std::move(key), found);
        }
        made = found->run(given, values, request.rounds - rounds, request.stops_when_true, results);
        rounds += made.rounds;
    }
    return rounds;
}

}  // namespace lazy::detail
