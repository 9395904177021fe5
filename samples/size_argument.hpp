#pragma once

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <string_view>

#include "result_file.hpp"

/// The body of `main` for a sample that takes one size and checks its own result: `sample` says whether it holds.
inline int run_with_size(int count, char** words, std::string_view meaning, std::int64_t least, std::int64_t size,
                         bool (*sample)(std::int64_t)) {
    count = take_result_path(count, words);
    const std::string_view text = count > 1 ? words[1] : "";
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), size);
    if (count > 2 || (count == 2 && (problem != std::errc() || end != text.data() + text.size() || size < least))) {
        std::cerr << "usage: " << words[0] << " [" << meaning << ", at least " << least << "] [-o FILE.npz]\n";
        return 2;
    }
    try {
        if (sample(size)) return EXIT_SUCCESS;
        std::cerr << words[0] << ": the result is wrong\n";
    } catch (const std::exception& failure) {
        std::cerr << words[0] << ": " << failure.what() << '\n';
    }
    return EXIT_FAILURE;
}
