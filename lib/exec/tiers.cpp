#include "lib/exec/tiers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lib/core/calls.hpp"
#include "lib/core/host_tuning.hpp"
#include "lib/core/log.hpp"
#include "lib/core/settings.hpp"
#include "lib/linalg/availability.hpp"
#include "lib/linalg/products.hpp"
#include "lib/runtime/residence.hpp"

namespace lazy::detail {
namespace {

thread_local constinit int host_scopes = 0;
thread_local constinit int impatient_scopes = 0;

bool is_among(op operation, std::initializer_list<op> list) { return std::ranges::count(list, operation) > 0; }

double work_of(const node& each) {
    const node_kind kind = each.kind();
    if (each.inputs.empty() || kind == node_kind::update) return 0;
    const int cost = kind == node_kind::elementwise ? info(each.operation).cost
                     : kind == node_kind::call      ? as_call(each).cost
                                                    : 0;
    const node& spanned = kind == node_kind::reduce ? *each.inputs[0] : each;
    return static_cast<double>(spanned.extents.elements()) * (cost + 1) * (each.type == type_id::float64 ? 2 : 1);
}

/// What the host would take for a walk, if it has the data and can match the device's bits.
std::optional<double> host_work_in(const walk& nodes, const hardware& device) {
    double work = 0;
    for (const walk::entry& entry : nodes.entries()) {
        if (!has_same_bits(*entry.target, device)) return std::nullopt;
        work += work_of(*entry.target) + (entry.is_root ? static_cast<double>(entry.target->extents.elements()) : 0);
    }
    return work;
}

bool has_data_on_host(const walk& nodes) {
    return std::ranges::all_of(nodes.buffers(), [](const walk::buffer_entry& each) {
        return is_on_host(**each.memory) || (*each.memory)->bytes == 0;
    });
}

bool is_sorting(const primitive_job& job) {
    return std::holds_alternative<sort_attributes>(job.attributes) ||
           std::holds_alternative<select_neighbours_attributes>(job.attributes) ||
           std::holds_alternative<select_first_attributes>(job.attributes);
}

/// Nothing if the host's results may not stand in for the device's.
std::optional<double> own_work_in(const primitive_job& job, const hardware& device) {
    std::int64_t elements = 0;
    for (const node_ref& each : std::span(job.operands).subspan(job.old_versions()))
        elements = std::max(elements, each->extents.elements());
    for (const result_spec& each : job.results)
        elements = std::max(elements, job.old_versions() > 0 ? 0 : each.extents.elements());
    if (const std::optional<double> terms = terms_of_products(job)) return *terms * host_tuning.product_cost;
    const auto* const transform = std::get_if<transform_attributes>(&job.attributes);
    if (transform != nullptr &&
        !(is_available(library::kissfft) && has_small_factors(transform->spec.length) && device.traits().has_float64))
        return std::nullopt;
    return static_cast<double>(elements) * (transform != nullptr ? host_tuning.transform_cost
                                            : is_sorting(job)    ? host_tuning.sort_cost
                                                                 : host_tuning.primitive_cost);
}

}  // namespace

bool is_exact(op operation, const hardware& device) {
    using enum op;
    if (is_among(operation, {divide, floor_divide, reciprocal, sqrt, rsqrt, fma})) return device.has_exact_division;
    const type_rule rule = info(operation).rule;
    return rule == type_rule::floating ? operation == copysign || operation == nextafter : operation != pow;
}

bool has_same_bits(const node& each, const hardware& device) {
    if (each.kind() == node_kind::loop || each.kind() == node_kind::foreign || each.kind() == node_kind::step)
        return false;
    if (each.type == type_id::float64 && !device.traits().has_float64) return false;
    if (each.kind() != node_kind::elementwise || !is_floating(each.inputs.back()->type.id())) return true;
    return (!each.fast_math || each.open != 0) && (device.has_hosts_math || is_exact(each.operation, device));
}

bool shares_plans(const hardware& device) { return device.has_hosts_math && !device.traits().gpu_schedule; }

bool is_host_forced(const hardware& device) {
    return device.is_host || host_scopes > 0 || host_setting() == host_use::always;
}

tier tier_for(const walk& nodes, const hardware& device) {
    if (is_host_forced(device)) return tier::host;
    if (host_setting() == host_use::never || !device.has_subnormals || !has_data_on_host(nodes)) return tier::kernels;
    if (shares_plans(device)) return tier::either;
    const std::optional<double> work = host_work_in(nodes, device);
    return work && *work <= host_tuning.small_work ? tier::host : tier::kernels;
}

tier tier_for(const primitive_job& job, const walk& inputs, const hardware& device) {
    if (is_host_forced(device)) return tier::host;
    if (host_setting() == host_use::never || !device.has_subnormals || !has_data_on_host(inputs)) return tier::kernels;
    const std::optional<double> own = own_work_in(job, device);
    const std::optional<double> below = host_work_in(inputs, device);
    if (!own || !below) return tier::kernels;
    if (*own + *below <= host_tuning.small_work) return tier::host;
    // A user's comparison is called for one pair at a time, and need not give one order.
    const bool may_move = shares_plans(device) && is_sorting(job) && job.functions.empty() && !is_strict();
    return may_move && 4 * *own + *below <= host_tuning.most_work ? tier::either : tier::kernels;
}

bool starts_on_host(std::int64_t bytes, const hardware& device) {
    return is_host_forced(device) || (host_setting() == host_use::automatic && bytes <= host_tuning.small_bytes);
}

host_scope::host_scope() noexcept { ++host_scopes; }
host_scope::~host_scope() { --host_scopes; }

impatient_scope::impatient_scope() noexcept { ++impatient_scopes; }
impatient_scope::~impatient_scope() { --impatient_scopes; }
bool impatient_scope::is_active() noexcept { return impatient_scopes > 0; }

void warn_of_missing_kernel(const std::exception& refusal) {
    static std::atomic<bool> has_warned{false};
    if (!has_warned.exchange(true) || log_enabled())
        log_line(fmt::format("the host runs the work of missing kernels, starting here: {}", refusal.what()));
}

}  // namespace lazy::detail
