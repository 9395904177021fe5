#include "lib/io/stored_type.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <lazy_array/detail/promotion.hpp>
#include <lazy_array/error.hpp>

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
    // Dates and durations are counts of the unit in brackets.
    if (text == "M8" || text == "m8" || text.starts_with("M8[") || text.starts_with("m8[")) text = "i8";

    const char* end = text.data() + text.size();
    if (text.size() < 2 || std::from_chars(text.data() + 1, end, result.size).ptr != end) {
        throw io_error(fmt::format("its element type {} is unknown", result.spelling));
    }
    if (result.size > max_stored_itemsize) refuse_size();
    if (text[0] == 'U') result.size *= 4;
    for (int i = 0; i < static_cast<int>(type_id::vector); ++i) {
        const auto id = static_cast<type_id>(i);
        if (type_letter(id) == text[0] && size_of(id) == result.size) result.number = id;
    }
    return result;
}

stored_type make_sub_array(stored_type element, const python_literal& shape) {
    const std::vector<python_literal> extents = shape.is == kind::tuple ? shape.items : std::vector{shape};
    for (const python_literal& extent : extents) {
        if (extent.is != kind::integer || extent.number < 0) throw io_error("its header has a bad sub-array shape");
        const auto count = static_cast<std::size_t>(extent.number);
        if (count > max_stored_itemsize || element.size * count > max_stored_itemsize) refuse_size();
        element.size *= count;
        element.spelling += fmt::format(" x {}", count);
        const bool fits_vector = count == 2 || count == 3 || count == 4 || count == 8 || count == 16;
        if (!fits_vector || element.count != 0) element.number.reset();
        element.count = count;
        element.fields.clear();
    }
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

std::size_t alignment_of(dtype type) {
    if (type.id() == type_id::vector) return type.itemsize();
    if (type.id() != type_id::record) return size_of(real_of(type.id()));
    std::size_t alignment = 1;
    for (const field_info& field : type.fields()) alignment = std::max(alignment, alignment_of(field.type));
    return alignment;
}

std::size_t round_up(std::size_t size, std::size_t step) { return (size + step - 1) / step * step; }

dtype natural_record(const stored_type& stored) {
    std::vector<field_info> fields;
    std::size_t alignment = 1;
    std::size_t end = 0;
    bool offsets_suit = true;
    for (const stored_type& field : stored.fields) {
        const dtype type = natural_dtype(field);
        fields.push_back({field.name, type, field.offset});
        alignment = std::max(alignment, alignment_of(type));
        offsets_suit = offsets_suit && field.offset >= end && field.offset % alignment_of(type) == 0;
        end = field.offset + type.itemsize();
    }
    if (offsets_suit && end <= stored.size && stored.size % alignment == 0) return dtype::record(fields, stored.size);

    end = 0;
    for (field_info& field : fields) {
        field.offset = round_up(end, alignment_of(field.type));
        end = field.offset + field.type.itemsize();
    }
    return dtype::record(fields, round_up(end, alignment));
}

std::string format_record(dtype type) {
    std::vector<field_info> fields(type.fields().begin(), type.fields().end());
    std::sort(fields.begin(), fields.end(), [](const auto& a, const auto& b) { return a.offset < b.offset; });
    std::vector<std::string> items;
    std::size_t end = 0;
    const auto pad_to = [&](std::size_t offset) {
        if (offset > end) items.push_back(fmt::format("('', '|V{}')", offset - end));
    };
    for (const field_info& field : fields) {
        pad_to(field.offset);
        const dtype component = component_of(field.type);
        const std::size_t count = component == field.type ? 1 : field.type.fields().size();
        items.push_back(fmt::format("({}, {}{})", python_string(field.name), format_descr(component),
                                    count == 1 ? "" : fmt::format(", ({},)", count)));
        end = field.offset + count * component.itemsize();
    }
    pad_to(type.itemsize());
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
    if (type.id() == type_id::record) return format_record(type);
    return fmt::format("'{}{}{}'", type.itemsize() == 1 ? '|' : native_order, type_letter(type.id()), type.itemsize());
}

dtype natural_dtype(const stored_type& stored) {
    if (!stored.fields.empty()) return natural_record(stored);
    if (stored.number && stored.count == 0) return *stored.number;
    if (stored.number && (is_integer(*stored.number) || is_floating(*stored.number))) {
        return dtype::vector(*stored.number, static_cast<int>(stored.count));
    }
    throw io_error(fmt::format(
        "{} {}, which arrays cannot hold",
        stored.name.empty() ? "its elements are" : "its field " + python_string(stored.name) + " is", stored.spelling));
}

dtype component_of(dtype type) { return type.id() == type_id::vector ? type.fields().front().type : type; }

}  // namespace lazy::detail
