// One .npy file on a file system that all the ranks see.
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include <fmt/format.h>
#include <lazy_array/mpi/movement.hpp>

#include "lib/core/file.hpp"
#include "lib/io/file_errors.hpp"
#include "lib/io/load.hpp"
#include "lib/io/npy.hpp"
#include "lib/io/replacement.hpp"
#include "lib/mpi/agreement.hpp"
#include "lib/mpi/partition.hpp"

namespace lazy::detail {
namespace {

/// Writes this rank's rows, and on rank 0 the header, and waits until they are on the disk.
void write_own_part(const std::string& path, const shard& array, const std::string& header, const host_bytes& data) {
    const row_range own = own_rows(*array.rows);
    const file opened(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (array.rows->ranks.rank() == 0) opened.write(std::as_bytes(std::span(header)));
    const std::int64_t row_size = own.count > 0 ? std::ssize(data.span()) / own.count : 0;
    check_system_call(lseek(opened.descriptor(), std::ssize(header) + own.first * row_size, SEEK_SET));
    opened.write(data.span());
    check_system_call(fsync(opened.descriptor()));
}

void write_all_parts(const std::string& path, const shard& array) {
    const mpi::communicator& ranks = array.rows->ranks;
    const std::string header = encode_npy_header(array.local.dtype(), whole_shape(*array.rows, array.local));
    const host_bytes data = encode_npy(download(array.local)).data;
    // Rank 0 makes the temporary file, and tells the others its name.
    const auto write_together = [&](const std::string& own_name) {
        agree(ranks, step_on("save", array));
        write_own_part(broadcast_text(ranks, own_name, 0), array, header, data);
        agree(ranks, "the end of the writes of save");
    };
    if (ranks.rank() != 0) return write_together("");
    if (is_stream(path)) throw io_error("several ranks cannot write to a device or a pipe");
    replace_file_by_name(std::filesystem::absolute(path), write_together);
}

}  // namespace

shard load_shard(const std::string& path, std::optional<dtype> type, const mpi::communicator& ranks) {
    return collectively(ranks, [&] {
        shard result;
        result.local = {unchecked, load_rows(path, type, [&](std::int64_t rows) {
                            result.rows = even_partition(ranks, rows);
                            return own_rows(*result.rows);
                        })};
        agree(ranks, step_on("load", result));
        return result;
    });
}

void save_shard(const std::string& path, const shard& array) {
    naming_file("save", path, {}, [&] { run_collectively(array.rows->ranks, [&] { write_all_parts(path, array); }); });
}

}  // namespace lazy::detail
