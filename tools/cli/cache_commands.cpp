#include <algorithm>
#include <array>
#include <ctime>
#include <system_error>

#include <lazy_array/error.hpp>
#include <lazy_array/settings.hpp>

#include "lib/cache/maintenance.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/report.hpp"

namespace lazy::cli {
namespace {

using detail::cache_directory;
using detail::cache_file;

std::string path_of(const cache_options& options) {
    std::string path = options.directory.empty() ? cache_dir() : options.directory;
    if (path.empty()) throw io_error("there is no cache directory; set LAZY_ARRAY_CACHE_DIR or HOME");
    return path;
}

/// Runs `action` on the cache, unless it has yet to be made.
template <class Action>
void visit_cache(const cache_options& options, Action action) {
    const std::string path = path_of(options);
    try {
        action(cache_directory(path));
    } catch (const std::runtime_error& failure) {
        const auto* system_failure = dynamic_cast<const std::system_error*>(&failure);
        if (system_failure != nullptr && system_failure->code() == std::errc::no_such_file_or_directory) return;
        throw io_error(fmt::format("cache \"{}\": {}", path, failure.what()));
    }
}

struct inspected_entry {
    cache_file file;
    detail::entry_report report;
};

/// Most recently used first.
std::vector<inspected_entry> inspect_all(const cache_directory& directory) {
    std::vector<inspected_entry> entries;
    for (const cache_file& file : directory.files()) {
        if (file.kind == detail::cache_file_kind::entry) entries.push_back({file, inspect_entry(directory, file.name)});
    }
    std::ranges::reverse(entries);
    return entries;
}

std::string utc_time(std::int64_t nanoseconds) {
    const std::time_t seconds = nanoseconds / 1'000'000'000;
    std::tm parts{};
    std::array<char, 32> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &parts))};
}

std::string on_one_line(std::string_view lines) {
    while (lines.ends_with('\n')) lines.remove_suffix(1);
    std::string text;
    for (const char letter : lines) text += letter == '\n' ? std::string(", ") : std::string(1, letter);
    return text;
}

void report_removal(const detail::removal& removed, const cache_options& options) {
    if (options.as_json) {
        print_json(
            {{"removed_files", removed.files}, {"removed_bytes", removed.bytes}, {"bytes_left", removed.bytes_left}});
    } else {
        fmt::print("removed {} files, {}; {} left\n", removed.files, readable_size(removed.bytes),
                   readable_size(removed.bytes_left));
    }
}

}  // namespace

void run_cache_info(const cache_options& options) {
    std::int64_t entries = 0;
    std::int64_t bytes = 0;
    std::string distrust;
    visit_cache(options, [&](const cache_directory& directory) {
        distrust = directory.distrust();
        for (const cache_file& file : directory.files()) {
            if (file.kind == detail::cache_file_kind::entry) ++entries;
            bytes += file.bytes;
        }
    });
    if (options.as_json) {
        print_json({{"directory", path_of(options)},
                    {"entries", entries},
                    {"bytes", bytes},
                    {"limit_bytes", cache_limit()},
                    {"format_version", detail::entry_format_version},
                    {"trusted", distrust.empty()},
                    {"read_only_directories", read_only_cache_dirs()}});
        return;
    }
    fmt::print("directory  {}\nentries    {}\nsize       {}\nlimit      {}\n", path_of(options), entries,
               readable_size(bytes), cache_limit() == 0 ? "none" : readable_size(cache_limit()));
    for (const std::string& path : read_only_cache_dirs()) fmt::print("read-only  {}\n", path);
    if (!distrust.empty()) fmt::print("not used   {}\n", distrust);
}

void run_cache_list(const cache_options& options) {
    std::vector<inspected_entry> entries;
    visit_cache(options, [&](const cache_directory& directory) { entries = inspect_all(directory); });
    json list = json::array();
    for (const auto& [file, report] : entries) {
        if (options.as_json) {
            list.push_back({{"name", file.name},
                            {"bytes", file.bytes},
                            {"last_used", utc_time(file.last_used)},
                            {"device", on_one_line(report.device_identity)},
                            {"build_options", report.build_options},
                            {"defect", report.defect.empty() ? json() : json(report.defect)}});
        } else {
            fmt::print("{}  {:>10}  {}  {}\n", file.name, readable_size(file.bytes), utc_time(file.last_used),
                       report.defect.empty() ? on_one_line(report.device_identity) : "unusable: " + report.defect);
        }
    }
    if (options.as_json) print_json(list);
}

void run_cache_verify(const cache_options& options) {
    std::vector<inspected_entry> entries;
    visit_cache(options, [&](const cache_directory& directory) {
        directory.require_trust();
        entries = inspect_all(directory);
    });
    json unusable = json::array();
    for (const auto& [file, report] : entries) {
        if (report.defect.empty()) continue;
        unusable.push_back({{"name", file.name}, {"defect", report.defect}});
        if (!options.as_json) fmt::print("{}: {}\n", file.name, report.defect);
    }
    const std::size_t sound = entries.size() - unusable.size();
    if (options.as_json) {
        print_json({{"sound", sound}, {"unusable", unusable}});
    } else {
        fmt::print("{} sound, {} unusable\n", sound, unusable.size());
    }
    if (!unusable.empty()) throw io_error("the cache has unusable entries; `lazy-array cache prune` removes them");
}

void run_cache_prune(const cache_options& options) {
    std::optional<std::int64_t> limit = cache_limit() == 0 ? INT64_MAX : cache_limit();
    if (!options.limit.empty()) limit = detail::parse_byte_count(options.limit);
    if (!limit) throw value_error(fmt::format("--limit is \"{}\", not a size such as 500M", options.limit));
    detail::removal removed;
    visit_cache(options, [&](const cache_directory& directory) { removed = prune(directory, *limit); });
    report_removal(removed, options);
}

void run_cache_clear(const cache_options& options) {
    detail::removal removed;
    visit_cache(options, [&](const cache_directory& directory) { removed = clear(directory); });
    report_removal(removed, options);
}

void run_cache_share(const cache_options& options) {
    const std::string path = path_of(options);
    try {
        cache_directory(path).share();
    } catch (const std::runtime_error& failure) {
        throw io_error(fmt::format("cache \"{}\": {}", path, failure.what()));
    }
    if (options.as_json) return print_json({{"directory", path}, {"shared", true}});
    fmt::print("{} can be read by every user who can reach it\n", path);
}

}  // namespace lazy::cli
