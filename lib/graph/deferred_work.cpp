#include "lib/graph/deferred_work.hpp"

#include <fmt/format.h>

#include <lazy_array/error.hpp>

#include "lib/core/storage.hpp"
#include "lib/graph/update.hpp"

namespace lazy::detail {
namespace {

/// What is built on the node then counts it as the stored array that it will be.
void count_as_stored(node& target) {
    target.depth = 0;
    target.largest_source = target.bytes();
    target.source_bytes = static_cast<double>(target.bytes());
}

}  // namespace

thread_local constinit std::vector<deferred_work>* deferred_so_far = nullptr;

bool defer_evaluation(std::span<node* const> roots, keep_held policy) {
    if (!is_tracing_function()) return false;
    deferred_work& work = deferred_so_far->emplace_back(deferred_work{{}, false, policy});
    const std::lock_guard lock(graph_mutex());
    for (node* const root : roots) {
        if (root->open != 0) throw type_error("a value inside a traced operator cannot be evaluated");
        if (root->is_stored()) continue;
        work.roots.push_back(node_ref(root));
        count_as_stored(*root);
    }
    return true;
}

bool defer_write(node& write) {
    if (!is_tracing_function()) return false;
    for (const node_ref& old : std::span(write.inputs).first(old_version_count(write))) {
        if (old->is_stored() && old->memory->is_external)
            refuse_in_traced_function("write to borrowed memory that is not an argument", "pass that array as one");
    }
    deferred_work versions;
    for (const deferred_work& each : *deferred_so_far) {
        if (!each.is_due) versions.roots.append(each.roots);
    }
    std::erase_if(*deferred_so_far, [](const deferred_work& each) { return !each.is_due; });
    if (!versions.roots.empty()) deferred_so_far->push_back(std::move(versions));
    deferred_so_far->push_back({{node_ref(&write)}, true});
    count_as_stored(write);
    return true;
}

bool defer_version(node& next, const node& old) {
    if (!is_tracing_function()) return false;
    std::erase_if(*deferred_so_far,
                  [&](const deferred_work& each) { return !each.is_due && each.roots[0].get() == &old; });
    deferred_so_far->push_back({.roots = {node_ref(&next)}, .is_due = false});
    return true;
}

void refuse_in_traced_function(std::string_view what, std::string_view advice) {
    if (!is_tracing_function()) return;
    const std::string place = describe_evaluation(nullptr);
    throw value_error(fmt::format("compile: a compiled function cannot {}{}; {}", what,
                                  place.empty() ? "" : fmt::format(" ({})", place), advice));
}

}  // namespace lazy::detail
