#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>

#include <lazy_array/dtype.hpp>
#include <lazy_array/shape.hpp>

namespace lazy::detail {

/// Zeroed host memory whose pages cost nothing until they are touched.
class host_bytes {
public:
    /// Throws `io_error` if there is no room.
    explicit host_bytes(std::size_t size);

    std::span<std::byte> span() const noexcept { return {data_.get(), size_}; }

private:
    struct release {
        void operator()(std::byte* data) const noexcept { std::free(data); }
    };
    std::unique_ptr<std::byte, release> data_;
    std::size_t size_;
};

/// An array's values on the host.
struct host_array {
    dtype type;
    shape extents;
    order layout;
    host_bytes bytes;
};

}  // namespace lazy::detail
