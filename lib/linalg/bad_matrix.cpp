#include "lib/linalg/bad_matrix.hpp"

#include <fmt/format.h>

#include <lazy_array/linalg.hpp>

namespace lazy::detail {

void bad_matrix::refuse(std::string_view name, const shape& batch, std::int64_t position) const {
    shape index = batch;
    for (std::size_t axis = batch.size(); axis-- > 0; position /= batch[axis]) index[axis] = position % batch[axis];
    throw linalg_error(fmt::format("{}: the matrix{} {}", name, batch.empty() ? "" : " at " + to_string(index), fault));
}

}  // namespace lazy::detail
