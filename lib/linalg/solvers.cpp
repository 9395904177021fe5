#include "lib/linalg/solvers.hpp"

#include <algorithm>
#include <numbers>

#include "lib/core/solver_tuning.hpp"
#include "lib/linalg/bad_matrix.hpp"

namespace lazy::detail {
namespace {

using solver = factorisation_attributes::method;

shape batch_of(const primitive_job& job) {
    return broadcast_shapes(leading(job.operands.front()->extents, 2), leading(job.operands.back()->extents, 2));
}

/// METHOD in solvers.cl.
std::int64_t method_number(solver routine) {
    return routine == solver::solve ? 0 : routine == solver::inv ? 1 : routine == solver::cholesky ? 3 : 2;
}

/// The elements of a stack that is broadcast to `batch`, as doubles along one axis.
node_list flat_doubles(executor& place, const node_ref& stack, const shape& batch) {
    const shape extents = joined(batch, std::span(stack->extents).last(2));
    return {make_cast(flatten(make_broadcast(store_without_copying(place, stack), extents)), type_id::float64)};
}

/// Gives each matrix a team, with as many of the right-hand sides as are worth factorising it again for.
void launch_teams(skeleton_call& call, const device_traits& device, std::int64_t size, std::int64_t sides,
                  std::int64_t count, std::vector<skeleton_call::number> numbers) {
    const std::int64_t room = std::max<std::int64_t>(solver_tuning.local_cells / size - size - 1, 1);
    const std::int64_t chunk = std::min({sides, room, std::max(size, solver_tuning.least_chunk)});
    const std::int64_t chunks = sides > 0 ? divide_up(sides, chunk) : 1;
    // An odd length puts the rows on different banks.
    const std::int64_t lead = (size + chunk) | 1;
    const std::int64_t teams =
        std::max<std::int64_t>(std::min(device.group_size / size, solver_tuning.local_cells / (size * lead)), 1);
    numbers.insert(numbers.end(), {{"chunk", chunk}, {"chunks", chunks}, {"lead", lead}, {"teams", teams}});
    call.option("CELLS", solver_tuning.local_cells);
    call.launch(divide_up(count * chunks, teams), numbers);
}

node_list solve_in_one_kernel(executor& place, const primitive_job& job) {
    const auto& [routine, upper] = job.as<factorisation_attributes>();
    const shape batch = batch_of(job);
    const std::int64_t count = batch.elements();
    const std::int64_t size = job.operands[0]->extents.back();
    const std::int64_t sides =
        routine == solver::solve || routine == solver::inv ? job.operands.back()->extents.back() : 0;
    skeleton_call call(place, "small_solver", 1);
    call.option("METHOD", method_number(routine));
    call.load("load", width::one, {{"number", flat_doubles(place, job.operands[0], batch)}});
    if (routine == solver::solve)
        call.load("load_side", width::one, {{"number", flat_doubles(place, job.operands[1], batch)}});
    node_list results;
    node_ref failure;
    if (routine == solver::det || routine == solver::slogdet) {
        results = store_determinants(place, call, job);
    } else {
        const result_spec& wanted = job.results[0];
        const node_list element{make_parameter(0, type_id::float64)};
        results = {place.allocate(wanted.type, wanted.extents)};
        call.store("store", width::one, {"number", element}, {make_cast(element[0], wanted.type.id())},
                   {flatten(results[0])});
        call.buffer("failure", failure = place.allocate_zeros(type_id::int32, 1));
    }
    std::vector<skeleton_call::number> numbers{
        {"size", size}, {"sides", sides}, {"count", count}, {"down", upper ? 1 : size}, {"across", upper ? size : 1}};
    if (place.traits().gpu_schedule) {
        launch_teams(call, place.traits(), size, sides, count, std::move(numbers));
    } else {
        call.option("LONGEST", solver_tuning.largest_in_lanes);
        call.launch_units(divide_up(count, solver_tuning.lanes), count * size * size * (size + sides),
                          std::move(numbers));
    }
    call.run();
    if (failure) require_success(place, failure, job, batch);
    return results;
}

}  // namespace

std::optional<node_list> solve_on_device(executor& place, const primitive_job& job) {
    const device_traits& device = place.traits();
    const auto has_elements = [](const node_ref& each) { return each->extents.elements() > 0; };
    if (!is_solver(job.as<factorisation_attributes>().routine) || place.is_host() || !device.has_float64 ||
        is_compound(job.operands[0]->type.id()) || !std::ranges::all_of(job.operands, has_elements))
        return std::nullopt;
    const std::int64_t size = job.operands[0]->extents.back();
    const std::int64_t count = batch_of(job).elements();
    // A failure names its matrix in 32 bits.
    if (count > INT32_MAX) return std::nullopt;
    const bool is_small = device.gpu_schedule
                              ? size <= std::min<std::int64_t>(solver_tuning.largest_in_team, device.group_size)
                              : size <= solver_tuning.largest_in_lanes && count >= solver_tuning.least_in_lanes;
    if (place.by_size("small matrices", is_small)) return solve_in_one_kernel(place, job);
    if (device.gpu_schedule) return solve_by_blocks(place, job);
    return std::nullopt;
}

node_list store_determinants(executor& place, skeleton_call& call, const primitive_job& job) {
    node_list outcome;
    for (std::size_t i = 0; i < 3; ++i) outcome.push_back(make_parameter(i, type_id::float64));
    const node_ref& fraction = outcome[1];
    node_list values{outcome[0]};
    if (job.as<factorisation_attributes>().routine == solver::slogdet) {
        const node_ref of_fraction = make_elementwise(op::log, {make_elementwise(op::abs, {fraction})});
        const node_ref of_power =
            make_elementwise(op::multiply, {outcome[2], make_constant(std::numbers::ln2, type_id::float64)});
        values = {make_elementwise(op::sign, {fraction}), make_elementwise(op::add, {of_fraction, of_power})};
    }
    node_list results;
    node_list targets;
    for (std::size_t i = 0; i < values.size(); ++i) {
        results.push_back(place.allocate(job.results[i].type, job.results[i].extents));
        targets.push_back(flatten(results.back()));
        values[i] = make_cast(values[i], job.results[i].type.id());
    }
    call.store("store", width::one, {"outcome", outcome}, values, targets);
    return results;
}

void require_success(executor& place, const node_ref& failure, const primitive_job& job, const shape& batch) {
    std::int32_t from_end = 0;
    place.read(failure, std::as_writable_bytes(std::span(&from_end, 1)));
    if (from_end == 0) return;
    const bool is_cholesky = job.as<factorisation_attributes>().routine == solver::cholesky;
    (is_cholesky ? indefinite_matrix : singular_matrix).refuse(job.name, batch, batch.elements() - from_end);
}

}  // namespace lazy::detail
