#include "lib/c/failures.hpp"

#include <exception>
#include <new>

#include <lazy_array/error.hpp>

namespace lazy::detail {
namespace {

template <class Error>
bool is_a(const error& thrown) {
    return dynamic_cast<const Error*>(&thrown) != nullptr;
}

lazy_status status_of(const error& thrown) {
    // A mistake in an expression has the kind of its cause.
    try {
        std::rethrow_if_nested(thrown);
    } catch (const error& cause) {
        return status_of(cause);
    }
    if (is_a<shape_error>(thrown)) return LAZY_SHAPE_ERROR;
    if (is_a<type_error>(thrown)) return LAZY_TYPE_ERROR;
    if (is_a<index_error>(thrown)) return LAZY_INDEX_ERROR;
    if (is_a<io_error>(thrown)) return LAZY_IO_ERROR;
    if (is_a<device_error>(thrown)) return LAZY_DEVICE_ERROR;
    if (is_a<compile_error>(thrown)) return LAZY_COMPILE_ERROR;
    return is_a<out_of_memory>(thrown) ? LAZY_OUT_OF_MEMORY : LAZY_VALUE_ERROR;
}

}  // namespace

failure current_failure() noexcept {
    try {
        throw;
    } catch (const error& thrown) {
        return {status_of(thrown), thrown.what()};
    } catch (const std::bad_alloc&) {
        return {LAZY_OUT_OF_MEMORY, "the host is out of memory"};
    } catch (const std::exception& thrown) {
        return {LAZY_INTERNAL_ERROR, thrown.what()};
    } catch (...) {
        return {LAZY_INTERNAL_ERROR, "an unknown exception"};
    }
}

}  // namespace lazy::detail
