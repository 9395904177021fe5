// Loops of small statements, against plain loops.
#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <thread>

#include <lazy_array/opencl.hpp>

#include "tests/support/harness.hpp"

using namespace lazy;

namespace {

using numbers = std::vector<std::uint32_t>;

numbers scrambled(std::int64_t count) {
    numbers values(count);
    for (std::int64_t i = 0; i < count; ++i) values[i] = static_cast<std::uint32_t>(i * i) * 2654435761U;
    return values;
}

/// Each row needs the one before it, further to the right, so no group can go by its own columns.
struct sweep {
    static constexpr std::int64_t rows = 5;

    explicit sweep(std::int64_t width)
        : columns(width), plain(scrambled(rows * columns)), array(copy(from_host(plain).reshape({rows, columns}))) {}

    void run(int rounds) {
        for (int k = 0; k < rounds; ++k) {
            const std::int64_t to = (k + 1) % rows;
            const std::int64_t from = k % rows;
            array(to, slice(none, -1)) = array(from, slice(1, none)) * 3 + k;
            array(to, -1) = array(from, k % columns);
            for (std::int64_t i = 0; i + 1 < columns; ++i) at(to, i) = at(from, i + 1) * 3 + k;
            at(to, columns - 1) = at(from, k % columns);
        }
    }

    std::uint32_t& at(std::int64_t row, std::int64_t column) { return plain[row * columns + column]; }

    std::int64_t columns;
    numbers plain;
    lazy_array<std::uint32_t> array;
};

std::int64_t launches_of(const auto& work) {
    const std::int64_t before = stats().kernels_launched;
    work();
    synchronize();
    return stats().kernels_launched - before;
}

/// Loops are not rolled under a forced schedule on PoCL 5. The values have to be right either way.
bool is_rolled() {
    return std::getenv("LAZY_ARRAY_SCHEDULE") == nullptr || !current_device().driver_version().starts_with("5.");
}

/// A reduction of each kind, and an index that the device holds.
void check_reductions(std::int64_t rows, std::int64_t columns, int rounds) {
    numbers plain = scrambled(rows * columns);
    lazy_array<std::uint32_t> array = copy(from_host(plain).reshape({rows, columns}));
    const auto at = [&](std::int64_t row, std::int64_t column) -> auto& { return plain[row * columns + column]; };
    const auto loop = [&] {
        for (int k = 0; k < rounds; ++k) {
            array(k % rows) = max(array, 0) * 5 + k;
            array(0, k % columns) = array(1)(min(array(k % rows)) % columns);
        }
    };
    CHECK((launches_of(loop) < rounds) == is_rolled());
    for (int k = 0; k < rounds; ++k) {
        for (std::int64_t i = 0; i < columns; ++i) {
            std::uint32_t most = 0;
            for (std::int64_t row = 0; row < rows; ++row) most = std::max(most, at(row, i));
            at(k % rows, i) = most * 5 + k;
        }
        at(0, k % columns) = at(1, *std::min_element(&at(k % rows, 0), &at(k % rows, 0) + columns) % columns);
    }
    CHECK(array.to_vector() == plain);
}

}  // namespace

// Oclgrind runs this one too.
TEST_SUITE("a small rolled loop") {
    TEST_CASE("reductions and checked indices roll too") { check_reductions(6, 37, 36); }
}

TEST_SUITE("rolled loops") {
    TEST_CASE("a sweep takes few launches, and ten times the rounds take no more kernels or memory") {
        for (const std::int64_t columns : {9, 5001}) {
            sweep loop(columns);
            reset_peak_bytes();
            CHECK((launches_of([&] { loop.run(300); }) < 30) == is_rolled());
            const statistics before = stats();
            CHECK((launches_of([&] { loop.run(3000); }) < 30) == is_rolled());
            CHECK(loop.array.to_vector() == loop.plain);
            CHECK(stats().kernels_compiled + stats().kernels_loaded == before.kernels_compiled + before.kernels_loaded);
            CHECK(stats().peak_bytes == before.peak_bytes);
        }
    }

    TEST_CASE("a read in the middle sees every round so far") {
        sweep loop(9);
        for (int part = 1; part < 40; ++part) {
            loop.run(part);
            REQUIRE(loop.array.to_vector() == loop.plain);
        }
    }

    TEST_CASE("buffers that are released while their launches are held stay alive") {
        sweep loop(9);
        loop.run(100);
        for (int part = 0; part < 20; ++part) {
            sweep(9).run(10);
            trim();
            loop.run(10);
        }
        CHECK(loop.array.to_vector() == loop.plain);
    }

    TEST_CASE("the application's own commands come after the rounds that wrote their buffer") {
        cl_command_queue queue = native_queue(current_device());
        sweep loop(9);
        loop.run(300);
        numbers read(loop.plain.size());
        cl_mem buffer = native_buffer(loop.array);
        const auto is_current = [&] {
            const std::size_t bytes = read.size() * sizeof read[0];
            REQUIRE(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, read.data(), 0, nullptr, nullptr) == 0);
            return read == loop.plain;
        };
        CHECK(is_current());
        loop.run(100);
        CHECK(is_current());
    }

    TEST_CASE("threads can share a queue's held launches") {
        std::vector<sweep> loops;
        for (int i = 0; i < 3; ++i) loops.emplace_back(9);
        std::vector<int> mismatches(loops.size());
        {
            std::vector<std::jthread> threads;
            for (std::size_t i = 0; i < loops.size(); ++i) {
                threads.emplace_back([&, i] {
                    for (int part = 0; part < 20; ++part) {
                        loops[i].run(50);
                        mismatches[i] += loops[i].array.to_vector() != loops[i].plain ? 1 : 0;
                    }
                });
            }
        }
        CHECK(mismatches == std::vector<int>(loops.size()));
    }
}
