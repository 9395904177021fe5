// How much freed memory the pool keeps.
#include <lazy_array/lazy_array.hpp>

#include "lib/runtime/queue.hpp"
#include "tests/support/harness.hpp"

using namespace lazy;

namespace {

constexpr std::int64_t mebibyte = 1 << 20;

/// Its buffers are hardly touched, so they take little memory.
struct empty_pool {
    empty_pool() { trim(); }
    empty_pool(const empty_pool&) = delete;
    empty_pool& operator=(const empty_pool&) = delete;
    ~empty_pool() { trim(); }

    /// How many of these sizes, each held alone, did not come from the pool.
    int fresh_buffers_for(const std::vector<std::int64_t>& sizes) {
        int fresh = 0;
        for (const std::int64_t size : sizes) {
            const auto memory = pool.allocate(size * mebibyte);
            // A buffer that has come back still has the mark that it got here.
            std::array<std::byte, 1> mark{};
            memory->owner->read(*memory, 0, mark);
            fresh += mark[0] == std::byte{0} ? 1 : 0;
            memory->owner->write(*memory, 0, std::array{std::byte{1}});
        }
        return fresh;
    }

    detail::buffer_pool& pool = current_device().new_queue().internal().pool();
};

}  // namespace

TEST_SUITE("pool") {
    TEST_CASE_FIXTURE(empty_pool, "an array that grows leaves little in the pool") {
        auto log = pool.allocate(mebibyte);
        for (std::int64_t size = 2; size <= 200; ++size) {
            pool.allocate(size * mebibyte / 2);
            log = pool.allocate(size * mebibyte);
            CHECK(stats().bytes_pooled <= std::max<std::int64_t>(5 * size, 64) * mebibyte);
        }
    }

    TEST_CASE_FIXTURE(empty_pool, "arrays of ever other sizes leave a few times the largest") {
        for (std::int64_t round = 0; round < 500; ++round) pool.allocate((20 + round * 37 % 45) * mebibyte);
        CHECK(stats().bytes_pooled <= 5 * 64 * mebibyte);
    }

    TEST_CASE_FIXTURE(empty_pool, "a steady loop reuses its buffers") {
        CHECK(fresh_buffers_for({64, 64, 48, 64, 48}) == 2);
        const std::vector<std::int64_t> phases{64, 48, 56, 40, 36};
        for (int round = 0; round < 3; ++round) fresh_buffers_for(phases);
        CHECK(fresh_buffers_for(phases) == 0);
    }
}
