#include "tcl/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include <lazy_array/bits.hpp>
#include <lazy_array/components.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/manipulation.hpp>

#include "lib/c/failures.hpp"

namespace lazy::tcl {
namespace {

using registry::kind, registry::make_sequence, registry::wide_integer;

// Tcl may turn any value into text and back. That of an array is the list of this tag, its type, its shape and its
// elements, or if they cannot be computed, the other tag and the reason.
constexpr std::string_view array_tag = "ndarray";
constexpr std::string_view failure_tag = "ndarray_failure";
/// A list holds up to 2^29 items, and a text 2^31 bytes; past those Tcl ends the process.
constexpr std::int64_t most_listed = 1 << 26;

value& held_by(Tcl_Obj* object) { return *static_cast<value*>(object->internalRep.otherValuePtr); }
void hold(Tcl_Obj* object, value array);
void write_text(Tcl_Obj* object);

const Tcl_ObjType array_type{"lazy_array", [](Tcl_Obj* object) { delete &held_by(object); },
                             [](Tcl_Obj* source, Tcl_Obj* copy) { hold(copy, held_by(source)); }, write_text, nullptr};

void hold(Tcl_Obj* object, value array) {
    auto* const held = new value(std::move(array));
    if (object->typePtr != nullptr && object->typePtr->freeIntRepProc != nullptr)
        object->typePtr->freeIntRepProc(object);
    object->internalRep.otherValuePtr = held;
    object->typePtr = &array_type;
}

bool has_type(Tcl_Obj* object, std::string_view name) {
    return object->typePtr != nullptr && object->typePtr->name == name;
}

reference list_of(const std::vector<reference>& items) {
    reference list(Tcl_NewListObj(0, nullptr));
    for (const reference& each : items) Tcl_ListObjAppendElement(nullptr, list.get(), each.get());
    return list;
}

reference number_of(const scalar& number) {
    if (number.id() == type_id::uint64) return from_text(std::to_string(static_cast<std::uint64_t>(number.integer())));
    return reference(number.id() == type_id::float64 ? Tcl_NewDoubleObj(number.real())
                                                     : Tcl_NewWideIntObj(number.integer()));
}

// NOLINTNEXTLINE(misc-no-recursion): by axis
reference nested(std::span<const scalar> numbers, std::span<const std::int64_t> extents) {
    if (extents.empty()) return number_of(numbers[0]);
    std::vector<reference> items;
    const std::size_t each = extents[0] > 0 ? numbers.size() / extents[0] : 0;
    for (std::int64_t i = 0; i < extents[0]; ++i)
        items.push_back(nested(numbers.subspan(i * each, each), extents.subspan(1)));
    return list_of(items);
}

bool is_time(dtype type) { return type.is_date() || type.is_duration(); }

/// The real type that the elements are listed in.
dtype listed_type(dtype type) { return is_time(type) ? type_id::int64 : detail::real_of(type.id()); }

void write_text(Tcl_Obj* object) {
    const auto words = [&]() -> std::vector<reference> {
        try {
            const any_array& array = *held_by(object).as<any_array>();
            return {from_text(array_tag), from_text(array.dtype().name()),
                    from_value(registry::make_tuple(array.shape())),
                    to_lists(reinterpret(array.reshape(-1), listed_type(array.dtype())))};
        } catch (...) {
            return {from_text(failure_tag), from_text(detail::current_failure().message)};
        }
    };
    const reference list = list_of(words());
    const char* const text = Tcl_GetStringFromObj(list.get(), &object->length);
    object->bytes = static_cast<char*>(std::memcpy(Tcl_Alloc(object->length + 1), text, object->length + 1));
}

/// Nothing if the text is no list.
std::optional<std::span<Tcl_Obj*>> items_of(Tcl_Obj* object) {
    int count = 0;
    Tcl_Obj** items = nullptr;
    if (Tcl_ListObjGetElements(nullptr, object, &count, &items) != TCL_OK) return std::nullopt;
    return std::span(items, count);
}

bool says(Tcl_Obj* object, std::string_view word) { return !is_structured(object) && Tcl_GetString(object) == word; }

std::optional<value> number_in(Tcl_Obj* object) {
    double real = 0;
    // Tcl reads NaN, and then refuses to give it.
    if (Tcl_GetDoubleFromObj(nullptr, object, &real) != TCL_OK)
        return has_type(object, "double") ? std::optional<value>(object->internalRep.doubleValue) : std::nullopt;
    Tcl_WideInt integer = 0;
    if (Tcl_GetWideIntFromObj(nullptr, object, &integer) != TCL_OK) return real;
    // It lets 64 bits wrap.
    if (integer < 0 && real > 0) return wide_integer{static_cast<std::uint64_t>(integer)};
    return integer > 0 && real < 0 ? value(real) : value(wide_integer{integer});
}

value word_in(Tcl_Obj* object) {
    if (says(object, "true") || says(object, "false")) return says(object, "true");
    return says(object, "None") ? value(none) : value(text_of(object));
}

value read_value(Tcl_Obj* object, int depth);

value read_items(std::span<Tcl_Obj* const> items, int depth) {  // NOLINT(misc-no-recursion): `depth` bounds it
    if (depth > max_rank) throw value_error(fmt::format("lists are nested more than {} deep", max_rank));
    std::vector<value> values;
    for (Tcl_Obj* each : items) values.push_back(read_value(each, depth + 1));
    return make_sequence(std::move(values), true);
}

any_array read_array(std::span<Tcl_Obj* const> words) {  // NOLINT(misc-no-recursion): as above
    const dtype type = dtype::from_name(text_of(words[1]));
    // Each list is read before the next is looked at: reading a number ends the life of the list that it also was.
    const auto read_list = [](Tcl_Obj* list) {
        const auto items = items_of(list);
        if (!items) throw value_error("the shape and the elements of an array are lists");
        return read_items(*items, max_rank);
    };
    const shape extents = registry::to_shape(read_list(words[2]));
    registry::host_numbers numbers = registry::to_host_numbers(read_list(words[3]));
    numbers.type = listed_type(type);
    return reinterpret(registry::to_array(std::move(numbers)), type).reshape(extents);
}

value read_value(Tcl_Obj* object, int depth) {  // NOLINT(misc-no-recursion): as above
    if (object->typePtr == &array_type) return held_by(object);
    if (std::optional<value> number = is_structured(object) ? std::nullopt : number_in(object))
        return std::move(*number);
    const auto items = items_of(object);
    if (!items) return word_in(object);
    if (items->size() == 2 && says((*items)[0], failure_tag)) throw value_error(text_of((*items)[1]));
    if (items->size() == 4 && says((*items)[0], array_tag)) {
        any_array array = read_array(*items);
        // The text stays, and the list, which has just been made from it, goes.
        if (object->bytes != nullptr) hold(object, array);
        return array;
    }
    // A list of one word is that word.
    if (Tcl_Obj* const only = items->size() == 1 ? (*items)[0] : nullptr; only != nullptr && !is_structured(only)) {
        if (std::optional<value> number = number_in(only)) return std::move(*number);
        if (says(only, Tcl_GetString(object))) return word_in(only);
    }
    return read_items(*items, depth);
}

}  // namespace

std::string text_of(Tcl_Obj* object) {
    int length = 0;
    const char* const text = Tcl_GetStringFromObj(object, &length);
    Tcl_DString converted;
    Tcl_UtfToExternalDString(nullptr, text, length, &converted);
    std::string result(Tcl_DStringValue(&converted), Tcl_DStringLength(&converted));
    Tcl_DStringFree(&converted);
    return result;
}

reference from_text(std::string_view text) {
    Tcl_DString converted;
    Tcl_ExternalToUtfDString(nullptr, text.data(), static_cast<int>(text.size()), &converted);
    reference result(Tcl_NewStringObj(Tcl_DStringValue(&converted), Tcl_DStringLength(&converted)));
    Tcl_DStringFree(&converted);
    return result;
}

value* array_in(Tcl_Obj* object) { return object->typePtr == &array_type ? &held_by(object) : nullptr; }

bool is_structured(Tcl_Obj* object) {
    return object->typePtr == &array_type || (has_type(object, "list") && object->bytes == nullptr);
}

value to_value(Tcl_Obj* object) { return read_value(object, 0); }

value to_value(Tcl_Obj* object, const registry::parameter& target) {
    if (target.takes_none && (says(object, "") || says(object, "None"))) return none;
    if (target.takes == kind::text || target.takes == kind::type || target.takes == kind::function)
        return text_of(object);
    if (int truth = 0; target.takes == kind::truth && Tcl_GetBooleanFromObj(nullptr, object, &truth) == TCL_OK)
        return truth != 0;
    value given = to_value(object);
    const bool takes_list = target.takes == kind::arrays || target.takes == kind::operands;
    return takes_list && given.is_number() ? make_sequence({std::move(given)}, true) : given;
}

reference from_value(const value& given) {  // NOLINT(misc-no-recursion): results and structs have a bounded depth
    std::vector<reference> items;
    if (const auto* const list = given.as<registry::sequence>()) {
        for (const value& each : *list->items) items.push_back(from_value(each));
        return list_of(items);
    }
    if (given.is_none()) return from_text("None");
    if (const auto* const text = given.as<std::string>()) return from_text(*text);
    if (const auto* const type = given.as<dtype>()) return from_text(type->name());
    if (given.is_number() && given.as<std::complex<double>>() == nullptr) return number_of(registry::to_scalar(given));
    const any_array array = registry::to_array(given);
    const dtype type = array.dtype();
    if (type.id() == type_id::vector) return from_value(from_vectors(array));
    if (type.id() == type_id::record && !is_time(type)) {
        for (const field_info& field : type.fields()) {
            items.push_back(from_text(field.name));
            items.push_back(from_value(array[field.name]));
        }
        return list_of(items);
    }
    if (array.ndim() == 0 && !detail::is_compound(type.id())) return to_lists(array);
    const reference object(Tcl_NewObj());
    Tcl_InvalidateStringRep(object.get());
    hold(object.get(), array);
    return object;
}

reference to_lists(const any_array& array) {
    const bool has_pairs = detail::is_complex(array.dtype().id());
    const any_array reals = reinterpret(has_pairs ? expand_dims(array, -1) : array, listed_type(array.dtype()));
    const shape extents = reals.shape();
    for (std::int64_t items = 1; const std::int64_t extent : extents) {
        if (extent > 0 && items > most_listed / extent)
            throw value_error(fmt::format("a list takes up to {} elements, not shape {}; use lazy::save", most_listed,
                                          to_string(extents)));
        items *= std::max<std::int64_t>(extent, 1);
    }
    return nested(registry::to_host_numbers(reals).numbers, extents);
}

}  // namespace lazy::tcl
