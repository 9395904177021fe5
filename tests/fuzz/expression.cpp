// Parses arbitrary text as an expression and builds it over arrays that have no data. Only `lazy::error` may come out.
#include <lazy_array/evaluation.hpp>

#include "lib/expression/interpreter.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
    using namespace lazy;
    try {
        const language::expression parsed = language::parse_expression({reinterpret_cast<const char*>(data), size});
        language::interpret(
            parsed, {{"a", detail::stand_in(type_id::float32, {6, 4})}, {"b", detail::stand_in(type_id::int16, {4})}});
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): a refusal is a correct outcome
    }
    return 0;
}
