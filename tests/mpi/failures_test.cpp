#include <functional>
#include <map>
#include <numeric>
#include <string>

#include "tests/mpi/splits.hpp"

namespace lazy::test {
namespace {

using mpi::world;
using sharded = mpi::sharded_array<std::int64_t>;

const std::vector<std::int64_t> values = scrambled<std::int64_t>(24);

const std::map<std::string, std::function<void(const sharded&)>> collectives{
    {"sum", [](const sharded& a) { sum(a); }},
    {"sum within rows", [](const sharded& a) { sum(a, 1); }},
    {"var", [](const sharded& a) { var(a); }},
    {"argmax", [](const sharded& a) { argmax(a); }},
    {"cumsum", [](const sharded& a) { cumsum(a); }},
    {"cumsum within rows", [](const sharded& a) { cumsum(a, 1); }},
    {"inclusive_scan", [](const sharded& a) { inclusive_scan(a, [](auto x, auto y) { return x + y; }); }},
    {"histogram", [](const sharded& a) { histogram(a); }},
    {"gather", [](const sharded& a) { gather(a); }},
    {"allgather", [](const sharded& a) { allgather(a); }},
    {"rebalance", [](const sharded& a) { rebalance(a); }},
    {"with_halo", [](const sharded& a) { with_halo(a, 1); }},
    {"exchange_halo",
     [](const sharded& a) {
         lazy_array<std::int64_t> padded = a.local();
         mpi::exchange_halo(padded, 1, pad_mode::wrap);
     }},
    {"save", [](const sharded& a) { save("unwritten.npy", a); }},
};

/// The same rows, but on one rank through indices that are out of range.
sharded with_bad_index(const sharded& array, int rank) {
    std::vector<std::int64_t> indices(static_cast<std::size_t>(array.local().shape()[0]));
    std::iota(indices.begin(), indices.end(), world().rank() == rank ? 1000 : 0);
    return array.with_local(take(array.local(), from_host(indices), 0));
}

void check_fails_without_memory(int rank, const std::function<void()>& operation) {
    if (world().rank() == rank) set_memory_limit(1);
    CHECK_THROWS_AS(operation(), out_of_memory);
    set_memory_limit(0);
}

}  // namespace

TEST_SUITE("mpi failures") {
    TEST_CASE("a failure on one rank is thrown on all, and the next collective is right") {
        const sharded good = deal(values, {12, 2}, split::even);
        for (const auto& entry : collectives) {
            for (const int rank : {0, world().size() - 1}) {
                INFO(entry.first, " with a failure on rank ", rank);
                CHECK_THROWS_AS(entry.second(with_bad_index(good, rank)), index_error);
                CHECK(values_of(good) == values);
                check_fails_without_memory(rank, [&] { entry.second(good + good); });
                CHECK(sum(good).item() == std::accumulate(values.begin(), values.end(), std::int64_t{0}));
            }
        }
    }

    TEST_CASE("a rank that has no room for what it receives fails them all") {
        const sharded good = deal(values, {12, 2}, split::even);
        const int last = world().size() - 1;
        save("rows.npy", good);
        check_fails_without_memory(last, [&] { allgather(good); });
        check_fails_without_memory(last, [&] { mpi::load("rows.npy"); });
        check_fails_without_memory(last, [&] { mpi::scatter(good.local() + good.local()); });
        CHECK(values_of(mpi::load<std::int64_t>("rows.npy")) == values);
    }

    TEST_CASE("an argument that only one rank gets wrong is thrown on all") {
        const sharded good = deal(values, {12, 2}, split::even);
        const bool errs = world().rank() == world().size() - 1;
        CHECK_THROWS_AS(sum(good, errs ? 5 : 0), shape_error);
        CHECK_THROWS_AS(gather(good, errs ? -1 : 0), value_error);
        CHECK_THROWS_AS(mpi::sharded_array(errs ? ones({}) : ones(2)), shape_error);
        CHECK(values_of(good) == values);
    }
}

}  // namespace lazy::test
