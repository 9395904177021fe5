#include "lib/linalg/openblas.hpp"

#include <complex>

#include "lib/linalg/blas_loading.hpp"

#include <cblas.h>

namespace lazy::detail {
namespace {

const shared_library& openblas() {
    static const shared_library& library = load_with_blas("libopenblas.so.0", LAZY_ARRAY_OPENBLAS_FOLDER);
    return library;
}

/// The factors are numbers for real types, and pointers for complex ones.
template <class T>
void multiply(auto gemm, auto one, auto zero, const gemm_call& call, const std::byte* a, const std::byte* b,
              std::byte* result) {
    const auto transpose_of = [](const gemm_operand& each) { return each.is_transposed ? CblasTrans : CblasNoTrans; };
    gemm(CblasRowMajor, transpose_of(call.a), transpose_of(call.b), call.rows, call.columns, call.depth, one,
         reinterpret_cast<const T*>(a) + call.a.offset, call.a.lead, reinterpret_cast<const T*>(b) + call.b.offset,
         call.b.lead, zero, reinterpret_cast<T*>(result) + call.result_offset, call.columns);
}

template <class T>
void multiply_complex(auto gemm, const gemm_call& call, const std::byte* a, const std::byte* b, std::byte* result) {
    const std::complex<T> one = 1;
    const std::complex<T> zero = 0;
    multiply<std::complex<T>>(gemm, &one, &zero, call, a, b, result);
}

}  // namespace

bool has_openblas() { return static_cast<bool>(openblas()); }

void openblas_gemm(const gemm_call& call, const std::byte* a, const std::byte* b, std::byte* result) {
    switch (call.type) {
        case type_id::float32:
            return multiply<float>(LAZY_ARRAY_IMPORT(openblas(), cblas_sgemm), 1.0F, 0.0F, call, a, b, result);
        case type_id::float64:
            return multiply<double>(LAZY_ARRAY_IMPORT(openblas(), cblas_dgemm), 1.0, 0.0, call, a, b, result);
        case type_id::complex64:
            return multiply_complex<float>(LAZY_ARRAY_IMPORT(openblas(), cblas_cgemm), call, a, b, result);
        default: return multiply_complex<double>(LAZY_ARRAY_IMPORT(openblas(), cblas_zgemm), call, a, b, result);
    }
}

}  // namespace lazy::detail
