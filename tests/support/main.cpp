#define DOCTEST_CONFIG_IMPLEMENT
#include <sys/stat.h>

#include <cstdlib>
#include <iostream>
#include <string_view>

#include <lazy_array/settings.hpp>

#include "tests/support/harness.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace {

// What meson's test runner takes for a skip.
constexpr int skipped_status = 77;

bool ran_nothing = false;

/// Notices a filter that matches no test, which would otherwise pass.
struct empty_run_listener : doctest::IReporter {
    explicit empty_run_listener(const doctest::ContextOptions& /*unused*/) {}
    void test_run_end(const doctest::TestRunStats& run) override { ran_nothing = run.numTestCasesPassingFilters == 0; }

    void report_query(const doctest::QueryData& /*unused*/) override {}
    void test_run_start() override {}
    void test_case_start(const doctest::TestCaseData& /*unused*/) override {}
    void test_case_reenter(const doctest::TestCaseData& /*unused*/) override {}
    void test_case_end(const doctest::CurrentTestCaseStats& /*unused*/) override {}
    void test_case_exception(const doctest::TestCaseException& /*unused*/) override {}
    void subcase_start(const doctest::SubcaseSignature& /*unused*/) override {}
    void subcase_end() override {}
    void log_assert(const doctest::AssertData& /*unused*/) override {}
    void log_message(const doctest::MessageData& /*unused*/) override {}
    void test_case_skipped(const doctest::TestCaseData& /*unused*/) override {}
};

}  // namespace

REGISTER_LISTENER("empty_run", 0, empty_run_listener);

int main(int count, char** words) {
    using namespace lazy::test;
    umask(S_IWGRP | S_IWOTH);
    setenv("LAZY_ARRAY_DEVICE", "cpu", 0);
    setenv("LAZY_ARRAY_HOST", "never", 0);
    setenv("LAZY_ARRAY_CACHE_DIR", (program_path().parent_path() / "cache").c_str(), 0);
    if (count >= 3 && std::string_view(words[1]) == "--child") {
        return child_programs().at(words[2])(arguments(words + 3, words + count));
    }
    if (getenv("LAZY_ARRAY_TEST_UNCACHED") != nullptr) lazy::set_cache_dir("");

    doctest::Context context(count, words);
    if (const int status = context.run(); status != 0) return status;
    if (ran_nothing) {
        std::cerr << "no test matches\n";
        return EXIT_FAILURE;
    }
    if (lazy::detail::host_setting() == lazy::host_use::never &&
        lazy::stats().host_evaluations != tier_scope::allowed_evaluations) {
        std::cerr << "the host ran work that was meant to test kernels\n";
        return EXIT_FAILURE;
    }
    return skip_count() > 0 ? skipped_status : EXIT_SUCCESS;
}
