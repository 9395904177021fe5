// Braced lists of constants are copied here, out of sight of the caller's optimiser. For AVX-512, GCC before 12.3
// turns an inlined copy of {4, 4, 0, 0} into {4, 4, 4, 4}.
#include <lazy_array/assembly.hpp>
#include <lazy_array/histogram.hpp>

namespace lazy::detail {

std::vector<std::byte> literal_bytes(std::span<const std::byte> element) { return {element.begin(), element.end()}; }

access_step listed_index(std::span<listed_item* const> items) {
    index_list list;
    for (listed_item* each : items) {
        if (each->item) list.push_back(std::move(*each->item));
    }
    return list;
}

pad_widths::pad_widths(std::initializer_list<sides> each_axis) : list(each_axis) {}

histogram_bins::histogram_bins(std::initializer_list<scalar> list) : edges(std::vector(list)) {}

}  // namespace lazy::detail
