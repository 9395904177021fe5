// Every rank runs every test case. With a fault's name as its argument, the program commits that fault instead.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <csignal>
#include <cstdlib>
#include <string_view>

#include <fmt/format.h>
#include <lazy_array/mpi.hpp>

namespace {

namespace mpi = lazy::mpi;

/// The last rank goes wrong while the others wait for it.
int commit_fault(std::string_view fault) {
    const auto values = mpi::shard(lazy::from_host(std::vector<float>(100, 1)));
    if (mpi::world().rank() == mpi::world().size() - 1) {
        if (fault == "throw") lazy::load("missing.npy");
        if (fault == "fail") return 7;
        if (fault == "return") return 0;
        if (fault == "kill") std::raise(SIGKILL);
        if (fault == "diverge") gather(values);
        if (fault == "memory") lazy::set_memory_limit(1);
    }
    with_halo(values, 1);
    return 0;
}

int print_device() {
    const std::vector<lazy::device> all = lazy::devices();
    fmt::print("rank {} has device {}\n", mpi::world().rank(),
               std::find(all.begin(), all.end(), lazy::current_device()) - all.begin());
    return 0;
}

}  // namespace

int main(int count, char** words) {
    const std::string_view mode = count > 1 ? words[1] : "";
    if (std::getenv("LAZY_ARRAY_TEST_UNCACHED") != nullptr) lazy::set_cache_dir("");
    return mpi::run([&] {
        if (mode == "--fault") return commit_fault(words[2]);
        return mode == "--device" ? print_device() : doctest::Context(count, words).run();
    });
}
