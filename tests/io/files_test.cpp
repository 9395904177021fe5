#include <filesystem>
#include <vector>

#include <lazy_array/lazy_array.hpp>

#include "tests/support/harness.hpp"

using lazy::lazy_array;
using namespace lazy::test;
namespace fs = std::filesystem;

namespace {

struct particle {
    std::uint8_t kind;
    lazy::float3 position;
    double mass;
};
LAZY_ARRAY_STRUCT(particle, kind, position, mass);

struct weight {
    double mass;
    std::uint8_t kind;
};
LAZY_ARRAY_STRUCT(weight, mass, kind);

struct quote {
    double close;
    std::int64_t date;
};
LAZY_ARRAY_STRUCT(quote, close, date);

struct light_weight {
    float mass;
};
LAZY_ARRAY_STRUCT(light_weight, mass);

/// The message of the `Error` that `action` throws.
template <class Error, class Action>
std::string complaint(Action action) {
    try {
        action();
    } catch (const Error& failure) {
        return failure.what();
    }
    return "nothing was thrown";
}

void write_npy(const fs::path& path, const std::string& header, std::string_view data) {
    write_file(path,
               std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + std::string(data));
}

}  // namespace

TEST_SUITE("files") {
    TEST_CASE_FIXTURE(scratch_directory, "a typed load checks the type") {
        const std::string file = path() / "a.npy";
        lazy::save(file, lazy_array<std::int16_t>{{1, 2}, {3, 4}});
        CHECK(lazy::load<std::int16_t>(file).to_vector() == std::vector<std::int16_t>{1, 2, 3, 4});
        CHECK(lazy::load(file).shape() == lazy::shape{2, 2});
        CHECK(complaint<lazy::type_error>([&] { lazy::load<float>(file); }) ==
              "load: \"" + file + "\": it holds int16, not float32; load that type and use astype");
        CHECK_THROWS_AS(lazy::load(file, "member"), lazy::io_error);
        CHECK_THROWS_AS(lazy::load(path()), lazy::io_error);
    }

    TEST_CASE_FIXTURE(scratch_directory, "vectors are a last axis of 12 bytes, not 16") {
        const std::vector<lazy::float3> points{{1, 2, 3}, {4, 5, 6}};
        lazy::save(path() / "a.npy", lazy::from_host(points));
        CHECK(lazy::load<float>(path() / "a.npy").shape() == lazy::shape{2, 3});
        CHECK(lazy::load<float>(path() / "a.npy").to_vector() == std::vector<float>{1, 2, 3, 4, 5, 6});
        CHECK(lazy::load<lazy::float3>(path() / "a.npy").to_vector() == points);
        CHECK_THROWS_AS(lazy::load<lazy::float4>(path() / "a.npy"), lazy::type_error);

        write_npy(path() / "f.npy", "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3)}", "\1\4\2\5\3\6");
        CHECK(lazy::load<lazy::uchar3>(path() / "f.npy").to_vector() ==
              std::vector<lazy::uchar3>{{1, 2, 3}, {4, 5, 6}});
    }

    TEST_CASE_FIXTURE(scratch_directory, "a struct's fields are matched by name") {
        const std::string file = path() / "a.npy";
        lazy::save(file, lazy::from_host(std::vector<particle>{{1, {2, 3, 4}, 5.5}, {6, {7, 8, 9}, 10.5}}));
        CHECK(lazy::load(file)["position"].shape() == lazy::shape{2, 3});
        CHECK(lazy::load(file).as<particle>().to_vector()[1].position == lazy::float3{7, 8, 9});
        CHECK(lazy::load<particle>(file).to_vector()[1].position == lazy::float3{7, 8, 9});
        const std::vector<weight> weights = lazy::load<weight>(file).to_vector();
        CHECK(weights[1].mass == 10.5);
        CHECK(weights[1].kind == 6);
        CHECK(complaint<lazy::type_error>([&] {
                  lazy::load<quote>(file);
              }).ends_with("it has no field 'close'; it has 'kind', 'position', 'mass'"));
        CHECK_THROWS_AS(lazy::load<light_weight>(file), lazy::type_error);
    }

    TEST_CASE_FIXTURE(scratch_directory, "a field with a shape takes writes through an index array") {
        lazy::save(path() / "a.npy", lazy::from_host(std::vector<particle>{{1, {2, 3, 4}, 5}, {6, {7, 8, 9}, 10}}));
        lazy::any_array table = lazy::load(path() / "a.npy");
        table(std::vector{1})["position"] = lazy_array<float>{-1, -2, -3};
        CHECK(table["position"].to_vector<float>() == std::vector<float>{2, 3, 4, -1, -2, -3});
        CHECK(table["mass"].to_vector<double>() == std::vector<double>{5, 10});
    }

    TEST_CASE_FIXTURE(scratch_directory, "a struct passes over fields that arrays cannot hold") {
        write_npy(path() / "a.npy",
                  "{'descr': [('name', '|S3'), ('mass', '>f4')], 'fortran_order': False, 'shape': (1,)}",
                  std::string_view("abc\x3f\xc0\0\0", 7));
        CHECK(lazy::load<light_weight>(path() / "a.npy").to_vector()[0].mass == 1.5F);
        CHECK_THROWS_AS(lazy::load(path() / "a.npy"), lazy::io_error);
    }

    TEST_CASE_FIXTURE(scratch_directory, "an archive keeps names, order and values") {
        const std::string file = path() / "run.npz";
        const auto x = lazy::from_host(std::vector<double>(10'000, 0.5));
        lazy::savez(file, {{"x", x}, {"a", lazy_array<int>{7}}});
        CHECK(fs::file_size(file) > 80'000);
        CHECK(lazy::npz_members(file) == std::vector<std::string>{"x", "a"});

        lazy::savez_compressed(file, lazy::load_all(file));
        CHECK(fs::file_size(file) < 1000);
        CHECK(lazy::load<double>(file, "x").to_vector() == x.to_vector());
        CHECK(complaint<lazy::io_error>([&] { lazy::load(file, "b"); }) ==
              "load: \"" + file + "\" has no array \"b\"; it holds \"a\", \"x\"");
        CHECK_THROWS_AS(lazy::load(file), lazy::io_error);

        lazy::savez(file, {});
        CHECK(lazy::load_all(file).empty());
    }

    TEST_CASE_FIXTURE(scratch_directory, "a member's name cannot leave the archive's folder") {
        const lazy_array<int> a{1};
        for (const char* name : {"", "../a", "/a", "a/../../b", "a\\b"}) {
            CHECK_THROWS_AS(lazy::savez(path() / "a.npz", {{name, a}}), lazy::value_error);
        }
        CHECK_THROWS_AS(lazy::savez(path() / "a.npz", {{"a", a}, {"a", a}}), lazy::value_error);
        CHECK(fs::is_empty(path()));
    }

    TEST_CASE_FIXTURE(scratch_directory, "the load limit counts all that an archive unpacks") {
        const auto x = lazy::from_host(std::vector<double>(1000));
        lazy::savez_compressed(path() / "a.npz", {{"x", x}, {"y", x}});
        lazy::set_load_limit(12'000);
        CHECK(lazy::load(path() / "a.npz", "y").size() == 1000);
        CHECK(complaint<lazy::io_error>([&] { lazy::load_all(path() / "a.npz"); }).ends_with("leaves 4000"));
        lazy::set_load_limit(0);
    }

    TEST_CASE_FIXTURE(scratch_directory, "saving keeps a link and a file's permissions") {
        write_file(path() / "real", "old");
        fs::permissions(path() / "real", fs::perms(0640));
        fs::create_symlink("real", path() / "link");
        SUBCASE("npy") { lazy::save(path() / "link", lazy_array<int>{7}); }
        SUBCASE("npz") { lazy::savez(path() / "link", {{"a", lazy_array<int>{7}}}); }
        CHECK(fs::is_symlink(path() / "link"));
        CHECK(fs::status(path() / "real").permissions() == fs::perms(0640));
        CHECK(lazy::load<int>(path() / "real").to_vector() == std::vector{7});
        CHECK_THROWS_AS(lazy::save(path() / "missing" / "a.npy", lazy_array<int>{7}), lazy::io_error);
    }

    TEST_CASE("a real table loads into a struct") {
        const auto file = test_data("real/goog.npz");
        if (!file) return;
        const std::vector<quote> quotes = lazy::load<quote>(*file, "price_data").to_vector();
        REQUIRE(quotes.size() == 1047);
        CHECK(quotes[0].close == 100.34);
        CHECK(quotes[0].date == 12649);  // 19 August 2004
        const lazy::any_array dates = lazy::load(*file, "price_data")["date"];
        CHECK(dates.dtype().is_date());
        CHECK(to_string(min(dates)) == "2004-08-19");
        CHECK(to_string(max(dates) - min(dates)) == "1517 days");
    }
}
