#pragma once

namespace lazy::detail {

struct job_rank {
    int rank = 0;
    int ranks = 1;
};

/// This process's part in an MPI job, from its launcher's environment. So it needs no MPI, and is known at exit too.
job_rank own_rank();

}  // namespace lazy::detail
