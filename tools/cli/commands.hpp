#pragma once

#include <optional>
#include <string>
#include <vector>

#include <lazy_array/array.hpp>

// The subcommands of `lazy-array`. Each writes its results to standard output and throws on failure.
namespace lazy::cli {

struct expression_request {
    std::string text;
    std::vector<std::string> inputs;
};

struct eval_options {
    /// The file to write instead of printing.
    std::optional<std::string> output;
    int precision = 8;
    bool full = false;
    bool stats = false;
};

void run_eval(const expression_request& request, const eval_options& options);
void run_explain(const expression_request& request, bool with_source);
void run_functions();
void run_devices(bool as_json);

struct prewarm_options {
    /// Manifests, and the inputs of `expressions`.
    std::vector<std::string> words;
    std::vector<std::string> expressions;
    /// Selectors; none for the device that programs would use.
    std::vector<std::string> devices;
    /// 0 for one a core, up to 8.
    int processes = 0;
    bool only_checks = false;
};

/// The process must not have used a device yet.
void run_prewarm(const prewarm_options& options);
/// The arrays that an expression gives when its inputs may be types and shapes.
std::vector<any_array> arrays_of(const expression_request& request);

struct cache_options {
    /// Empty for the cache that programs would use.
    std::string directory;
    /// For `prune`; empty for the usual limit.
    std::string limit;
    bool as_json = false;
};

void run_cache_info(const cache_options& options);
void run_cache_list(const cache_options& options);
void run_cache_verify(const cache_options& options);
void run_cache_prune(const cache_options& options);
void run_cache_clear(const cache_options& options);
void run_cache_share(const cache_options& options);

}  // namespace lazy::cli
