// Elements to and from host memory, through the buffer protocol.
#include <sys/mman.h>

#include <lazy_array/evaluation.hpp>
#include <lazy_array/memory.hpp>

#include "lib/exec/mistakes.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/ops/handles.hpp"
#include "lib/runtime/process_life.hpp"
#include "python/binding/bind.hpp"
#include "python/binding/memory_order.hpp"
#include "python/binding/slots.hpp"
#include "python/binding/storing.hpp"
#include "python/binding/views.hpp"

namespace lazy::python {
namespace {

/// The bytes of an object that has them in one piece. They stay where they are while `view` lives.
struct host_bytes {
    explicit host_bytes(nb::handle object) : view(checked(PyMemoryView_FromObject(object.ptr()))) {
        Py_buffer buffer;
        if (PyObject_GetBuffer(view.ptr(), &buffer, PyBUF_FULL_RO) != 0) throw nb::python_error();
        const bool has_gaps = PyBuffer_IsContiguous(&buffer, 'C') == 0;
        bytes = {static_cast<std::byte*>(buffer.buf), static_cast<std::size_t>(buffer.len)};
        is_writable = buffer.readonly == 0;
        PyBuffer_Release(&buffer);
        if (has_gaps) throw value_error("the memory has gaps");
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

/// Takes the extents in the order in which they lie in the bytes, and which of the result's axes those are.
nb::object upload(nb::handle source, nb::handle element, nb::handle wanted, nb::handle axes) {
    const host_bytes host(source);
    const auto type = from_python<dtype>(element);
    const auto extents = from_python<shape>(wanted);
    const auto order = from_python<axis_order>(axes);
    // A pool's worker dies, and its task is never answered, if unpickling raises. Using the array raises instead.
    handle memory = detail::is_forked_child()
                        ? detail::stand_in(type, extents)
                        : without_gil([&] { return detail::from_bytes(host.bytes, type, extents); });
    nb::object array = new_borrowing_array(from_memory_order(std::move(memory), order));
    set_order(array, order);
    return array;
}

nb::object borrow(nb::handle source, nb::handle element, nb::handle wanted) {
    const host_bytes host(source);
    const auto type = from_python<dtype>(element);
    const auto extents = from_python<shape>(wanted);
    nb::object array = new_borrowing_array(without_gil([&, keeper = keep_alive(host.view)] {
        return detail::borrow(host.bytes, host.is_writable, type, extents, order::row_major, keeper);
    }));
    state_of(array).lender = host.view;
    return array;
}

void download(nb::handle array, nb::handle destination) {
    const host_bytes host(destination);
    if (!host.is_writable) throw value_error("the destination is read-only");
    without_gil([&, value = snapshot(array)] { detail::read_bytes(value, host.bytes); });
}

/// Each of the next three gives memory that the array lies in under its strides, and where its first element is there.
/// This one gives the host memory that the array borrows, once that has all writes; else None. It maps nothing, since
/// a driver that keeps a copy may write to memory that it maps, even if that is a file opened for reading.
nb::object lent_memory(nb::handle array) {
    const nb::object& lender = await(base_of(array)).lender;
    if (!lender.is_valid()) return nb::none();
    without_gil([whole = snapshot(base_of(array))] {
        device_of(whole).synchronize();
        detail::verify_indices(*detail::node_of(whole));
    });
    return nb::make_tuple(lender, offset_of(array));
}

/// An export keeps all of its base's memory, which the next write to the base must then copy.
bool is_small_part(const layout& part, const layout& whole) {
    constexpr std::int64_t least_bytes_worth_freeing = 1 << 20;
    constexpr std::int64_t least_parts = 16;
    return whole.extents.elements() * whole.itemsize >= least_bytes_worth_freeing &&
           part.extents.elements() <= whole.extents.elements() / least_parts;
}

/// None for packed structs, and unless `insists` is set, also where a copy of the array's own elements costs less.
nb::object map(nb::handle array, bool insists) {
    const layout place = layout_of(array);
    const layout whole = layout_of(base_of(array));
    if (is_packed(whole.type) || (!insists && (!place.offset || is_small_part(place, whole)))) return nb::none();
    const detail::watched_read reading(*detail::peek(snapshot(base_of(array))));
    const std::optional<handle> memory =
        memory_of(base_of(array), insists || place.extents.elements() >= whole.extents.elements());
    if (!memory) return nb::none();
    const std::int64_t offset = offset_of(array);
    const byte_range reach = reach_of(place);
    const auto first = static_cast<std::int64_t>((offset + reach.start) / whole.itemsize);
    const auto count = static_cast<std::int64_t>((offset + reach.end - 1) / whole.itemsize) + 1 - first;
    mapping mapped = without_gil([&] {
        return mapping{detail::map_for_reading(run_of_memory(*memory, first, count)), count * whole.itemsize};
    });
    return nb::make_tuple(std::move(mapped), offset - first * whole.itemsize);
}

nb::object map_for_writing(nb::handle array) {
    const layout whole = layout_of(base_of(array));
    if (is_packed(whole.type)) return nb::none();
    if (!is_contiguous(whole, order::row_major))
        throw value_error("only a row-major array, or a view of one, can be shared for writing");
    const std::int64_t offset = offset_of(array);
    const write_access access(array);
    mapping mapped = without_gil([&values = access.whole()] {
        return mapping{detail::map_for_writing(values), values.nbytes(), true};
    });
    return nb::make_tuple(std::move(mapped), offset);
}

/// Zeros, of which only the pages that are written to take memory; None if the host lacks the addresses.
nb::object reserve(std::size_t size) {
    void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return nb::none();
    madvise(start, size, MADV_NOHUGEPAGE);
    const auto release = [size](std::byte* bytes) { munmap(bytes, size); };
    return nb::cast(mapping{{static_cast<std::byte*>(start), release}, static_cast<std::int64_t>(size), true});
}

/// For a new array, which no other thread knows yet.
nb::object refuse_writes(nb::handle array) {
    if (!is_array(array)) throw type_error("only a lazy_array array can be made read-only");
    state_of(array).is_read_only = state_of(base_of(array)).stands_for_other_memory = true;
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
    bind_raw(module, "lent_memory", lent_memory);
    bind_raw(module, "map", map);
    bind_raw(module, "map_for_writing", map_for_writing);
    bind_raw(module, "reserve", reserve);
    bind_raw(module, "refuse_writes", refuse_writes);
    bind_raw(module, "item_bytes", item_bytes);
});

}  // namespace
}  // namespace lazy::python
