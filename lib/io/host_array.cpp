#include "lib/io/host_array.hpp"

#include <sys/mman.h>

#include <algorithm>

#include <fmt/format.h>
#include <lazy_array/error.hpp>

namespace lazy::detail {

host_bytes::host_bytes(std::size_t size)
    : data_(static_cast<std::byte*>(std::calloc(std::max<std::size_t>(size, 1), 1))), size_(size) {
    if (!data_) throw io_error(fmt::format("the host has no room for its {} bytes", size));
    // Faulting in small pages takes longer than reading the file.
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    void* start = data_.get();
    if (std::align(huge_page, huge_page, start, size) != nullptr) {
        madvise(start, size / huge_page * huge_page, MADV_HUGEPAGE);
    }
}

host_array download(const handle& array) {
    host_array values{array.dtype(), array.shape(), order::row_major,
                      host_bytes(static_cast<std::size_t>(array.nbytes()))};
    read_bytes(array, values.bytes.span());
    return values;
}

}  // namespace lazy::detail
