#include "python/binding/bind.hpp"

namespace lazy::python {
namespace {

const module_part* last_part = nullptr;

}  // namespace

module_part::module_part(void (*add)(nb::module_&)) noexcept : add_to(add), next(std::exchange(last_part, this)) {}

}  // namespace lazy::python

NB_MODULE(_core, module) {
    using namespace lazy::python;
    // The classes live as long as the process does.
    nb::set_leak_warnings(false);
    learn_layouts();
    bind_errors(module);
    watch_signals();
    for (const module_part* part = last_part; part != nullptr; part = part->next) part->add_to(module);
}
