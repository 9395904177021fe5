// What a profile counts, and where it says that the work was written.
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include <lazy_array/lazy_array.hpp>
#include <lazy_array/opencl.hpp>

#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

constexpr std::int64_t element_count = 100'000;

lazy_array<float> stored_ones() { return from_host(std::vector<float>(element_count, 1)); }

std::vector<profile_row> rows_of_kind(const profile& measured, std::string_view kind) {
    std::vector<profile_row> rows = measured.rows();
    std::erase_if(rows, [&](const profile_row& row) { return row.kind != kind; });
    return rows;
}

std::int64_t calls_of_kind(const profile& measured, std::string_view kind) {
    std::int64_t calls = 0;
    for (const profile_row& row : rows_of_kind(measured, kind)) calls += row.calls;
    return calls;
}

std::string here(int line) { return fmt::format("{}:{}", __FILE__, line); }

}  // namespace

[[gnu::noinline]] void upload_for_profile() {
    const std::vector<float> values(element_count, 1);
    CHECK(from_host(values).size() == element_count);
}

CHILD_PROGRAM(forks_while_profiling) {
    eval(stored_ones() * 2);
    const pid_t id = fork();
    if (id == 0) std::exit(0);
    int status = 1;
    waitpid(id, &status, 0);
    return status;
}

TEST_SUITE("profile") {
    TEST_CASE("a kernel's row has its name, launches, bytes and line") {
        const auto x = stored_ones();
        const std::string plan = explain(x * 2);
        const profile measured;
        const int line = __LINE__ + 1;
        for (int round = 0; round < 3; ++round) eval(x * 2);
        const auto rows = rows_of_kind(measured, "kernel");
        REQUIRE(rows.size() == 1);
        CHECK(plan.find("kernel 1: " + rows[0].name + " over") != std::string::npos);
        CHECK(rows[0].calls == 3);
        CHECK(rows[0].untimed_calls == 0);
        CHECK(rows[0].bytes == 3 * 2 * element_count * 4);
        CHECK(rows[0].lines == here(line));
        CHECK(rows[0].device == current_device().name());
        CHECK(measured.table().find(fmt::format("profile_test.cpp:{}\n", line)) != std::string::npos);
    }

    TEST_CASE("one plan has a row for each label that uses it, wherever it is evaluated") {
        const auto x = stored_ones();
        const auto doubled = [&](std::string_view text) {
            const label stage(text);
            return x * 2;
        };
        const profile measured;
        for (const char* text : {"first", "second", "second"}) eval(doubled(text));
        std::map<std::string, std::int64_t> calls;
        for (const profile_row& row : rows_of_kind(measured, "kernel")) calls[row.label] += row.calls;
        CHECK(calls == std::map<std::string, std::int64_t>{{"first", 1}, {"second", 2}});
    }

    TEST_CASE("a call that brings no line is found on the stack") {
        const profile measured;
        upload_for_profile();
        const auto rows = rows_of_kind(measured, "transfer");
        REQUIRE(rows.size() == 1);
        CHECK(rows[0].bytes == element_count * 4);
        // Without debugging information there is only the function, and without addr2line only the program.
        const bool has_addr2line = run({"/bin/sh", "-c", "command -v addr2line"}).status == 0;
        const std::string& found = rows[0].lines;
        INFO(found);
        CHECK((has_addr2line ? found == "upload_for_profile()" || found.find("profile_test.cpp:") != std::string::npos
                             : found.starts_with(std::filesystem::canonical(program_path()).string() + "+0x")));
    }

    TEST_CASE("a profile needs no plan that a run without it does not, and leaves pending work pending") {
        const auto program = [] {
            auto x = stored_ones();
            for (int round = 0; round < 3; ++round) x(slice(0, 10)) = x(slice(20, 30)) * 2;
            const statistics before = stats();
            const float total = sum(x).item();
            return std::tuple(total, stats().kernels_launched - before.kernels_launched);
        };
        const auto plain = program();
        const std::int64_t plans = stats().plans_made;
        profile measured;
        CHECK(program() == plain);
        CHECK(stats().plans_made == plans);
        const auto pending = stored_ones() * 2;
        measured.table();
        measured.stop();
        CHECK(!pending.is_evaluated());
    }

    TEST_CASE("a rolled loop's rows count the launches that the driver gets, and all the bytes") {
        auto x = copy(ones<float>({600, 64}));
        eval(x);
        const std::int64_t before = stats().kernels_launched;
        const profile measured;
        for (int k = 1; k < 600; ++k) x(k) = x(k - 1) * 2;
        synchronize();
        CHECK(calls_of_kind(measured, "kernel") == stats().kernels_launched - before);
        std::int64_t bytes = 0;
        for (const profile_row& row : rows_of_kind(measured, "kernel")) bytes += row.bytes;
        CHECK(bytes == 599 * 2 * 64 * 4);
    }

    TEST_CASE("a compiled function's replays count, also if it was traced before the profile") {
        auto step = compile([](auto& u) { u = u * 2; });
        auto x = stored_ones();
        for (int round = 0; round < 3; ++round) step(x);
        const std::int64_t before = stats().kernels_launched;
        const profile measured;
        for (int round = 0; round < 4; ++round) {
            step(x);
            synchronize();
        }
        CHECK(calls_of_kind(measured, "kernel") == 4);
        CHECK(stats().kernels_launched - before == 4);
    }

    TEST_CASE("the host's work has rows of its own, with a plan and without") {
        const tier_scope scope(host_use::always);
        for (const auto& [count, name] : {std::pair(10'000, "small statement"), {2'000'000, "map_multiply"}}) {
            const auto x = from_host(std::vector<float>(count, 1));
            const profile measured;
            eval(x * 2);
            const auto rows = rows_of_kind(measured, "host");
            REQUIRE(rows.size() == 1);
            CHECK(rows[0].name == name);
            CHECK(rows[0].bytes == 2 * count * 4);
            CHECK(rows[0].device.empty());
            CHECK(calls_of_kind(measured, "kernel") == 0);
        }
    }

    TEST_CASE("profiles nest, and each covers only its own time") {
        const auto x = stored_ones();
        eval(x * 2);
        const profile outer;
        eval(x * 2);
        profile inner;
        eval(x * 2);
        inner.stop();
        eval(x * 2);
        CHECK(calls_of_kind(inner, "kernel") == 1);
        CHECK(calls_of_kind(outer, "kernel") == 3);
    }

    TEST_CASE("threads add to one profile, while others come and go") {
        // Too long to be rolled, or two threads' launches could become one.
        const auto x = from_host(std::vector<float>(3 * element_count, 1));
        const std::int64_t before = stats().kernels_launched;
        const profile measured;
        std::vector<std::jthread> threads;
        for (int thread = 0; thread < 3; ++thread) {
            threads.emplace_back([&] {
                for (int round = 0; round < 20; ++round) {
                    const profile own;
                    eval(x * 2);
                    own.advice();
                }
            });
        }
        threads.clear();
        CHECK(stats().kernels_launched - before == 60);
        CHECK(calls_of_kind(measured, "kernel") == 60);
    }

    TEST_CASE("an adopted queue without profiling has its launches counted, and the table says what is missing") {
        cl_device_id id = nullptr;
        cl_context context = nullptr;
        cl_command_queue ours = native_queue(current_device());
        clGetCommandQueueInfo(ours, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, nullptr);
        clGetCommandQueueInfo(ours, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
        cl_command_queue plain = clCreateCommandQueue(context, id, 0, nullptr);
        const device_scope scope(adopt(plain));
        clReleaseCommandQueue(plain);
        const auto x = stored_ones();
        const profile measured;
        eval(x * 2);
        const auto rows = rows_of_kind(measured, "kernel");
        REQUIRE(rows.size() == 1);
        CHECK(rows[0].calls == 1);
        CHECK(rows[0].untimed_calls == 1);
        CHECK(rows[0].bandwidth_share == 0);
        CHECK(measured.table().find("CL_QUEUE_PROFILING_ENABLE") != std::string::npos);
    }

    TEST_CASE("the environment's profile is reported once, by the parent, with the kernels that were still queued") {
        const scratch_directory folder;
        const auto result = run(child("forks_while_profiling"), {{"LAZY_ARRAY_PROFILE", folder / "trace.json"}});
        CHECK(result.status == 0);
        const std::size_t table = result.errors.find("by kernel");
        REQUIRE(table != std::string::npos);
        CHECK(result.errors.rfind("by kernel") == table);
        CHECK(result.errors.find("kernel   map_multiply_") != std::string::npos);
        CHECK(read_file(folder / "trace.json").find(R"("cat":"kernel")") != std::string::npos);
    }

    TEST_CASE("a trace that cannot be written is an error that names the file") {
        const scratch_directory folder;
        const profile measured;
        const std::string path = folder / "missing/trace.json";
        CHECK_THROWS_WITH_AS(measured.save_trace(path), doctest::Contains(path.c_str()), io_error);
    }
}
