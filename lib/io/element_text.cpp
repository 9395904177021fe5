#include "lib/io/element_text.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "lib/core/structs.hpp"
#include "lib/io/float_text.hpp"
#include "lib/io/time_text.hpp"
#include "lib/ops/field_axes.hpp"

namespace lazy::detail {
namespace {

using addresses = std::span<const std::byte* const>;
using texts = std::vector<std::string>;

template <class T>
T value_at(const std::byte* address) {
    T value{};
    std::memcpy(&value, address, sizeof value);
    return value;
}

double float_at(const std::byte* address, type_id type) {
    if (type == type_id::float16) return static_cast<float>(value_at<float16>(address));
    return type == type_id::float32 ? value_at<float>(address) : value_at<double>(address);
}

std::string formatted(const std::byte* address, type_id type, const std::string& pattern) {
    const auto text = [&](auto value) { return fmt::format(fmt::runtime(pattern), value); };
    switch (type) {
        case type_id::bool_: return text(*address != std::byte{0});
        case type_id::int8: return text(value_at<std::int8_t>(address));
        case type_id::int16: return text(value_at<std::int16_t>(address));
        case type_id::int32: return text(value_at<std::int32_t>(address));
        case type_id::int64: return text(value_at<std::int64_t>(address));
        case type_id::uint8: return text(value_at<std::uint8_t>(address));
        case type_id::uint16: return text(value_at<std::uint16_t>(address));
        case type_id::uint32: return text(value_at<std::uint32_t>(address));
        case type_id::uint64: return text(value_at<std::uint64_t>(address));
        case type_id::float64: return text(value_at<double>(address));
        default: return text(static_cast<float>(float_at(address, type)));
    }
}

/// An imaginary part always has a sign.
texts real_texts(addresses numbers, type_id type, const element_style& style, bool is_imaginary = false) {
    const bool is_numpy_style = style.specification.empty();
    if (is_floating(type) && is_numpy_style && !style.is_lone) {
        std::vector<double> values;
        for (const std::byte* address : numbers) values.push_back(float_at(address, type));
        return aligned_floats(values, type, style.options, is_imaginary);
    }

    const std::string pattern = fmt::format("{{:{}}}", style.specification);
    texts result;
    std::size_t width = 0;
    for (const std::byte* address : numbers) {
        std::string text;
        if (is_numpy_style && type == type_id::bool_) {
            text = *address == std::byte{0} ? "False" : style.is_lone ? "True" : " True";
        } else if (is_numpy_style && is_floating(type)) {
            text = lone_float(float_at(address, type), type);
        } else {
            text = formatted(address, type, pattern);
        }
        if (is_imaginary && text.find_first_of("+-") != text.find_first_not_of(' ')) {
            text.insert(text.find_first_not_of(' '), 1, '+');
        }
        width = std::max(width, text.size());
        result.push_back(std::move(text));
    }
    if (style.is_lone) return result;
    for (std::string& text : result) text.insert(0, width - text.size(), ' ');
    return result;
}

std::vector<const std::byte*> parts_at(addresses elements, std::size_t offset) {
    std::vector<const std::byte*> parts;
    for (const std::byte* address : elements) parts.push_back(address + offset);
    return parts;
}

std::string lone_complex(const std::byte* address, type_id part) {
    const double real = float_at(address, part);
    const std::string imaginary = lone_float(float_at(address + size_of(part), part), part, "");
    if (real == 0 && !std::signbit(real)) return imaginary + "j";
    return fmt::format("({}{}{}j)", lone_float(real, part, ""), imaginary.starts_with('-') ? "" : "+", imaginary);
}

texts complex_texts(addresses numbers, type_id part, const element_style& style) {
    if (style.is_lone && style.specification.empty()) return {lone_complex(numbers.front(), part)};
    texts result = real_texts(numbers, part, style);
    texts imaginary = real_texts(parts_at(numbers, size_of(part)), part, style, true);
    for (std::size_t i = 0; i < result.size(); ++i) {
        result[i] += imaginary[i].insert(imaginary[i].find_last_not_of(' ') + 1, 1, 'j');
    }
    return result;
}

texts vector_texts(addresses vectors, std::span<const field_info> components, const element_style& style) {
    std::vector<const std::byte*> numbers;
    for (const std::byte* address : vectors) {
        for (const field_info& component : components) numbers.push_back(address + component.offset);
    }
    const texts parts = real_texts(numbers, components.front().type.id(), style);
    texts result;
    for (std::size_t start = 0; start < parts.size(); start += components.size()) {
        result.push_back(fmt::format("[{}]", fmt::join(std::span(parts).subspan(start, components.size()), ", ")));
    }
    return result;
}

/// NumPy quotes dates and NaT, and gives durations as counts. Only an element on its own is spelled out.
texts time_texts(addresses times, time_type type, const element_style& style, bool is_field) {
    texts result;
    std::size_t width = 0;
    for (const std::byte* address : times) {
        const auto count = value_at<std::int64_t>(address);
        if (style.is_lone && !is_field) return {time_text(count, type)};
        result.push_back(type.is_date || count == not_a_time ? fmt::format("'{}'", time_text(count, type))
                                                             : std::to_string(count));
        width = std::max(width, result.back().size());
    }
    for (std::string& text : result) text.insert(0, width - text.size(), ' ');
    return result;
}

texts field_texts(addresses fields, dtype type, const element_style& style) {
    if (const auto time = time_type_of(type)) return time_texts(fields, *time, style, true);
    const sub_array* const inner = sub_array_of(type);
    if (inner == nullptr) return element_texts(fields, type, style);
    std::vector<const std::byte*> elements;
    for (const std::byte* address : fields) {
        for (std::size_t offset = 0; offset < type.itemsize(); offset += inner->element.itemsize())
            elements.push_back(address + offset);
    }
    texts parts = field_texts(elements, inner->element, style);
    const auto edge = static_cast<std::ptrdiff_t>(style.options.edgeitems);
    for (std::size_t axis = inner->extents.size(); axis-- > 0;) {
        const std::int64_t extent = inner->extents[axis];
        texts rows;
        for (auto start = parts.begin(); start != parts.end(); start += extent) {
            texts row(start, start + extent);
            if (inner->extents.elements() > style.options.threshold && extent > 2 * edge)
                row.insert(row.erase(row.begin() + edge, row.end() - edge), "...");
            rows.push_back(fmt::format("[{}]", fmt::join(row, ", ")));
        }
        parts = std::move(rows);
    }
    return parts;
}

texts record_texts(addresses records, std::span<const field_info> fields, const element_style& style) {
    texts result(records.size(), "(");
    for (const field_info& field : fields) {
        element_style field_style = style;
        // Even in a lone record, NumPy writes a complex field in the manner of arrays, and one with a shape unless it
        // holds floats.
        const dtype element = field_element(field.type);
        if (is_complex(element.id()) ||
            (element != field.type && !is_compound(element.id()) && !is_floating(element.id())))
            field_style.is_lone = false;
        const texts parts = field_texts(parts_at(records, field.offset), field.type, field_style);
        const char* ending = &field != &fields.back() ? ", " : fields.size() == 1 ? ",)" : ")";
        for (std::size_t i = 0; i < result.size(); ++i) result[i].append(parts[i]).append(ending);
    }
    return result;
}

}  // namespace

std::vector<std::string> element_texts(addresses elements, dtype type, const element_style& style) {
    if (const auto time = time_type_of(type)) return time_texts(elements, *time, style, false);
    if (type.id() == type_id::record) return record_texts(elements, type.fields(), style);
    if (type.id() == type_id::vector) return vector_texts(elements, type.fields(), style);
    if (is_complex(type.id())) return complex_texts(elements, real_of(type.id()), style);
    return real_texts(elements, type.id(), style);
}

}  // namespace lazy::detail
