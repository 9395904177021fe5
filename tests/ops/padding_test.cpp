#include <algorithm>
#include <vector>

#include <lazy_array/lazy_array.hpp>

#include "tests/support/harness.hpp"

using lazy::lazy_array;

namespace {

struct entry {
    std::uint8_t kind;
    lazy::float3 position;
};
LAZY_ARRAY_STRUCT(entry, kind, position);

constexpr std::size_t count = 100;

/// Entries whose fields are zero, and whose padding on the device is not.
lazy_array<entry> soiled_entries() {
    std::vector<entry> entries(count);
    std::ranges::fill(std::as_writable_bytes(std::span(entries)), std::byte{0xab});
    for (entry& each : entries) {
        each.kind = 0;
        each.position.x = each.position.y = each.position.z = 0;
    }
    return lazy::from_host(entries);
}

bool is_all_zero(std::span<const entry> entries) {
    return std::ranges::count(std::as_bytes(entries), std::byte{0}) == count * sizeof(entry);
}

}  // namespace

TEST_SUITE("elements") {
    TEST_CASE("padding is zero on every way to the host") {
        lazy_array<entry> entries = soiled_entries();
        SUBCASE("a copy") { CHECK(is_all_zero(entries.to_vector())); }
        SUBCASE("a view") { CHECK(is_all_zero(lazy::host_view(std::as_const(entries)))); }
        SUBCASE("a writable view") { CHECK(is_all_zero(lazy::host_view(entries))); }
        SUBCASE("a pinned buffer") {
            lazy::pinned_buffer<entry> buffer(count);
            buffer.download(entries);
            CHECK(is_all_zero(buffer.wait()));
        }
    }

    TEST_CASE("the padding of borrowed memory stays its owner's") {
        std::vector<entry> entries(count);
        const auto bytes = std::as_writable_bytes(std::span(entries));
        bytes[1] = std::byte{7};
        lazy_array<entry> borrowed = lazy::borrow(entries);
        CHECK(lazy::host_view(borrowed).size() == count);
        lazy::synchronize();
        CHECK(bytes[1] == std::byte{7});
    }
}
