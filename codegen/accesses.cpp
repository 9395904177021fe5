// Loads, stores and prefetches.
#include <fmt/format.h>

#include <algorithm>

#include "codegen/generate.hpp"
#include "codegen/scope.hpp"
#include "lib/core/calls.hpp"
#include "lib/core/cpu_tuning.hpp"

namespace lazy::detail {
namespace {

/// The distance between a staged tile's rows once transposed, which leaves room for a vector at each end and a slack.
constexpr int strip_pitch = cpu_tuning.staged_columns + 3 * cpu_tuning.lanes;

/// The type that buffers hold: a bool is a byte and a float16 its bits.
type_id memory_type(type_id type) {
    return type == type_id::bool_ ? type_id::uint8 : type == type_id::float16 ? type_id::uint16 : type;
}

}  // namespace

std::string scope::source_of(const value& loaded) const {
    return buffer_name(kernel_->spec, loaded.as<spec_load>().buffer);
}

bool scope::gathers(const affine& place) const {
    return std::any_of(place.begin(), place.end(),
                       [&](const term& part) { return part.source >= 0 && lanes_of(part.source) > 1; });
}

std::pair<std::string, std::string> scope::stage(int id, int most_rows) {
    const value& computed = kernel_->spec.values[id];
    staged_.push_back(id);
    const auto expand = [&](const std::string& text) {
        return kernel_->snippets.expand(text, memory_type(computed.type), strip_rows);
    };
    // A line of the copy grows by less than two cache lines.
    const std::size_t size = (most_rows + 2 * cpu_tuning.cache_line_bytes / size_of(computed.type)) *
                             (cpu_tuning.staged_columns + cpu_tuning.lanes);
    const std::string step = factor(*lane_term(computed.place));
    affine plane;
    plane.append(std::span(computed.place).subspan(2));
    return {
        expand(fmt::format("$S tile{0}[{4}] __attribute__((aligned(64)));\n"
                           "$S strip{0}[8 * {5}] __attribute__((aligned(64)));\n"
                           "global const $S* const from{0} = {1} + ({2} + first_row + first_staged * {3});\n"
                           "const int pitch{0} = @stage_tile(tile{0}, from{0}, {3}, lines, last_row - first_row);\n",
                           id, source_of(computed), first_lane(plane), step, size, strip_pitch)),
        expand(fmt::format("@stage_strip(strip{0}, {1}, tile{0} + (row - first_row), pitch{0}, lines, p.padding,\n"
                           "    {2} == last_row - first_row ? from{0} + ({2} + row) * lines : 0);\n",
                           id, strip_pitch, step))};
}

std::pair<std::string, std::string> scope::spool(const store& target) {
    const term* part = lane_term(target.place);
    if (part == nullptr || !is_adjacent(*part)) return {};
    const auto expand = [&](std::string_view pattern) {
        return kernel_->snippets.expand(fmt::format(fmt::runtime(pattern), spooled_.size()),
                                        memory_type(kernel_->spec.values[target.source].type), lanes_);
    };
    std::pair statements(
        expand("@spool spool{0} = {{0, 0, 0}};\n$S spooled{0}[SPOOLED + LANES] __attribute__((aligned(64)));\n"),
        expand("@empty_spool(&spool{0}, spooled{0});\n"));
    spooled_.push_back(&target);
    return statements;
}

std::string scope::prefetches(const std::vector<int>& loads) {
    if (kernel_->device.gpu_schedule || ahead_.empty()) return "";
    const std::vector<value>& values = kernel_->spec.values;
    const auto without_offset = [&](int id) {
        affine place = values[id].place;
        place.pop_back();
        return place;
    };
    std::string statements;
    std::vector<int> left = loads;
    std::erase_if(left, [&](int id) {
        const affine& place = values[id].place;
        const term* part = lane_term(place);
        return part == nullptr || part->argument >= 0 || part->factor == 0 || place.back().source != source_one ||
               std::ranges::any_of(place, [](const term& each) { return each.source >= 0; }) ||
               std::count(staged_.begin(), staged_.end(), id) > 0;
    });
    while (!left.empty()) {
        // Of loads that differ only in their offsets, as a stencil's do, the foremost fetches for all.
        const value& first = values[left.front()];
        const affine shared = without_offset(left.front());
        const std::int64_t step = lane_term(first.place)->factor;
        std::string offset;
        std::erase_if(left, [&](int id) {
            if (values[id].as<spec_load>().buffer != first.as<spec_load>().buffer || without_offset(id) != shared)
                return false;
            const std::string own = factor(values[id].place.back());
            offset = offset.empty() ? own : fmt::format("{}({}, {})", step < 0 ? "min" : "max", offset, own);
            return true;
        });
        const auto vector_bytes = static_cast<std::int64_t>(lanes_ * size_of(first.type));
        for (std::int64_t line = 0; line < std::abs(step) * vector_bytes; line += cpu_tuning.cache_line_bytes) {
            statements += kernel_->snippets.expand(
                fmt::format("@prefetch({} + ({} + {}), {}{}{});\n", source_of(first), offset, first_lane(shared),
                            step < 0 ? "-" : "", ahead_, line > 0 ? fmt::format(" + {}", line) : ""),
                memory_type(first.type), 1);
        }
    }
    return statements;
}

std::string scope::prefetch_row(int id, const std::string& elements) {
    const value& computed = kernel_->spec.values[id];
    const term* part = computed.code == opcode::load ? lane_term(computed.place) : nullptr;
    const bool is_plain = part != nullptr && is_adjacent(*part) &&
                          std::ranges::all_of(computed.place, [](const term& each) { return each.source < 0; });
    if (!is_plain || kernel_->spec.reduced_loops > 1 || (kernel_->dependencies[id] & 1) == 0) return "";
    return kernel_->snippets.expand(fmt::format("@prefetch({} + ({} - column), ({}) * sizeof($S));\n",
                                                source_of(computed), first_lane(computed.place), elements),
                                    memory_type(computed.type), 1);
}

std::string scope::load_along_lanes(int id, const term& part) {
    const value& computed = kernel_->spec.values[id];
    const std::string buffer = source_of(computed);
    const std::string first = first_lane(computed.place);
    if (const auto& clamp = computed.as<spec_load>().clamp) {
        return fmt::format("@load_within({}, {}, {}, {}, {}, count)", buffer, first, lane_step(part),
                           argument_name(clamp->low), argument_name(clamp->high));
    }
    if (is_adjacent(part)) {
        const bool streams = std::ranges::any_of(kernel_->spec.values, [&](const value& user) {
            return user.code == opcode::call && *user.as<call_value>().spelling == calls::streaming &&
                   user.operands[0] == id;
        });
        return fmt::format("@load{}({} + ({}), count)", streams ? "_streaming" : "", buffer, first);
    }
    const bool shuffles = !kernel_->device.gpu_schedule && part.argument < 0;
    if (shuffles && part.factor == -1) return fmt::format("@load_reversed({} + ({}), count)", buffer, first);
    return fmt::format("@load_{}({} + ({}), {}, count)", shuffles && part.factor > 1 ? "woven" : "strided", buffer,
                       first, lane_step(part));
}

std::string scope::load(int id) {
    const value& computed = kernel_->spec.values[id];
    const int lanes = lanes_of(id);
    std::string text;
    if (std::count(staged_.begin(), staged_.end(), id) > 0) {
        text = fmt::format("@read_own(strip{} + ((row & 7) * {} + column - first_staged))", id, strip_pitch);
    } else if (lanes == 1 || gathers(computed.place)) {
        std::string position = every_lane(computed.place, lanes);
        if (const auto& clamp = computed.as<spec_load>().clamp) {
            // Oclgrind miscomputes the clamp of an integer vector between scalars.
            position = fmt::format("clamp({0}, {1}({2}), {1}({3}))", position, lanes == 1 ? "" : "(index_lanes)",
                                   argument_name(clamp->low), argument_name(clamp->high));
        }
        const std::string buffer = source_of(computed);
        text = lanes == 1 ? fmt::format("{}[{}]", buffer, position) : fmt::format("@gather({}, {})", buffer, position);
    } else {
        text = load_along_lanes(id, *lane_term(computed.place));
    }
    text = kernel_->snippets.expand(text, memory_type(computed.type), lanes);
    if (computed.type == type_id::bool_) text = fmt::format("convert_int$N({} != (uchar)0)", text);
    if (computed.type == type_id::float16) text = fmt::format("@from_half({})", text);
    return kernel_->snippets.expand(text, type_id::float32, lanes);
}

std::string scope::stored_text(const store& target, int lanes) {
    const type_id type = kernel_->spec.values[target.source].type;
    std::string text = at(target.source, lanes);
    if (type == type_id::bool_) text = fmt::format("convert_uchar$N({} & 1)", text);
    if (type == type_id::float16) text = fmt::format("@to_half({})", text);
    return kernel_->snippets.expand(text, type_id::float32, lanes);
}

std::string scope::write(const store& target) {
    if (target.woven == 0) return "";
    const term* part = lane_term(target.place);
    const int lanes = part != nullptr ? lanes_ : 1;
    const type_id type = kernel_->spec.values[target.source].type;
    std::string text = stored_text(target, lanes);
    const std::string buffer = buffer_name(kernel_->spec, target.buffer);
    const std::string first = first_lane(target.place);
    if (part == nullptr) return fmt::format("{}[{}] = {};\n", buffer, first, text);
    if (const auto spool = std::find(spooled_.begin(), spooled_.end(), &target); spool != spooled_.end()) {
        text = fmt::format("@store_spooled(&spool{0}, spooled{0}, {1} + ({2}), {3}, count, p.stream);\n",
                           spool - spooled_.begin(), buffer, first, text);
    } else if (target.woven > 1) {
        for (int i = 1; i < 4; ++i) text += ", " + (i < target.woven ? stored_text((&target)[i], lanes) : "($T)(0)");
        text = fmt::format("@store_woven({} + ({}), {}, {}, count, p.stream);\n", buffer, first, target.woven, text);
    } else if (is_adjacent(*part)) {
        text = fmt::format("@store({} + ({}), {}, count{});\n", buffer, first, text,
                           kernel_->device.gpu_schedule ? "" : ", p.stream");
    } else {
        text = fmt::format("@store_strided({} + ({}), {}, {}, count);\n", buffer, first, lane_step(*part), text);
    }
    return kernel_->snippets.expand(text, memory_type(type), lanes);
}

}  // namespace lazy::detail
