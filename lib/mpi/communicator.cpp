#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <fmt/format.h>
#include <lazy_array/error.hpp>
#include <lazy_array/mpi/communicator.hpp>

#include "lib/core/settings.hpp"
#include "lib/mpi/agreement.hpp"

namespace lazy::mpi {
namespace {

bool asks_yes(int (*question)(int*)) {
    int answer = 0;
    question(&answer);
    return answer != 0;
}

/// An array, and so its communicator, may outlive MPI.
void free_duplicate(MPI_Comm* duplicate) {
    if (!asks_yes(MPI_Finalized)) MPI_Comm_free(duplicate);
    delete duplicate;
}

int rank_on_this_machine(const communicator& ranks) {
    MPI_Comm neighbours = MPI_COMM_NULL;
    MPI_Comm_split_type(ranks.internal(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &neighbours);
    int rank = 0;
    MPI_Comm_rank(neighbours, &rank);
    MPI_Comm_free(&neighbours);
    return rank;
}

bool device_is_given_by_index(std::size_t device_count) {
    const std::string text(lazy::detail::setting("LAZY_ARRAY_DEVICE"));
    char* end = nullptr;
    return !text.empty() && std::strtoul(text.c_str(), &end, 10) < device_count && *end == '\0';
}

[[noreturn]] void end_job(std::string_view cause, int status) {
    fmt::print(stderr, "lazy_array: rank {} of {} ends the job: {}\n", world().rank(), world().size(), cause);
    std::fflush(nullptr);
    MPI_Abort(MPI_COMM_WORLD, status);
    std::_Exit(status);
}

}  // namespace

communicator::communicator(MPI_Comm ranks) {
    if (!asks_yes(MPI_Initialized) || asks_yes(MPI_Finalized)) {
        throw value_error("MPI is not running; use sharded arrays inside lazy::mpi::run, or after MPI_Init");
    }
    int joins_two_groups = 0;
    if (ranks != MPI_COMM_NULL) MPI_Comm_test_inter(ranks, &joins_two_groups);
    if (ranks == MPI_COMM_NULL || joins_two_groups != 0) {
        throw value_error("communicator: MPI_COMM_NULL and intercommunicators cannot hold an array");
    }
    MPI_Comm duplicate = MPI_COMM_NULL;
    if (MPI_Comm_dup(ranks, &duplicate) != MPI_SUCCESS) throw error("communicator: MPI_Comm_dup failed");
    duplicate_ = {new MPI_Comm(duplicate), free_duplicate};
    // No rank can go on after a failed message, so MPI reports it and ends the job, and no status needs checking.
    MPI_Comm_set_errhandler(duplicate, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(duplicate, &rank_);
    MPI_Comm_size(duplicate, &size_);
}

const communicator& world() {
    static const communicator everyone(MPI_COMM_WORLD);
    return everyone;
}

device own_device(const communicator& ranks) {
    return detail::collectively(ranks, [&] {
        const device usual = current_device();
        std::vector<device> alike = devices();
        detail::agree(ranks, "own_device");
        const auto turn = static_cast<std::size_t>(rank_on_this_machine(ranks));
        if (device_is_given_by_index(alike.size())) return usual;
        std::erase_if(alike, [&](const device& other) {
            return other.name() != usual.name() || other.platform() != usual.platform();
        });
        return alike.size() > 1 ? alike[turn % alike.size()] : usual;
    });
}

int run(const std::function<int()>& body) {
    const bool starts_mpi = !asks_yes(MPI_Initialized);
    int provided = 0;
    if (starts_mpi) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    const communicator& everyone = world();
    try {
        set_device(own_device(everyone));
        if (const int status = body(); status != 0) end_job(fmt::format("it returned status {}", status), status);
        detail::agree(everyone, "the end of the program");
    } catch (const std::exception& failure) {
        end_job(failure.what(), EXIT_FAILURE);
    } catch (...) {
        end_job("it threw something that is not a std::exception", EXIT_FAILURE);
    }
    if (starts_mpi) MPI_Finalize();
    return EXIT_SUCCESS;
}

}  // namespace lazy::mpi
