#pragma once

#include <cstdint>
#include <stdexcept>

#include "codegen/kernel_spec.hpp"

// Arithmetic on the sums of terms that drafts use for coordinates and addresses.
namespace lazy::detail {

constexpr int symbol_source(int symbol) { return first_symbol_source - symbol; }
constexpr int source_symbol(int source) { return first_symbol_source - source; }
/// Whether a term is the same throughout a launch: a plain number, or a multiple of a symbol.
constexpr bool is_offset_source(int source) { return source == source_one || source <= first_symbol_source; }

inline void add_term(affine& sum, int source, std::int64_t factor) {
    std::size_t at = 0;
    while (at < sum.size() && sum[at].source < source) ++at;
    if (at == sum.size() || sum[at].source != source) sum.insert_at(at, {source, -1, 0});
    sum[at].factor += factor;
    if (sum[at].factor == 0) sum.erase_at(at);
}

inline void add_scaled(affine& sum, const affine& other, std::int64_t scale) {
    for (const term& part : other) add_term(sum, part.source, part.factor * scale);
}

inline affine single_term(int source, std::int64_t factor = 1) {
    affine sum;
    add_term(sum, source, factor);
    return sum;
}

/// The factor of a loop or a value.
inline std::int64_t factor_of(const affine& sum, int source) {
    if (is_offset_source(source)) throw std::logic_error("one term is not the whole of an offset; use offset_of");
    for (const term& part : sum) {
        if (part.source == source) return part.factor;
    }
    return 0;
}

/// A number that may differ from one run of a plan to the next. It can be added and scaled, but it does not know its
/// value: only `offset_symbols` answers questions about that.
class symbolic_offset {
public:
    symbolic_offset(std::int64_t number = 0) : terms_(single_term(source_one, number)) {}
    static symbolic_offset of_symbol(int symbol, std::int64_t factor = 1) {
        symbolic_offset result;
        add_term(result.terms_, symbol_source(symbol), factor);
        return result;
    }

    const affine& terms() const { return terms_; }
    bool has_symbols() const { return !terms_.empty() && terms_.front().source != source_one; }

    friend symbolic_offset operator+(symbolic_offset a, const symbolic_offset& b) {
        add_scaled(a.terms_, b.terms_, 1);
        return a;
    }
    friend symbolic_offset operator-(symbolic_offset a, const symbolic_offset& b) {
        add_scaled(a.terms_, b.terms_, -1);
        return a;
    }
    friend symbolic_offset operator*(const symbolic_offset& a, std::int64_t scale) {
        symbolic_offset result;
        add_scaled(result.terms_, a.terms_, scale);
        return result;
    }
    friend symbolic_offset offset_of(const affine& sum);

private:
    affine terms_;
};

/// The part of a sum that no loop or value changes,
inline symbolic_offset offset_of(const affine& sum) {
    symbolic_offset result;
    for (const term& part : sum) {
        if (is_offset_source(part.source)) result.terms_.push_back(part);
    }
    return result;
}

/// and the rest of it.
inline affine without_offset(const affine& sum) {
    affine rest;
    for (const term& part : sum) {
        if (!is_offset_source(part.source)) rest.push_back(part);
    }
    return rest;
}

inline affine with_offset(const affine& sum, const symbolic_offset& offset) {
    affine result = without_offset(sum);
    add_scaled(result, offset.terms(), 1);
    return result;
}

inline void add_terms(structural_key& key, const affine& sum) {
    key.add(sum.size());
    for (const term& part : sum) key.add(part.source, part.factor);
}

struct interval {
    std::int64_t low = 0;
    std::int64_t high = 0;
};

/// How far `sum` can get from its offset, when each loop and value runs from 0 to `largest(source)`.
/// Ends that 64 bits cannot hold come out as ±2^62.
template <class Largest>
interval reach_of(const affine& sum, const Largest& largest) {
    constexpr __int128_t limit = __int128_t{1} << 62;
    __int128_t low = 0;
    __int128_t high = 0;
    for (const term& part : sum) {
        if (!is_offset_source(part.source))
            (part.factor < 0 ? low : high) += __int128_t{part.factor} * largest(part.source);
    }
    return {static_cast<std::int64_t>(low < -limit ? -limit : low),
            static_cast<std::int64_t>(high > limit ? limit : high)};
}

}  // namespace lazy::detail
