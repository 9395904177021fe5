#include "lib/io/npy.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <lazy_array/error.hpp>

#include "lib/io/python_literal.hpp"
#include "lib/io/repack.hpp"
#include "lib/io/stored_type.hpp"

namespace lazy::detail {
namespace {

using kind = python_literal::kind;

struct npy_header {
    stored_type element;
    shape extents;
    order layout;
    /// Where the data start.
    std::uint64_t size;
};

std::string read_header_text(const npy_source& source, std::size_t size) {
    std::string text(size, '\0');
    if (source.read(std::as_writable_bytes(std::span(text))) != size) throw io_error("it is truncated in its header");
    return text;
}

const python_literal& header_value(const python_literal& header, std::string_view key) {
    for (std::size_t i = 0; header.is == kind::dictionary && i < header.items.size(); i += 2) {
        if (header.items[i].text == key) return header.items[i + 1];
    }
    throw io_error(fmt::format("its header has no '{}'", key));
}

shape parse_shape(const python_literal& value) {
    const auto is_extent = [](const python_literal& item) { return item.is == kind::integer && item.number >= 0; };
    if (value.is != kind::tuple || !std::ranges::all_of(value.items, is_extent)) {
        throw io_error("its header's shape is not a tuple of non-negative integers");
    }
    if (value.items.size() > max_rank + 1) {
        throw io_error(fmt::format("it has {} axes; the limit is {}", value.items.size(), max_rank));
    }
    shape extents;
    for (const python_literal& item : value.items) extents.push_back(item.number);
    return extents;
}

npy_header read_header(const npy_source& source) {
    std::string magic(npy_magic.size(), '\0');
    magic.resize(source.read(std::as_writable_bytes(std::span(magic))));
    if (magic.empty()) throw io_error("it is empty");
    if (magic.starts_with('\x80')) throw io_error("it looks like a pickle, which is never loaded");
    if (!npy_magic.starts_with(magic)) throw io_error("it is not an .npy or .npz file");

    const std::string version = read_header_text(source, 2);
    if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
        throw io_error(
            fmt::format("its format version is {}.{}; 1.0 to 3.0 are known", version[0] & 0xff, version[1] & 0xff));
    }
    const std::string length_bytes = read_header_text(source, version[0] == 1 ? 2 : 4);
    std::size_t length = 0;
    for (std::size_t i = 0; i < length_bytes.size(); ++i) {
        length |= std::size_t{static_cast<unsigned char>(length_bytes[i])} << (8 * i);
    }
    if (length > max_npy_header_bytes) {
        throw io_error(fmt::format("its header takes {} bytes; the limit is {}", length, max_npy_header_bytes));
    }

    const std::string text = read_header_text(source, length);
    const python_literal header = parse_python_literal(version[0] == 3 ? text : latin1_to_utf8(text));
    const python_literal& fortran_order = header_value(header, "fortran_order");
    if (fortran_order.is != kind::boolean) throw io_error("its header's fortran_order is not True or False");
    return {parse_descr(header_value(header, "descr")), parse_shape(header_value(header, "shape")),
            fortran_order.number != 0 ? order::column_major : order::row_major,
            magic.size() + version.size() + length_bytes.size() + length};
}

std::uint64_t checked_bytes(const shape& extents, std::size_t itemsize) {
    auto bytes = static_cast<std::int64_t>(std::max<std::size_t>(itemsize, 1));
    for (const std::int64_t extent : extents) {
        if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(extent, 1), &bytes)) {
            throw io_error(fmt::format("its shape {} is too large for any array", to_string(extents)));
        }
    }
    return static_cast<std::uint64_t>(extents.elements()) * itemsize;
}

/// Turns the last axis of `header` into the components of a vector.
repacking plan_vectors(npy_header& header, dtype type) {
    const std::size_t count = type.fields().size();
    if (header.extents.empty() || header.extents.back() != static_cast<std::int64_t>(count)) {
        throw type_error(fmt::format("its shape is {}, and {} needs a last axis of {}", to_string(header.extents),
                                     type.name(), count));
    }
    header.extents.pop_back();
    const number_move first = plan_unpacking(header.element, component_of(type)).moves.front();
    const std::size_t size = header.element.size;
    const bool is_interleaved = header.layout == order::row_major;
    const std::size_t step = is_interleaved ? size : size * static_cast<std::size_t>(header.extents.elements());
    repacking plan{{}, is_interleaved ? count * size : size, type.itemsize()};
    for (std::size_t i = 0; i < count; ++i) plan.moves.push_back({i * step, i * size, first.type, first.is_swapped});
    return plan;
}

[[noreturn]] void refuse_truncated(const shape& extents, std::uint64_t needed, std::uint64_t held) {
    throw io_error(fmt::format("it is truncated: shape {} needs {} bytes of data, and there are {}", to_string(extents),
                               needed, held));
}

void require_data(const npy_source& source, const npy_header& header, std::uint64_t needed) {
    const std::uint64_t available = source.size - std::min(source.size, header.size);
    if (needed > available) refuse_truncated(header.extents, needed, available);
}

void require_within(std::uint64_t limit, std::uint64_t needed) {
    if (needed > limit) throw io_error(fmt::format("it takes {} bytes, and the load limit leaves {}", needed, limit));
}

std::string format_header(dtype type, const shape& extents) {
    std::string text =
        fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}", format_descr(type), to_string(extents));
    constexpr std::size_t alignment = 64;
    const bool is_ascii = std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; });
    const char version = !is_ascii ? '\3' : text.size() + alignment > UINT16_MAX ? '\2' : '\1';
    const std::size_t length_bytes = version == 1 ? 2 : 4;

    std::string header = std::string(npy_magic) + version + '\0';
    text.append(alignment - 1 - (header.size() + length_bytes + text.size()) % alignment, ' ').push_back('\n');
    for (std::size_t i = 0; i < length_bytes; ++i) header.push_back(static_cast<char>(text.size() >> (8 * i)));
    return header + text;
}

/// Reads `rows` out of `row_count`. A column-major file has a run of them for each position along the other axes.
std::size_t read_rows(const npy_source& source, const npy_header& header, std::int64_t row_count, row_range rows,
                      std::span<std::byte> bytes) {
    if (bytes.empty()) return 0;
    const auto count = static_cast<std::size_t>(rows.count);
    const std::size_t unit = header.layout == order::row_major ? bytes.size() / count : header.element.size;
    std::size_t read = 0;
    for (std::size_t run = 0; run < bytes.size() / (count * unit); ++run) {
        source.seek(header.size + (run * static_cast<std::size_t>(row_count) + rows.first) * unit);
        read += source.read(bytes.subspan(run * count * unit, count * unit));
    }
    return read;
}

}  // namespace

host_array read_npy(const npy_source& source, std::optional<dtype> type, std::uint64_t limit,
                    const row_choice& choose) {
    npy_header header = read_header(source);
    const shape stored_extents = header.extents;
    std::uint64_t stored_bytes = checked_bytes(stored_extents, header.element.size);
    require_data(source, header, stored_bytes);

    const dtype element = type ? *type : natural_dtype(header.element);
    const bool folds_last_axis = element.id() == type_id::vector && header.element.extents.empty();
    std::optional<row_range> rows;
    if (choose) {
        if (header.extents.size() <= (folds_last_axis ? 1U : 0U)) throw io_error("it holds one element, and no rows");
        rows = choose(header.extents[0]);
        header.extents[0] = rows->count;
        stored_bytes = checked_bytes(header.extents, header.element.size);
    }
    const repacking plan = folds_last_axis ? plan_vectors(header, element) : plan_unpacking(header.element, element);
    if (header.extents.size() > max_rank) {
        throw io_error(fmt::format("it has {} axes; the limit is {}", header.extents.size(), max_rank));
    }
    require_within(limit, std::max(stored_bytes, checked_bytes(header.extents, element.itemsize())));

    host_bytes bytes(stored_bytes);
    const std::size_t read =
        rows ? read_rows(source, header, stored_extents[0], *rows, bytes.span()) : source.read(bytes.span());
    if (read != stored_bytes) refuse_truncated(stored_extents, stored_bytes, read);
    const auto count = static_cast<std::size_t>(header.extents.elements());
    return {element, header.extents, header.layout, repack(std::move(bytes), count, plan)};
}

std::optional<std::string> read_npy_text(const npy_source& source, std::uint64_t limit) {
    std::string content;
    const auto read_and_keep = [&](std::span<std::byte> bytes) {
        const std::size_t count = source.read(bytes);
        content.append(reinterpret_cast<const char*>(bytes.data()), count);
        return count;
    };
    const npy_header header = read_header({read_and_keep, source.size});
    if (!header.element.is_text) return std::nullopt;
    const std::uint64_t needed = checked_bytes(header.extents, header.element.size);
    require_data(source, header, needed);
    require_within(limit, needed);
    content.resize(header.size + needed);
    const std::size_t read = source.read(std::as_writable_bytes(std::span(content)).subspan(header.size));
    if (read != needed) refuse_truncated(header.extents, needed, read);
    return content;
}

npy_file encode_npy(host_array array) {
    const auto count = static_cast<std::size_t>(array.extents.elements());
    return {encode_npy_header(array.type, array.extents),
            repack(std::move(array.bytes), count, plan_packing(array.type))};
}

std::string encode_npy_header(dtype type, shape extents) {
    if (type.id() == type_id::vector) extents.push_back(std::ssize(type.fields()));
    return format_header(component_of(type), extents);
}

}  // namespace lazy::detail
