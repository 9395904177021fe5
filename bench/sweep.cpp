// Memory-bound work in many shapes, offsets and types, all on about the same number of bytes.
#include <fmt/format.h>

#include <cmath>

#include "bench/workload.hpp"

namespace bench {
namespace {

using lazy::any_array, lazy::slice, lazy::type_id;

/// The first input as a matrix with this many columns or, if `columns` is negative, that many rows.
struct matrix {
    matrix(const inputs& in, std::int64_t wanted)
        : columns(wanted > 0 ? wanted : in.size / -wanted),
          rows(in.size / columns),
          host(in.host[0].data()),
          device(in.device[0](slice(rows * columns)).reshape({rows, columns})) {}

    double at(std::int64_t row, std::int64_t column) const { return host[row * columns + column]; }
    double sum(int axis, std::int64_t kept) const {
        double total = 0;
        for (std::int64_t i = 0; i < (axis == 0 ? rows : columns); ++i) total += axis == 0 ? at(i, kept) : at(kept, i);
        return total;
    }
    double bytes(std::int64_t more_elements) const { return 4.0 * static_cast<double>(rows * columns + more_elements); }

    std::int64_t columns, rows;
    const float* host;
    lazy::lazy_array<float> device;
};

workload axis_sum(const matrix& m, int axis) {
    return {m.bytes(axis == 0 ? m.columns : m.rows), [m, axis] { return results{sum(m.device, axis)}; },
            [m, axis](const results& out) {
                expect_samples(
                    out[0], 2e-6, [&](std::int64_t i) { return m.sum(axis, i); }, 3);
            }};
}

workload add_row(const matrix& m) {
    return {m.bytes(m.rows * m.columns), [m] { return results{m.device + m.device(0)}; },
            [m](const results& out) {
                expect_samples(out[0], 1e-6, [&](std::int64_t i) { return m.at(0, i) + m.at(0, i % m.columns); });
            }};
}

workload normalise_rows(const matrix& m) {
    return {
        m.bytes(m.rows * m.columns), [m] { return results{m.device / sum(m.device, {.axis = 1, .keepdims = true})}; },
        [m](const results& out) {
            expect_samples(
                out[0] * m.columns, 1e-5,
                [&](std::int64_t i) { return m.at(0, i) * static_cast<double>(m.columns) / m.sum(1, i / m.columns); },
                3);
        }};
}

workload transposed(const matrix& m) {
    return {m.bytes(m.rows * m.columns), [m] { return results{m.device.transpose() + 1}; },
            [m](const results& out) {
                expect_samples(out[0], 1e-6, [&](std::int64_t i) { return m.at(i % m.rows, i / m.rows) + 1; });
            }};
}

workload shifted(const inputs& in, std::int64_t step) {
    const std::int64_t start = step > 0 ? 1 : in.size - 2;
    return {
        12.0 * static_cast<double>(in.size),
        [&in, start, step] { return results{in.device[0](slice(start, lazy::none, step)) + in.device[1](slice(-1))}; },
        [&in, start, step](const results& out) {
            expect_samples(out[0], 1e-6,
                           [&](std::int64_t i) { return double{in.host[0][start + i * step]} + in.host[1][i]; });
        }};
}

workload typed(const inputs& in, lazy::dtype type, bool reduces) {
    const std::int64_t count =
        std::min<std::int64_t>(in.size, 4 * in.size / static_cast<std::int64_t>(type.itemsize()));
    const any_array a = copy(floor(in.device[0](slice(count)) * 50).astype(type));
    const auto host = [&in](std::int64_t i) { return double{std::floor(in.host[0][i] * 50)}; };
    return {static_cast<double>(a.nbytes()) * (reduces ? 1 : 2),
            [a, reduces] { return results{reduces ? max(a) : a + a}; },
            [=](const results& out) {
                double largest = 0;
                for (std::int64_t i = 0; reduces && i < count; ++i) largest = std::max(largest, host(i));
                expect_samples(out[0], 0, [&](std::int64_t i) { return reduces ? largest : 2 * host(i); });
            }};
}

}  // namespace

std::vector<named_workload> sweep_workloads() {
    std::vector<named_workload> list;
    for (const std::int64_t columns : {2, 3, 7, 16, 33, 100, 1001, 4096, 100003, -64, -7, -2}) {
        const std::string shape = columns > 0 ? fmt::format("(N,{})", columns) : fmt::format("({},N)", -columns);
        list.push_back({"sum_axis0" + shape, [columns](const inputs& in) { return axis_sum({in, columns}, 0); }});
        list.push_back({"sum_axis1" + shape, [columns](const inputs& in) { return axis_sum({in, columns}, 1); }});
        list.push_back({"add_row" + shape, [columns](const inputs& in) { return add_row({in, columns}); }});
        list.push_back({"normalise" + shape, [columns](const inputs& in) { return normalise_rows({in, columns}); }});
        list.push_back({"transpose" + shape, [columns](const inputs& in) { return transposed({in, columns}); }});
    }
    list.push_back({"unaligned", [](const inputs& in) { return shifted(in, 1); }});
    list.push_back({"reversed", [](const inputs& in) { return shifted(in, -1); }});
    for (const lazy::dtype type :
         {type_id::uint8, type_id::int16, type_id::float16, type_id::int64, type_id::float64}) {
        list.push_back({"add_" + type.name(), [type](const inputs& in) { return typed(in, type, false); }});
        list.push_back({"max_" + type.name(), [type](const inputs& in) { return typed(in, type, true); }});
    }
    return list;
}

}  // namespace bench
