// The profile, the timing of calls that go to NumPy, and the drawing of a plan.
#include <lazy_array/evaluation.hpp>
#include <lazy_array/profile.hpp>

#include "lib/core/places.hpp"
#include "lib/runtime/timed.hpp"
#include "python/binding/bind.hpp"

namespace lazy::python {
namespace {

nb::list rows_of(const profile& measured) {
    nb::list rows;
    for (const profile_row& row : without_gil([&] { return measured.rows(); })) {
        rows.append(to_python(std::tuple(row.kind, row.name, row.label, row.lines, row.device, row.calls,
                                         row.untimed_calls, row.seconds, row.bytes, row.bandwidth_share)));
    }
    return rows;
}

nb::list advice_of(const profile& measured) {
    nb::list advice;
    for (const profile_advice& each : without_gil([&] { return measured.advice(); }))
        advice.append(to_python(std::tuple(each.kind, each.label, each.lines, each.text, each.count, each.seconds)));
    return advice;
}

/// `call_in_numpy(name, function, *arguments)`.
nb::object call_in_numpy(nb::handle name, nb::handle function, const nb::args& arguments) {
    if (!detail::is_profiling()) return function(*arguments);
    const at_user_line line;
    const detail::timed calling(detail::activity::numpy, detail::lasting_text(from_python<std::string>(name)));
    return function(*arguments);
}

const module_part part([](nb::module_& module) {
    nb::class_<profile>(module, "profile")
        .def(nb::init<>())
        .def("stop", [](profile& self) { without_gil([&] { self.stop(); }); })
        .def("table", [](const profile& self) { return to_python(without_gil([&] { return self.table(); })); })
        .def("rows", rows_of)
        .def("advice", advice_of)
        .def("save_trace", [](const profile& self, nb::handle path) {
            without_gil([&self, name = from_python<std::string>(path)] { self.save_trace(name); });
        });
    bind(module, "draw", [](const std::vector<handle>& arrays, bool source) {
        return explain(arrays, {.source = source, .dot = true});
    });
    module.def("call_in_numpy", call_in_numpy);
});

}  // namespace
}  // namespace lazy::python
