#include "lib/mpi/exchange.hpp"

#include <algorithm>
#include <climits>

#include <lazy_array/evaluation.hpp>
#include <lazy_array/memory.hpp>

#include "lib/core/extents.hpp"
#include "lib/mpi/agreement.hpp"
#include "lib/mpi/partition.hpp"

namespace lazy::detail {
namespace {

/// MPI counts in `int`.
constexpr std::size_t longest_message = std::size_t{1} << 30;

row_range overlap(row_range a, row_range b) {
    const std::int64_t first = std::max(a.first, b.first);
    return {first, std::max<std::int64_t>(std::min(a.first + a.count, b.first + b.count) - first, 0)};
}

std::int64_t row_bytes(const handle& array) {
    return with_rows(array.shape(), 1).elements() * static_cast<std::int64_t>(array.dtype().itemsize());
}

host_array room_for(std::string_view operation, const handle& model, std::int64_t rows) {
    const shape extents = with_rows(model.shape(), rows);
    check_shape(operation, extents, model.dtype().itemsize());
    return {model.dtype(), extents, order::row_major, host_bytes(static_cast<std::size_t>(rows * row_bytes(model)))};
}

std::span<std::byte> bytes_of(const host_array& values, std::int64_t row_size, row_range rows) {
    return values.bytes.span().subspan(static_cast<std::size_t>(rows.first * row_size),
                                       static_cast<std::size_t>(rows.count * row_size));
}

struct message {
    int peer;
    std::span<std::byte> bytes;
};

/// Messages between two ranks arrive in the order in which they were posted, so they need no tags.
template <class Post>
void post_all(const std::vector<message>& messages, const mpi::communicator& ranks, Post post,
              std::vector<MPI_Request>& requests) {
    for (const auto& [peer, bytes] : messages) {
        for (std::size_t done = 0; done < bytes.size(); done += longest_message) {
            post(&bytes[done], static_cast<int>(std::min(longest_message, bytes.size() - done)), MPI_BYTE, peer, 0,
                 ranks.internal(), &requests.emplace_back());
        }
    }
}

}  // namespace

host_array fetch_rows(std::string_view operation, const shard& array, const row_wishes& wanted) {
    const std::string step = step_on(operation, array);
    const mpi::communicator& ranks = array.rows->ranks;
    const row_range own = own_rows(*array.rows);
    const std::int64_t row_size = row_bytes(array.local);
    eval(array.local);
    bool has_read = false;
    const auto read = [&](row_range rows, std::span<std::byte> bytes) {
        has_read = true;
        read_bytes(slice_rows(array.local, {rows.first - own.first, rows.count}), bytes);
    };

    const std::vector<row_range> own_wishes = wanted(ranks.rank());
    std::int64_t total = 0;
    for (const row_range wish : own_wishes) total += wish.count;
    host_array result = room_for(operation, array.local, total);

    std::vector<host_array> outgoing;
    std::vector<message> sends;
    std::vector<message> receives;
    for (int peer = 0; peer < ranks.size(); ++peer) {
        std::int64_t filled = 0;
        for (const row_range wish : own_wishes) {
            if (const row_range part = overlap(wish, rows_of(*array.rows, peer)); part.count > 0) {
                const auto bytes = bytes_of(result, row_size, {filled + part.first - wish.first, part.count});
                peer == ranks.rank() ? read(part, bytes) : receives.push_back({peer, bytes});
            }
            filled += wish.count;
        }
        if (peer == ranks.rank()) continue;
        for (const row_range wish : wanted(peer)) {
            if (const row_range part = overlap(wish, own); part.count > 0) {
                sends.push_back(
                    {peer, outgoing.emplace_back(room_for(operation, array.local, part.count)).bytes.span()});
                read(part, sends.back().bytes);
            }
        }
    }

    if (!has_read) verified(array.local);

    std::vector<MPI_Request> requests;
    agree(ranks, step);
    post_all(receives, ranks, MPI_Irecv, requests);
    post_all(sends, ranks, MPI_Isend, requests);
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return result;
}

any_array replicate(std::string_view operation, const shard& array) {
    const std::string step = step_on(operation, array);
    const partition& rows = *array.rows;
    const std::int64_t row_size = row_bytes(array.local);
    if (row_size > 0 && rows.rows() > INT_MAX / row_size) {
        const auto everything = [&](int /*unused*/) { return std::vector<row_range>{{0, rows.rows()}}; };
        return upload_beside(array.local, fetch_rows(operation, array, everything));
    }
    const host_array result = room_for(operation, array.local, rows.rows());
    if (array.local.size() > 0) read_bytes(array.local, bytes_of(result, row_size, own_rows(rows)));
    std::vector<int> sizes;
    std::vector<int> offsets;
    for (int rank = 0; rank < rows.ranks.size(); ++rank) {
        sizes.push_back(static_cast<int>(rows.count(rank) * row_size));
        offsets.push_back(static_cast<int>(rows.first(rank) * row_size));
    }
    agree(rows.ranks, step);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, result.bytes.span().data(), sizes.data(), offsets.data(),
                   MPI_BYTE, rows.ranks.internal());
    return upload_beside(array.local, result);
}

any_array evaluated(any_array array) {
    eval(array);
    return array;
}

any_array verified(any_array array) {
    eval(array);
    if (array.size() == 0) return array;
    any_array first = array;
    while (first.ndim() > 0) first = std::move(first)(0);
    std::vector<std::byte> element(array.dtype().itemsize());
    read_item(first, element);
    return array;
}

any_array upload_beside(const handle& neighbour, const host_array& values) {
    const device_scope scope(device_of(neighbour));
    return lazy::from_bytes(values.bytes.span(), values.type, values.extents);
}

}  // namespace lazy::detail
