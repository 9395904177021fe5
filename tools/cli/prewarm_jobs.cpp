#include "tools/cli/prewarm_jobs.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <lazy_array/error.hpp>

#include "codegen/rolled_kernel.hpp"
#include "lib/core/file.hpp"
#include "lib/exec/kernels.hpp"
#include "lib/exec/transforms.hpp"
#include "lib/expression/tokens.hpp"
#include "lib/ops/precompile.hpp"
#include "lib/prewarm/lines.hpp"
#include "lib/prewarm/manifest.hpp"
#include "lib/prewarm/prewarming.hpp"

namespace lazy::cli {
namespace {

std::string read_text(const std::string& path) {
    const detail::file opened(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string text;
    std::array<char, 65536> block{};
    while (const std::size_t count = opened.read(std::as_writable_bytes(std::span(block)))) {
        text.append(block.data(), count);
        if (text.size() > detail::max_manifest_bytes)
            throw value_error(fmt::format("it is larger than {} MiB", detail::max_manifest_bytes >> 20));
    }
    return text;
}

void add_file(const std::string& path, std::vector<prewarm_job>& jobs) {
    const std::string text = read_text(path);
    const std::vector<detail::manifest_line> lines = detail::lines_of(text);
    if (lines.empty()) fmt::print(stderr, "{}: warning: it holds nothing to prewarm\n", path);
    for (const detail::manifest_line& line : lines) {
        prewarm_job& job = jobs.emplace_back(prewarm_job{fmt::format("{}:{}", path, line.number)});
        if (line.text.size() > detail::max_manifest_line_bytes) {
            job.defect = fmt::format("the line is longer than {} MiB", detail::max_manifest_line_bytes >> 20);
        } else if (line.text.starts_with('{')) {
            job.recorded = line.text;
        } else {
            detail::expression_line parts = detail::split_expression_line(line.text);
            job.request = {std::move(parts.expression), std::move(parts.inputs)};
        }
    }
}

job_kernels sources_of(const detail::prewarm_work& work, const detail::hardware& device) {
    job_kernels result;
    for (const auto& [spec, purpose] : work.kernels)
        result.push_back({detail::source_of(device, device.traits(), spec), purpose});
    if (!device.traits().has_float64 && std::ranges::any_of(work.loop, detail::uses_float64))
        detail::refuse_float64(device);
    if (!work.loop.empty()) {
        detail::generated_roll roll = detail::generate_roll(work.loop, device.traits());
        result.push_back({detail::source_of_roll(std::move(roll.kernel), device.traits()), "a rolled loop"});
    }
    for (const detail::transform_spec& transform : work.transforms) {
        for (detail::kernel_source& source : detail::transform_sources(detail::current_queue(), transform))
            result.push_back({std::move(source), to_string(transform)});
    }
    return result;
}

}  // namespace

std::vector<prewarm_job> read_jobs(const prewarm_options& options) {
    std::vector<prewarm_job> jobs;
    std::vector<std::string> inputs;
    for (const std::string& word : options.words) {
        const std::size_t equals = word.find('=');
        if (!options.expressions.empty() && equals != std::string::npos &&
            language::is_identifier(word.substr(0, equals))) {
            inputs.push_back(word);
            continue;
        }
        try {
            add_file(word, jobs);
        } catch (const std::runtime_error& failure) {
            jobs.push_back({.origin = word, .defect = failure.what()});
        }
    }
    for (const std::string& text : options.expressions) jobs.emplace_back(prewarm_job{"-e"}).request = {text, inputs};
    return jobs;
}

job_kernels kernels_of(const prewarm_job& job, const detail::hardware& device) {
    if (!job.defect.empty()) throw value_error(job.defect);
    if (job.recorded.empty())
        return sources_of(detail::rehearse([&] { return arrays_of(job.request); }, device.traits()), device);
    const detail::manifest_entry entry = detail::read_entry(job.recorded);
    if (entry.transform || !entry.loop.empty() || !entry.graph.nodes.empty())
        return sources_of(detail::work_to_prewarm(entry, device.traits()), device);
    return {{{.text = entry.kernel_source, .name = entry.kernel_name, .is_generated = false}, "a lazy::kernel"}};
}

}  // namespace lazy::cli
