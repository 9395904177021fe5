#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "python/binding/conversions.hpp"

// Adding to `lazy_array._core` what has no row in the registry: settings, writes, views and files. These take their
// arguments by position; names, defaults and documentation are the Python package's business.
namespace lazy::python {

template <class>
using handle_for = nb::handle;

/// Binds a function of Python objects, which runs under the interpreter's lock.
template <class R, class... A>
void bind_raw(nb::module_& module, const char* name, R (*function)(A...)) {
    module.def(name, function, (void(as<A>{}), nb::arg().none())..., nb::call_guard<at_user_line>());
}

/// Binds a function of the engine. It gets snapshots of arrays, and runs without the interpreter's lock.
template <class R, class... A>
void bind(nb::module_& module, const char* name, R (*function)(A...)) {
    const auto call = [function](handle_for<A>... objects) -> nb::object {
        std::tuple<std::decay_t<A>...> arguments{from_python<std::decay_t<A>>(objects)...};
        const auto run = [&] { return std::apply(function, std::move(arguments)); };
        if constexpr (std::is_void_v<R>) {
            without_gil(run);
            return nb::none();
        } else {
            return to_python(without_gil(run));
        }
    };
    module.def(name, call, (void(as<A>{}), nb::arg().none())...);
}

/// Both also take a lambda without captures.
template <class Lambda>
void bind_raw(nb::module_& module, const char* name, Lambda lambda) {
    bind_raw(module, name, +lambda);
}
template <class Lambda>
void bind(nb::module_& module, const char* name, Lambda lambda) {
    bind(module, name, +lambda);
}

/// Each source file adds its part of the module through one static `module_part`.
struct module_part {
    explicit module_part(void (*add)(nb::module_&)) noexcept;

    void (*add_to)(nb::module_&);
    const module_part* next;
};

}  // namespace lazy::python
