#include "lib/linalg/factorise.hpp"

#include <lazy_array/detail/promotion.hpp>

#include "lib/core/extents.hpp"
#include "lib/graph/axes.hpp"
#include "lib/linalg/bad_matrix.hpp"
#include "lib/linalg/host_solvers.hpp"
#include "lib/linalg/lapack.hpp"
#include "lib/linalg/solvers.hpp"

namespace lazy::detail {
namespace {

/// Takes the results for one matrix of a stack, in order. A vector or a number is a matrix of one column.
class result_sink {
public:
    result_sink(std::span<const host_stack> results, std::int64_t position) : results_(results), position_(position) {}

    const host_stack& operator[](std::size_t result) const { return results_[result]; }
    /// Whether vectors are to follow the values.
    bool wants_vectors() const { return results_.size() > 1; }

    template <class T>
    result_sink& operator<<(const host_matrix<T>& matrix) {
        results_[next_++].put(position_, matrix);
        return *this;
    }

private:
    std::span<const host_stack> results_;
    std::int64_t position_;
    std::size_t next_ = 0;
};

/// An iteration on a NaN or an infinity may never end.
void require_finite(const auto& matrix) {
    if (!matrix.is_finite()) throw bad_matrix{"holds a NaN or an infinity"};
}

void require_convergence(bool converged) {
    if (!converged) throw bad_matrix{"keeps LAPACK from converging"};
}

template <class T>
void put_qr(host_matrix<T>& a, result_sink& out) {
    const auto inner = static_cast<int>(out[0].columns());
    const std::vector<T> reflectors = lapack<T>::geqrf(a);
    host_matrix<T> q = a.resized(a.rows, inner);
    lapack<T>::ungqr(q, reflectors);
    a.keep_triangle(true);
    out << q << a.resized(inner, a.columns);
}

template <class T>
void put_singular_values(host_matrix<T>& a, result_sink& out) {
    require_finite(a);
    host_matrix<double> values(std::min(a.rows, a.columns), 1);
    if (!out.wants_vectors()) {
        require_convergence(lapack<T>::gesdd(a, values, nullptr, nullptr));
        out << values;
    } else if (values.rows == 0) {
        out << values << host_matrix<T>::identity(out[1].columns()) << host_matrix<T>::identity(out[2].rows());
    } else {
        host_matrix<T> u(a.rows, out[1].columns());
        host_matrix<T> vh(out[2].rows(), a.columns);
        require_convergence(lapack<T>::gesdd(a, values, &u, &vh));
        out << values << u << vh;
    }
}

template <class T>
void put_hermitian_eigenvalues(host_matrix<T>& a, bool upper, result_sink& out) {
    a.keep_triangle(upper);
    require_finite(a);
    host_matrix<double> values(a.rows, 1);
    require_convergence(lapack<T>::heevd(a, upper, values, out.wants_vectors()));
    out << values;
    if (out.wants_vectors()) out << a;
}

template <class T>
void put_eigenvalues(host_matrix<T>& a, result_sink& out) {
    require_finite(a);
    host_matrix<std::complex<double>> values(a.rows, 1);
    host_matrix<std::complex<double>> vectors(a.rows, out.wants_vectors() ? a.rows : 0);
    require_convergence(lapack<T>::geev(a, values, out.wants_vectors() ? &vectors : nullptr));
    out << values;
    if (out.wants_vectors()) out << vectors;
}

template <class T>
void factorise_one(const factorisation_attributes& how, std::span<const host_stack> inputs, const shape& batch,
                   std::int64_t position, std::span<const host_stack> results) {
    result_sink out(results, position);
    using method = factorisation_attributes::method;
    host_matrix<T> a = inputs[0].matrix_at<T>(inputs[0].start_of(batch, position));
    switch (how.routine) {
        case method::qr: return put_qr(a, out);
        case method::svd: return put_singular_values(a, out);
        case method::eigh: return put_hermitian_eigenvalues(a, how.upper, out);
        default: return put_eigenvalues(a, out);
    }
}

}  // namespace

void factorise(std::string_view name, const factorisation_attributes& how, std::span<const host_stack> inputs,
               std::span<const host_stack> results) {
    shape batch;
    for (const host_stack& each : inputs) broadcast_into(name, batch, leading(each.extents, 2));
    const auto one = is_solver(how.routine)       ? solve_on_host
                     : is_complex(inputs[0].type) ? factorise_one<std::complex<double>>
                                                  : factorise_one<double>;
    for (std::int64_t i = 0; i < batch.elements(); ++i) {
        try {
            one(how, inputs, batch, i, results);
        } catch (const bad_matrix& bad) {
            bad.refuse(name, batch, i);
        }
    }
}

}  // namespace lazy::detail
