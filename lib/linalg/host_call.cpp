#include "lib/linalg/host_call.hpp"

#include <fmt/format.h>

#include <lazy_array/linalg.hpp>

#include "lib/exec/transfer.hpp"
#include "lib/linalg/lapack.hpp"
#include "lib/ops/conversion.hpp"

namespace lazy::detail {
namespace {

/// Calls `visit` with a value of the floating-point or complex type.
void with_type(type_id type, const auto& visit) {
    switch (type) {
        case type_id::float32: return visit(0.0F);
        case type_id::float64: return visit(0.0);
        case type_id::complex64: return visit(std::complex<float>());
        default: return visit(std::complex<double>());
    }
}

template <class To, class From>
To converted(From value) {
    if constexpr (complex_number<To>) {
        return To(std::real(value), std::imag(value));
    } else {
        return static_cast<To>(std::real(value));
    }
}

/// Visits a matrix in tiles, since one side of a copy runs down columns and the other along rows.
void for_each_element(std::int64_t rows, std::int64_t columns, const auto& visit) {
    constexpr std::int64_t tile = 16;
    for (std::int64_t first = 0; first < rows; first += tile) {
        for (std::int64_t column = 0; column < columns; ++column) {
            for (std::int64_t row = first; row < std::min(rows, first + tile); ++row)
                visit(row * columns + column, column * rows + row);
        }
    }
}

/// A copy on the host of a stack of matrices.
class host_stack {
public:
    explicit host_stack(const node_ref& value) : type_(value->type), extents_(value->extents), bytes_(value->bytes()) {
        download(value, bytes_);
    }

    /// The matrix at a row-major position in a stack that this one broadcasts to.
    template <class T>
    host_matrix<T> at(const shape& batch, std::int64_t position) const {
        host_matrix<T> matrix(extents_[extents_.size() - 2], extents_.back());
        std::int64_t start = 0;
        std::int64_t stride = std::ssize(matrix.values);
        for (std::size_t back = 1; back + 2 <= extents_.size(); ++back) {
            const std::int64_t extent = extents_[extents_.size() - 2 - back];
            start += position % extent * stride;
            stride *= extent;
            position /= batch[batch.size() - back];
        }
        with_type(type_.id(), [&]<class Stored>(Stored /*unused*/) {
            const Stored* const elements = reinterpret_cast<const Stored*>(bytes_.data()) + start;
            for_each_element(matrix.rows, matrix.columns, [&](std::int64_t by_row, std::int64_t by_column) {
                matrix.values[by_column] = converted<T>(elements[by_row]);
            });
        });
        return matrix;
    }

private:
    dtype type_;
    shape extents_;
    std::vector<std::byte> bytes_;
};

std::string matrix_name(const shape& batch, std::int64_t position) {
    shape index = batch;
    for (std::size_t axis = batch.size(); axis-- > 0; position /= batch[axis]) index[axis] = position % batch[axis];
    return batch.empty() ? "the matrix" : "the matrix at " + to_string(index);
}

struct host_job {
    template <class T>
    void apply(const host_function::form<T>& form, const std::vector<host_stack>& stacks,
               std::vector<host_results::buffer>& buffers) const {
        std::vector<host_matrix<T>> matrices;
        for (std::int64_t i = 0; i < batch.elements(); ++i) {
            matrices.clear();
            for (const host_stack& stack : stacks) matrices.push_back(stack.at<T>(batch, i));
            host_results sink(buffers);
            try {
                form(matrices, sink);
            } catch (const bad_matrix& bad) {
                throw linalg_error(fmt::format("{}: {} {}", name, matrix_name(batch, i), bad.fault));
            }
        }
    }

    node_list operator()(const node_list& inputs) const {
        const bool is_rehearsed = rehearsal_for(inputs) != nullptr;
        node_list dense;
        for (const node_ref& each : inputs) dense.push_back(evaluate_dense(store_without_copying(each)));
        node_list stored;
        if (is_rehearsed) {
            for (const auto& [type, extents] : results) stored.push_back(make_stand_in(type, extents));
            return stored;
        }
        queue& target = queue_for(dense);
        const std::vector<host_stack> stacks(dense.begin(), dense.end());
        std::vector<host_results::buffer> buffers;
        for (const auto& [type, extents] : results) {
            buffers.push_back({type.id(), {}});
            buffers.back().bytes.reserve(extents.elements() * type.itemsize());
        }
        if (is_complex(inputs[0]->type.id())) {
            apply(function.complex, stacks, buffers);
        } else {
            apply(function.real, stacks, buffers);
        }
        for (std::size_t i = 0; i < results.size(); ++i)
            stored.push_back(upload(target, buffers[i].bytes, results[i].type, results[i].extents));
        return stored;
    }

    std::string name;
    shape batch;
    std::vector<result_spec> results;
    host_function function;
};

}  // namespace

template <class T>
host_results& host_results::operator<<(const host_matrix<T>& matrix) {
    buffer& target = buffers_[next_++];
    const std::size_t start = target.bytes.size();
    target.bytes.resize(start + matrix.values.size() * size_of(target.type));
    with_type(target.type, [&]<class Stored>(Stored /*unused*/) {
        auto* const elements = reinterpret_cast<Stored*>(target.bytes.data() + start);
        for_each_element(matrix.rows, matrix.columns, [&](std::int64_t by_row, std::int64_t by_column) {
            elements[by_row] = converted<Stored>(matrix.values[by_column]);
        });
    });
    return *this;
}

template host_results& host_results::operator<<(const host_matrix<double>&);
template host_results& host_results::operator<<(const host_matrix<std::complex<double>>&);

node_ref matrices_of(std::string_view name, handle array) {
    const node_ref value = node_of(std::move(array));
    const shape& extents = value->extents;
    if (value->type.id() >= type_id::vector || value->type == type_id::float16)
        throw type_error(fmt::format("{}: not defined for {}; convert it with astype", name, value->type.name()));
    if (extents.size() < 2)
        throw shape_error(
            fmt::format("{}: takes matrices, with two axes or more, not shape {}", name, to_string(extents)));
    if (std::max(extents.back(), extents[extents.size() - 2]) > INT32_MAX)
        throw shape_error(fmt::format("{}: shape {} is too large for LAPACK", name, to_string(extents)));
    return convert(value, mean_type(value->type.id()));
}

node_ref square_matrices_of(std::string_view name, handle array) {
    node_ref value = matrices_of(name, std::move(array));
    if (value->extents.back() == value->extents[value->extents.size() - 2]) return value;
    throw shape_error(fmt::format("{}: takes square matrices, not shape {}", name, to_string(value->extents)));
}

std::vector<handle> on_host(std::string_view name, const node_list& inputs, std::vector<result_spec> results,
                            const host_function& function) {
    require_lapack(name);
    shape batch;
    for (const node_ref& each : inputs) broadcast_into(name, batch, leading(each->extents, 2));
    for (result_spec& each : results) each.extents = joined(batch, each.extents);
    const auto manner = [](const device_traits& /*unused*/) { return "on the host with LAPACK"; };
    std::vector<handle> arrays;
    for (const node_ref& each :
         defer_call(name, inputs, results, host_job{std::string(name), batch, results, function}, manner))
        arrays.push_back(handle_of(each));
    return arrays;
}

}  // namespace lazy::detail
