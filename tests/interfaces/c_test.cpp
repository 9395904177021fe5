// The C interface. samples/line_fit.c shows that the header is C.
#include <cstring>
#include <thread>

#include <lazy_array/lazy_array.h>
#include <lazy_array/evaluation.hpp>

#include "tests/support/harness.hpp"
#include "tests/support/tiers.hpp"

namespace {

using doubles = std::vector<double>;
using extents = std::vector<std::int64_t>;
using values = std::vector<lazy_value*>;

/// Frees the values of a test, and then checks that no array's memory is left.
struct c_program {
    c_program() {
        const float elements[] = {1, 2, 3, 4, 5, 6};
        REQUIRE(lazy_from_host(elements, "float32", 2, extents{2, 3}.data(), &matrix) == LAZY_OK);
        keep(matrix);
    }
    c_program(const c_program&) = delete;
    c_program& operator=(const c_program&) = delete;
    ~c_program() {
        for (lazy_value* each : kept) lazy_free(each);
        CHECK(lazy_synchronize() == LAZY_OK);
        CHECK(lazy::stats().bytes_in_use == bytes_before);
    }

    lazy_value* keep(lazy_value* value) { return kept.emplace_back(value); }
    /// Keeps what a call has put in `result`.
    lazy_value* given_by(lazy_status status) {
        REQUIRE_MESSAGE(status == LAZY_OK, std::string(lazy_message()));
        return keep(result);
    }
    lazy_status call(const char* name, const values& arguments, const std::vector<const char*>& keywords = {}) {
        return lazy_call(name, arguments.data(), keywords.empty() ? nullptr : keywords.data(), arguments.size(),
                         &result);
    }
    /// The matrix is `m`.
    lazy_status expression(const char* text) {
        const char* const name = "m";
        return lazy_expression(text, &name, &matrix, 1, &result);
    }

    lazy::test::tier_scope tier{lazy::host_use::always};
    std::int64_t bytes_before = lazy::stats().bytes_in_use;
    values kept;
    lazy_value* matrix = nullptr;
    lazy_value* result = nullptr;
};

extents shape_of(const lazy_value* array) {
    extents found(LAZY_MAX_RANK);
    int ndim = 0;
    REQUIRE(lazy_shape(array, &ndim, found.data()) == LAZY_OK);
    found.resize(ndim);
    return found;
}

doubles elements_of(const lazy_value* array) {
    std::size_t count = 1;
    for (const std::int64_t extent : shape_of(array)) count *= extent;
    doubles found(count);
    REQUIRE(lazy_to_host(array, "float64", found.data(), count * sizeof(double)) == LAZY_OK);
    return found;
}

std::string text_by(lazy_status (*function)(const lazy_value*, const char**), const lazy_value* array) {
    const char* text = nullptr;
    REQUIRE(function(array, &text) == LAZY_OK);
    return text;
}

void check_failure(lazy_status found, lazy_status expected, const std::string& part) {
    const std::string message = lazy_message();
    INFO("wanted '", part, "' in: ", message);
    CHECK(found == expected);
    CHECK(message.find(part) != std::string::npos);
}

}  // namespace

TEST_SUITE("C interface") {
    TEST_CASE_FIXTURE(c_program, "an array tells its shape, type, elements and text") {
        CHECK(shape_of(matrix) == extents{2, 3});
        CHECK(elements_of(matrix) == doubles{1, 2, 3, 4, 5, 6});
        CHECK(text_by(lazy_dtype, matrix) == "float32");
        CHECK(text_by(lazy_text, matrix) == "[[1. 2. 3.]\n [4. 5. 6.]]");
        const std::int16_t single = -7;
        CHECK(elements_of(given_by(lazy_from_host(&single, "int16", 0, nullptr, &result))) == doubles{-7});
        CHECK(elements_of(given_by(lazy_from_host(nullptr, "bool", 2, extents{0, 3}.data(), &result))).empty());
    }

    TEST_CASE_FIXTURE(c_program, "functions take arguments by position and by keyword") {
        lazy_value* const one = keep(lazy_integer(1));
        lazy_value* const sums =
            given_by(call("sum", {matrix, one, keep(lazy_bool(1))}, {nullptr, "axis", "keepdims"}));
        CHECK(shape_of(sums) == extents{2, 1});
        CHECK(elements_of(sums) == doubles{6, 15});
        CHECK(elements_of(given_by(call("sum", {matrix, keep(lazy_none())}))) == doubles{21});
        CHECK(text_by(lazy_dtype, given_by(call("multiply", {matrix, keep(lazy_real(0.5))}))) == "float32");
        CHECK(text_by(lazy_dtype, given_by(call("astype", {matrix, keep(lazy_string("int8"))}))) == "int8");
        lazy_value* const pair = keep(lazy_list(values{matrix, sums}.data(), 2));
        CHECK(elements_of(given_by(call("concatenate", {pair, one}))) == doubles{1, 2, 3, 6, 4, 5, 6, 15});
    }

    TEST_CASE_FIXTURE(c_program, "several results are a list, whose items are taken like an array's rows") {
        lazy_value* const parts = given_by(call("divmod", {matrix, keep(lazy_integer(4))}));
        std::int64_t length = 0;
        CHECK(lazy_length(parts, &length) == LAZY_OK);
        CHECK(length == 2);
        lazy_value* const rests = given_by(lazy_item(parts, -1, &result));
        CHECK(elements_of(given_by(lazy_item(rests, 1, &result))) == doubles{0, 1, 2});
    }

    TEST_CASE_FIXTURE(c_program, "an expression stays pending, and outlives the values that it was made of") {
        const float elements[] = {1, 2};
        lazy_value* vector = nullptr;
        REQUIRE(lazy_from_host(elements, "float32", 1, extents{2}.data(), &vector) == LAZY_OK);
        const char* const names[] = {"m", "v"};
        lazy_value* const pending =
            given_by(lazy_expression("t = m[:, 1:]; t * v", names, values{matrix, vector}.data(), 2, &result));
        lazy_free(vector);
        CHECK(tier.host_evaluations() == 0);
        CHECK(lazy_eval(&pending, 1) == LAZY_OK);
        CHECK(tier.host_evaluations() == 1);
        CHECK(elements_of(pending) == doubles{2, 6, 5, 12});
    }

    TEST_CASE_FIXTURE(c_program, "a result may take the place of an argument") {
        result = matrix;
        CHECK(elements_of(given_by(lazy_call("max", &result, nullptr, 1, &result))) == doubles{6});
    }

    TEST_CASE_FIXTURE(c_program, "a write changes one value, and a failed one none") {
        lazy_value* const before = given_by(expression("m"));
        lazy_value* const nine = keep(lazy_integer(9));
        CHECK(lazy_set(matrix, extents{0, -1}.data(), 2, nine) == LAZY_OK);
        CHECK(lazy_set(matrix, extents{1}.data(), 1, given_by(expression("m[0] * 2"))) == LAZY_OK);
        check_failure(lazy_set(matrix, extents{2}.data(), 1, nine), LAZY_INDEX_ERROR, "index 2");
        check_failure(lazy_set(matrix, nullptr, 0, given_by(expression("ones(2)"))), LAZY_SHAPE_ERROR, "(2,)");
        check_failure(lazy_set(nine, nullptr, 0, nine), LAZY_TYPE_ERROR, "only an array");
        CHECK(elements_of(matrix) == doubles{1, 2, 9, 2, 4, 18});
        CHECK(elements_of(before) == doubles{1, 2, 3, 4, 5, 6});
    }

    TEST_CASE_FIXTURE(c_program, "arrays go to files and back") {
        const lazy::test::scratch_directory folder;
        CHECK(lazy_save((folder / "m.npy").c_str(), matrix) == LAZY_OK);
        CHECK(elements_of(given_by(lazy_load((folder / "m.npy").c_str(), nullptr, &result))) == elements_of(matrix));
        check_failure(lazy_load((folder / "absent.npz").c_str(), "a", &result), LAZY_IO_ERROR, "absent.npz");
        check_failure(lazy_save((folder / "absent/m.npy").c_str(), matrix), LAZY_IO_ERROR, "absent/m.npy");
    }

    TEST_CASE_FIXTURE(c_program, "each kind of failure has its status and names its cause") {
        result = matrix;
        check_failure(call("matmul", {matrix, matrix}), LAZY_SHAPE_ERROR, "(2, 3)");
        CHECK(result == nullptr);
        check_failure(call("summ", {matrix}), LAZY_VALUE_ERROR, "summ");
        check_failure(call("sum", {matrix, matrix}, {nullptr, "axes"}), LAZY_TYPE_ERROR, "no parameter 'axes'");
        check_failure(call("sum", {matrix, matrix}, {"axis", nullptr}), LAZY_VALUE_ERROR, "follows one with a keyword");
        check_failure(expression("m + ones(2)"), LAZY_SHAPE_ERROR, "do not broadcast\n  m + ones(2)\n    ^");
        check_failure(expression("m[2]"), LAZY_INDEX_ERROR, "index 2");
        check_failure(expression("m + x"), LAZY_VALUE_ERROR, "give a value for x");
        check_failure(expression("m +"), LAZY_VALUE_ERROR, "the text ends");
        check_failure(lazy_set_device("no such device"), LAZY_DEVICE_ERROR, "no such device");
        lazy_value* const huge = given_by(expression("arange(10**15)"));
        check_failure(lazy_eval(&huge, 1), LAZY_OUT_OF_MEMORY, "bytes");
        float element = 0;
        check_failure(lazy_to_host(matrix, "float32", &element, 4), LAZY_SHAPE_ERROR, "takes 24 bytes, not 4");
        check_failure(lazy_to_host(given_by(expression("m[0][[7]]")), "float32", &element, 4), LAZY_INDEX_ERROR, "7");
        check_failure(lazy_from_host(&element, "real", 0, nullptr, &result), LAZY_TYPE_ERROR, "real");
        for (const extents& wrong : {extents{-1}, extents{INT64_MAX, 2}, extents(LAZY_MAX_RANK + 1, 1)}) {
            check_failure(lazy_from_host(&element, "float32", static_cast<int>(wrong.size()), wrong.data(), &result),
                          LAZY_SHAPE_ERROR, "lazy_from_host: ");
        }
    }

    TEST_CASE_FIXTURE(c_program, "a null pointer or a negative count is an error that names the function") {
        const auto refused = [](lazy_status status, const char* message) {
            check_failure(status, LAZY_VALUE_ERROR, message);
        };
        std::int64_t extent = 6;
        int ndim = 0;
        refused(lazy_from_host(nullptr, "int8", 1, &extent, &result), "lazy_from_host: the memory is NULL");
        refused(lazy_from_host(&extent, nullptr, 1, &extent, &result), "lazy_from_host: the type is NULL");
        refused(lazy_from_host(&extent, "int8", 1, nullptr, &result), "lazy_from_host: the shape is NULL");
        refused(lazy_from_host(&extent, "int8", -1, &extent, &result), "the length of the shape is negative");
        refused(lazy_from_host(&extent, "int8", 1, &extent, nullptr), "the place for the result is NULL");
        refused(lazy_to_host(nullptr, "int8", &extent, 6), "lazy_to_host: a value is NULL");
        refused(lazy_to_host(matrix, "int8", nullptr, 6), "lazy_to_host: the memory is NULL");
        refused(lazy_load(nullptr, nullptr, &result), "lazy_load: the path is NULL");
        refused(lazy_save(nullptr, matrix), "lazy_save: the path is NULL");
        refused(call(nullptr, {}), "lazy_call: the function's name is NULL");
        refused(call("add", {matrix, nullptr}), "lazy_call: the value at position 1 is NULL");
        refused(lazy_call("add", nullptr, nullptr, 2, &result), "lazy_call: the list of values is NULL");
        refused(expression(nullptr), "lazy_expression: the expression is NULL");
        refused(lazy_expression("m", nullptr, &matrix, 1, &result), "lazy_expression: the list of names is NULL");
        refused(lazy_length(matrix, nullptr), "lazy_length: the place for the length is NULL");
        refused(lazy_item(nullptr, 0, &result), "lazy_item: a value is NULL");
        refused(lazy_set(nullptr, nullptr, 0, matrix), "lazy_set: the array is NULL");
        refused(lazy_set(matrix, nullptr, 1, matrix), "lazy_set: the list of positions is NULL");
        refused(lazy_shape(matrix, &ndim, nullptr), "lazy_shape: the place for the shape is NULL");
        refused(lazy_dtype(matrix, nullptr), "lazy_dtype: the place for the text is NULL");
        refused(lazy_eval(nullptr, 1), "lazy_eval: the list of values is NULL");
        refused(lazy_set_device(nullptr), "lazy_set_device: the selector is NULL");
        CHECK(lazy_string(nullptr) == nullptr);
        CHECK(std::string(lazy_message()) == "lazy_string: the string is NULL");
        lazy_free(nullptr);
    }

    TEST_CASE_FIXTURE(c_program, "lists nest no deeper than an array can") {
        lazy_value* list = keep(lazy_integer(1));
        for (int depth = 0; depth < LAZY_MAX_RANK; ++depth) list = keep(lazy_list(&list, 1));
        CHECK(shape_of(list) == extents(LAZY_MAX_RANK, 1));
        CHECK(lazy_list(&list, 1) == nullptr);
        CHECK(std::string(lazy_message()).starts_with("lazy_list: a list may be 32 deep"));
    }

    TEST_CASE_FIXTURE(c_program, "each thread has its own message") {
        const lazy_status status = call("summ", {});
        std::thread([] { lazy_set_device(nullptr); }).join();
        check_failure(status, LAZY_VALUE_ERROR, "summ");
    }

    TEST_CASE_FIXTURE(c_program, "every listed function can be called, and refuses a string for an array") {
        lazy_value* const word = keep(lazy_string("word"));
        std::size_t count = 0;
        for (; const char* const name = lazy_function_name(count); ++count) {
            INFO(std::string(name));
            CHECK(call(name, {word}) != LAZY_OK);
            CHECK(call(name, {word}) != LAZY_INTERNAL_ERROR);
            CHECK(std::strstr(lazy_message(), "no function") == nullptr);
        }
        CHECK(count > 300);
    }
}
