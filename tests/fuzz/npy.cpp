// Reads arbitrary bytes as an .npy file. What is accepted must survive being written and read again.
#include <algorithm>
#include <cstdlib>

#include <lazy_array/error.hpp>

#include "lib/io/npy.hpp"

namespace {

using namespace lazy::detail;

host_array read_from(std::span<const std::byte> bytes) {
    const auto read = [&](std::span<std::byte> wanted) {
        const std::size_t count = std::min(wanted.size(), bytes.size());
        std::copy_n(bytes.begin(), count, wanted.begin());
        bytes = bytes.subspan(count);
        return count;
    };
    return read_npy({read, bytes.size()}, std::nullopt, 1 << 20);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
    std::optional<host_array> array;
    try {
        array = read_from(std::as_bytes(std::span(data, size)));
    } catch (const lazy::error&) {
        return 0;
    }
    const lazy::shape extents = array->extents;
    const lazy::dtype type = array->type;
    npy_file file = encode_npy(std::move(*array));
    file.header.append(reinterpret_cast<const char*>(file.data.span().data()), file.data.span().size());
    const host_array again = read_from(std::as_bytes(std::span(file.header)));
    if (again.extents != extents || again.type.name() != type.name()) std::abort();
    return 0;
}
