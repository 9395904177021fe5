#include "lib/exec/index_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <lazy_array/error.hpp>

#include "lib/core/numpy_class.hpp"
#include "lib/exec/value_faults.hpp"
#include "lib/runtime/residence.hpp"

namespace lazy::detail {

std::shared_ptr<storage> index_checks::verdict::unread_report() {
    const std::lock_guard lock(mutex);
    return report;
}

// A signal handler that runs during a wait may ask too, and settle it first.
void index_checks::verdict::settle(const fault& read) {
    const std::lock_guard lock(mutex);
    if (!std::exchange(report, nullptr)) return;
    found = read;
    current = found[0] != 0 ? bad : good;
}

void index_checks::verdict::wait() {
    const std::shared_ptr<storage> unread = unread_report();
    if (!unread) return;
    fault read{};
    unread->owner->read(*unread, 0, std::as_writable_bytes(std::span(read)));
    settle(read);
}

void index_checks::verdict::raise() {
    const auto [extent, index] = found;
    if (extent == value_fault_extent && index >= first_value_fault &&
        index < first_value_fault + std::ssize(value_fault_messages)) {
        const std::string message(value_fault_messages[index - first_value_fault]);
        const auto kind = static_cast<value_fault>(index - first_value_fault);
        if (kind == value_fault::empty_axis) throw index_error(message);
        if (kind != value_fault::position) throw value_error(message);
        throw also<index_error>(numpy_class::value, message);
    }
    throw index_error(
        fmt::format("index {}, in an index array that this result depends on, is out of range for an axis of extent {}",
                    index, extent));
}

bool index_checks::entry::still_matters() const { return of->current != verdict::good && !(is_notice() && *is_raised); }

std::shared_ptr<storage> index_checks::make_report(queue& target) {
    std::shared_ptr<storage> report = target.pool().allocate_at_once(sizeof(fault));
    // So that clearing it is queued, and waits for nothing.
    buffer_to_write(*report);
    target.clear(*report, report->bytes);
    return report;
}

index_checks::pointer index_checks::of_report(std::shared_ptr<storage> report) {
    auto pending = std::make_shared<verdict>();
    pending->report = std::move(report);
    return share({{std::move(pending)}});
}

index_checks::pointer index_checks::of_fault(const fault& found) {
    if (found[0] == 0) return nullptr;
    auto failed = std::make_shared<verdict>();
    failed->found = found;
    failed->current = verdict::bad;
    return share({{std::move(failed)}});
}

index_checks::pointer index_checks::share(std::vector<entry> entries) {
    // One failure of each sort says all that more would.
    bool has_failure[2] = {};
    std::erase_if(entries, [&](const entry& each) {
        if (!each.still_matters()) return true;
        return each.of->current != verdict::unknown && std::exchange(has_failure[each.is_notice() ? 1 : 0], true);
    });
    if (entries.empty()) return nullptr;
    auto checks = std::make_shared<index_checks>();
    checks->entries_ = std::move(entries);
    return checks;
}

index_checks::pointer index_checks::join(const pointer& a, const pointer& b) {
    if (!a || !b || a == b) return a ? a : b;
    // In a loop, one list mostly continues the other.
    const auto is_same = [](const entry& x, const entry& y) { return x.of == y.of && x.is_raised == y.is_raised; };
    const auto [rest_of_a, rest_of_b] = std::ranges::mismatch(a->entries_, b->entries_, is_same);
    const pointer& longer = rest_of_b == b->entries_.end() ? a : b;
    if ((rest_of_a == a->entries_.end() || longer == a) &&
        std::ranges::all_of(longer->entries_, [](const entry& each) { return each.of->current == verdict::unknown; }))
        return longer;
    std::vector<entry> both = a->entries_;
    for (std::size_t i = 0; i < b->entries_.size(); ++i) {
        const entry& each = b->entries_[i];
        // A verdict that spoils the array makes a notice of it needless.
        const auto covers = [&](const entry& known) {
            return known.of == each.of && (!known.is_notice() || known.is_raised == each.is_raised);
        };
        if (i < both.size() && covers(both[i])) continue;
        if (std::ranges::none_of(both, covers)) both.push_back(each);
    }
    return share(std::move(both));
}

index_checks::pointer index_checks::as_notices(const pointer& checks) {
    if (!checks) return nullptr;
    std::vector<entry> notices = checks->entries_;
    for (entry& each : notices) {
        if (!each.is_notice()) each.is_raised = std::make_shared<std::atomic<bool>>(false);
    }
    return share(std::move(notices));
}

index_checks::pointer index_checks::doubts_beyond(const pointer& checks, const pointer& known) {
    if (!checks) return nullptr;
    std::vector<entry> doubts = checks->entries_;
    std::erase_if(doubts, [&](const entry& each) {
        const auto is_same = [&](const entry& other) { return other.of == each.of && !other.is_notice(); };
        return each.is_notice() || (known && std::ranges::any_of(known->entries_, is_same));
    });
    return share(std::move(doubts));
}

void index_checks::attach(storage& memory, const pointer& checks) {
    const bool is_current = !checks || std::ranges::all_of(checks->entries_, &entry::still_matters);
    memory.checks = is_current ? checks : share(checks->entries_);
    memory.is_unverified = memory.checks && !std::ranges::all_of(memory.checks->entries_, &entry::is_notice);
}

bool index_checks::is_crowded() const {
    constexpr std::size_t most_pending = 64;
    return entries_.size() > most_pending;
}

bool index_checks::is_known_to_fail() const {
    return std::ranges::any_of(entries_, [](const entry& each) { return each.of->current == verdict::bad; });
}

void index_checks::read_together() const {
    constexpr std::size_t least_gathered = 8;
    if (entries_.size() < least_gathered) return;
    std::vector<verdict*> verdicts;
    std::vector<std::shared_ptr<storage>> reports;
    std::vector<const storage*> sources;
    for (const entry& each : entries_) {
        std::shared_ptr<storage> report = each.of->unread_report();
        if (!report || is_on_host(*report) || (!sources.empty() && report->owner != sources[0]->owner)) continue;
        verdicts.push_back(each.of.get());
        sources.push_back(reports.emplace_back(std::move(report)).get());
    }
    if (sources.size() < least_gathered) return;
    std::vector<fault> faults(sources.size());
    try {
        sources[0]->owner->read_each(sources, std::as_writable_bytes(std::span(faults)));
    } catch (const out_of_memory&) {
        // Reading them one by one takes no room.
        return;
    }
    for (std::size_t i = 0; i < verdicts.size(); ++i) verdicts[i]->settle(faults[i]);
}

void index_checks::wait() const {
    read_together();
    for (const entry& each : entries_) each.of->wait();
}

void index_checks::verify() const {
    wait();
    // One error reports all the writes that were left out, as `a[i] += x` in Python is two.
    verdict* failed = nullptr;
    for (const entry& each : entries_) {
        if (each.of->current == verdict::good || (each.is_notice() && each.is_raised->exchange(true))) continue;
        if (failed == nullptr) failed = each.of.get();
    }
    if (failed != nullptr) failed->raise();
}

}  // namespace lazy::detail
