// Elements to and from host memory, through the buffer protocol.
#include <lazy_array/evaluation.hpp>
#include <lazy_array/memory.hpp>

#include "lib/runtime/process_life.hpp"
#include "python/binding/bind.hpp"
#include "python/binding/slots.hpp"

namespace lazy::python {
namespace {

/// The bytes of an object that has them in one piece. They stay where they are while `view` lives.
struct host_bytes {
    explicit host_bytes(nb::handle object) : view(checked(PyMemoryView_FromObject(object.ptr()))) {
        const Py_buffer* const buffer = PyMemoryView_GET_BUFFER(view.ptr());
        if (PyBuffer_IsContiguous(buffer, 'C') == 0) throw value_error("the memory has gaps");
        bytes = {static_cast<std::byte*>(buffer->buf), static_cast<std::size_t>(buffer->len)};
        is_writable = buffer->readonly == 0;
    }

    nb::object view;
    std::span<std::byte> bytes;
    bool is_writable;
};

/// An array's elements, in host memory. Later writes to the array leave them as they are.
struct mapping {
    std::shared_ptr<std::byte> start;
    std::int64_t size;
    bool is_writable = false;
};

int get_buffer(PyObject* object, Py_buffer* buffer, int flags) {
    const mapping& mapped = *nb::inst_ptr<mapping>(object);
    return PyBuffer_FillInfo(buffer, object, mapped.start.get(), mapped.size, mapped.is_writable ? 0 : 1, flags);
}

nb::object upload(nb::handle source, nb::handle element, nb::handle wanted) {
    const host_bytes host(source);
    const auto type = from_python<dtype>(element);
    const auto extents = from_python<shape>(wanted);
    // A pool's worker dies, and its task is never answered, if unpickling raises. Using the array raises instead.
    if (detail::is_forked_child()) return new_array(detail::stand_in(type, extents));
    return new_array(without_gil([&] { return detail::from_bytes(host.bytes, type, extents); }));
}

nb::object borrow(nb::handle source, nb::handle element, nb::handle wanted) {
    const host_bytes host(source);
    const auto type = from_python<dtype>(element);
    const auto extents = from_python<shape>(wanted);
    return new_borrowing_array(without_gil([&, keeper = keep_alive(host.view)] {
        return detail::borrow(host.bytes, host.is_writable, type, extents, order::row_major, keeper);
    }));
}

void download(nb::handle array, nb::handle destination) {
    const host_bytes host(destination);
    if (!host.is_writable) throw value_error("the destination is read-only");
    without_gil([&, value = snapshot(array)] { detail::read_bytes(value, host.bytes); });
}

nb::object map(nb::handle array) {
    return nb::cast(without_gil([value = snapshot(array)] {
        return mapping{detail::map_for_reading(value), value.nbytes()};
    }));
}

nb::object map_for_writing(nb::handle array) {
    const write_access access(array);
    return nb::cast(without_gil([&target = access.target()] {
        return mapping{detail::map_for_writing(target), target.nbytes(), true};
    }));
}

/// For a new array, which no other thread knows yet.
nb::object refuse_writes(nb::handle array) {
    if (!is_array(array)) throw type_error("only a lazy_array array can be made read-only");
    array_object& state = *nb::inst_ptr<array_object>(array);
    (state.base.is_valid() ? *nb::inst_ptr<array_object>(state.base) : state).is_read_only = true;
    return nb::borrow(array);
}

nb::bytes item_bytes(nb::handle array) {
    const handle value = snapshot(array);
    std::vector<std::byte> bytes(value.dtype().itemsize());
    without_gil([&] { detail::read_item(value, bytes); });
    return nb::bytes(bytes.data(), bytes.size());
}

const module_part part([](nb::module_& module) {
    static const PyType_Slot slots[] = {slot(Py_bf_getbuffer, get_buffer), {0, nullptr}};
    nb::class_<mapping>(module, "mapping", nb::type_slots(slots));  // NOLINT(bugprone-unused-raii)
    bind_raw(module, "upload", upload);
    bind_raw(module, "borrow", borrow);
    bind_raw(module, "download", download);
    bind_raw(module, "map", map);
    bind_raw(module, "map_for_writing", map_for_writing);
    bind_raw(module, "refuse_writes", refuse_writes);
    bind_raw(module, "item_bytes", item_bytes);
});

}  // namespace
}  // namespace lazy::python
