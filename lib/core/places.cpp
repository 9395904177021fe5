#include "lib/core/places.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <mutex>
#include <set>

#include "lib/core/call_stack.hpp"

namespace lazy::detail {
namespace {

/// A thread spends one part in so many of its time on reading stacks, and can save up for this long.
constexpr int stack_reading_share = 100;
constexpr std::chrono::milliseconds longest_saving{200};
/// Where so many stacks in a row have been the same, it spends none of what it has saved.
constexpr int settled_repeats = 2;

/// Either a stack or parts.
using place_contents = std::pair<call_stack, std::vector<const origin*>>;

class blank_places {
public:
    static blank_places& get() {
        static auto* const instance = new blank_places;
        return *instance;
    }

    const origin* intern(place_contents wanted) {
        const std::lock_guard lock(mutex_);
        const auto [entry, is_new] = places_.try_emplace(std::move(wanted));
        if (is_new) contents_[&entry->second] = &entry->first;
        return &entry->second;
    }

    /// Null for an ordinary origin.
    const place_contents* contents_of(const origin* place) {
        const std::lock_guard lock(mutex_);
        const auto found = contents_.find(place);
        return found != contents_.end() ? found->second : nullptr;
    }

private:
    std::mutex mutex_;
    std::map<place_contents, origin> places_;
    std::map<const origin*, const place_contents*> contents_;
};

const origin* place_of_stack(const void* depth) {
    using clock = std::chrono::steady_clock;
    struct reading {
        const void* depth;
        const origin* place;
        int repeats;
    };
    thread_local constinit std::array<reading, 127> latest{};
    thread_local constinit clock::time_point paid_until{};
    reading& known = latest[reinterpret_cast<std::uintptr_t>(depth) % latest.size()];
    const clock::time_point start = clock::now();
    const bool is_settled = known.repeats == settled_repeats;
    if (known.depth == depth && start < (is_settled ? paid_until + longest_saving : paid_until)) return known.place;
    const origin* const found = blank_places::get().intern({current_call_stack(), {}});
    known = {depth, found, found == known.place ? std::min(known.repeats + 1, settled_repeats) : 0};
    // A thread that loses its core meanwhile should not have to pay for that.
    const clock::duration taken = std::min<clock::duration>(clock::now() - start, std::chrono::microseconds(50));
    paid_until = std::max(paid_until, start - longest_saving) + taken * stack_reading_share;
    return found;
}

/// Adds the ordinary origins and the stacks that a place stands for.
void expand_place(const origin* place, std::vector<const origin*>& leaves) {  // NOLINT(misc-no-recursion)
    if (place == nullptr) return;
    const place_contents* const contents = blank_places::get().contents_of(place);
    if (contents == nullptr || contents->second.empty()) return leaves.push_back(place);
    for (const origin* part : contents->second) expand_place(part, leaves);
}

/// Such as ":12-14,20".
std::string line_ranges(const std::set<int>& lines) {
    std::string text;
    for (const int line : lines) {
        if (!lines.contains(line - 1)) {
            text += fmt::format("{}{}", text.empty() ? ':' : ',', line);
        } else if (!lines.contains(line + 1)) {
            text += fmt::format("-{}", line);
        }
    }
    return text;
}

place_text text_of_leaves(std::span<const origin* const> leaves, const std::map<const origin*, users_frame>& frames) {
    std::set<std::string_view> labels;
    std::map<std::string_view, std::set<int>> files;
    for (const origin* leaf : leaves) {
        const auto frame = frames.find(leaf);
        const origin source = frame == frames.end() ? *leaf : origin{{}, frame->second.file, frame->second.line};
        if (!source.label.empty()) labels.insert(source.label);
        if (source.file.empty()) continue;
        std::set<int>& lines = files[source.file];
        if (source.line != 0) lines.insert(source.line);
    }
    place_text text{fmt::format("{}", fmt::join(labels, ", ")), {}, {}};
    for (const auto& [path, lines] : files) {
        const char* const gap = text.lines.empty() ? "" : " ";
        text.lines += fmt::format("{}{}{}", gap, path, line_ranges(lines));
        text.short_lines += fmt::format("{}{}{}", gap, path.substr(path.rfind('/') + 1), line_ranges(lines));
    }
    return text;
}

}  // namespace

const origin* calling_place(const void* depth) {
    const origin* const known = calling_origin();
    return known != nullptr ? known : place_of_stack(depth);
}

const origin* joined_place(std::vector<const origin*> parts) {
    std::erase(parts, nullptr);
    std::ranges::sort(parts);
    parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
    if (parts.size() <= 1) return parts.empty() ? nullptr : parts[0];
    return blank_places::get().intern({call_stack(), std::move(parts)});
}

std::map<const origin*, place_text> describe_places(std::span<const origin* const> places) {
    std::map<const origin*, std::vector<const origin*>> leaves;
    std::map<const origin*, users_frame> frames;
    std::vector<const origin*> stack_places;
    std::vector<const call_stack*> stacks;
    for (const origin* place : places) {
        const auto [entry, is_new] = leaves.try_emplace(place);
        if (!is_new) continue;
        expand_place(place, entry->second);
        for (const origin* leaf : entry->second) {
            const place_contents* const contents = blank_places::get().contents_of(leaf);
            if (contents == nullptr || !frames.try_emplace(leaf).second) continue;
            stack_places.push_back(leaf);
            stacks.push_back(&contents->first);
        }
    }
    std::vector<users_frame> found = users_frames(stacks);
    for (std::size_t i = 0; i < found.size(); ++i) frames[stack_places[i]] = std::move(found[i]);
    std::map<const origin*, place_text> texts;
    for (const auto& [place, own] : leaves) texts[place] = text_of_leaves(own, frames);
    return texts;
}

}  // namespace lazy::detail
