#include "lib/core/compound_type.hpp"

#include <algorithm>
#include <list>
#include <mutex>
#include <tuple>

namespace lazy::detail {
namespace {

std::vector<leaf> collect_leaves(const compound_type& type) {
    if (type.time) return {{type_id::int64, 0, true}};
    std::vector<leaf> leaves;
    const auto add = [&](dtype part, std::size_t offset) {
        for (const leaf each : leaves_of(part)) leaves.push_back({each.type, offset + each.offset, each.is_time});
    };
    for (const field_info& field : type.fields) add(field.type, field.offset);
    for (std::size_t offset = 0; type.inner && offset < type.size; offset += type.inner->element.itemsize())
        add(type.inner->element, offset);
    return leaves;
}

auto identity_of(const compound_type& type) {
    return std::tie(type.id, type.size, type.time, type.inner, type.fields, type.declared);
}

}  // namespace

dtype compound_type::intern(compound_type description) {
    static std::mutex mutex;
    static auto* const known = new std::list<compound_type>;
    const std::lock_guard lock(mutex);
    auto found = std::ranges::find(*known, identity_of(description), identity_of);
    if (found == known->end()) {
        description.leaves = collect_leaves(description);
        found = known->insert(found, std::move(description));
    }
    dtype type;
    type.id_ = found->id;
    type.compound_ = &*found;
    return type;
}

}  // namespace lazy::detail
