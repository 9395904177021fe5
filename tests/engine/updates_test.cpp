// When writes run, where they put the next version, and what a failure or a held result does to them.
#include <algorithm>
#include <complex>
#include <numeric>
#include <thread>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

using ints = std::vector<int>;
constexpr std::int64_t mebibyte = 1 << 20;

lazy_array<int> counting(const shape& extents) {
    ints values(extents.elements());
    std::iota(values.begin(), values.end(), 0);
    return from_host(values, extents);
}

/// Leaves room for small arrays only, while it lives.
struct scarce_memory {
    scarce_memory() { set_memory_limit(stats().bytes_in_use + mebibyte); }
    scarce_memory(const scarce_memory&) = delete;
    scarce_memory& operator=(const scarce_memory&) = delete;
    ~scarce_memory() { set_memory_limit(0); }
};

struct cost {
    std::int64_t launches;
    std::int64_t peak_bytes;

    friend bool operator==(const cost&, const cost&) = default;
};

cost cost_of(const std::function<void()>& work) {
    synchronize();
    const stats_change change;
    work();
    synchronize();
    return {change.launches(), change.peak_bytes()};
}

}  // namespace

TEST_SUITE("updates") {
    TEST_CASE("a write waits for a read, a synchronize or the end of a device scope") {
        const std::vector<std::function<void(lazy_array<int>&)>> triggers{
            [](auto& a) { a.item(0); },
            [](auto& a) { eval(a); },
            [](auto& a) { a.strides(); },
            [](auto& /*unused*/) { synchronize(); },
            [](auto& /*unused*/) { const device_scope scope(current_device()); },
        };
        for (const auto& trigger : triggers) {
            auto a = counting(8);
            const stats_change change;
            a(slice(2)) = 9;
            CHECK((change.launches() == 0 && !a.is_evaluated()));
            trigger(a);
            CHECK((change.launches() == 1 && a.is_evaluated()));
            CHECK(a.to_vector() == ints{9, 9, 2, 3, 4, 5, 6, 7});
        }
    }

    TEST_CASE("one pass places each write") {
        const auto placement = [](const auto& write, bool is_held) {
            auto a = counting(1000);
            const auto held = is_held ? a : lazy_array<int>{0};
            write(a);
            return explain(a);
        };
        const auto edge = [](auto& a) { a(slice(10)) = a(slice(10, 20)); };
        const auto shift_little = [](auto& a) { a(slice(1, 11)) = a(slice(10)); };
        const auto shift_most = [](auto& a) { a(slice(1, none)) = a(slice(-1)); };
        CHECK(placement(edge, false).find("in place") != std::string::npos);
        CHECK(placement(shift_little, false).find("staged") != std::string::npos);
        CHECK(placement(shift_most, false).find("swapped") != std::string::npos);
        CHECK(placement(edge, true).find("copied") != std::string::npos);
        CHECK(kernels_in(placement(shift_most, true)) == 1);
    }

    TEST_CASE("swapping two elements costs the same in an array ten times as large") {
        const auto swap_in = [](int count) {
            auto z = counting(count);
            const cost found = cost_of([&] {
                const lazy_array<int> first = z(1);
                const lazy_array<int> second = z(2);
                z(1) = second;
                z(2) = first;
                synchronize();
                CHECK((first.item() == 1 && second.item() == 2));
            });
            CHECK(z(slice(4)).to_vector() == ints{0, 2, 1, 3});
            return found;
        };
        const cost small = swap_in(100000);
        CHECK(swap_in(1000000) == small);
        CHECK(small.peak_bytes < 100);
    }

    TEST_CASE("filling a table through a named row costs the same in a table ten times as large") {
        const auto fill = [](int rows) {
            auto table = copy(zeros<float>({rows, 500}));
            const cost found = cost_of([&] {
                lazy_array<float> decayed;
                for (int i = 1; i < 40; ++i) {
                    decayed = table(i - 1) * 0.5F;
                    table(i) = decayed + 1;
                    if (i % 3 == 0) eval(table);
                }
            });
            CHECK((table.item(3, 7) == 1.75F && table.item(39, 499) == 2));
            return found;
        };
        const cost small = fill(400);
        CHECK(fill(4000) == small);
        CHECK(small.peak_bytes <= 3 * 500 * 4);
    }

    TEST_CASE("writes run in the order of the program, so arrays that read each other are not copied") {
        constexpr int count = 100000;
        auto diagonal = counting(count);
        auto x = counting(count);
        const cost found = cost_of([&] {
            for (int i = 1; i < 30; ++i) {
                const auto w = diagonal(i - 1) + 1;
                diagonal(i) += w;
                x(i) += w;
            }
            eval(diagonal);
        });
        CHECK(found.peak_bytes < 1000);
        CHECK((diagonal.item(3) == 9 && x.item(3) == 9 && x.item(30) == 30));
    }

    TEST_CASE("an offset that the device holds waits for nothing") {
        auto table = counting({300, 300});
        const auto scores = from_host(std::vector<float>{1, 9, 3});
        const cost found = cost_of([&] {
            auto best = table.view(argmax(scores));
            best(1) = -1;
            table(argmin(scores), slice(2)) += 100;
            table(-1 - argmax(scores), argmax(scores) + 1) = -2;
            CHECK(!table.is_evaluated());
        });
        CHECK(found.peak_bytes < 10000);
        CHECK(table(slice(2), slice(3)).to_vector() == ints{100, 101, 2, 300, -1, 302});
        CHECK(table.item(298, 2) == -2);
    }

    TEST_CASE("a write that runs out of memory is applied once, or not at all") {
        const auto fresh = [] { return copy(ones<float>(mebibyte)); };
        auto a = fresh();
        const auto reader = a * 2;
        {
            const scarce_memory scarce;
            a(slice(1, none)) += 10;
            CHECK_THROWS_AS(eval(a), out_of_memory);
            CHECK_THROWS_AS(synchronize(), out_of_memory);
        }
        CHECK((a(slice(2)).to_vector() == std::vector<float>{1, 11} && reader.item(1) == 2));

        auto b = fresh();
        const auto held = b;
        {
            const scarce_memory scarce;
            CHECK_THROWS_AS(copyto(b, b + 1), out_of_memory);
        }
        CHECK(b.item(5) == 1);

        int made = 0;
        {
            const scarce_memory scarce;
            const auto write_many = [&] {
                for (; made < 100; ++made) b(0) += 1;
            };
            CHECK_THROWS_AS(write_many(), out_of_memory);
        }
        CHECK((made > 0 && b.item(0) == 1 + made && held.item(0) == 1));
    }

    TEST_CASE("a bad index in a write raises once, and leaves the array as it was") {
        const auto table = counting(6);
        const lazy_array<int> bad{0, 1, 2, 3, 4, 9};
        const auto spoilt = copy(table(bad));
        const std::vector<std::function<void(lazy_array<int>&)>> writes{
            [&](auto& a) { a(bad) = 7; },
            [&](auto& a) { a(bad) += 7; },
            [&](auto& a) { a(max(bad)) = 7; },
            [&](auto& a) { a(slice(2)) = table(bad(slice(4, none))); },
            [&](auto& a) { a(slice(1, none)) = table(bad(slice(1, none))); },
            [&](auto& a) { a += table(bad); },
            [&](auto& a) { a.fill(sum(table(bad))); },
            [&](auto& a) { a(table(bad) > 2) = 7; },
            [&](auto& a) { a(slice(2)) = spoilt(slice(2)); },
            [&](auto& a) { a -= spoilt; },
            [&](auto& a) {
                a(ints{0, 1}) = spoilt(slice(2));
            },
            [&](auto& a) { copyto(a, table(bad)); },
            [&](auto& a) { add_at(a, bad, 1); },
            [&](auto& a) { put(a, bad, 1); },
        };
        for (std::size_t i = 0; i < 2 * writes.size(); ++i) {
            CAPTURE(i);
            auto a = counting(6);
            const auto held = i % 2 == 0 ? a : table;
            writes[i / 2](a);
            a(1) = -1;
            CHECK_THROWS_WITH_AS(a.to_vector(), doctest::Contains("index 9"), index_error);
            CHECK(a.to_vector() == ints{0, -1, 2, 3, 4, 5});
            CHECK(held.to_vector() == ints{0, 1, 2, 3, 4, 5});
        }
        CHECK_THROWS_AS(spoilt.to_vector(), index_error);
    }

    TEST_CASE("a bad index spoils a join, and writes do not mend a spoilt array") {
        const auto table = counting(6);
        std::vector<lazy_array<int>> pieces(12, table(slice(1)));
        pieces[5] = table(ints{9});
        auto joined = concatenate(pieces);
        joined(0) = 1;
        CHECK_THROWS_AS(joined.to_vector(), index_error);
        CHECK_THROWS_AS(joined.to_vector(), index_error);
    }

    TEST_CASE("kept small results do not keep their large inputs") {
        const std::vector<float> block(mebibyte, 1);
        auto u = from_host(block);
        auto evolving = from_host(block);
        const std::vector<std::function<lazy_array<float>(float)>> makers{
            [&](float i) { return mean(from_host(block)) * i; },
            [&](float i) { return from_host(block)(7) * i; },
            [&](float i) {
                u(0) = i;
                return lazy_array<float>(u(0));
            },
            [&](float i) {
                evolving = evolving * 0 + i;
                return max(evolving);
            },
        };
        for (const auto& make : makers) {
            const stats_change change;
            std::vector<lazy_array<float>> results;
            results.reserve(100);
            for (int i = 0; i < 100; ++i) results.push_back(make(static_cast<float>(i)));
            for (int i = 0; i < 100; ++i) CHECK(results[i].item() == static_cast<float>(i));
            CHECK(change.peak_bytes() <= 144 * mebibyte);
        }
    }

    TEST_CASE("our writes to borrowed memory change no earlier expression") {
        std::vector<float> memory{1, 2, 6};
        auto a = borrow(memory);
        const auto average = mean(a);
        const auto doubled = a * 2;
        lazy_array<float> tail = a(slice(1, none));
        a -= average;
        tail += 1;
        synchronize();
        CHECK(memory == std::vector<float>{-2, -1, 3});
        CHECK((average.item() == 3 && doubled.to_vector() == std::vector<float>{2, 4, 12}));
        CHECK(tail.to_vector() == std::vector<float>{3, 7});
        CHECK_THROWS_AS(a(full({}, 3)) = 0, index_error);
        memory[0] = 5;
        CHECK((a + 0).to_vector() == std::vector<float>{5, -1, 3});
    }

    TEST_CASE("a part of a borrowed temporary takes its place, and writes from borrowed memory do not outlive it") {
        ints pitched{1, 2, 0, 3, 4, 0};
        auto image = borrow(pitched, {2, 3})(slice(), slice(2));
        image(1) += 10;
        synchronize();
        CHECK(pitched == ints{1, 2, 0, 13, 14, 0});

        auto a = counting(4);
        {
            ints brief{7, 8, 9, 10};
            a(slice(2)) = borrow(brief)(slice(2));
            a += borrow(brief);
            std::ranges::fill(brief, 0);
        }
        CHECK(a.to_vector() == ints{14, 16, 11, 13});
    }

    TEST_CASE("stacking a long history takes a handful of kernels") {
        auto x = copy(ones<float>(100));
        std::vector<lazy_array<float>> states;
        const stats_change change;
        for (int round = 0; round < 500; ++round) states.push_back(x = x * 0.5F + 1);
        const std::vector<float> found = stack(states)(slice(), 0).to_vector();
        CHECK(change.kernels() <= 16);
        float expected = 1;
        for (const float each : found) CHECK(each == (expected = expected * 0.5F + 1));
    }

    TEST_CASE("keeping the better of two states repeats its kernels") {
        auto x = zeros<int>({8, 2});
        auto best = full(8, 1000);
        std::optional<stats_change> change;
        for (int round = 0; round < 40; ++round) {
            if (round == 14) change.emplace();
            const auto trial = x + from_host(ints(16, round % 3 == 0 ? -1 : 1), {8, 2});
            const auto score = sum(abs(trial - 20), {.axis = 1}).astype<int>();
            const auto better = score < best;
            x(better) = trial(better);
            best(better) = score(better);
        }
        CHECK(change->kernels() <= 1);
        CHECK((x.to_vector() == ints(16, 20) && best.to_vector() == ints(8, 0)));
    }

    TEST_CASE("complex parts are written in place, swapped and read back") {
        using number = std::complex<float>;
        std::vector<number> expected(1000, number(1, 2));
        auto z = from_host(expected);
        const cost found = cost_of([&] {
            for (int i = 1; i < 12; ++i) {
                const lazy_array<number> before = z(i - 1);
                z(i) = before * number(0, 1);
                expected[i] = expected[i - 1] * number(0, 1);
                if (i % 4 == 0) CHECK((z.item(i) == expected[i] && before.item() == expected[i - 1]));
            }
        });
        CHECK(found.peak_bytes < 1000);
        z(slice(1, none)) = z(slice(-1));
        std::shift_right(expected.begin(), expected.end(), 1);
        CHECK(z.to_vector() == expected);
    }

    TEST_CASE("other threads read an array whose writes are still queued") {
        auto a = counting(1000);
        for (int i = 0; i < 6; ++i) a(i) += a(i + 1);
        std::vector<ints> seen(3);
        {
            std::vector<std::jthread> threads;
            threads.reserve(seen.size());
            for (ints& each : seen) threads.emplace_back([&] { each = std::as_const(a)(slice(7)).to_vector(); });
        }
        for (const ints& each : seen) CHECK(each == ints{1, 3, 5, 7, 9, 11, 6});
    }
}
