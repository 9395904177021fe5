#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <lazy_array/settings.hpp>

#include "tools/cli/commands.hpp"

namespace {

using namespace lazy::cli;

constexpr int usage_status = 2;

/// What the command line is read into.
struct settings {
    expression_request request;
    eval_options eval;
    prewarm_options prewarm;
    cache_options cache;
    bool with_source = false;
    bool as_json = false;
};

CLI::App* add_expression_command(CLI::App& app, const char* name, const char* purpose, settings& given) {
    CLI::App* command = app.add_subcommand(name, purpose);
    command->add_option("expression", given.request.text, "NumPy text, which may start with 'name = ...;' statements")
        ->required();
    command->add_option("inputs", given.request.inputs, "a=FILE.npy, a=FILE.npz:MEMBER or a=2.5");
    // The library reads the variable when it first needs a device, which plain arithmetic never does.
    command->add_option_function<std::string>(
        "--device", [](const std::string& selector) { setenv("LAZY_ARRAY_DEVICE", selector.c_str(), 1); },
        "gpu, cpu, an index, or part of a name");
    return command;
}

void add_expression_commands(CLI::App& app, settings& given) {
    CLI::App* eval = add_expression_command(app, "eval", "Evaluate an expression and print or save it", given);
    eval->add_option_function<std::string>(
        "-o,--output", [&](const std::string& path) { given.eval.output = path; },
        "Write FILE.npy, FILE.npz or FILE.npz:MEMBER");
    eval->add_option("--precision", given.eval.precision, "The most digits after the point")->check(CLI::Range(0, 100));
    eval->add_flag("--full", given.eval.full, "Print every element of a large array");
    eval->add_flag("--stats", given.eval.stats, "Report kernels and memory on standard error");
    eval->footer("Example: lazy-array eval 'sqrt(mean((a - b)**2))' a=a.npy b=run.npz:b");
    eval->callback([&] { run_eval(given.request, given.eval); });

    CLI::App* explain = add_expression_command(app, "explain", "Show the kernels that an expression needs", given);
    explain->add_flag("--source", given.with_source, "Also show their OpenCL C");
    explain->footer(
        "A type and a shape can stand for a file:\n"
        "  lazy-array explain 'sum(a * b, axis=1)' 'a=float32[1000,64]' 'b=float32[64]'");
    explain->callback([&] { run_explain(given.request, given.with_source); });

    app.add_subcommand("functions", "List the functions that expressions can call")->callback(run_functions);
}

void add_prewarm_command(CLI::App& app, prewarm_options& given) {
    CLI::App* prewarm = app.add_subcommand("prewarm", "Compile kernels into the cache ahead of time");
    prewarm->add_option("files", given.words,
                        "Manifests or files of expressions; with -e, inputs such as a=float32[1000]");
    prewarm->add_option("-e,--expression", given.expressions, "An expression to compile")->allow_extra_args(false);
    prewarm->add_option("--device", given.devices, "gpu, cpu, an index, or part of a name; may be repeated")
        ->allow_extra_args(false);
    prewarm->add_option("-j,--jobs", given.processes, "Processes to compile in")->check(CLI::Range(1, 256));
    prewarm->add_flag("--check", given.only_checks, "Compile nothing; fail if a kernel is missing");
    prewarm->footer(
        "Examples:\n"
        "  LAZY_ARRAY_RECORD=app.manifest ./app && lazy-array prewarm app.manifest\n"
        "  lazy-array prewarm -e 'sum(a * b)' 'a=float32[1000000]' 'b=float32[1000000]'");
    prewarm->callback([&] { run_prewarm(given); });
}

void add_cache_commands(CLI::App& app, cache_options& given) {
    CLI::App* cache = app.add_subcommand("cache", "Inspect or shrink the kernel cache");
    cache->require_subcommand(1);
    const auto add_shared_options = [&](CLI::App* command) {
        command->add_option("--dir", given.directory, "Another cache than the usual one");
        command->add_flag_callback(
            "--json", [&] { given.as_json = true; }, "Write JSON");
        return command;
    };
    const auto add = [&](const char* name, const char* purpose, void (*run)(const cache_options&)) {
        return add_shared_options(cache->add_subcommand(name, purpose))->callback([&given, run] { run(given); });
    };
    add_shared_options(cache);
    add("info", "Where it is and how full", run_cache_info);
    add("list", "Each entry, most recently used first", run_cache_list);
    add("verify", "Check every entry; fail if one is unusable", run_cache_verify);
    add("prune", "Remove unusable entries, then the least recently used", run_cache_prune)
        ->add_option("--limit", given.limit, "The size to shrink to, such as 500M");
    add("clear", "Remove every entry", run_cache_clear);
    add("share", "Let other users read it", run_cache_share);
}

/// The words in CLI11's order. A space in front keeps an expression such as "-a" from being taken for an option.
std::vector<std::string> read_words(int count, char** words) {
    const bool takes_expression = count > 1 && (words[1] == std::string("eval") || words[1] == std::string("explain"));
    std::vector<std::string> result;
    for (int i = count - 1; i > 0; --i) {
        std::string& word = result.emplace_back(words[i]);
        const bool is_option = word.starts_with("--") || word == "-o" || word == "-h";
        const bool is_path = words[i - 1] == std::string("-o") || words[i - 1] == std::string("--output");
        if (takes_expression && word.starts_with('-') && !is_option && !is_path) word.insert(0, 1, ' ');
        // CLI11 would also split a bracketed value at its commas.
        if (words[i - 1] == std::string("-e") && word.starts_with('[')) word.insert(0, 1, ' ');
    }
    return result;
}

int run(int count, char** words) {
    settings given;
    CLI::App app("NumPy expressions as fused OpenCL kernels.", "lazy-array");
    app.set_version_flag("--version", "lazy-array " + lazy::version());
    app.require_subcommand(0, 1);
    CLI::App* devices = app.add_subcommand("devices", "List the OpenCL devices");
    devices->add_flag("--json", given.as_json, "Write JSON");
    devices->callback([&] { run_devices(given.as_json); });
    add_expression_commands(app, given);
    add_prewarm_command(app, given.prewarm);
    add_cache_commands(app, given.cache);

    try {
        std::vector<std::string> reversed = read_words(count, words);
        app.parse(reversed);
    } catch (const CLI::ParseError& failure) {
        return app.exit(failure) == 0 ? EXIT_SUCCESS : usage_status;
    }
    if (app.get_subcommands().empty()) {
        fmt::print(stderr, "{}", app.help());
        return usage_status;
    }
    if (std::fflush(stdout) != 0)
        throw std::runtime_error(fmt::format("cannot write the result: {}", std::strerror(errno)));
    return EXIT_SUCCESS;
}

}  // namespace

int main(int count, char** words) {
    try {
        return run(count, words);
    } catch (const std::exception& failure) {
        std::fflush(stdout);
        std::fprintf(stderr, "lazy-array: %s\n", failure.what());
        return EXIT_FAILURE;
    }
}
