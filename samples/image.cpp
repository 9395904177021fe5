// An image pipeline: Gaussian blur, Sobel's edges, histogram equalisation with a gamma, and a bilinear resize.
// `size` is the image's height, `scalar` the gamma, and `rounds` the number of blurs.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

#include "named_arguments.hpp"

namespace {

using lazy::newaxis, lazy::none, lazy::pad_mode, lazy::slice;
using byte = std::uint8_t;
using array = lazy::lazy_array<float>;
using picture = lazy::lazy_array<byte>;

constexpr int radius = 2;
constexpr std::array<float, 2 * radius + 1> gaussian{0.06F, 0.24F, 0.4F, 0.24F, 0.06F};
constexpr float shrink = 1.5F;

int shrunk(std::int64_t extent) { return static_cast<int>(extent * 2 / 3); }

// These serve both numbers and arrays. `at` gives the pixel, or the whole image, at some distance.
auto blurred(const auto& at) {
    auto total = gaussian[0] * at(-radius);
    for (int k = 1; k <= 2 * radius; ++k) total += gaussian[k] * at(k - radius);
    return total;
}

auto squared_gradient(const auto& at) {
    const auto across = (at(-1, 1) + 2 * at(0, 1) + at(1, 1)) - (at(-1, -1) + 2 * at(0, -1) + at(1, -1));
    const auto along = (at(1, -1) + 2 * at(1, 0) + at(1, 1)) - (at(-1, -1) + 2 * at(-1, 0) + at(-1, 1));
    return across * across + along * along;
}

auto interpolated(const auto& at, const auto& dy, const auto& dx) {
    return (at(0, 0) * (1 - dx) + at(0, 1) * dx) * (1 - dy) + (at(1, 0) * (1 - dx) + at(1, 1) * dx) * dy + 0.5F;
}

picture process(const picture& input, const arguments& given) {
    const std::int64_t height = input.shape()[0], width = input.shape()[1];
    array image = input.astype<float>();
    for (int round = 0; round < given.rounds; ++round) {
        const array wide = pad(image, {{0, 0}, {radius, radius}}, pad_mode::reflect);
        image = blurred([&](int dx) { return wide(slice(), slice(radius + dx, radius + dx + width)); });
        const array tall = pad(image, {{radius, radius}, {0, 0}}, pad_mode::reflect);
        image = blurred([&](int dy) { return tall(slice(radius + dy, radius + dy + height)); });
        if (given.eval != 0) lazy::eval(image);
    }

    const array framed = pad(image, 1, pad_mode::edge);
    const picture edges = sqrt(squared_gradient([&](int dy, int dx) {
                              return framed(slice(1 + dy, 1 + dy + height), slice(1 + dx, 1 + dx + width));
                          })).astype<byte>();

    const array darker = cumsum(bincount(ravel(edges), none, 256)).astype<float>() / edges.size();
    const array equalised = floor(255 * pow(darker, given.scalar))(edges);

    const array y = ((lazy::arange<float>(shrunk(height)) + 0.5F) * shrink - 0.5F)(slice(), newaxis);
    const array x = (lazy::arange<float>(shrunk(width)) + 0.5F) * shrink - 0.5F;
    const auto corner = [&](int dy, int dx) { return equalised(y.astype<int>() + dy, x.astype<int>() + dx); };
    return interpolated(corner, y - floor(y), x - floor(x)).astype<byte>();
}

std::vector<byte> process_with_loops(const std::vector<byte>& input, int height, int width, const arguments& given) {
    const auto mirrored = [](int i, int extent) { return i < 0 ? -i : i >= extent ? 2 * extent - 2 - i : i; };
    const int pixels = height * width;
    std::vector<float> image(input.begin(), input.end()), rows(pixels);
    for (int round = 0; round < given.rounds; ++round) {
        for (int i = 0; i < pixels; ++i)
            rows[i] = blurred([&](int dx) { return image[i - i % width + mirrored(i % width + dx, width)]; });
        for (int i = 0; i < pixels; ++i)
            image[i] = blurred([&](int dy) { return rows[mirrored(i / width + dy, height) * width + i % width]; });
    }

    std::vector<byte> edges(pixels);
    std::array<int, 256> counts{};
    for (int i = 0; i < pixels; ++i) {
        const float squared = squared_gradient([&](int dy, int dx) {
            return image[std::clamp(i / width + dy, 0, height - 1) * width + std::clamp(i % width + dx, 0, width - 1)];
        });
        ++counts[edges[i] = static_cast<byte>(std::min(std::sqrt(squared), 255.F))];
    }
    std::array<float, 256> levels{};
    for (int level = 0, darker = 0; level < 256; ++level) {
        darker += counts[level];
        levels[level] = std::floor(255 * std::pow(float(darker) / float(pixels), given.scalar));
    }

    std::vector<byte> result;
    for (int i = 0; i < shrunk(height) * shrunk(width); ++i) {
        const int row = i / shrunk(width), column = i % shrunk(width);
        const float y = (float(row) + 0.5F) * shrink - 0.5F, x = (float(column) + 0.5F) * shrink - 0.5F;
        const auto corner = [&](int dy, int dx) { return levels[edges[(int(y) + dy) * width + int(x) + dx]]; };
        result.push_back(static_cast<byte>(interpolated(corner, y - std::floor(y), x - std::floor(x))));
    }
    return result;
}

bool compare(const arguments& given) {
    const int height = given.size, width = height * 16 / 9;
    std::vector<byte> input(std::size_t(height) * width);
    for (int i = 0; i < height * width; ++i) {
        const int y = i / width, x = i % width;
        input[i] = static_cast<byte>(100 + 60 * std::sin(0.05 * x) * std::cos(0.031 * y) + (x / 5 + y / 4) % 2 * 50);
    }
    const picture edges = process(lazy::from_host(input, {height, width}), given);
    const std::vector<byte> result = edges.to_vector();
    keep_result({{"edges", edges}});
    const double error = largest_difference(result, process_with_loops(input, height, width, given));
    fmt::print("{} x {} pixels, {} blurs: within {} levels of plain loops\n", width, height, given.rounds, error);
    // The two powers may round to either side of a whole level.
    return error <= 1;
}

}  // namespace

int main(int count, char** words) {
    return run_with_arguments(count, words, {.size = 1080, .scalar = 0.8F, .rounds = 1}, compare);
}
