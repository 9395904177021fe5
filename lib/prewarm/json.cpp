#include "lib/prewarm/json.hpp"

#include <fmt/format.h>

#include <array>

#include <lazy_array/error.hpp>

#include "lib/core/structs.hpp"
#include "lib/core/time_type.hpp"

namespace lazy::detail {
namespace {

constexpr int most_nesting = 100;
constexpr std::size_t most_members = 16;
constexpr std::size_t largest_struct = 1 << 20;

}  // namespace

json parse_line(std::string_view line) {
    // Copying a value recurses, and an ordered object takes quadratic time to fill.
    std::array<std::size_t, most_nesting + 2> keys{};
    const auto limit = [&](int depth, json::parse_event_t event, const json& parsed) {
        if (depth > most_nesting) throw value_error(fmt::format("it is nested more than {} deep", most_nesting));
        if (event == json::parse_event_t::object_start) keys[depth + 1] = 0;
        if (event == json::parse_event_t::key && ++keys[depth] > most_members)
            throw value_error(fmt::format("an object has more than {} members", most_members));
        if (event == json::parse_event_t::value && parsed.is_number_float())
            throw value_error(fmt::format("{} is no integer of 64 bits", parsed.dump()));
        return true;
    };
    try {
        return json::parse(line, limit);
    } catch (const json::parse_error& failure) {
        throw value_error(failure.byte > line.size() ? "the line ends too early"
                                                     : fmt::format("it is not JSON at column {}", failure.byte));
    } catch (const json::out_of_range&) {
        throw value_error("a number is too large");
    }
}

json bytes_to_json(std::string_view bytes) {
    std::string text;
    for (const char each : bytes) {
        const auto byte = static_cast<unsigned char>(each);
        if (byte >= 0x80) text += static_cast<char>(0xc0 | byte >> 6);
        text += static_cast<char>(byte >= 0x80 ? byte & 0xbf : byte);
    }
    return text;
}

std::string bytes_from_json(const json& text) {
    const auto encoded = text.get<std::string>();
    std::string bytes;
    for (std::size_t i = 0; i < encoded.size(); ++i) {
        const auto first = static_cast<unsigned char>(encoded[i]);
        if (first > 0xc3) throw value_error("a text has a character above U+00FF; write each of its bytes as one");
        bytes += first < 0x80 ? encoded[i] : static_cast<char>(first << 6 | (encoded[++i] & 0x3f));
    }
    return bytes;
}

json type_to_json(dtype type) {  // NOLINT(misc-no-recursion)
    if (type.id() < type_id::vector) return type.name();
    if (type.id() == type_id::vector)
        return {{"vector", type.fields()[0].type.name()}, {"count", type.fields().size()}};
    json fields = json::array();
    if (is_time(type)) fields.push_back({{"type", type_to_json(type_id::int64)}, {"offset", 0}});
    if (const sub_array* inner = sub_array_of(type)) {
        for (std::size_t offset = 0; offset < type.itemsize(); offset += inner->element.itemsize())
            fields.push_back({{"type", type_to_json(inner->element)}, {"offset", offset}});
    }
    for (const field_info& field : type.fields())
        fields.push_back({{"type", type_to_json(field.type)}, {"offset", field.offset}});
    return {{"fields", std::move(fields)}, {"size", type.itemsize()}};
}

dtype type_from_json(const json& given) {  // NOLINT(misc-no-recursion): the parser has bounded the nesting
    if (given.is_string()) return dtype::from_name(given.get<std::string>());
    if (given.contains("vector"))
        return dtype::vector(dtype::from_name(given.at("vector").get<std::string>()), given.at("count").get<int>());
    const auto size = given.at("size").get<std::size_t>();
    std::vector<field_info> fields;
    for (const json& field : given.at("fields")) {
        fields.push_back({fmt::format("f{}", fields.size()), type_from_json(field.at("type")),
                          field.at("offset").get<std::size_t>()});
        if (std::max(size, fields.back().offset) > largest_struct) throw value_error("a struct is too large");
    }
    return dtype::record(std::move(fields), size);
}

std::string_view cause_of(const std::exception& failure) {
    const std::string_view message = failure.what();
    return message.starts_with("[json.") ? message.substr(message.find(' ') + 1) : message;
}

}  // namespace lazy::detail
