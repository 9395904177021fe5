// Element types to and from NumPy's. A vector is a subarray dtype there, such as `(float32, (4,))`.
// As a field, that is an ordinary field with a shape.
#include <fmt/format.h>

#include <array>

#include "lib/core/structs.hpp"
#include "lib/core/time_type.hpp"
#include "python/binding/bind.hpp"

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

/// A struct keeps NumPy's layout, even one that a device cannot read.
dtype record_of(nb::handle described) {
    std::vector<field_info> fields;
    for (const nb::handle name : described.attr("names")) {
        const nb::object entry = described.attr("fields")[name];
        detail::sub_array type{type_id::bool_, {}};
        nb::object element = entry[0];
        for (; !element.attr("subdtype").is_none(); element = element.attr("base"))
            type.extents.append(from_python<shape>(element.attr("shape")));
        type.element = from_python<dtype>(element);
        fields.push_back({from_python<std::string>(name), dtype_of(type), from_python<std::uint64_t>(entry[1])});
    }
    return detail::declared_record(std::move(fields), from_python<std::uint64_t>(described.attr("itemsize")));
}

enum class offsets_of : std::uint8_t { declared, device };

nb::object describe(dtype type, offsets_of chosen) {
    if (type.id() < type_id::vector) return nb::borrow(known(static_cast<std::size_t>(type.id())).described);
    if (detail::is_time(type)) return numpy_dtype(to_python(type.name()));
    if (type.id() == type_id::vector)
        return numpy_dtype(nb::make_tuple(to_python(type.fields()[0].type), nb::make_tuple(type.fields().size())));
    if (const detail::sub_array* inner = detail::sub_array_of(type))
        return numpy_dtype(nb::make_tuple(describe(inner->element, chosen), to_python(inner->extents)));
    nb::list names;
    nb::list formats;
    nb::list offsets;
    for (const field_info& field : type.fields()) {
        offsets.append(chosen == offsets_of::device ? field.offset : detail::declared_offset(type, names.size()));
        names.append(to_python(field.name));
        formats.append(describe(field.type, chosen));
    }
    nb::dict description;
    description["names"] = names;
    description["formats"] = formats;
    description["offsets"] = offsets;
    description["itemsize"] = chosen == offsets_of::device ? type.itemsize() : detail::declared_size(type);
    return numpy_dtype(description);
}

const module_part part([](nb::module_& module) {
    bind_raw(module, "device_dtype",
             [](nb::handle type) { return describe(from_python<dtype>(type), offsets_of::device); });
});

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
    if (described.attr("subdtype").is_none()) {
        nb::module_::import_("lazy_array._errors").attr("require_held")(described);
        return dtype::from_name(from_python<std::string>(described.attr("name")));
    }
    const auto extents = from_python<shape>(described.attr("shape"));
    if (extents.size() != 1)
        throw type_error(fmt::format("dtype: a vector has one axis, not shape {}", to_string(extents)));
    return dtype::vector(from_python<dtype>(described.attr("base")), static_cast<int>(extents[0]));
}

nb::object to_python(dtype type) { return describe(type, offsets_of::declared); }

}  // namespace lazy::python
