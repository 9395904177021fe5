#include "lib/core/origin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>

#include <lazy_array/label.hpp>

namespace lazy {
namespace detail {
namespace {

/// The C++ call that evaluates on this thread; its line is 0 if there is none.
thread_local constinit std::source_location current_call{};

origin origin_at(std::string_view label, const std::source_location& where) {
    return {label, where.file_name(), static_cast<int>(where.line())};
}

/// Empty, or with a space in front.
std::string place_of(const origin& source) {
    return (source.label.empty() ? "" : fmt::format(" under the label {:?}", source.label)) +
           (source.line == 0 ? "" : fmt::format(" at {}:{}", source.file, source.line));
}

}  // namespace

thread_local constinit const origin* current_origin = nullptr;

const origin* intern_origin(const origin& wanted) {
    static std::mutex mutex;
    static auto* const texts = new std::set<std::string, std::less<>>;
    static auto* const origins = new std::set<origin>;
    const std::lock_guard lock(mutex);
    if (const auto found = origins->find(wanted); found != origins->end()) return &*found;
    return &*origins->insert({*texts->emplace(wanted.label).first, *texts->emplace(wanted.file).first, wanted.line})
                 .first;
}

call_site::call_site(std::source_location where) noexcept : outer_(current_call) {
    if (where.line() != 0) current_call = where;
}

call_site::~call_site() { current_call = outer_; }

const origin* calling_origin() {
    if (current_call.line() == 0) return current_origin;
    // A profile asks several times for each call, and interning takes a lock.
    thread_local constinit std::pair<const char*, const origin*> latest{};
    const origin wanted = origin_at(current_origin != nullptr ? current_origin->label : "", current_call);
    auto& [file, known] = latest;
    if (file != wanted.file.data() || known->line != wanted.line || known->label != wanted.label)
        latest = {wanted.file.data(), intern_origin(wanted)};
    return known;
}

std::string describe_evaluation(const origin* written) {
    const std::string writing = written != nullptr ? place_of(*written) : "";
    const std::string evaluating = current_call.line() != 0    ? place_of(origin_at({}, current_call))
                                   : current_origin != nullptr ? place_of(*current_origin)
                                                               : "";
    if (writing.empty()) return evaluating.empty() ? "" : "evaluated" + evaluating;
    if (evaluating.empty() || evaluating == writing) return "written" + writing;
    return fmt::format("written{}, evaluated{}", writing, evaluating);
}

std::vector<std::string> describe_origins(std::span<const origin* const> origins) {
    std::vector<std::pair<origin, std::set<int>>> groups;
    for (const origin* each : origins) {
        if (each == nullptr || (each->label.empty() && each->line == 0)) continue;
        const origin whole_file{each->label, each->file};
        auto group = std::ranges::find_if(groups, [&](const auto& known) { return known.first == whole_file; });
        if (group == groups.end()) group = groups.insert(group, {whole_file, {}});
        if (each->line != 0) group->second.insert(each->line);
    }
    std::vector<std::string> phrases;
    phrases.reserve(groups.size());
    for (const auto& [source, lines] : groups) {
        const std::string place = lines.empty() ? "" : fmt::format(" at {}:{}", source.file, fmt::join(lines, ","));
        phrases.push_back(fmt::format("written{}{}", place_of(source), place));
    }
    return phrases;
}

}  // namespace detail

label::label(std::string_view text, std::source_location where) : outer_(detail::current_origin) {
    const std::string_view around = outer_ != nullptr ? outer_->label : "";
    const std::string path = fmt::format("{}{}{}", around, around.empty() || text.empty() ? "" : "/", text);
    detail::current_origin = detail::intern_origin(detail::origin_at(path, where));
}

label::~label() { detail::current_origin = outer_; }

}  // namespace lazy
