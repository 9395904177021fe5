#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <string_view>
#include <vector>

#include "result_file.hpp"

/// What a sample can be told, as in `mlp size=4096 batch=100 eval=0`. Each says what these mean to it.
struct arguments {
    int size;
    /// 0 in a sample that has no batches.
    int batch = 0;
    float scalar;
    int rounds;
    /// Whether each round ends with `lazy::eval`.
    int eval = 1;

    /// Takes one `name=value`, and says whether it is good.
    bool take(std::string_view word) {
        const auto read = [&](std::string_view prefix, auto& value) {
            if (!word.starts_with(prefix)) return false;
            const auto [end, problem] = std::from_chars(word.data() + prefix.size(), word.data() + word.size(), value);
            return problem == std::errc() && end == word.data() + word.size();
        };
        return (read("size=", size) && size >= 6) || (batch > 0 && read("batch=", batch) && batch > 0) ||
               (read("scalar=", scalar) && scalar > 0) || (read("rounds=", rounds) && rounds > 0) ||
               read("eval=", eval);
    }
};

/// The body of `main` for a sample that checks its own result: `sample` says whether it holds.
inline int run_with_arguments(int count, char** words, arguments given, bool (*sample)(const arguments&)) {
    count = take_result_path(count, words);
    const arguments usual = given;
    if (!std::all_of(words + 1, words + count, [&](const char* word) { return given.take(word); })) {
        std::cerr << "usage: " << words[0] << " [size=" << usual.size << "]";
        if (usual.batch > 0) std::cerr << " [batch=" << usual.batch << "]";
        std::cerr << " [scalar=" << usual.scalar << "] [rounds=" << usual.rounds << "] [eval=" << usual.eval
                  << "] [-o FILE.npz]\nThe size is at least 6, eval is 0 or 1, and the rest are above 0.\n";
        return 2;
    }
    try {
        if (sample(given)) return EXIT_SUCCESS;
        std::cerr << words[0] << ": the result is wrong\n";
    } catch (const std::exception& failure) {
        std::cerr << words[0] << ": " << failure.what() << '\n';
    }
    return EXIT_FAILURE;
}

/// The largest difference between two lists of one length; infinite if either holds a NaN.
template <class T>
double largest_difference(const std::vector<T>& a, const std::vector<T>& b) {
    double largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const double difference = std::abs(static_cast<double>(a[i]) - static_cast<double>(b[i]));
        largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
    }
    return largest;
}
