#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include <lazy_array/detail/small_vector.hpp>
#include <lazy_array/scalar.hpp>

// The numbers of a compiled function. While it is traced, a scalar carries a symbol beside its value. A constant that
// is made from it keeps the symbol, and gets its bits at each call. Any other look at the value *pins* the symbol: the
// trace then serves only calls that give it the same value. So code that knows nothing of symbols stays right.
namespace lazy::detail {

struct symbol_access {
    static symbol& of(scalar& number) noexcept { return number.symbol_; }
};

inline symbol symbol_of(scalar number) noexcept { return symbol_access::of(number); }
/// The value, whose use pins nothing.
inline scalar without_symbol(scalar number) noexcept {
    symbol_access::of(number) = 0;
    return number;
}

class symbol_table {
public:
    /// Gives a symbol's value from those of the earlier ones, or nothing if no scalar holds it.
    using formula = std::function<std::optional<scalar>(std::span<const scalar> values)>;

    /// That of the function which this thread is tracing, or null.
    static thread_local constinit symbol_table* active;

    /// Gives `value` with a new symbol. Without a formula, whoever calls the function supplies the value.
    scalar add(scalar value, formula compute = {});
    std::size_t size() const { return entries_.size(); }
    /// Its place among the values; nothing if it is from another table, and so stands for the value that it comes with.
    std::optional<std::size_t> position_of(symbol name) const;
    /// With its symbol, as it was traced.
    scalar at(std::size_t position) const { return entries_[position].value; }
    void pin(symbol name) noexcept;

    /// Takes the first of a call's values, and appends the rest. Gives false if the trace does not serve them.
    bool complete(small_vector<scalar, 8>& values) const;
    /// The same for the call that was traced.
    void append_traced(small_vector<scalar, 8>& values) const;

private:
    struct entry {
        scalar value;
        formula compute;
        bool is_pinned = false;
    };

    std::vector<entry> entries_;
    std::unordered_map<symbol, std::size_t> positions_;
};

/// `compute` of two numbers, with a symbol of its own if either has one.
scalar derive(scalar first, scalar second, const std::function<scalar(scalar, scalar)>& compute);

/// What `test` says of a number. It pins the answer, and not the number.
template <class Test>
bool decide(scalar number, const Test& test) {
    if (symbol_of(number) == 0) return test(number);
    return derive(number, false, [test](scalar value, scalar /*unused*/) -> scalar { return test(value); }).integer() !=
           0;
}

}  // namespace lazy::detail
