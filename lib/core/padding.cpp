#include "lib/core/padding.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "lib/core/leaves.hpp"

namespace lazy::detail {
namespace {

/// Ones in the bytes of leaves and zeros in padding, for enough elements to make a loop over it fast.
std::vector<std::byte> mask_of(dtype type) {
    constexpr std::size_t least_bytes = 256;
    std::vector<std::byte> mask((least_bytes / type.itemsize() + 1) * type.itemsize());
    for (std::size_t start = 0; start < mask.size(); start += type.itemsize()) {
        for (const leaf part : leaves_of(type))
            std::fill_n(&mask[start + part.offset], size_of(part.type), std::byte{0xff});
    }
    return mask;
}

}  // namespace

bool has_padding(dtype type) {
    std::size_t used = 0;
    for (const leaf part : leaves_of(type)) used += size_of(part.type);
    return used < type.itemsize();
}

bool is_padding_clear(std::span<const std::byte> elements, dtype type) {
    if (!has_padding(type)) return true;
    const std::vector<std::byte> mask = mask_of(type);
    std::byte stray{0};
    for (std::size_t start = 0; start < elements.size() && stray == std::byte{0}; start += mask.size()) {
        const std::size_t count = std::min(mask.size(), elements.size() - start);
        for (std::size_t i = 0; i < count; ++i) stray |= elements[start + i] & ~mask[i];
    }
    return stray == std::byte{0};
}

void clear_padding(std::span<std::byte> elements, dtype type) {
    if (!has_padding(type)) return;
    const std::vector<std::byte> mask = mask_of(type);
    for (std::size_t start = 0; start < elements.size(); start += mask.size()) {
        const std::span block = elements.subspan(start, std::min(mask.size(), elements.size() - start));
        std::transform(block.begin(), block.end(), mask.begin(), block.begin(), std::bit_and());
    }
}

}  // namespace lazy::detail
