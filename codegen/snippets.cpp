#include "codegen/snippets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <vector>

namespace lazy::detail {
namespace {

struct snippet {
    std::vector<std::string_view> tags;
    std::string_view text;
};

using snippet_table = std::multimap<std::string_view, snippet>;

std::vector<std::string_view> split_words(std::string_view line) {
    std::vector<std::string_view> words;
    while (!line.empty()) {
        const std::size_t length = std::min(line.find(' '), line.size());
        if (length > 0) words.push_back(line.substr(0, length));
        line.remove_prefix(std::min(length + 1, line.size()));
    }
    return words;
}

snippet_table read_snippets() {
    constexpr std::string_view mark = "\n//: ";
    snippet_table table;
    for (const std::string_view file : embedded_kernel_files()) {
        for (std::size_t start = file.find(mark); start != std::string_view::npos;) {
            const std::size_t body = file.find('\n', start + 1) + 1;
            const std::size_t end = file.find(mark, body - 1);
            const auto words = split_words(file.substr(start + mark.size(), body - 1 - start - mark.size()));
            std::string_view text = file.substr(body, std::min(end, file.size()) - body);
            while (text.ends_with('\n')) text.remove_suffix(1);
            table.emplace(words[0], snippet{{words.begin() + 1, words.end()}, text});
            start = end;
        }
    }
    return table;
}

bool fits(const snippet& candidate, type_id type, const device_traits& device) {
    const std::string_view type_tag = type == type_id::float32   ? "float"
                                      : type == type_id::float64 ? "double"
                                      : is_signed(type)          ? "signed"
                                                                 : "unsigned";
    const std::map<std::string_view, bool> conditions{{"cpu", device.is_cpu},
                                                      {"nvidia", device.is_nvidia},
                                                      {"cpu_schedule", !device.gpu_schedule},
                                                      {"gpu_schedule", device.gpu_schedule}};
    bool is_typed = false;
    bool has_type = false;
    for (const std::string_view tag : candidate.tags) {
        const auto condition = conditions.find(tag);
        if (condition != conditions.end() && !condition->second) return false;
        is_typed = is_typed || condition == conditions.end();
        has_type = has_type || tag == type_tag;
    }
    return has_type || !is_typed;
}

const snippet* find_snippet(std::string_view name, type_id type, const device_traits& device) {
    static const auto* const table = new snippet_table(read_snippets());
    for (auto [entry, end] = table->equal_range(name); entry != end; ++entry) {
        if (fits(entry->second, type, device)) return &entry->second;
    }
    return nullptr;
}

/// Removes and returns the start of `text` that consists of these characters.
std::string_view take_run(std::string_view& text, std::string_view characters) {
    const std::string_view run = text.substr(0, text.find_first_not_of(characters));
    text.remove_prefix(run.size());
    return run;
}

std::string repeat_for_lanes(std::string_view pattern, int lanes) {
    std::string list;
    for (int lane = 0; lane < lanes; ++lane) {
        std::string item(pattern);
        std::replace(item.begin(), item.end(), '#', "0123456789abcdef"[lane]);
        list += (lane == 0 ? "" : ", ") + item;
    }
    return list;
}

std::string fill_type_hole(std::string_view hole, type_id type, int lanes) {
    if (hole == "T" || hole == "S") return opencl_type(type, hole == "T" ? lanes : 1);
    if (hole == "I" || hole == "U") return opencl_type(integer_type(hole == "I", size_of(type)), lanes);
    if (hole == "N" || hole == "L") return hole == "N" && lanes == 1 ? "" : std::to_string(lanes);
    if (hole == "BITS") return std::to_string(8 * size_of(type));
    throw std::logic_error(fmt::format("a kernel snippet has the unknown hole ${}", hole));
}

}  // namespace

std::string opencl_type(type_id type, int lanes) {
    constexpr const char* names[] = {"uchar",  "char", "short", "int",    "long",  "uchar",
                                     "ushort", "uint", "ulong", "ushort", "float", "double"};
    const std::string name = names[static_cast<std::size_t>(type)];
    return lanes == 1 ? name : name + std::to_string(lanes);
}

std::string_view find_template(std::string_view name, const device_traits& device) {
    const snippet* found = find_snippet(name, type_id::int32, device);
    if (found == nullptr) throw std::logic_error(fmt::format("there is no kernel template {}", name));
    return found->text;
}

// NOLINTBEGIN(misc-no-recursion): as deep as snippets use one another
std::string prelude::expand(std::string_view text, type_id type, int lanes) {
    std::string result;
    for (std::size_t mark = 0; (mark = text.find_first_of("$@")) != std::string_view::npos;) {
        result += text.substr(0, mark);
        const bool is_name = text[mark] == '@';
        text.remove_prefix(mark + 1);
        if (is_name) {
            result += require(take_run(text, "abcdefghijklmnopqrstuvwxyz0123456789_"), type, lanes);
        } else if (const std::string_view hole = take_run(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"); hole == "EACH") {
            const std::size_t close = text.find('}');
            result += repeat_for_lanes(expand(text.substr(1, close - 1), type, lanes), lanes);
            text.remove_prefix(close + 1);
        } else {
            result += fill_type_hole(hole, type, lanes);
        }
    }
    return result += text;
}

std::string prelude::require(std::string_view name, type_id type, int lanes) {
    // In double, the CPU's versions of these are faster than NVIDIA's too. What they use comes with them.
    device_traits served = device_;
    served.is_cpu |=
        device_.is_nvidia && type == type_id::float64 && (name == "sin" || name == "cos" || name == "atan2");
    const snippet* found = find_snippet(name, type, served);
    if (found == nullptr || name == built_in_) return std::string(name);
    std::string mangled = fmt::format("{}_{}", name, opencl_type(type, lanes));
    if (included_.insert(mangled).second) {
        std::swap(device_, served);
        const std::string body = expand(found->text, type, lanes);
        device_ = served;
        text_ += body + "\n\n";
    }
    return mangled;
}
// NOLINTEND(misc-no-recursion)

}  // namespace lazy::detail
