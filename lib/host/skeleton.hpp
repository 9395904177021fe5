#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "lib/host/machine.hpp"

// What the twins of the skeletons share.
namespace lazy::detail::host {

/// The functions and buffers of a step, by their names in its form.
class step_parts {
public:
    explicit step_parts(routine_builder& builder) : builder_(builder) {}

    bool has(std::string_view name) const;
    function build(std::string_view name) const;
    int buffer(std::string_view name) const;
    /// The stores that a function makes.
    std::span<const store> stores_of(std::string_view name) const;

private:
    routine_builder& builder_;
};

/// An address for each member of a record.
using members = small_vector<std::byte*, 4>;

/// An array of records, member by member.
class records {
public:
    records(std::span<const std::size_t> sizes, std::int64_t count);

    members at(std::int64_t position) const;
    std::size_t size_of(std::size_t member) const { return sizes_[member]; }
    std::size_t member_count() const { return sizes_.size(); }
    /// Copies `count` records from `from` to this position.
    void put(std::int64_t position, const members& from, std::int64_t count = 1);

private:
    small_vector<std::size_t, 4> sizes_;
    members starts_;
    std::vector<std::uint64_t> words_;
};

/// The results of a load, which last until it runs again.
members load_at(machine& runner, const function& load, std::int64_t first, std::int64_t count);
/// Calls a function of two records.
void combine(machine& runner, const function& called, std::int64_t count, const members& a, const members& b,
             const members& results);

}  // namespace lazy::detail::host
