"""A run in which a test was skipped ends with the status that meson reports as a skip."""

import os

import lazy_array
import pytest

SKIPPED_STATUS = 77


def pytest_sessionstart():
    if "LAZY_ARRAY_TEST_UNCACHED" in os.environ and os.environ.get("LAZY_ARRAY_HOST") == "never":
        lazy_array.set_cache_dir("")


def pytest_sessionfinish(session, exitstatus):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if exitstatus == pytest.ExitCode.OK and reporter.stats.get("skipped"):
        session.exitstatus = SKIPPED_STATUS
