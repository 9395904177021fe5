#pragma once

#include <string_view>
#include <vector>

#include "lib/registry/row.hpp"

// Each file of this folder holds the rows of one subject.
namespace lazy::registry {

// X(the file's name, its heading in the reference) for each subject. The file defines `NAME_rows()`.
// clang-format off
#define LAZY_ARRAY_SUBJECT_TABLE(X) \
    X(creation,    "Making arrays") \
    X(arrangement, "Rearranging and splitting") \
    X(assembly,    "Joining, repeating and taking") \
    X(editing,     "Adding, leaving out and padding") \
    X(position,    "Positions and coordinates") \
    X(element,     "Other functions of elements") \
    X(bit,         "Bits and bytes") \
    X(special,     "Special functions and windows") \
    X(reduction,   "Reductions") \
    X(statistic,   "Statistics") \
    X(histogram,   "Histograms") \
    X(fold,        "Scans, and folds with an operator") \
    X(sorting,     "Sorting") \
    X(searching,   "Searching and selecting") \
    X(set,         "Sets") \
    X(calculus,    "Slopes, integrals and curves") \
    X(polynomial,  "Polynomials") \
    X(product,     "Products") \
    X(linalg,      "Linear algebra") \
    X(fourier,     "Fourier transforms") \
    X(random,      "Random numbers")
// clang-format on

#define LAZY_ARRAY_SUBJECT_DECLARATION(name, title) std::vector<row> name##_rows();
LAZY_ARRAY_SUBJECT_TABLE(LAZY_ARRAY_SUBJECT_DECLARATION)
#undef LAZY_ARRAY_SUBJECT_DECLARATION

struct subject {
    std::string_view title;
    std::vector<row> (*rows)();
};

inline constexpr subject subjects[] = {
#define LAZY_ARRAY_SUBJECT_ROW(name, title) {title, name##_rows},
    LAZY_ARRAY_SUBJECT_TABLE(LAZY_ARRAY_SUBJECT_ROW)
#undef LAZY_ARRAY_SUBJECT_ROW
};

}  // namespace lazy::registry
