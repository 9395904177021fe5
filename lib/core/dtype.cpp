#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ostream>

#include <lazy_array/detail/promotion.hpp>
#include <lazy_array/dtype.hpp>
#include <lazy_array/error.hpp>

#include "lib/core/compound_type.hpp"

namespace lazy {
namespace {

constexpr std::array<std::string_view, 14> number_names{"bool",    "int8",    "int16",     "int32",     "int64",
                                                        "uint8",   "uint16",  "uint32",    "uint64",    "float16",
                                                        "float32", "float64", "complex64", "complex128"};

}  // namespace

std::span<const detail::leaf> detail::leaves_of(dtype type) {
    static constexpr auto number_leaves = [] {
        std::array<std::array<leaf, 2>, number_names.size()> table{};
        for (std::size_t i = 0; i < table.size(); ++i) {
            const type_id real = real_of(static_cast<type_id>(i));
            table[i] = {{{real, 0}, {real, size_of(real)}}};
        }
        return table;
    }();
    if (const compound_type* compound = compound_type::of(type)) return compound->leaves;
    return std::span(number_leaves[static_cast<std::size_t>(type.id())]).first(is_complex(type.id()) ? 2 : 1);
}

void dtype::throw_incomplete() {
    throw type_error("dtype: make a vector or struct with dtype::vector or dtype::record");
}

std::size_t dtype::compound_size() const noexcept { return compound_->size; }

dtype dtype::from_name(std::string_view name) {
    const auto* const found = std::find(number_names.begin(), number_names.end(), name);
    if (found != number_names.end()) return static_cast<type_id>(found - number_names.begin());
    if (const auto time = detail::parse_time_type(name)) return detail::dtype_of(*time);
    std::string known;
    for (const std::string_view each : number_names) known += fmt::format("{}{}", known.empty() ? "" : ", ", each);
    throw type_error(
        fmt::format("\"{}\" is not a dtype; the names are {}, datetime64[unit] and timedelta64[unit]", name, known));
}

dtype dtype::vector(dtype component, int count) {
    if (detail::is_compound(component.id()) || (count != 2 && count != 3 && count != 4 && count != 8 && count != 16)) {
        throw type_error(
            fmt::format("dtype: a vector has 2, 3, 4, 8 or 16 real components, not {} of {}", count, component.name()));
    }
    std::vector<field_info> fields;
    for (int i = 0; i < count; ++i) {
        const std::string name = count <= 4 ? std::string(1, "xyzw"[i]) : fmt::format("s{:x}", i);
        fields.push_back({name, component, i * component.itemsize()});
    }
    return detail::compound_type::intern(
        {.id = type_id::vector, .size = (count == 3 ? 4 : count) * component.itemsize(), .fields = std::move(fields)});
}

dtype dtype::record(std::vector<field_info> fields, std::size_t itemsize) {
    if (fields.empty()) throw type_error("dtype: a struct needs at least one field");
    for (const field_info& field : fields) {
        const auto refuse = [&](std::string_view cause) {
            throw type_error(fmt::format("dtype: field \"{}\" at offset {} of a {}-byte struct {}", field.name,
                                         field.offset, itemsize, cause));
        };
        if (field.offset > itemsize || field.type.itemsize() > itemsize - field.offset) refuse("runs past its end");
        for (const detail::leaf part : detail::leaves_of(field.type)) {
            const std::size_t size = detail::size_of(part.type);
            if (field.offset % size != 0 || itemsize % size != 0) {
                refuse("is not aligned, which devices need; remove the packing");
            }
        }
        for (const field_info* other = fields.data(); other != &field; ++other) {
            if (other->name == field.name) refuse("repeats a name");
            if (other->offset < field.offset + field.type.itemsize() &&
                field.offset < other->offset + other->type.itemsize()) {
                refuse(fmt::format("overlaps \"{}\"", other->name));
            }
        }
    }
    return detail::compound_type::intern({.size = itemsize, .fields = std::move(fields)});
}

std::string dtype::name() const {
    if (compound_ == nullptr) return std::string(number_names[static_cast<std::size_t>(id_)]);
    if (id_ == type_id::vector) return fmt::format("{}x{}", fields()[0].type.name(), fields().size());
    if (compound_->time) return detail::name_of(*compound_->time);
    if (const auto& inner = compound_->inner)
        return fmt::format("{} {}", inner->element.name(), to_string(inner->extents));
    std::string list;
    for (const field_info& field : fields()) {
        list += fmt::format("{}{}: {}", list.empty() ? "" : ", ", field.name, field.type.name());
    }
    return fmt::format("{{{}}}", list);
}

std::span<const field_info> dtype::fields() const {
    static const auto* const parts = new std::array<field_info, 4>{{{"real", type_id::float32, 0},
                                                                    {"imag", type_id::float32, 4},
                                                                    {"real", type_id::float64, 0},
                                                                    {"imag", type_id::float64, 8}}};
    if (compound_ != nullptr) return compound_->fields;
    if (!detail::is_complex(id_)) return {};
    return std::span(*parts).subspan(id_ == type_id::complex64 ? 0 : 2, 2);
}

bool dtype::is_date() const noexcept { return compound_ != nullptr && compound_->time && compound_->time->is_date; }
bool dtype::is_duration() const noexcept {
    return compound_ != nullptr && compound_->time && !compound_->time->is_date;
}

dtype promote_types(dtype a, dtype b) {
    if (a == b || detail::have_same_fields(a, b)) return a;
    if ((a.is_date() && b.is_date()) || (a.is_duration() && b.is_duration())) {
        const detail::time_type first = *detail::time_type_of(a);
        return detail::dtype_of({first.is_date, detail::common_unit(first, *detail::time_type_of(b))});
    }
    if (a.id() >= type_id::vector || b.id() >= type_id::vector) {
        throw type_error(fmt::format("promote_types: {} and {} have no common type", a.name(), b.name()));
    }
    return detail::promote(a.id(), b.id());
}

std::ostream& operator<<(std::ostream& stream, dtype type) { return stream << type.name(); }

}  // namespace lazy
