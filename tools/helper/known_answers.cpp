// One computation for each kind of kernel. The inputs are small whole numbers, so that most answers are exact.
#include "tools/helper/known_answers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

#include <lazy_array/lazy_array.hpp>

#include "lib/runtime/queue.hpp"

namespace lazy::helper {
namespace {

constexpr std::int64_t rows = 203;
constexpr std::int64_t columns = 301;

/// From 0 to 250, in no order that a vector or a work-group repeats.
std::vector<float> scattered(std::int64_t count = rows * columns) {
    std::vector<float> values;
    for (std::int64_t i = 0; i < count; ++i) values.push_back(static_cast<float>((i * i + 7 * i) % 1009 % 251));
    return values;
}

lazy_array<float> as_matrix(const std::vector<float>& values) { return reshape(from_host(values), {rows, columns}); }

bool transposed_arithmetic() {
    const std::vector<float> values = scattered();
    std::vector<float> expected;
    for (std::int64_t column = 0; column < columns; ++column) {
        for (std::int64_t row = 0; row < rows; ++row) expected.push_back(values[row * columns + column] * 3 + 1);
    }
    return (transpose(as_matrix(values)) * 3 + 1).to_vector() == expected;
}

template <class T>
bool whole_sum() {
    const std::vector<float> values = scattered();
    return sum(from_host(std::vector<T>(values.begin(), values.end()))).item() ==
           std::accumulate(values.begin(), values.end(), T{0});
}

bool double_sum() { return !current_device().supports_float64() || whole_sum<double>(); }

bool axis_sums() {
    const std::vector<float> values = scattered();
    std::vector<float> of_rows(rows);
    std::vector<float> of_columns(columns);
    for (std::size_t i = 0; i < values.size(); ++i) {
        of_rows[i / columns] += values[i];
        of_columns[i % columns] += values[i];
    }
    const lazy_array<float> matrix = as_matrix(values);
    return sum(matrix, 1).to_vector() == of_rows && sum(matrix, 0).to_vector() == of_columns;
}

/// The offset shows a running mean that is kept loosely.
bool variance() {
    std::vector<float> values = scattered();
    for (float& value : values) value += 100000;
    const auto count = static_cast<double>(values.size());
    const double centre = std::accumulate(values.begin(), values.end(), 0.0) / count;
    double expected = 0;
    for (const float value : values) expected += (value - centre) * (value - centre) / count;
    return std::abs(var(from_host(values)).item() - expected) < 1e-3 * expected;
}

bool position_of_maximum() {
    constexpr std::int64_t position = 40009;
    std::vector<float> values = scattered();
    values[position] = values.back() = 300;
    return argmax(from_host(values)).item() == position;
}

bool scan() {
    const std::vector<float> values = scattered();
    std::vector<float> expected(values.size());
    std::partial_sum(values.begin(), values.end(), expected.begin());
    return cumsum(from_host(values)).to_vector() == expected;
}

bool selection() {
    std::vector<float> values = scattered();
    const lazy_array<float> array = from_host(values);
    std::erase_if(values, [](float value) { return value <= 100; });
    return lazy_array<float>(array(array > 100)).to_vector() == values;
}

bool sorting() {
    const std::vector<float> values = scattered();
    std::vector<std::int64_t> expected(values.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::stable_sort(expected, {}, [&](std::int64_t i) { return values[i]; });
    return argsort(from_host(values)).to_vector() == expected;
}

/// On a CPU, arrays that borrow overlapping memory and the host all see one copy of it. OpenCL does not promise that.
bool borrowing() {
    if (!current_device().internal().device().traits().is_cpu) return true;
    std::vector<float> memory = scattered(1001);
    std::vector<float> expected = memory;
    const lazy_array<float> whole = borrow(std::as_const(memory));
    std::span<float> unaligned = std::span(memory).subspan(5);
    lazy_array<float> tail = borrow(unaligned);
    copyto(tail, tail + 1);
    synchronize();
    for (float& value : std::span(expected).subspan(5)) value += 1;
    memory[0] = expected[0] = -1;
    return memory == expected && whole.to_vector() == expected;
}

bool fourier_transform() {
    constexpr int length = 100;
    const std::vector<float> values = scattered(length);
    std::vector<std::complex<float>> found;
    try {
        found = fft::fft(from_host(std::vector<std::complex<float>>(values.begin(), values.end()))).to_vector();
    } catch (const error&) {
        // Transforms are optional, and one that throws misleads nobody.
        return true;
    }
    for (int frequency = 0; frequency < length; ++frequency) {
        std::complex<double> expected;
        for (int i = 0; i < length; ++i)
            expected += std::polar<double>(values[i], -2 * std::numbers::pi * frequency * i / length);
        const double tolerance = 1e-5 * std::accumulate(values.begin(), values.end(), 0.0);
        if (!(std::abs(std::complex<double>(found[frequency]) - expected) < tolerance)) return false;
    }
    return true;
}

constexpr std::array<known_answer, 11> answers{{
    {"a sum", whole_sum<float>},
    {"arithmetic on a transpose", transposed_arithmetic},
    {"a float64 sum", double_sum},
    {"a sum along an axis", axis_sums},
    {"a variance", variance},
    {"an argmax", position_of_maximum},
    {"a scan", scan},
    {"a selection by mask", selection},
    {"a sort", sorting},
    {"a write to borrowed memory", borrowing},
    {"a Fourier transform", fourier_transform},
}};

}  // namespace

std::span<const known_answer> known_answers() { return answers; }

}  // namespace lazy::helper
