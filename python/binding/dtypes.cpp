// Element types to and from NumPy's. A vector is a subarray dtype there, such as `(float32, (4,))`.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "python/binding/conversions.hpp"

namespace lazy::python {
namespace {

constexpr auto number_count = static_cast<std::size_t>(type_id::vector);

nb::handle dtype_class;

nb::object numpy_dtype(nb::handle description) {
    if (!dtype_class.is_valid()) dtype_class = nb::getattr(nb::module_::import_("numpy"), "dtype").release();
    return dtype_class(description);
}

/// NumPy's dtype and scalar class for each number type, which are recognised by address.
struct known_number {
    nb::handle described;
    nb::handle scalar_class;
};
std::array<known_number, number_count> known_numbers;

const known_number& known(std::size_t id) {
    if (!known_numbers[id].described.is_valid()) {
        nb::object described = numpy_dtype(to_python(dtype(static_cast<type_id>(id)).name()));
        known_numbers[id] = {described.inc_ref(), nb::object(described.attr("type")).release()};
    }
    return known_numbers[id];
}

std::size_t alignment_of(dtype type) {
    std::size_t alignment = type.fields().empty() ? type.itemsize() : 1;
    for (const field_info& field : type.fields()) alignment = std::max(alignment, alignment_of(field.type));
    return alignment;
}

/// A struct keeps NumPy's layout if a device can read that; otherwise it is laid out as a C compiler would.
dtype record_of(nb::handle described) {
    std::vector<field_info> fields;
    for (const nb::handle name : described.attr("names")) {
        const nb::object entry = described.attr("fields")[name];
        fields.push_back(
            {from_python<std::string>(name), from_python<dtype>(entry[0]), from_python<std::uint64_t>(entry[1])});
    }
    try {
        return dtype::record(fields, from_python<std::uint64_t>(described.attr("itemsize")));
    } catch (const type_error&) {
        const auto round_up = [](std::size_t size, std::size_t step) { return (size + step - 1) / step * step; };
        std::size_t end = 0;
        std::size_t widest = 1;
        for (field_info& field : fields) {
            field.offset = round_up(end, alignment_of(field.type));
            end = field.offset + field.type.itemsize();
            widest = std::max(widest, alignment_of(field.type));
        }
        return dtype::record(std::move(fields), round_up(end, widest));
    }
}

}  // namespace

std::optional<dtype> known_dtype(nb::handle object) {
    for (std::size_t id = 0; id < number_count; ++id) {
        if (object.is(known(id).described) || object.is(known(id).scalar_class)) return static_cast<type_id>(id);
    }
    return std::nullopt;
}

dtype read(nb::handle object, as<dtype> /*unused*/) {
    if (object.is_none()) return type_id::float64;
    if (const std::optional<dtype> type = known_dtype(object)) return *type;
    const nb::object described = numpy_dtype(object);
    if (const std::optional<dtype> type = known_dtype(described)) return *type;
    if (!described.attr("names").is_none()) return record_of(described);
    if (described.attr("subdtype").is_none()) return dtype::from_name(from_python<std::string>(described.attr("name")));
    const auto extents = from_python<shape>(described.attr("shape"));
    if (extents.size() != 1)
        throw type_error(fmt::format("dtype: a vector has one axis, not shape {}", to_string(extents)));
    return dtype::vector(from_python<dtype>(described.attr("base")), static_cast<int>(extents[0]));
}

nb::object to_python(dtype type) {
    if (type.id() < type_id::vector) return nb::borrow(known(static_cast<std::size_t>(type.id())).described);
    if (type.id() == type_id::vector)
        return numpy_dtype(nb::make_tuple(to_python(type.fields()[0].type), nb::make_tuple(type.fields().size())));
    nb::list names;
    nb::list formats;
    nb::list offsets;
    for (const field_info& field : type.fields()) {
        names.append(to_python(field.name));
        formats.append(to_python(field.type));
        offsets.append(field.offset);
    }
    nb::dict description;
    description["names"] = names;
    description["formats"] = formats;
    description["offsets"] = offsets;
    description["itemsize"] = type.itemsize();
    return numpy_dtype(description);
}

}  // namespace lazy::python
