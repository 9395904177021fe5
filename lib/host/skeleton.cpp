#include "lib/host/skeleton.hpp"

#include <algorithm>
#include <stdexcept>

#include "lib/core/step_form.hpp"

namespace lazy::detail::host {
namespace {

/// A function of a step, and its share of the spec's returned values and stores.
struct declared_function {
    const step_form::function& form;
    std::span<const int> results;
    std::span<const store> stores;
};

declared_function find_function(const kernel_spec& spec, std::string_view name) {
    std::size_t results = 0;
    std::size_t stores = 0;
    for (const step_form::function& each : spec.form->functions) {
        const std::size_t count = spec.form->leaves_returned(each);
        if (each.name == name)
            return {each, std::span(spec.returned).subspan(results, count),
                    std::span(spec.stores).subspan(stores, each.stores)};
        results += count;
        stores += each.stores;
    }
    throw std::logic_error("the host calls a function that a step lacks");
}

}  // namespace

bool step_parts::has(std::string_view name) const {
    return std::ranges::count(builder_.spec().form->functions, name, &step_form::function::name) > 0;
}

function step_parts::build(std::string_view name) const {
    const declared_function found = find_function(builder_.spec(), name);
    std::vector<std::int64_t> arguments;
    for (const step_form::argument& each : found.form.takes)
        arguments.insert(arguments.end(), each.parameters.begin(), each.parameters.end());
    return builder_.build_function(found.results, arguments, found.stores);
}

int step_parts::buffer(std::string_view name) const { return stores_of(name)[0].buffer; }

std::span<const store> step_parts::stores_of(std::string_view name) const {
    return find_function(builder_.spec(), name).stores;
}

records::records(std::span<const std::size_t> sizes, std::int64_t count) : words_(sizes.size() * count) {
    sizes_.append(sizes);
    for (std::size_t member = 0; member < sizes.size(); ++member)
        starts_.push_back(reinterpret_cast<std::byte*>(words_.data() + member * count));
}

members records::at(std::int64_t position) const {
    members found;
    for (std::size_t member = 0; member < sizes_.size(); ++member)
        found.push_back(starts_[member] + position * sizes_[member]);
    return found;
}

void records::put(std::int64_t position, const members& from, std::int64_t count) {
    for (std::size_t member = 0; member < sizes_.size(); ++member)
        copy_dense(sizes_[member], starts_[member] + position * sizes_[member], from[member], count);
}

members load_at(machine& runner, const function& load, std::int64_t first, std::int64_t count) {
    runner.call_at(load, first, count);
    members found;
    for (const int value : load.results) found.push_back(const_cast<std::byte*>(runner.elements_of(value)));
    return found;
}

void combine(machine& runner, const function& called, std::int64_t count, const members& a, const members& b,
             const members& results) {
    small_vector<const std::byte*, 8> arguments;
    arguments.append(a);
    arguments.append(b);
    runner.call(called, count, arguments.data(), results.data());
}

}  // namespace lazy::detail::host
