#include "lib/io/stored_type.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <lazy_array/detail/promotion.hpp>
#include <lazy_array/error.hpp>

#include "lib/core/structs.hpp"
#include "lib/core/time_type.hpp"

namespace lazy::detail {
namespace {

using kind = python_literal::kind;

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

char type_letter(type_id id) { return is_unsigned(id) ? 'u' : "bifc"[kind_of(id)]; }

[[noreturn]] void refuse_size() {
    throw io_error(fmt::format("its elements take more than the limit of {} bytes each", max_stored_itemsize));
}

stored_type parse_type_string(std::string_view text) {
    stored_type result{.spelling = python_string(text)};
    if (text.find_first_of("<>|=") == 0) {
        result.is_swapped = (text[0] == '<' || text[0] == '>') && text[0] != native_order;
        text.remove_prefix(1);
    }
    if (text.starts_with('O')) throw io_error("it holds pickled Python objects, which are never loaded");
    if (text == "?") text = "b1";
    if (text.starts_with("M8") || text.starts_with("m8")) {
        const auto time = parse_time_type(name_of({text[0] == 'M', {}}).append(text.substr(2)));
        if (!time) throw io_error(fmt::format("its element type {} is unknown", result.spelling));
        result.single = dtype_of(*time);
        result.size = result.single->itemsize();
        return result;
    }

    const char* end = text.data() + text.size();
    if (text.size() < 2 || std::from_chars(text.data() + 1, end, result.size).ptr != end) {
        throw io_error(fmt::format("its element type {} is unknown", result.spelling));
    }
    if (result.size > max_stored_itemsize) refuse_size();
    result.is_text = text[0] == 'U' || text[0] == 'S';
    if (text[0] == 'U') result.size *= 4;
    for (int i = 0; i < static_cast<int>(type_id::vector); ++i) {
        const auto id = static_cast<type_id>(i);
        if (type_letter(id) == text[0] && size_of(id) == result.size) result.single = id;
    }
    return result;
}

stored_type make_sub_array(stored_type element, const python_literal& shape) {
    const std::vector<python_literal> extents = shape.is == kind::tuple ? shape.items : std::vector{shape};
    lazy::shape outer;
    for (const python_literal& extent : extents) {
        if (extent.is != kind::integer || extent.number < 0) throw io_error("its header has a bad sub-array shape");
        const auto count = static_cast<std::size_t>(extent.number);
        if (count > max_stored_itemsize || element.size * count > max_stored_itemsize) refuse_size();
        element.size *= count;
        element.spelling += fmt::format(" x {}", count);
        outer.push_back(extent.number);
    }
    outer.append(element.extents);
    element.extents = std::move(outer);
    return element;
}

stored_type parse_field(const python_literal& field) {
    if ((field.is != kind::tuple && field.is != kind::list) || field.items.size() < 2 || field.items.size() > 3) {
        throw io_error("its header has a field that is not (name, type[, shape])");
    }
    const bool has_title = field.items[0].is == kind::tuple && field.items[0].items.size() == 2;
    const python_literal& name = has_title ? field.items[0].items[1] : field.items[0];
    if (name.is != kind::string) throw io_error("its header has a field whose name is not a string");

    stored_type result = parse_descr(field.items[1]);
    if (field.items.size() == 3) result = make_sub_array(std::move(result), field.items[2]);
    result.name = name.text;
    return result;
}

stored_type parse_record(const std::vector<python_literal>& fields) {
    stored_type record{.spelling = "record"};
    std::set<std::string> names;
    for (const python_literal& description : fields) {
        stored_type field = parse_field(description);
        field.offset = record.size;
        record.size += field.size;
        if (record.size > max_stored_itemsize) refuse_size();
        const bool is_padding = field.name.empty() && field.spelling.starts_with("'|V");
        if (is_padding) continue;
        if (!names.insert(field.name).second) {
            throw io_error(fmt::format("it has two fields called {}", python_string(field.name)));
        }
        record.fields.push_back(std::move(field));
    }
    return record;
}

/// The dtype of one element of a stored type that may be a sub-array.
dtype element_dtype(const stored_type& stored) {
    if (stored.single) return *stored.single;
    if (stored.fields.empty() || stored.size == 0) throw type_error("it has no numbers");
    std::vector<field_info> fields;
    for (const stored_type& field : stored.fields) fields.push_back({field.name, natural_dtype(field), field.offset});
    return declared_record(std::move(fields), stored.size / static_cast<std::size_t>(stored.extents.elements()));
}

std::string format_field(const field_info& field) {
    const std::string name = python_string(field.name);
    if (const sub_array* inner = sub_array_of(field.type))
        return fmt::format("({}, {}, {})", name, format_descr(inner->element), to_string(inner->extents));
    if (field.type.id() != type_id::vector) return fmt::format("({}, {})", name, format_descr(field.type));
    return fmt::format("({}, {}, ({},))", name, format_descr(component_of(field.type)), field.type.fields().size());
}

std::string format_record(dtype type) {
    std::vector<field_info> fields(type.fields().begin(), type.fields().end());
    for (std::size_t i = 0; i < fields.size(); ++i) fields[i].offset = declared_offset(type, i);
    std::ranges::sort(fields, {}, &field_info::offset);
    std::vector<std::string> items;
    std::size_t end = 0;
    const auto pad_to = [&](std::size_t offset) {
        if (offset > end) items.push_back(fmt::format("('', '|V{}')", offset - end));
    };
    for (const field_info& field : fields) {
        pad_to(field.offset);
        items.push_back(format_field(field));
        end = field.offset + declared_size(field.type);
    }
    pad_to(declared_size(type));
    return fmt::format("[{}]", fmt::join(items, ", "));
}

}  // namespace

stored_type parse_descr(const python_literal& descr) {
    if (descr.is == kind::string) return parse_type_string(descr.text);
    if (descr.is == kind::list) return parse_record(descr.items);
    if (descr.is == kind::tuple && descr.items.size() == 2) {
        return make_sub_array(parse_descr(descr.items[0]), descr.items[1]);
    }
    throw io_error("its header's descr is neither a string nor a list of fields");
}

std::string format_descr(dtype type) {
    if (const auto time = time_type_of(type))
        return fmt::format("'{}{}8{}'", native_order, time->is_date ? 'M' : 'm', suffix_of(time->unit));
    if (type.id() == type_id::record) return format_record(type);
    return fmt::format("'{}{}{}'", type.itemsize() == 1 ? '|' : native_order, type_letter(type.id()), type.itemsize());
}

dtype natural_dtype(const stored_type& stored) {
    try {
        const dtype element = element_dtype(stored);
        if (stored.extents.empty() || !stored.name.empty()) return dtype_of(sub_array{element, stored.extents});
        // No array has the type of a field with a shape.
        return dtype::vector(element, stored.extents.size() == 1 ? static_cast<int>(stored.extents[0]) : 0);
    } catch (const type_error&) {
        throw io_error(
            fmt::format("{} {}, which arrays cannot hold",
                        stored.name.empty() ? "its elements are" : "its field " + python_string(stored.name) + " is",
                        stored.spelling));
    }
}

dtype component_of(dtype type) { return type.id() == type_id::vector ? type.fields().front().type : type; }

}  // namespace lazy::detail
