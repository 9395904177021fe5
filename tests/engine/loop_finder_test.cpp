#include "lib/exec/loop_finder.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "tests/support/harness.hpp"

namespace {

/// Feeds a finder kernels that are named by letters, and collects the loops that it gives.
class stream {
public:
    stream& repeat(int rounds, std::string_view round, bool rounds_join = true) {
        for (int k = 0; k < rounds; ++k) {
            if (!rounds_join) finder_.note_use();
            for (std::size_t i = 0; i < round.size(); ++i) launch(round[i], i > 0 || rounds_join);
        }
        return *this;
    }

    std::vector<std::string> loops;

private:
    void launch(char name, bool joins) {
        std::string found;
        for (const auto* each : finder_.note(reinterpret_cast<const lazy::detail::program*>(&kernels_.at(name)), joins))
            found += static_cast<char>(reinterpret_cast<const long*>(each) - kernels_.data());
        std::ranges::sort(found);
        if (!found.empty()) loops.push_back(found);
    }

    std::array<long, 128> kernels_{};
    lazy::detail::loop_finder finder_;
};

using names = std::vector<std::string>;

}  // namespace

TEST_SUITE("loop finder") {
    TEST_CASE("the loops found do not depend on the number of rounds, and leave out what came before") {
        for (const int rounds : {70, 1000, 20000})
            CHECK((stream().repeat(1, "xyz").repeat(rounds, "abb").repeat(rounds, "c").loops == names{"ab", "c"}));
    }

    TEST_CASE("few rounds, launches with waits between them and many different kernels are no loop") {
        CHECK(stream().repeat(20, "abc").loops.empty());
        CHECK(stream().repeat(1000, "a", false).loops.empty());
        CHECK(stream().repeat(100, "abcdefghijklmnopq").loops.empty());
    }

    TEST_CASE("short runs between waits add up to a loop, though later") {
        CHECK(stream().repeat(100, "abc", false).loops.empty());
        CHECK(stream().repeat(200, "abc", false).loops == names{"abc"});
    }

    TEST_CASE("a kernel that comes only now and then joins its loop") {
        std::string round(101, 'a');
        round.back() = 'b';
        CHECK((stream().repeat(10, round).loops == names{"a", "ab"}));
    }

    TEST_CASE("loops that take turns stay apart, unless they mix closely") {
        stream launches;
        for (int turn = 0; turn < 50; ++turn) launches.repeat(150, "ab").repeat(99, "c");
        CHECK((launches.loops == names{"ab", "c"}));
        CHECK((launches.repeat(100, "abc").loops == names{"ab", "c", "abc"}));
    }

    TEST_CASE("a kernel that two loops share does not hide that they mix") {
        stream launches;
        launches.repeat(200, "ab").repeat(300, "x").repeat(200, "bc").repeat(300, "x");
        CHECK(launches.repeat(100, "abcb").loops.back() == "abc");
    }
}
