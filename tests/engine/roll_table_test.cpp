// The phases that NVIDIA's rolled kernel waits for, which no other device needs.
#include "lib/runtime/roll_table.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <random>

#include "tests/support/harness.hpp"

using namespace lazy::detail;

namespace {

std::array<long, 3> kernel_names;
program* kernel_named(int number) { return reinterpret_cast<program*>(&kernel_names.at(number)); }

const std::array nvidia_roll{rolled_program{
    nullptr, {kernel_named(0), kernel_named(1)}, {.gpu_schedule = true, .is_cpu = false, .is_nvidia = true}}};

/// A command that reads one buffer and writes another, and whose argument is its position.
void add_copy(command_list& list, int kernel, std::uint32_t from, std::uint32_t to, std::int64_t groups) {
    const auto position = static_cast<std::uint32_t>(list.commands.size());
    list.commands.push_back(
        {kernel_named(kernel), groups, true, 0b10, list.buffers.size(), 2, list.arguments.size(), sizeof position});
    list.buffers.insert(list.buffers.end(), {from, to});
    list.distinct_buffers = std::max<std::size_t>(list.distinct_buffers, std::max(from, to) + 1);
    for (const std::byte each : std::as_bytes(std::span(&position, 1))) list.arguments.push_back(each);
}

template <class T>
T read_at(const roll_table& table, std::size_t place) {
    T found;
    std::memcpy(&found, &table.bytes.at(place), sizeof found);
    return found;
}

std::vector<rolled_command> commands_of(const roll_table& table, const scheduled_launch& launch) {
    std::vector<rolled_command> commands;
    for (std::size_t i = 0; i < launch.count; ++i)
        commands.push_back(read_at<rolled_command>(table, launch.arguments.commands + i * sizeof(rolled_command)));
    return commands;
}

/// `first` is the position of its first command in the list.
void check_launch(const command_list& list, std::size_t first, const roll_table& table,
                  const scheduled_launch& launch) {
    REQUIRE(launch.buffers.size() <= rolled_buffers);
    const std::vector<rolled_command> commands = commands_of(table, launch);
    for (std::size_t i = 0; i < commands.size(); ++i) {
        const held_command& held = list.commands[first + i];
        const auto own = list.buffers_of(held);
        REQUIRE(nvidia_roll[0].bodies.at(commands[i].body) == held.kernel);
        REQUIRE(read_at<std::uint32_t>(table, commands[i].place) == first + i);
        for (const std::size_t k : {0, 1})
            REQUIRE(launch.buffers.at(read_at<std::uint8_t>(table, commands[i].place + 4 + k)) == own[k]);
        REQUIRE(commands[i].awaited <= commands[i].first_ticket);
        for (std::size_t j = 0; j < i; ++j) {
            const auto earlier = list.buffers_of(list.commands[first + j]);
            if (earlier[1] == own[0] || earlier[1] == own[1] || earlier[0] == own[1])
                REQUIRE(commands[i].awaited >= commands[j].first_ticket + commands[j].groups);
        }
    }
}

}  // namespace

TEST_SUITE("roll table") {
    TEST_CASE("each command keeps its arguments and buffers, and waits for all that it conflicts with") {
        for (unsigned seed = 0; seed < 20; ++seed) {
            std::mt19937 random(seed);
            const std::uint32_t buffers = seed % 2 == 0 ? 12 : 300;
            command_list list;
            for (int i = 0; i < 400; ++i) {
                const int kernel = random() % 150 == 0 ? 2 : static_cast<int>(random() % 2);
                add_copy(list, kernel, random() % buffers, random() % buffers, 1 + static_cast<int>(random() % 40));
            }
            const roll_table table = make_roll_table(list, 5, nvidia_roll);
            CHECK(table.launches.size() < 30);
            std::size_t first = 5;
            for (const scheduled_launch& launch : table.launches) {
                if (launch.roll != nullptr) check_launch(list, first, table, launch);
                first += launch.count;
            }
            CHECK(first == list.commands.size());
        }
    }

    TEST_CASE("commands that only read the same buffer run side by side") {
        command_list list;
        for (const std::uint32_t to : {1, 2, 3}) add_copy(list, 0, 0, to, 10);
        add_copy(list, 1, 3, 4, 10);
        const roll_table table = make_roll_table(list, 0, nvidia_roll);
        std::vector<std::uint32_t> awaited;
        for (const rolled_command& each : commands_of(table, table.launches.at(0))) awaited.push_back(each.awaited);
        CHECK((awaited == std::vector<std::uint32_t>{0, 0, 0, 30}));
        CHECK(table.launches[0].groups >= 30);
    }
}
