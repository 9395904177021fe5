// An .npz file that stays open.
#include <lazy_array/lazy_array.hpp>

#include "tests/support/harness.hpp"

using namespace lazy;
using namespace lazy::test;

TEST_SUITE("archives") {
    TEST_CASE("an open archive reads the file that was opened, whatever has its name since") {
        const scratch_directory scratch;
        const std::string path = scratch / "state.npz";
        savez(path, {{"x", from_host(std::vector{1, 2})}, {"y", from_host(std::vector{0.5})}});
        const npz_file archive(path);
        savez(path, {{"z", from_host(std::vector{3})}});

        CHECK(archive.members() == std::vector<std::string>{"x", "y"});
        CHECK(archive.contains("y"));
        CHECK_FALSE(archive.contains("z"));
        CHECK(archive.load<int>("x").to_vector() == std::vector{1, 2});
        CHECK(archive.load("y").dtype() == dtype::of<double>());
        CHECK_THROWS_AS(archive.load<int>("y"), type_error);
        CHECK_THROWS_WITH_AS(archive.load("z"), doctest::Contains(R"(it holds "x", "y")"), io_error);
        CHECK(npz_file(path).load<int>("z").to_vector() == std::vector{3});
    }
}
