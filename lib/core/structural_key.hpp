#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lazy::detail {

/// A structure written out as words, for hash tables that compare in full.
class structural_key {
public:
    template <class... Words>
    void add(Words... words) {
        (words_.push_back(static_cast<std::uint64_t>(words)), ...);
    }
    void add_address(const void* pointer) { add(reinterpret_cast<std::uintptr_t>(pointer)); }
    /// Adds the length too, so that adjacent lists cannot be confused.
    template <class Range>
    void add_list(const Range& list) {
        add(list.size());
        for (const auto word : list) add(word);
    }
    void reserve(std::size_t words) { words_.reserve(words); }
    void clear() { words_.clear(); }
    std::size_t size() const { return words_.size(); }

    friend bool operator==(const structural_key&, const structural_key&) = default;

    struct hash {
        std::size_t operator()(const structural_key& key) const noexcept;
    };

private:
    std::vector<std::uint64_t> words_;
};

}  // namespace lazy::detail
