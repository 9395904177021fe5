// Shades a terrain from its elevations, and tints the steep parts, in one fused kernel.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <numbers>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

namespace {

using lazy::lazy_array, lazy::newaxis, lazy::none, lazy::slice;

constexpr const char* usage = "usage: terrain [FILE.npy | FILE.npz [ARRAY]] [--cell METRES] [-o IMAGE.ppm] [--source]";

struct settings {
    std::vector<std::string> source;
    std::string image = "terrain.ppm";
    double cell_metres = 90;
    bool shows_source = false;
};

/// Ridges of ever finer size, each bent by the ones before it.
lazy_array<float> generated_terrain() {
    const auto along = lazy::linspace<float>(0, 12, 1024);
    const auto x = along(newaxis, slice());
    const auto y = along(slice(), newaxis);
    auto height = lazy::zeros<float>({1024, 1024});
    for (int octave = 0; octave < 7; ++octave) {
        const double frequency = std::pow(1.9, octave);
        const double turn = 2.4 * octave;
        const auto across = (x * std::cos(turn) + y * std::sin(turn)) * frequency;
        const auto lengthwise = (y * std::cos(turn) - x * std::sin(turn)) * frequency;
        height = height + (1 - abs(sin(across + height / 700 + sin(lengthwise)))) * (1800 / frequency);
    }
    return height;
}

lazy::any_array read_terrain(const std::vector<std::string>& source) {
    if (source.size() == 2) return lazy::load(source[0], source[1]);
    if (!source[0].ends_with(".npz")) return lazy::load(source[0]);
    for (const auto& [name, array] : lazy::load_all(source[0])) {
        if (array.ndim() == 2) return array;
    }
    throw std::runtime_error(source[0] + " holds no two-dimensional array");
}

struct relief {
    /// The rise from one cell to the next, in the steepest direction.
    lazy_array<float> gradient;
    /// Red, green and blue.
    std::vector<lazy_array<std::uint8_t>> channels;
};

constexpr const char* outline = R"(The expression, in short (all of it is in samples/terrain.cpp):
  gx, gy   = (z(inner, slice(2, none)) - z(inner, slice(none, -2))) / 2, and likewise down
  slope    = atan(sqrt(gx * gx + gy * gy) / cell)
  light    = 255 * clip(((gx + gy) / (2 * cell) + sqrt2 / 2) * cos(slope), 0, 1)
  r, g, b  = (light * (flat + (steep - flat) * minimum(slope / (pi / 4), 1))).astype<uint8_t>()
)";

relief shade(const lazy_array<float>& z, double cell_metres) {
    const slice inner(1, -1);
    const auto gx = (z(inner, slice(2, none)) - z(inner, slice(none, -2))) / 2;
    const auto gy = (z(slice(2, none), inner) - z(slice(none, -2), inner)) / 2;
    const auto gradient = sqrt(gx * gx + gy * gy);
    const auto slope = atan(gradient / cell_metres);

    // The cosine between the surface's normal and a sun in the north-west, 45 degrees up.
    const auto facing = (gx + gy) / (2 * cell_metres) + std::numbers::sqrt2 / 2;
    const auto light = 255 * clip(facing * cos(slope), 0, 1);
    const auto steepness = minimum(slope / (std::numbers::pi / 4), 1);
    const auto channel = [&](double flat, double steep) {
        return (light * (flat + (steep - flat) * steepness)).astype<std::uint8_t>();
    };
    return {gradient, {channel(0.75, 1.3), channel(1.1, 0.85), channel(0.75, 0.6)}};
}

/// The same by hand, on one thread. The channels follow one another.
void shade_by_loop(const std::vector<float>& z, std::size_t width, float cell, std::vector<std::uint8_t>& channels) {
    constexpr float tints[3][2] = {{0.75f, 1.3f}, {1.1f, 0.85f}, {0.75f, 0.6f}};
    const std::size_t count = channels.size() / 3;
    for (std::size_t row = 1, cell_number = 0; row + 1 < z.size() / width; ++row) {
        for (std::size_t i = row * width + 1; i + 1 < (row + 1) * width; ++i, ++cell_number) {
            const float gx = (z[i + 1] - z[i - 1]) / 2;
            const float gy = (z[i + width] - z[i - width]) / 2;
            const float slope = std::atan(std::sqrt(gx * gx + gy * gy) / cell);
            const float facing = (gx + gy) / (2 * cell) + std::numbers::sqrt2_v<float> / 2;
            const float light = 255 * std::clamp(facing * std::cos(slope), 0.0f, 1.0f);
            const float steepness = std::min(slope / (std::numbers::pi_v<float> / 4), 1.0f);
            for (std::size_t colour = 0; colour < 3; ++colour) {
                const auto [flat, steep] = tints[colour];
                const float value = light * (flat + (steep - flat) * steepness);
                channels[colour * count + cell_number] = static_cast<std::uint8_t>(std::fmin(std::fmax(value, 0), 255));
            }
        }
    }
}

template <class Work>
double least_seconds(int rounds, const Work& work) {
    double least = INFINITY;
    while (rounds-- > 0) {
        const auto start = std::chrono::steady_clock::now();
        work();
        least = std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return least;
}

/// The statements of a kernel that define values, without their types, run together into lines.
std::string arithmetic_of(const std::string& source) {
    constexpr std::size_t line_width = 110;
    constexpr std::size_t most_shown = 36;
    std::istringstream lines(source.substr(std::min(source.rfind("\nKERNEL("), source.size())));
    std::string text = " ";
    for (std::string line, qualifier, type, rest; std::getline(lines, line);) {
        std::istringstream words(line);
        if (!(words >> qualifier >> type) || !std::getline(words, rest) || qualifier != "const" ||
            !rest.starts_with(" v"))
            continue;
        for (std::size_t at = 0; (at = rest.find("(" + type + ")")) != std::string::npos;)
            rest.erase(at, type.size() + 2);
        if (rest.size() > most_shown) rest = rest.substr(0, rest.rfind('(', most_shown)) + "(...);";
        if (text.size() - (text.rfind('\n') + 1) + rest.size() > line_width) text += "\n ";
        text += rest;
    }
    return text;
}

void write_image(const std::string& path, const std::vector<lazy_array<std::uint8_t>>& channels) {
    lazy::eval(channels);
    const lazy::shape extents = channels[0].shape();
    std::string pixels(3 * static_cast<std::size_t>(extents.elements()), '\0');
    for (std::size_t colour = 0; colour < 3; ++colour) {
        const std::vector<std::uint8_t> values = channels[colour].to_vector();
        for (std::size_t i = 0; i < values.size(); ++i) pixels[3 * i + colour] = static_cast<char>(values[i]);
    }
    std::ofstream file(path, std::ios::binary);
    file << fmt::format("P6\n{} {}\n255\n", extents[1], extents[0]) << pixels << std::flush;
    if (!file) throw std::runtime_error("cannot write " + path);
}

void run(const settings& given) {
    const auto z = given.source.empty() ? generated_terrain() : read_terrain(given.source).astype<float>();
    if (z.ndim() != 2 || z.shape()[0] < 3 || z.shape()[1] < 3) {
        throw std::runtime_error(fmt::format("elevations need a grid of at least 3 by 3, not {}", z.shape()));
    }
    lazy::eval(z);
    lazy::synchronize();
    const auto channels = shade(z, given.cell_metres).channels;
    const std::string source = lazy::explain(channels, {.source = true});
    if (given.shows_source) {
        fmt::print("{}\n", source);
    } else {
        fmt::print("{}\nThe body of its kernel (--source shows all):\n{}\n\n", outline, arithmetic_of(source));
    }

    const auto shade_and_wait = [&] {
        const auto fresh = shade(z, given.cell_metres).channels;
        lazy::eval(fresh);
        lazy::synchronize();
    };
    const lazy::statistics before = lazy::stats();
    const double first = least_seconds(1, shade_and_wait);
    const lazy::statistics after = lazy::stats();
    const double best = least_seconds(20, shade_and_wait);

    const std::vector<float> heights = z.to_vector();
    std::vector<std::uint8_t> by_hand(3 * channels[0].size());
    const double loop =
        least_seconds(3, [&] { shade_by_loop(heights, z.shape()[1], static_cast<float>(given.cell_metres), by_hand); });
    lazy::eval(channels);
    int difference = 0;
    auto theirs = by_hand.begin();
    for (const auto& channel : channels) {
        for (const std::uint8_t ours : channel.to_vector())
            difference = std::max(difference, std::abs(ours - *theirs++));
    }
    const auto bytes = static_cast<double>(z.nbytes() + 3 * channels[0].nbytes());
    const float mean_gradient = mean(shade(z, given.cell_metres).gradient).item();
    write_image(given.image, channels);

    fmt::print("device         {}\n", lazy::current_device().name());
    fmt::print("terrain        {}, {}\n", z.shape(), given.source.empty() ? "generated" : given.source[0]);
    fmt::print("kernels        {}, {}\n", after.kernels_launched - before.kernels_launched,
               after.kernels_launched == before.kernels_launched  ? "as the host ran this while its kernel compiled"
               : after.kernels_compiled > before.kernels_compiled ? "compiled"
                                                                  : "from the cache");
    fmt::print("first run      {:.2f} ms\n", first * 1e3);
    fmt::print("best of 20     {:.3f} ms, {:.0f} million cells/s, {:.1f} GB/s\n", best * 1e3,
               static_cast<double>(channels[0].size()) / best / 1e6, bytes / best / 1e9);
    fmt::print("a plain loop   {:.3f} ms on one thread, {:.1f} times as long; colours differ by at most {}\n",
               loop * 1e3, loop / best, difference);
    fmt::print("mean gradient  {} per cell\n", mean_gradient);
    fmt::print("image          {}\n", given.image);
}

settings read_settings(const std::vector<std::string>& words) {
    settings given;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const bool has_value = i + 1 < words.size();
        if (words[i] == "-o" && has_value) {
            given.image = words[++i];
        } else if (words[i] == "--source") {
            given.shows_source = true;
        } else if (words[i] == "--cell" && has_value) {
            given.cell_metres = std::strtod(words[++i].c_str(), nullptr);
            if (!(given.cell_metres > 0)) throw std::runtime_error("--cell takes a positive number, not " + words[i]);
        } else if (words[i].starts_with('-') || given.source.size() == 2) {
            throw std::runtime_error(usage);
        } else {
            given.source.push_back(words[i]);
        }
    }
    return given;
}

}  // namespace

int main(int count, char** words) {
    try {
        run(read_settings({words + 1, words + count}));
        return EXIT_SUCCESS;
    } catch (const std::exception& failure) {
        std::cerr << "terrain: " << failure.what() << '\n';
        return EXIT_FAILURE;
    }
}
