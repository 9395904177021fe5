// Users' own kernels, and OpenCL's handles, which pass to and from Python as integers.
#include <lazy_array/opencl.hpp>

#include <algorithm>
#include <deque>

#include "python/binding/bind.hpp"

namespace lazy::python {
namespace {

using std::uint64_t;

template <class Handle>
Handle handle_at(uint64_t address) {
    return reinterpret_cast<Handle>(address);  // NOLINT(performance-no-int-to-ptr): that is how PyOpenCL gives them
}
uint64_t address_of(const void* object) { return reinterpret_cast<uint64_t>(object); }

/// An argument is an array, the bytes of an element, or the size of local memory. Arrays that take writes are bases.
void launch(const kernel& called, nb::handle global, nb::handle local, const nb::list& given) {
    const launch_range range{from_python<shape>(global), from_python<shape>(local)};
    const auto takes_writes = [](nb::handle each) {
        return is_array(each) && !await(each).is_read_only && !is_scalar(each);
    };
    std::deque<handle> read;
    for (const nb::handle each : given) {
        if (is_array(each) && !takes_writes(each)) read.push_back(snapshot(each));
    }
    std::deque<write_access> written;
    std::vector<PyObject*> claimed;
    std::vector<detail::kernel_argument> arguments;
    auto next_read = read.cbegin();
    for (const nb::handle each : given) {
        const bool is_claimed = std::ranges::count(claimed, each.ptr()) > 0;
        if (is_claimed || takes_writes(each)) {
            if (!is_claimed) written.emplace_back(claimed.emplace_back(each.ptr()));
            arguments.emplace_back(state_of(each).value);
        } else if (is_array(each)) {
            arguments.emplace_back(*next_read++);
        } else if (nb::isinstance<nb::bytes>(each)) {
            arguments.emplace_back(local_memory{nb::len(each)}).bytes = PyBytes_AsString(each.ptr());
        } else {
            arguments.emplace_back(local_memory{from_python<uint64_t>(each)});
        }
    }
    without_gil([&] { called.launch(range, arguments); });
}

const module_part part([](nb::module_& module) {
    nb::class_<kernel>(module, "kernel")
        .def("__init__",
             [](kernel* self, const nb::bytes& source, nb::handle name) {
                 new (self) kernel({source.c_str(), source.size()}, from_python<std::string>(name));
             })
        .def("launch", launch);
    bind(module, "adopt_queue", [](uint64_t queue) { return adopt(handle_at<cl_command_queue>(queue)); });
    bind(module, "native_queue", [](const device& owner) { return address_of(native_queue(owner)); });
    bind_raw(module, "wrap_buffer", [](nb::handle buffer, nb::handle extents, nb::handle type, nb::handle owner) {
        const auto wrapped = [memory = handle_at<cl_mem>(from_python<uint64_t>(buffer)),
                              element = from_python<dtype>(type), wanted = from_python<shape>(extents),
                              place = from_python<device>(owner)] {
            return detail::wrap(memory, element, wanted, place);
        };
        return new_borrowing_array(without_gil(wrapped));
    });
    bind_raw(module, "native_buffer", [](nb::handle array) {
        require_writable(array);
        const write_access access(array);
        return address_of(without_gil([&] { return native_buffer(access.target()); }));
    });
});

}  // namespace
}  // namespace lazy::python
