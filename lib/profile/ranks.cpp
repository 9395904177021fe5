#include "lib/profile/ranks.hpp"

#include <charconv>
#include <utility>

#include "lib/core/settings.hpp"

namespace lazy::detail {
namespace {

/// Those of Open MPI, of MPICH and its relatives, and of Slurm's srun.
constexpr std::pair<const char*, const char*> rank_variables[] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                                                  {"PMI_RANK", "PMI_SIZE"},
                                                                  {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};

int number_in(const char* variable) {
    const std::string_view text = setting(variable);
    int number = -1;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

}  // namespace

job_rank own_rank() {
    for (const auto& [rank, ranks] : rank_variables) {
        const job_rank found{number_in(rank), number_in(ranks)};
        if (found.rank >= 0 && found.rank < found.ranks) return found;
    }
    return {};
}

}  // namespace lazy::detail
