#include "lib/host/machine.hpp"

#include <algorithm>

namespace lazy::detail::host {
namespace {

/// No op or call has more.
constexpr std::size_t most_operands = 6;

template <class Integer>
void add_multiples(std::int64_t* sums, const std::byte* terms, std::int64_t factor, std::int64_t count) {
    const auto* const typed = reinterpret_cast<const Integer*>(terms);
    if (factor == 1) {
        for (std::int64_t i = 0; i < count; ++i) sums[i] += typed[i];
    } else {
        for (std::int64_t i = 0; i < count; ++i) sums[i] += factor * typed[i];
    }
}

}  // namespace

tile machine::unplaced(std::int64_t count) {
    static constexpr std::array<std::int64_t, 64> origin{};
    return {origin.data(), 0, 0, 1, count};
}

void machine::start(int values, std::size_t scratch_bytes, std::byte* const* buffers, const std::byte* arguments) {
    if (std::ssize(values_) < values) values_.resize(values);
    if (scratch_.size() * sizeof(cache_line) <= scratch_bytes) scratch_.resize(scratch_bytes / sizeof(cache_line) + 1);
    buffers_ = buffers;
    arguments_ = arguments;
    running_ = nullptr;
}

// NOLINTBEGIN(misc-no-recursion): as deep as a user's loops nest
void machine::run(const routine& code, const tile& place) {
    using enum instruction::kind;
    const std::int64_t count = place.elements();
    for (const instruction& each : code) {
        std::byte* const home = register_at(each.home);
        if (each.value >= 0) values_[each.value] = home;
        if (each.what == compute) {
            const void* operands[most_operands];
            for (std::size_t i = 0; i < each.operands.size(); ++i) operands[i] = values_[each.operands[i]];
            each.work->run(count, home, operands);
            continue;
        }
        switch (each.what) {
            case instruction::kind::load: this->load(each, place); break;
            case instruction::kind::store: this->store(each, place); break;
            case argument: fill(each.size, home, arguments_ + each.first.offset, count); break;
            case literal: fill(each.size, home, &each.bits, count); break;
            case pointer: values_[each.value] = buffers_[each.buffer]; break;
            case pick: copy_dense(each.size, home, values_[each.operands[0]], count); break;
            case quotient: divide(each, place); break;
            case checked: check(each, count); break;
            case instruction::kind::loop: run_loop(*each.body, place); break;
            default: find_positions(each.place, place); keep_positions(each, count);
        }
    }
}

void machine::run_loop(const user_loop& body, const tile& place) {
    const std::int64_t count = place.elements();
    for (const user_loop::part& each : body.parts) {
        copy_dense(each.size, register_at(each.home), values_[each.initial], count);
        values_[each.state] = register_at(each.home);
    }
    for (const auto& [value, part] : body.carried) values_[value] = register_at(body.parts[part].home);
    std::byte* const running = register_at(body.running_home);
    const std::byte* const outer = std::exchange(running_, running);
    outer != nullptr ? copy_dense(1, running, outer, count) : void(std::fill_n(running, count, std::byte{1}));
    for (std::int64_t round = 0;; ++round) {
        for (const user_loop::part& counter : body.counters) {
            fill(counter.size, register_at(counter.home), &round, count);
            values_[counter.state] = register_at(counter.home);
        }
        run(body.test, place);
        const std::byte* const holds = values_[body.condition];
        std::byte any{};
        for (std::int64_t i = 0; i < count; ++i) any |= running[i] &= holds[i];
        if (any == std::byte{}) break;
        run(body.step, place);
        for (const user_loop::part& each : body.parts) {
            const void* const operands[] = {running, values_[each.next], register_at(each.home)};
            each.select->run(count, register_at(each.next_home), operands);
        }
        for (const user_loop::part& each : body.parts)
            copy_dense(each.size, register_at(each.home), register_at(each.next_home), count);
    }
    running_ = outer;
}
// NOLINTEND(misc-no-recursion)

void machine::call(const function& called, std::int64_t count, const std::byte* const* arguments,
                   std::byte* const* results) {
    if (called.as_loop != nullptr) {
        const void* const operands[] = {arguments[0], arguments[1]};
        return called.as_loop->run(count, results[0], operands);
    }
    for (const auto& [value, position] : called.parameters) values_[value] = arguments[position];
    run(called.code, unplaced(count));
    for (std::size_t i = 0; i < called.results.size(); ++i)
        copy_dense(called.sizes[i], results[i], values_[called.results[i]], count);
}

void machine::call_at(const function& called, std::int64_t first, std::int64_t count,
                      const std::byte* const* arguments) {
    for (const auto& [value, position] : called.parameters) values_[value] = arguments[position];
    run(called.code, {&first, 1, 0, 1, count});
}

std::int64_t machine::first_position(const address& place, const tile& corner) const {
    std::int64_t position = number(place.offset);
    for (std::size_t loop = 0; loop + 1 < place.strides.size(); ++loop)
        position += place.strides[loop] * corner.origin[loop];
    for (const address::computed_term& part : place.uniform_terms)
        position += part.factor * integer_argument::read_integer(values_[part.value], part.size);
    return position;
}

void machine::find_positions(const address& place, const tile& corner) {
    const std::int64_t first = first_position(place, corner);
    const std::int64_t step = place.strides[corner.column_loop];
    const std::int64_t columns = corner.columns;
    for (std::int64_t row = 0; row < corner.rows; ++row) {
        std::int64_t* const line = positions_.data() + row * columns;
        std::int64_t position = first + row * place.strides[corner.row_loop];
        for (std::int64_t column = 0; column < columns; ++column, position += step) line[column] = position;
    }
    for (const address::computed_term& part : place.varying_terms) {
        const auto add = part.size == sizeof(std::int64_t) ? add_multiples<std::int64_t> : add_multiples<std::int32_t>;
        add(positions_.data(), values_[part.value], part.factor, corner.elements());
    }
}

void machine::keep_positions(const instruction& each, std::int64_t count) {
    const void* const positions = positions_.data();
    const loop& conversion = each.work != nullptr                ? *each.work
                             : each.size == sizeof(std::int64_t) ? loop_for(op::positive, type_id::int64)
                                                                 : loop_for(type_id::int64, type_id::int32);
    conversion.run(count, register_at(each.home), &positions);
}

void machine::load(const instruction& each, const tile& place) {
    const std::byte* const memory = buffers_[each.buffer];
    std::byte* const home = register_at(each.home);
    const bool is_clamped = each.first.size != 0;
    const std::int64_t low = is_clamped ? number(each.first) : 0;
    const std::int64_t high = is_clamped ? number(each.second) : 0;
    if (each.place.varying_terms.empty()) {
        const std::int64_t first = first_position(each.place, place);
        const std::int64_t down = place.rows > 1 ? each.place.strides[place.row_loop] : place.columns;
        const std::int64_t across = place.columns > 1 ? each.place.strides[place.column_loop] : 1;
        const auto is_inside = [&] {
            const std::int64_t tall = down * (place.rows - 1);
            const std::int64_t wide = across * (place.columns - 1);
            return first + std::min<std::int64_t>(tall, 0) + std::min<std::int64_t>(wide, 0) >= low &&
                   first + std::max<std::int64_t>(tall, 0) + std::max<std::int64_t>(wide, 0) <= high;
        };
        if (!is_clamped || is_inside()) {
            const std::byte* const start = memory + first * static_cast<std::int64_t>(each.size);
            if (across == 1 && down == place.columns && !each.option) return void(values_[each.value] = start);
            return copy_tile(each.size, {home, place.columns, 1}, {start, down, across}, place.rows, place.columns);
        }
    }
    find_positions(each.place, place);
    const std::int64_t count = place.elements();
    for (std::int64_t i = 0; is_clamped && i < count; ++i) positions_[i] = std::clamp(positions_[i], low, high);
    gather(each.size, home, memory, positions_.data(), count);
}

void machine::store(const instruction& each, const tile& place) {
    const std::byte* const elements = values_[each.operands[0]];
    if (!each.place.varying_terms.empty()) {
        find_positions(each.place, place);
        return scatter(each.size, buffers_[each.buffer], positions_.data(), elements, place.elements());
    }
    std::byte* const start =
        buffers_[each.buffer] + first_position(each.place, place) * static_cast<std::int64_t>(each.size);
    const std::int64_t down = place.rows > 1 ? each.place.strides[place.row_loop] : place.columns;
    const std::int64_t across = place.columns > 1 ? each.place.strides[place.column_loop] : 1;
    if (across == 1 && down == place.columns) return copy_dense(each.size, start, elements, place.elements());
    copy_tile(each.size, {start, down, across}, {elements, place.columns, 1}, place.rows, place.columns);
}

void machine::divide(const instruction& each, const tile& place) {
    find_positions(each.place, place);
    const std::span numbers(positions_.data(), static_cast<std::size_t>(place.elements()));
    if (each.option) {
        for (std::int64_t& number : numbers) number = std::max<std::int64_t>(number, 0);
    }
    if (each.second.size == 0) {
        const std::int64_t divisor = number(each.first);
        for (std::int64_t& number : numbers) number /= divisor;
    } else {
        const std::uint64_t multiplier = static_cast<std::uint32_t>(number(each.first));
        const std::int64_t shift = number(each.second);
        for (std::int64_t& number : numbers)
            number = static_cast<std::int64_t>(static_cast<std::uint32_t>(number) * multiplier >> shift);
    }
    keep_positions(each, place.elements());
}

void machine::check(const instruction& each, std::int64_t count) {
    // The bound has the type of the indices.
    const std::int64_t extent = number(each.first);
    widen(each.first.size, positions_.data(), values_[each.operands[0]], count);
    for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t given = positions_[i];
        if (static_cast<std::uint64_t>(given) < static_cast<std::uint64_t>(extent)) continue;
        const std::int64_t wrapped = each.option && given < 0 ? given + extent : given;
        positions_[i] = std::clamp<std::int64_t>(wrapped, 0, extent - 1);
        if (!each.option || positions_[i] == wrapped || (running_ != nullptr && running_[i] == std::byte{})) continue;
        const std::int64_t fault[] = {extent, given};
        std::memcpy(buffers_[each.buffer], fault, sizeof fault);
    }
    keep_positions(each, count);
}

}  // namespace lazy::detail::host
