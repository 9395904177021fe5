#pragma once

#include <lazy_array/elementwise.hpp>

#include "lib/ops/handles.hpp"
#include "lib/ops/masks.hpp"

namespace lazy::detail {

/// The elements of an array. With `takes_mask`, a pending selection is not stored: it gives all that it selects from,
/// and its mask.
struct masked_elements {
    masked_elements(node_ref array, bool takes_mask) : values(std::move(array)) {
        if (const auto parts = takes_mask ? element_mask(*values) : std::nullopt) {
            values = parts->values;
            mask = parts->mask;
        }
        values = settle(std::move(values));
    }

    /// `chosen` where the mask lets an element pass, and elsewhere `otherwise`.
    template <class T>
    any_array under_mask(const any_array& chosen, T otherwise) const {
        return mask ? any_array(where(array_of(mask), chosen, otherwise)) : chosen;
    }
    /// Of a result for each of the values, those that the mask selects.
    handle select(const node_ref& results) const { return handle_of(mask ? make_masked(results, mask) : results); }

    node_ref values;
    node_ref mask;
};

}  // namespace lazy::detail
