#include "lib/exec/index_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/error.hpp>

#include "lib/core/numpy_class.hpp"
#include "lib/exec/value_faults.hpp"

namespace lazy::detail {

bool index_checks::verdict::is_bad() {
    std::unique_lock lock(mutex);
    if (const std::shared_ptr<storage> unread = report) {
        // A signal handler that runs during the wait may ask too.
        lock.unlock();
        decltype(fault) found{};
        unread->owner->read(*unread, 0, std::as_writable_bytes(std::span(found)));
        lock.lock();
        std::ranges::copy(found, fault);
        report.reset();
    }
    return fault[0] != 0;
}

std::shared_ptr<storage> index_checks::make_report(queue& target) {
    std::shared_ptr<storage> report = target.pool().allocate(sizeof(verdict::fault));
    target.clear(*report, report->bytes);
    return report;
}

index_checks::pointer index_checks::of_launch(std::shared_ptr<storage> report) {
    auto checks = std::make_shared<index_checks>();
    checks->verdicts_.emplace_back(std::make_shared<verdict>())->report = std::move(report);
    return checks;
}

index_checks::pointer index_checks::join(const pointer& a, const pointer& b) {
    constexpr std::size_t most_pending = 64;
    if (!a || !b || a == b) return a ? a : b;
    auto both = std::make_shared<index_checks>(*a);
    auto& verdicts = both->verdicts_;
    for (const auto& each : b->verdicts_) {
        if (std::find(verdicts.begin(), verdicts.end(), each) == verdicts.end()) verdicts.push_back(each);
    }
    if (verdicts.size() <= most_pending) return both;
    const auto bad = std::find_if(verdicts.begin(), verdicts.end(), [](const auto& each) { return each->is_bad(); });
    if (bad == verdicts.end()) return nullptr;
    verdicts = {*bad};
    return both;
}

void index_checks::verify() const {
    for (const auto& each : verdicts_) {
        if (!each->is_bad()) continue;
        const auto [extent, index] = each->fault;
        if (extent == value_fault_extent && index >= first_value_fault &&
            index < first_value_fault + std::ssize(value_fault_messages)) {
            const std::string message(value_fault_messages[index - first_value_fault]);
            const auto fault = static_cast<value_fault>(index - first_value_fault);
            if (fault == value_fault::empty_axis) throw index_error(message);
            if (fault != value_fault::position) throw value_error(message);
            throw also<index_error>(numpy_class::value, message);
        }
        throw index_error(fmt::format(
            "index {}, in an index array that this result depends on, is out of range for an axis of extent {}", index,
            extent));
    }
}

}  // namespace lazy::detail
