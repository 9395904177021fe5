#include <sys/stat.h>
#include <unistd.h>

#include <chrono>

#include "lib/cache/maintenance.hpp"
#include "tests/cache/temporary_cache.hpp"

using namespace lazy::detail;
using namespace lazy::test;
namespace fs = std::filesystem;

namespace {

constexpr cache_key key{"kernel void k() {}", "-w", "platform\ndevice\ndriver 1"};
const std::vector<unsigned char> binary{0, 1, 2, 255};

cache_key key_for(std::string_view source) { return {source, key.build_options, key.device_identity}; }

void set_age(const fs::path& path, int hours) {
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(hours));
}

}  // namespace

TEST_SUITE("cache store") {
    TEST_CASE_FIXTURE(temporary_cache, "a binary comes back only under its whole key") {
        CHECK_FALSE(load_binary(key));
        store_binary(key, binary);
        CHECK(load_binary(key) == binary);
        CHECK_FALSE(load_binary(key_for("kernel void j() {}")));
        CHECK_FALSE(load_binary({key.source, "", key.device_identity}));
        CHECK_FALSE(load_binary({key.source, "-w", "platform\ndevice\ndriver 2"}));
        CHECK_FALSE(load_binary({"wkernel void k() {}", "-", key.device_identity}));
    }

    TEST_CASE_FIXTURE(temporary_cache, "format 1 is read and written as the fixture has it") {
        const std::string fixture = read_file(source_path("tests/fixtures/cache_v1") / entry_name(key));
        store_binary(key, binary);
        CHECK(read_file(path_of(key)) == fixture);
        CHECK(decode_entry(fixture).binary == std::string_view("\0\1\2\xff", 4));
    }

    TEST_CASE_FIXTURE(temporary_cache, "every truncation and every flipped bit is a miss") {
        store_binary(key, binary);
        const std::string sound = read_file(path_of(key));
        for (std::size_t i = 0; i < sound.size(); ++i) {
            write_file(path_of(key), sound.substr(0, i));
            CHECK_FALSE(load_binary(key));
            for (int bit = 0; bit < 8; ++bit) {
                std::string flipped = sound;
                flipped[i] = static_cast<char>(flipped[i] ^ (1 << bit));
                CHECK_FALSE(decode_entry(flipped).defect.empty());
            }
        }
    }

    TEST_CASE_FIXTURE(temporary_cache, "whatever else lies under an entry's name is a miss, and is replaced") {
        store_binary(key, binary);
        SUBCASE("zeros") { write_file(path_of(key), std::string(fs::file_size(path_of(key)), '\0')); }
        SUBCASE("another driver's entry") {
            write_file(path_of(key), encode_entry({key.source, key.build_options, "driver 2"}, binary));
        }
        SUBCASE("a huge file") { fs::resize_file(path_of(key), std::uintmax_t{1} << 36); }
        SUBCASE("a pipe") {
            fs::remove(path_of(key));
            REQUIRE(mkfifo(path_of(key).c_str(), 0600) == 0);
        }
        SUBCASE("a file that anyone can write") { fs::permissions(path_of(key), fs::perms(0606)); }
        CHECK_FALSE(load_binary(key));
        store_binary(key, binary);
        CHECK(load_binary(key) == binary);
    }

    TEST_CASE_FIXTURE(temporary_cache, "the cache is private until it is shared") {
        store_binary(key, binary);
        CHECK(fs::status(folder.parent_path()).permissions() == fs::perms(0700));
        CHECK(fs::status(folder).permissions() == fs::perms(0700));
        CHECK(fs::status(path_of(key)).permissions() == fs::perms(0600));

        cache_directory(folder).share();
        store_binary(key_for("later"), binary);
        CHECK(fs::status(folder).permissions() == fs::perms(0755));
        CHECK(fs::status(path_of(key)).permissions() == fs::perms(0644));
        CHECK(fs::status(path_of(key_for("later"))).permissions() == fs::perms(0644));
    }

    TEST_CASE_FIXTURE(temporary_cache, "read-only caches are searched first and left as they are") {
        store_binary(key, binary);
        set_age(path_of(key), 5);
        const auto written = fs::last_write_time(path_of(key));
        lazy::set_cache_dir(scratch / "writable");
        lazy::set_read_only_cache_dirs({scratch.path(), folder});

        store_binary(key, std::vector<unsigned char>{9});
        store_binary(key_for("other"), binary);
        CHECK(load_binary(key) == binary);
        CHECK(load_binary(key_for("other")) == binary);
        CHECK(file_count(folder) == 1);
        CHECK((fs::last_write_time(path_of(key)) == written));

        write_file(path_of(key), "damaged");
        CHECK(load_binary(key) == std::vector<unsigned char>{9});
    }

    TEST_CASE_FIXTURE(temporary_cache, "past the limit the least recently used entries go") {
        const std::vector<unsigned char> large(10'000);
        lazy::set_cache_limit(35'000);
        int hours = 9;
        for (const char* source : {"a", "b", "c"}) {
            store_binary(key_for(source), large);
            set_age(path_of(key_for(source)), --hours);
        }
        CHECK(load_binary(key_for("a")));
        store_binary(key_for("d"), large);
        CHECK_FALSE(load_binary(key_for("b")));
        for (const char* source : {"a", "c", "d"}) CHECK(load_binary(key_for(source)));
    }

    TEST_CASE_FIXTURE(temporary_cache, "pruning and clearing touch only the library's files") {
        store_binary(key, binary);
        store_binary(key_for("damaged"), binary);
        write_file(path_of(key_for("damaged")), "x");
        const fs::path abandoned = folder / temporary_name(entry_name(key));
        const fs::path in_progress = folder / temporary_name(entry_name(key));
        for (const fs::path& path :
             {abandoned, in_progress, folder / "notes.kernel", folder / (entry_name(key) + "~")}) {
            write_file(path, "x");
        }
        set_age(abandoned, 1);
        fs::create_directory(path_of(key_for("folder")));
        fs::create_symlink(folder / "notes.kernel", path_of(key_for("link")));

        CHECK(prune(cache_directory(folder), INT64_MAX).files == 2);
        CHECK(fs::exists(in_progress));
        CHECK(load_binary(key) == binary);
        CHECK(clear(cache_directory(folder)).files == 2);
        CHECK(file_count(folder) == 4);
    }

    TEST_CASE_FIXTURE(temporary_cache, "failed source is saved, with or without a cache") {
        const fs::path cached = save_failed_source("kernel oops");
        CHECK(cached.parent_path() == folder);
        CHECK(read_file(cached) == "kernel oops");

        lazy::set_cache_dir("");
        const fs::path elsewhere = save_failed_source("kernel oops");
        CHECK(read_file(elsewhere) == "kernel oops");
        fs::remove(elsewhere);
    }

    TEST_CASE("sizes are read with their units") {
        CHECK(parse_byte_count("4096") == 4096);
        CHECK(parse_byte_count("500M") == 524'288'000);
        CHECK(parse_byte_count("2 GiB") == 2'147'483'648);
        for (const char* text : {"", "-1", "1.5G", "M", "5X", "9999999999T"}) CHECK_FALSE(parse_byte_count(text));
    }
}
