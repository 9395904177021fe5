#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <list>
#include <thread>

#include "lib/cache/maintenance.hpp"
#include "tests/cache/temporary_cache.hpp"

using namespace lazy::detail;
using namespace lazy::test;
namespace fs = std::filesystem;

namespace {

constexpr uid_t service_user = 65534;

std::vector<unsigned char> binary_of(char source) {
    std::vector<unsigned char> bytes(200'000, static_cast<unsigned char>(source));
    return bytes;
}

cache_key key_of(const char& source) { return {{&source, 1}, "", "device"}; }

/// Uses the cache as the runtime does, and gives the number of hits, or -1 after a wrong binary.
int use_cache(std::string_view sources) {
    int hits = 0;
    for (const char& source : sources) {
        const auto binary = load_binary(key_of(source));
        if (binary && *binary != binary_of(source)) return -1;
        if (binary) ++hits;
        if (!binary) store_binary(key_of(source), binary_of(source));
    }
    return hits;
}

void check_one_warning(const process_result& result, std::string_view cause) {
    CAPTURE(result.errors);
    CHECK(result.status == 0);
    CHECK(result.output == "0");
    CHECK(std::count(result.errors.begin(), result.errors.end(), '\n') == 1);
    CHECK(result.errors.find(cause) != std::string::npos);
}

}  // namespace

CHILD_PROGRAM(count_cache_hits) {
    const std::string condition = args.empty() ? "" : args[0];
    // Root ignores permissions.
    if (condition == "unprivileged" && geteuid() == 0 && setuid(service_user) != 0) return 1;
    if (condition == "full") {
        const rlimit small{1000, 1000};
        if (std::signal(SIGXFSZ, SIG_IGN) == SIG_ERR || setrlimit(RLIMIT_FSIZE, &small) != 0) return 1;
    }
    const int hits = use_cache("abcdefgh");
    std::cout << hits;
    return hits < 0 ? 1 : 0;
}

CHILD_PROGRAM(rewrite_entry_for_ever) {
    const char source = 'a';
    const std::vector<unsigned char> binary = binary_of(source);
    for (;;) store_binary(key_of(source), binary);
}

CHILD_PROGRAM(print_cache_dir) {
    std::cout << lazy::cache_dir();
    return 0;
}

TEST_SUITE("cache processes") {
    TEST_CASE_FIXTURE(temporary_cache, "sixteen processes fill one empty cache") {
        std::list<process> processes;
        for (int i = 0; i < 16; ++i) processes.emplace_back(child("count_cache_hits"), for_child());
        for (process& running : processes) {
            const process_result result = running.wait();
            CHECK(result.status == 0);
            CHECK(result.errors.empty());
        }
        CHECK(file_count(folder) == 8);
        CHECK(use_cache("abcdefgh") == 8);
    }

    TEST_CASE_FIXTURE(temporary_cache, "a writer that is killed leaves the entry whole") {
        REQUIRE(use_cache("a") == 0);
        const auto is_partial = [](const cache_file& item) { return item.kind == cache_file_kind::temporary; };
        bool caught_writing = false;
        for (int attempt = 0; attempt < 200 && !caught_writing; ++attempt) {
            process writer(child("rewrite_entry_for_ever"), for_child());
            for (int poll = 0; poll < 5000 && file_count(folder) < 2; ++poll) usleep(200);
            writer.send_signal(SIGKILL);
            CHECK(writer.wait().status == 128 + SIGKILL);
            CHECK(use_cache("a") == 1);
            caught_writing = std::ranges::any_of(cache_directory(folder).files(), is_partial);
        }
        CHECK(caught_writing);
    }

    TEST_CASE_FIXTURE(temporary_cache, "a cache that cannot be used costs one warning") {
        fs::permissions(scratch.path(), fs::perms(0755));
        fs::create_directories(folder);
        SUBCASE("it cannot be made") {
            write_file(folder / "file", "");
            check_one_warning(run(child("count_cache_hits"), {{"LAZY_ARRAY_CACHE_DIR", folder / "file" / "cache"}}),
                              "Not a directory");
        }
        SUBCASE("it is read-only") {
            fs::permissions(folder, fs::perms(0555));
            check_one_warning(run(child("count_cache_hits", {"unprivileged"}), for_child()), "Permission denied");
        }
        SUBCASE("it is full") {
            check_one_warning(run(child("count_cache_hits", {"full"}), for_child()), "File too large");
            CHECK(file_count(folder) == 0);
        }
        SUBCASE("anyone can write to it") {
            use_cache("ab");
            fs::permissions(folder, fs::perms(01777));
            check_one_warning(run(child("count_cache_hits"), for_child()), "other users can write");
            CHECK(file_count(folder) == 2);
        }
    }

    TEST_CASE_FIXTURE(temporary_cache, "ownership decides between users") {
        if (geteuid() != 0) {
            MESSAGE("only root can act as two users");
            return;
        }
        use_cache("abcdefgh");
        SUBCASE("root shares its cache with a service") {
            fs::permissions(scratch.path(), fs::perms(0755));
            fs::permissions(folder.parent_path(), fs::perms(0755));
            const environment settings{{"LAZY_ARRAY_READ_ONLY_CACHE_DIRS", folder}, {"LAZY_ARRAY_CACHE_DIR", folder}};
            check_one_warning(run(child("count_cache_hits", {"unprivileged"}), settings), "Permission denied");
            cache_directory(folder).share();
            const process_result result = run(child("count_cache_hits", {"unprivileged"}), settings);
            CHECK(result.output == "8");
            CHECK(result.errors.empty());
        }
        SUBCASE("another user's directory is refused") {
            REQUIRE(chown(folder.c_str(), service_user, 0) == 0);
            check_one_warning(run(child("count_cache_hits"), for_child()), "belongs to another user");
        }
        SUBCASE("a directory that a group can write is refused") {
            fs::permissions(folder, fs::perms(0770));
            check_one_warning(run(child("count_cache_hits"), for_child()), "its group can write");
        }
        SUBCASE("another user's entry is a miss") {
            REQUIRE(chown(path_of(key_of('a')).c_str(), service_user, 0) == 0);
            CHECK(use_cache("ab") == 1);
        }
    }

    TEST_CASE("the environment chooses the directory") {
        const auto chosen = [](const char* own, const char* xdg, const char* home) {
            const environment settings{{"LAZY_ARRAY_CACHE_DIR", own}, {"XDG_CACHE_HOME", xdg}, {"HOME", home}};
            return run(child("print_cache_dir"), settings).output;
        };
        CHECK(chosen("/a", "/b", "/c") == "/a");
        CHECK(chosen("", "/b", "/c") == "/b/lazy_array");
        CHECK(chosen("", "relative", "/c") == "/c/.cache/lazy_array");
        CHECK(chosen("", "", "").empty());
    }
}
