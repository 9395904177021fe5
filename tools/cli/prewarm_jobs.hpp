#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "lib/runtime/program.hpp"
#include "tools/cli/commands.hpp"

namespace lazy::cli {

/// One thing to prewarm: a line of a manifest, or an expression from the command line.
struct prewarm_job {
    /// "FILE:LINE", or "-e".
    std::string origin;
    /// A recorded line; if empty, `request` is the job.
    std::string recorded = {};
    expression_request request = {};
    /// Why its file or line could not be read.
    std::string defect = {};
};

/// Reads the files. It uses no device.
std::vector<prewarm_job> read_jobs(const prewarm_options& options);

struct wanted_kernel {
    detail::kernel_source source;
    /// What it serves, in a few words.
    std::string purpose;
};
using job_kernels = std::vector<wanted_kernel>;

/// The kernels that a job needs on the current device. Throws for a bad job.
job_kernels kernels_of(const prewarm_job& job, const detail::hardware& device);

}  // namespace lazy::cli
