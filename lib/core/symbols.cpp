#include "lib/core/symbols.hpp"

#include <atomic>
#include <bit>

namespace lazy::detail {
namespace {

bool is_same_number(scalar a, scalar b) {
    const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
    return a.integer() == b.integer() && bits(a.real()) == bits(b.real()) && bits(a.imag()) == bits(b.imag());
}

}  // namespace

thread_local constinit symbol_table* symbol_table::active = nullptr;

void pin(symbol name) noexcept {
    if (symbol_table::active != nullptr) symbol_table::active->pin(name);
}

scalar symbol_table::add(scalar value, formula compute) {
    static constinit std::atomic<symbol> latest{0};
    symbol& name = symbol_access::of(value);
    for (name = 0; name == 0;) name = ++latest;
    positions_.emplace(name, entries_.size());
    entries_.push_back({value, std::move(compute)});
    return value;
}

std::optional<std::size_t> symbol_table::position_of(symbol name) const {
    const auto found = positions_.find(name);
    return found != positions_.end() ? std::optional(found->second) : std::nullopt;
}

void symbol_table::pin(symbol name) noexcept {
    if (const std::optional<std::size_t> position = position_of(name)) entries_[*position].is_pinned = true;
}

// A formula runs only if the pins before it hold, as it would run only behind the function's own tests.
bool symbol_table::complete(small_vector<scalar, 8>& values) const {
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        const entry& each = entries_[i];
        const scalar traced = without_symbol(each.value);
        if (i == values.size()) {
            const std::optional<scalar> computed = each.compute ? each.compute(values) : traced;
            if (!computed) return false;
            values.push_back(*computed);
        }
        if (values[i].id() != traced.id() || (each.is_pinned && !is_same_number(values[i], traced))) return false;
    }
    return true;
}

void symbol_table::append_traced(small_vector<scalar, 8>& values) const {
    for (const entry& each : std::span(entries_).subspan(values.size())) values.push_back(without_symbol(each.value));
}

scalar derive(scalar first, scalar second, const std::function<scalar(scalar, scalar)>& compute) {
    symbol_table* const table = symbol_table::active;
    const auto position_of = [&](scalar number) {
        return table != nullptr ? table->position_of(symbol_of(number)) : std::nullopt;
    };
    const std::optional<std::size_t> left = position_of(first);
    const std::optional<std::size_t> right = position_of(second);
    first = without_symbol(first);
    second = without_symbol(second);
    if (!left && !right) return compute(first, second);
    return table->add(compute(first, second), [=](std::span<const scalar> values) {
        return compute(left ? values[*left] : first, right ? values[*right] : second);
    });
}

}  // namespace lazy::detail
