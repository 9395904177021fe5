#include "tests/support/process.hpp"

using namespace lazy::test;

CHILD_PROGRAM(needs_outside_data) { return test_data("real").has_value() ? 0 : skip_count(); }

TEST_SUITE("harness") {
    TEST_CASE("a filter that matches no test fails") {
        const process_result result = run({program_path(), "--test-suite=no such suite"});
        CHECK(result.status == 1);
        CHECK(result.errors == "no test matches\n");
    }

    TEST_CASE("missing outside data is reported as a skip") {
        const process_result result = run(child("needs_outside_data"), {{"LAZY_ARRAY_TEST_DATA", ""}});
        CHECK(result.status == 1);
        CHECK(result.output.starts_with("skipped: real"));
    }
}
