/* The C interface: every function of the library by name, on opaque values. */
#ifndef LAZY_ARRAY_LAZY_ARRAY_H
#define LAZY_ARRAY_LAZY_ARRAY_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most axes that an array can have. */
#define LAZY_MAX_RANK 32

/* An array, a number, a string, None, or a list of values. Each that a function hands out is the caller's to free, and
   no function takes over its arguments. Threads may share one, except while it is set or freed. */
typedef struct lazy_value lazy_value;

/* After any status but LAZY_OK, a result is NULL and the arguments are as they were. */
typedef enum lazy_status {
    LAZY_OK = 0,
    LAZY_SHAPE_ERROR,
    LAZY_TYPE_ERROR,
    LAZY_INDEX_ERROR,
    LAZY_VALUE_ERROR,
    LAZY_IO_ERROR,
    LAZY_DEVICE_ERROR,
    LAZY_COMPILE_ERROR,
    LAZY_OUT_OF_MEMORY,
    LAZY_INTERNAL_ERROR
} lazy_status;

/* What this thread's last failure was. The text lasts until its next one. */
const char* lazy_message(void);
/* The library's version, such as "0.1.0". */
const char* lazy_version(void);
/* The name of each function that lazy_call knows, in turn from 0; then NULL. */
const char* lazy_function_name(size_t position);

/* These give NULL, with a message, if they fail. A number is weak: beside an array it takes the array's precision. */
lazy_value* lazy_bool(int truth);
lazy_value* lazy_integer(int64_t number);
lazy_value* lazy_real(double number);
lazy_value* lazy_string(const char* text);
lazy_value* lazy_none(void);
lazy_value* lazy_list(lazy_value* const* items, size_t count);
/* Takes NULL too. Expressions that were made of the value stay as they are. */
void lazy_free(lazy_value* value);

/* An array with a copy of row-major elements of the type with this NumPy name, such as "float32". */
lazy_status lazy_from_host(const void* elements, const char* dtype, int ndim, const int64_t* shape,
                           lazy_value** result);
/* Runs what is pending, waits, and copies the elements out in row-major order, converted to `dtype`. `bytes` must be
   exactly what they take. */
lazy_status lazy_to_host(const lazy_value* array, const char* dtype, void* elements, size_t bytes);
/* The array in an .npy file, or in a member of an .npz file. `member` may be NULL. */
lazy_status lazy_load(const char* path, const char* member, lazy_value** result);
lazy_status lazy_save(const char* path, const lazy_value* array);

/* Calls a function such as "sum" or "linalg.solve". `keywords` is NULL, or has an entry for each argument, which is
   NULL for those by position. Several results come as a list. An array stays pending. */
lazy_status lazy_call(const char* name, lazy_value* const* arguments, const char* const* keywords, size_t count,
                      lazy_value** result);
/* The value of an expression in NumPy's syntax, such as "sum(a[1:] * b)", in which each name stands for its value. */
lazy_status lazy_expression(const char* text, const char* const* names, lazy_value* const* values, size_t count,
                            lazy_value** result);

/* The number of items of a list, or an array's first extent. */
lazy_status lazy_length(const lazy_value* value, int64_t* length);
/* An item of a list, or the part of an array at a position of its first axis. Negative positions count from the end. */
lazy_status lazy_item(const lazy_value* value, int64_t position, lazy_value** result);
/* Writes to the part of an array at these positions of its first axes. No other value changes. */
lazy_status lazy_set(lazy_value* array, const int64_t* positions, int count, const lazy_value* value);
/* An array's extents. `shape` has room for LAZY_MAX_RANK. */
lazy_status lazy_shape(const lazy_value* array, int* ndim, int64_t* shape);
/* The name of an array's type, or its values as NumPy prints them. A text lasts until this thread's next one. */
lazy_status lazy_dtype(const lazy_value* array, const char** name);
lazy_status lazy_text(const lazy_value* array, const char** text);

/* Plans arrays together, so that they share kernels, and queues the work. Does not wait for it. */
lazy_status lazy_eval(lazy_value* const* arrays, size_t count);
/* Waits until all queued work is done. */
lazy_status lazy_synchronize(void);
/* Chooses where new arrays go: "gpu", "cpu", "host", an index, or part of a device's name. */
lazy_status lazy_set_device(const char* selector);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
