#include "lib/core/step_form.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>

#include <lazy_array/error.hpp>

namespace lazy::detail {

const step_form::record& step_form::find_record(std::string_view wanted) const {
    const auto found = std::ranges::find(records, wanted, &record::name);
    if (found != records.end()) return *found;
    throw value_error(fmt::format("the step {} uses a record \"{}\" that it does not declare", kernel, wanted));
}

std::size_t step_form::leaves_returned(const function& declared) const {
    std::size_t leaves = 0;
    for (const std::string& name : declared.returns) leaves += find_record(name).members.size();
    return leaves;
}

const step_form* intern_form(const step_form& form) {
    static std::mutex mutex;
    static auto* const forms = new std::set<step_form>;
    const std::lock_guard lock(mutex);
    return &*forms->insert(form).first;
}

}  // namespace lazy::detail
