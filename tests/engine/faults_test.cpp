// Damage to the cache and faults of the device, met by whole programs.
#include <algorithm>
#include <csignal>
#include <list>
#include <thread>

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

#include "codegen/kernel_spec.hpp"
#include "lib/exec/kernels.hpp"
#include "tests/cache/temporary_cache.hpp"

namespace fs = std::filesystem;
using lazy::lazy_array;
using namespace lazy::test;

namespace {

constexpr std::string_view compiles = "[3 5 7], 1 compiled";
constexpr std::string_view loads = "[3 5 7], 0 compiled";

struct one_kernel : temporary_cache {
    /// On NVIDIA, a second entry would arrive from the background at some time after the child has ended.
    environment for_child() const {
        environment settings = temporary_cache::for_child();
        if (lazy::current_device().platform() == "NVIDIA CUDA") settings["LAZY_ARRAY_DEVICE"] = "cpu";
        return settings;
    }

    process_result compute(environment settings = {}) const {
        settings.merge(for_child());
        return run(child("compute_one_kernel"), settings);
    }

    fs::path entry() const {
        for (const auto& item : fs::directory_iterator(folder)) {
            if (item.path().extension() == ".kernel") return item.path();
        }
        return {};
    }
};

/// A sound entry like `bytes`, but for another driver or with another binary, where those are not empty.
std::string altered(const std::string& bytes, std::string_view identity, std::string_view binary) {
    lazy::detail::cache_entry entry = lazy::detail::decode_entry(bytes);
    if (!identity.empty()) entry.key.device_identity = identity;
    if (!binary.empty()) entry.binary = binary;
    return encode_entry(entry.key, {reinterpret_cast<const unsigned char*>(entry.binary.data()), entry.binary.size()});
}

}  // namespace

CHILD_PROGRAM(compute_one_kernel) {
    try {
        const std::string text = to_string(lazy_array<int>{1, 2, 3} * 2 + 1);
        fmt::print("{}, {} compiled", text, lazy::stats().kernels_compiled);
        return 0;
    } catch (const lazy::device_error& failure) {
        fmt::print("{}", failure.what());
        return 1;
    }
}

CHILD_PROGRAM(print_drivers_after_use) {
    lazy::devices();
    fmt::print("{}", std::getenv("OCL_ICD_FILENAMES"));
    return 0;
}

TEST_SUITE("faults") {
    TEST_CASE("finding the devices leaves child processes the whole list of drivers") {
        const std::string drivers = "no_such_driver.so:nor_this_one.so";
        CHECK(run(child("print_drivers_after_use"), {{"OCL_ICD_FILENAMES", drivers}}).output == drivers);
    }

    TEST_CASE_FIXTURE(one_kernel, "sixteen processes compute on one empty cache") {
        std::list<process> programs;
        for (int i = 0; i < 16; ++i) programs.emplace_back(child("compute_one_kernel"), for_child());
        for (process& each : programs) {
            const process_result result = each.wait();
            CHECK(result.output.starts_with("[3 5 7]"));
            CHECK_MESSAGE(result.errors.empty(), result.errors);
        }
        CHECK(file_count(folder) == 1);
        CHECK(compute().output == loads);
    }

    TEST_CASE_FIXTURE(one_kernel, "a process that is stopped or killed as it stores holds nobody up") {
        for (const int signal : {SIGSTOP, SIGKILL}) {
            fs::remove_all(folder);
            const process victim(child("compute_one_kernel"), for_child());
            // The directory appears just before the entry is written.
            const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
            while (!fs::exists(folder) && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
            victim.send_signal(signal);
            CHECK(compute().output.starts_with("[3 5 7]"));
            CHECK(compute().output == loads);
        }
    }

    TEST_CASE_FIXTURE(one_kernel, "an entry that is damaged, foreign or rejected by the driver is replaced") {
        REQUIRE(compute().output == compiles);
        const std::string sound = read_file(entry());
        std::string flipped = sound;
        flipped[sound.size() - 100] ^= 4;
        for (const std::string& bytes :
             {sound.substr(0, sound.size() / 2), std::string(sound.size(), '\0'), flipped,
              altered(sound, "another driver", {}), altered(sound, {}, std::string(256, 'x'))}) {
            write_file(entry(), bytes);
            CHECK(compute().output == compiles);
            CHECK(compute().output == loads);
        }

        const fs::path read_only = scratch / "read_only";
        fs::create_directory(read_only);
        write_file(read_only / entry().filename(), altered(sound, {}, std::string(256, 'x')));
        const process_result result =
            compute({{"LAZY_ARRAY_READ_ONLY_CACHE_DIRS", read_only}, {"LAZY_ARRAY_LOG", "1"}});
        CHECK(result.output == loads);
        CHECK(result.errors.find("the driver rejects it") != std::string::npos);
    }

    TEST_CASE_FIXTURE(one_kernel, "a switch that says off is off") {
        const process_result result = compute({{"LAZY_ARRAY_STRICT", "False"}, {"LAZY_ARRAY_LOG", "off"}});
        CHECK(result.output == compiles);
        CHECK(result.errors == "");
    }

    TEST_CASE_FIXTURE(one_kernel, "with no usable directory for either cache, the result costs one warning") {
        fs::create_directory(scratch / "tmp");
        const process_result result = compute({{"LAZY_ARRAY_CACHE_DIR", "/dev/null/ours"},
                                               {"POCL_CACHE_DIR", "/dev/null/drivers"},
                                               {"TMPDIR", scratch / "tmp"}});
        CHECK(result.output == compiles);
        CHECK(std::ranges::count(result.errors, '\n') == 1);
        CHECK(fs::is_empty(scratch / "tmp"));
    }

    TEST_CASE_FIXTURE(one_kernel, "no platform and no such device each have their own error") {
        CHECK(compute({{"OCL_ICD_VENDORS", scratch.path()}, {"OCL_ICD_FILENAMES", ""}})
                  .output.starts_with("no OpenCL device found; on Debian"));
        CHECK(compute({{"LAZY_ARRAY_DEVICE", "abacus"}})
                  .output.starts_with("no OpenCL device matches \"abacus\"; the devices are 0: "));
    }

    TEST_CASE("an array over the largest buffer is refused, and stays usable") {
        const auto huge = lazy::ones<std::uint8_t>({lazy::current_device().largest_buffer_bytes() + 1});
        CHECK_THROWS_WITH_AS(lazy::eval(huge), doctest::Contains("over the largest buffer"), lazy::out_of_memory);
        CHECK(huge(-1).item() == 1);
    }

    TEST_CASE("a device without float64 says how to do without") {
        lazy::detail::kernel_spec spec;
        spec.values.push_back({.code = lazy::detail::opcode::literal, .type = lazy::type_id::float64});
        CHECK_THROWS_WITH_AS(kernel_for(lazy::current_device().internal().device(), {.has_float64 = false}, spec),
                             doctest::Contains("float32 from the start"), lazy::device_error);
    }

    TEST_CASE("a launch that the driver refuses is an error, and the next one works") {
        const lazy::kernel count_up("kernel void count_up(global int* x) { x[get_global_id(0)] += 1; }", "count_up");
        lazy_array<int> x{1, 2, 3};
        CHECK_THROWS_WITH_AS(count_up({.global = {3}, .local = {2}}, x), doctest::Contains("work-group size"),
                             lazy::device_error);
        count_up({3}, x);
        CHECK(x.to_vector() == std::vector{2, 3, 4});
    }
}
