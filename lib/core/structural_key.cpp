#include "lib/core/structural_key.hpp"

#include <xxhash.h>

namespace lazy::detail {

std::size_t structural_key::hash::operator()(const structural_key& key) const noexcept {
    return XXH3_64bits(key.words_.data(), key.words_.size() * sizeof(std::uint64_t));
}

}  // namespace lazy::detail
