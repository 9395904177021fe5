// Decodes arbitrary bytes as a cache entry, also under a correct checksum. What is accepted encodes to the same bytes.
#include <cstdlib>

#include <xxhash.h>

#include "lib/cache/entry.hpp"

namespace {

using namespace lazy::detail;

void check(std::string_view bytes) {
    const cache_entry entry = decode_entry(bytes);
    if (!entry.defect.empty()) return;
    const std::span binary(reinterpret_cast<const unsigned char*>(entry.binary.data()), entry.binary.size());
    if (encode_entry(entry.key, binary) != bytes) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    kind_of_cache_file(bytes);
    check(bytes);
    const XXH128_hash_t checksum = XXH3_128bits(data, size);
    check(std::string(bytes).append(reinterpret_cast<const char*>(&checksum), sizeof checksum));
    return 0;
}
