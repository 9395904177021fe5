#include "lib/runtime/roll_table.hpp"

#include <algorithm>
#include <cstring>

#include "lib/core/roll_tuning.hpp"

namespace lazy::detail {
namespace {

/// The number of a command's body, or -1 if the rolled kernel cannot run it.
int body_in(const rolled_program& roll, const held_command& command) {
    if (command.kernel == nullptr) return filling_body;
    const auto found = std::ranges::find(roll.bodies, command.kernel);
    return command.is_short && found != roll.bodies.end() ? static_cast<int>(found - roll.bodies.begin()) : -1;
}

/// Follows the commands of one rolled launch. A phase is a run of them in which none writes a buffer that another uses.
class phase_counter {
public:
    /// Takes the next command, and gives the tickets of the phases before its own.
    std::uint32_t add(const held_command& command, std::span<const std::uint8_t> picks) {
        const auto is_written = [&](std::size_t i) { return (command.written >> i & 1) != 0; };
        bool depends = phases == 0;
        for (std::size_t i = 0; i < picks.size(); ++i)
            depends = depends || (is_written(i) ? last_use_ : last_write_)[picks[i]] == phases;
        if (depends) {
            ++phases;
            start_ = tickets;
        }
        for (std::size_t i = 0; i < picks.size(); ++i) {
            last_use_[picks[i]] = phases;
            if (is_written(i)) last_write_[picks[i]] = phases;
        }
        tickets += static_cast<std::uint32_t>(command.groups);
        widest = std::max(widest, tickets - start_);
        return start_;
    }

    std::uint32_t phases = 0;
    std::uint32_t tickets = 0;
    /// The most tickets in one phase.
    std::uint32_t widest = 0;

private:
    std::uint32_t start_ = 0;
    /// For each buffer, a phase, counted from 1.
    std::uint32_t last_use_[rolled_buffers] = {};
    std::uint32_t last_write_[rolled_buffers] = {};
};

/// Only NVIDIA's rolled kernel has a barrier across groups.
std::int64_t groups_for(const phase_counter& counted, const device_traits& device) {
    if (!device.is_nvidia || !device.gpu_schedule || counted.tickets <= roll_tuning.turns_per_barrier * counted.phases)
        return 1;
    // The groups of the next phase find their commands while this one runs.
    return std::min<std::int64_t>(
        {counted.tickets, 2 * std::int64_t{counted.widest}, roll_tuning.most_groups_side_by_side});
}

class table_writer {
public:
    table_writer(const command_list& list, std::span<const rolled_program> rolls)
        : list_(list), rolls_(rolls), picks_(list.distinct_buffers, unpicked) {}

    roll_table write(std::span<const held_command> left) && {
        while (!left.empty()) {
            scheduled_launch next = longest_run(left);
            if (next.roll != nullptr) fill(next, left);
            left = left.subspan(next.count);
            table_.launches.push_back(std::move(next));
        }
        return std::move(table_);
    }

private:
    static constexpr std::uint8_t unpicked = 0xff;

    scheduled_launch longest_run(std::span<const held_command> left) const {
        scheduled_launch best;
        for (const rolled_program& roll : rolls_) {
            const auto is_foreign = [&](const held_command& each) { return body_in(roll, each) < 0; };
            const auto count = static_cast<std::size_t>(std::ranges::find_if(left, is_foreign) - left.begin());
            if (count > best.count) best = {count, &roll};
        }
        return best;
    }

    /// Gives the place of so many new zeros.
    std::uint32_t reserve(std::size_t bytes, std::size_t alignment) {
        const std::size_t place = (table_.bytes.size() + alignment - 1) / alignment * alignment;
        table_.bytes.resize(place + bytes);
        return static_cast<std::uint32_t>(place);
    }

    bool has_room(const scheduled_launch& launch, const held_command& command) const {
        const auto is_new = [&](std::uint32_t buffer) { return picks_[buffer] == unpicked; };
        return launch.buffers.size() + std::ranges::count_if(list_.buffers_of(command), is_new) <= rolled_buffers;
    }

    rolled_command add(scheduled_launch& launch, const held_command& command, phase_counter& counted) {
        const std::uint32_t place = reserve(command.bytes + command.buffers, sizeof(std::int64_t));
        std::ranges::copy(list_.arguments_of(command), &table_.bytes[place]);
        const std::span picks(reinterpret_cast<std::uint8_t*>(&table_.bytes[place + command.bytes]), command.buffers);
        std::ranges::transform(list_.buffers_of(command), picks.begin(), [&](std::uint32_t buffer) {
            if (picks_[buffer] != unpicked) return picks_[buffer];
            launch.buffers.push_back(buffer);
            return picks_[buffer] = static_cast<std::uint8_t>(launch.buffers.size() - 1);
        });
        const std::uint32_t first_ticket = counted.tickets;
        return {static_cast<std::uint16_t>(body_in(*launch.roll, command)), static_cast<std::uint16_t>(command.groups),
                first_ticket, counted.add(command, picks), place};
    }

    /// The launch ends early if its commands need too many buffers.
    void fill(scheduled_launch& launch, std::span<const held_command> left) {
        phase_counter counted;
        std::vector<rolled_command> commands;
        commands.reserve(launch.count);
        for (const held_command& each : left.first(launch.count)) {
            if (!has_room(launch, each)) break;
            commands.push_back(add(launch, each, counted));
        }
        for (const std::uint32_t buffer : launch.buffers) picks_[buffer] = unpicked;
        launch.count = commands.size();
        launch.groups = groups_for(counted, launch.roll->traits);
        const std::span bytes = std::as_bytes(std::span(commands));
        launch.arguments = {reserve(bytes.size(), sizeof(rolled_command)), static_cast<std::uint32_t>(launch.count),
                            counted.tickets, 0};
        std::ranges::copy(bytes, &table_.bytes[launch.arguments.commands]);
        if (launch.groups > 1) launch.arguments.counters = reserve(2 * counter_line_bytes, counter_line_bytes);
    }

    const command_list& list_;
    std::span<const rolled_program> rolls_;
    /// For each buffer of the list, its position among the parameters of the launch that is being filled.
    std::vector<std::uint8_t> picks_;
    roll_table table_;
};

}  // namespace

roll_table make_roll_table(const command_list& list, std::size_t first, std::span<const rolled_program> rolls) {
    return table_writer(list, rolls).write(std::span(list.commands).subspan(first));
}

}  // namespace lazy::detail
