#pragma once

#include <span>

#include "lib/core/structural_key.hpp"
#include "lib/ops/handles.hpp"

namespace lazy::detail {

/// The arrays that one call of a compiled function is given. Arguments that are parts of one array have that array as
/// their *source*, so that each sees the others' writes. A trace has a stand-in for each source.
class call_arguments {
public:
    struct source {
        /// A whole array; or a small part that is traced as an array of its own, and so serves at any offset.
        handle* array;
        /// Whether a new value has to be written to it, rather than take its place.
        bool is_written_back = false;
    };
    struct argument {
        std::size_t source;
        /// Whether it is an alias of its source, and how it is reached from there.
        bool is_alias;
        std::span<const access_step> steps = {};
    };

    /// It takes their values as they are now, and neither computes nor waits.
    explicit call_arguments(std::span<handle* const> arrays);

    bool is_prepared() const;
    /// Stores the values, and throws if one has used a bad index.
    void prepare();
    /// Adds what a trace depends on. The values are prepared.
    void describe(structural_key& key) const;

    std::span<const argument> arguments() const { return arguments_; }
    std::span<const source> sources() const { return sources_; }
    /// One for each source.
    std::span<node_ref> values() { return values_; }
    std::span<const node_ref> values() const { return values_; }

    /// Throws `value_error` if a write to this source would have to show in another.
    void refuse_overlap(std::size_t written) const;

private:
    small_vector<argument, 6> arguments_;
    small_vector<source, 6> sources_;
    small_vector<node_ref, 6> values_;
    /// The pending arrays that some values are parts of.
    node_list wholes_;
};

/// Whether a trace for one stored node serves the other.
bool is_traced_alike(const node& a, const node& b);

}  // namespace lazy::detail
