// Evaluation, devices, settings and files.
#include <lazy_array/elementwise.hpp>
#include <lazy_array/io.hpp>
#include <lazy_array/memory.hpp>
#include <lazy_array/prewarm.hpp>
#include <lazy_array/products.hpp>
#include <lazy_array/settings.hpp>

#include "lib/io/save.hpp"
#include "lib/runtime/process_life.hpp"
#include "python/binding/bind.hpp"
#include "python/binding/storing.hpp"

namespace lazy::python {
namespace {

using std::int64_t;

void eval_arrays(const nb::args& arrays) {
    for (const nb::handle each : arrays) {
        if (!is_array(each)) throw type_error("eval: each argument must be an array; spread a list with *");
    }
    store({PySequence_Fast_ITEMS(arrays.ptr()), arrays.size()});
}

void add_evaluation(nb::module_& module) {
    module.def("eval", eval_arrays);
    bind(module, "synchronize", &synchronize);
    bind(module, "set_matmul_fused",
         [](bool fused) { set_matmul_method(fused ? matmul_method::fused : matmul_method::automatic); });
    bind(module, "explain",
         [](const std::vector<handle>& arrays, bool source) { return lazy::explain(arrays, {.source = source}); });
    bind(module, "stand_in", &detail::stand_in);
    bind_raw(module, "precompile", [](nb::handle build) {
        without_gil([build] {
            detail::precompile([build] {
                const nb::gil_scoped_acquire locked;
                return from_python<std::vector<any_array>>(build());
            });
        });
    });
    bind(module, "stats", [] {
        const statistics now = stats();
        return shape{now.kernels_compiled, now.kernels_loaded, now.kernels_launched, now.bytes_in_use,
                     now.peak_bytes,       now.bytes_pooled,   now.plans_made,       now.host_evaluations};
    });
    bind(module, "reset_peak_bytes", &reset_peak_bytes);
}

/// A C++ scope, which lasts from `__init__` to `close`.
template <class Scope, class Setting>
void add_scope(nb::module_& module, const char* name) {
    struct open_scope {
        std::optional<Scope> scope;
    };
    nb::class_<open_scope>(module, name)
        .def("__init__",
             [](open_scope* self, nb::handle given) {
                 const auto setting = from_python<Setting>(given);
                 (new (self) open_scope)->scope.emplace(setting);
             })
        .def("close", [](open_scope& self) { self.scope.reset(); });
}

template <auto Method>
nb::object device_attribute(const device& place) {
    return to_python((place.*Method)());
}

void add_devices(nb::module_& module) {
    nb::class_<device>(module, "Device", "An OpenCL device with one queue of work.")
        .def_prop_ro("name", device_attribute<&device::name>)
        .def_prop_ro("platform", device_attribute<&device::platform>)
        .def_prop_ro("driver_version", device_attribute<&device::driver_version>)
        .def_prop_ro("is_gpu", device_attribute<&device::is_gpu>)
        .def_prop_ro("supports_float64", device_attribute<&device::supports_float64>)
        .def_prop_ro("compute_units", device_attribute<&device::compute_units>)
        .def_prop_ro("memory_bytes", device_attribute<&device::memory_bytes>)
        .def_prop_ro("largest_buffer_bytes", device_attribute<&device::largest_buffer_bytes>)
        .def("new_queue", device_attribute<&device::new_queue>, "The same device with another queue.")
        .def(
            "synchronize", [](const device& place) { without_gil([&] { place.synchronize(); }); },
            "Waits for the work on this queue.")
        .def(
            "__eq__", [](const device& a, const device& b) { return a == b; }, nb::is_operator())
        .def("__hash__", [](const device& place) { return std::hash<void*>{}(&place.internal()); })
        .def("__repr__", [](const device& place) { return nb::str("Device({!r})").format(to_python(place.name())); });
    bind(module, "devices", &devices);
    bind(module, "is_forked_child", [] { return detail::is_forked_child(); });
    bind(module, "find_device", [](const device& place) { return place; });
    bind(module, "current_device", &current_device);
    bind(module, "set_device", static_cast<void (*)(const device&)>(&set_device));
    bind(module, "device_of", &device_of);
    bind(module, "to_device", &detail::to_device);
    add_scope<device_scope, device>(module, "device_scope");
}

void add_settings(nb::module_& module) {
    bind(module, "version", &version);
    bind(module, "cache_dir", &cache_dir);
    bind(module, "set_cache_dir", &set_cache_dir);
    bind(module, "cache_limit", &cache_limit);
    bind(module, "set_cache_limit", &set_cache_limit);
    bind(module, "read_only_cache_dirs", &read_only_cache_dirs);
    bind(module, "set_read_only_cache_dirs", &set_read_only_cache_dirs);
    bind(module, "set_schedule", [](bool cpu, bool gpu) {
        set_schedule(cpu ? schedule::cpu : gpu ? schedule::gpu : schedule::automatic);
    });
    bind(module, "set_load_limit", &set_load_limit);
    bind(module, "set_log", &set_log);
    bind(module, "set_record", &set_record);
    bind(module, "set_strict", [](bool enabled, bool uses_host) {
        set_strict(uses_host ? strictness::host : enabled ? strictness::error : strictness::off);
    });
    bind(module, "set_host", [](bool never, bool always) {
        set_host(never ? host_use::never : always ? host_use::always : host_use::automatic);
    });
    bind(module, "set_memory_limit", &set_memory_limit);
    bind(module, "set_pool_limit", &set_pool_limit);
    bind(module, "trim", &trim);
    add_scope<fast_math, bool>(module, "fast_math");
}

void add_files(nb::module_& module) {
    bind_raw(module, "load", [](nb::handle path) {
        return new_array_as_stored(without_gil([name = from_python<std::string>(path)] { return load(name); }));
    });
    nb::class_<npz_file>(module, "npz_file")
        .def("__init__",
             [](npz_file* self, nb::handle path) {
                 without_gil([self, name = from_python<std::string>(path)] { new (self) npz_file(name); });
             })
        .def("members", [](const npz_file& self) { return to_python(self.members()); })
        .def("load", [](const npz_file& self, nb::handle member) {
            const auto name = from_python<std::string>(member);
            if (const auto text = without_gil([&] { return self.internal(name); }))
                return nb::object(nb::bytes(text->data(), text->size()));
            return new_array_as_stored(without_gil([&] { return self.load(name); }));
        });
    bind(module, "save", &save);
    bind_raw(module, "savez", [](nb::handle path, nb::handle members, nb::handle compresses) {
        std::vector<detail::archive_entry> entries;
        for (const nb::handle member : members) {
            auto name = from_python<std::string>(member[0]);
            if (const nb::object content = member[1]; nb::isinstance<nb::bytes>(content)) {
                entries.emplace_back(std::move(name), std::string(PyBytes_AS_STRING(content.ptr()), nb::len(content)));
            } else {
                entries.emplace_back(std::move(name), from_python<any_array>(content));
            }
        }
        without_gil([&entries, name = from_python<std::string>(path), compress = from_python<bool>(compresses)] {
            detail::save_archive(name, entries, compress);
        });
    });
}

const module_part part([](nb::module_& module) {
    add_evaluation(module);
    add_devices(module);
    add_settings(module);
    add_files(module);
});

}  // namespace
}  // namespace lazy::python
