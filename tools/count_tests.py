"""Sums up a run of `meson test` in one last line.

count_tests.py TESTLOG.json

If LAZY_ARRAY_TEST_MAY_SKIP is set, it lists the tests that may skip, and any other skip is a failure.
"""

import json
import os
import sys
from pathlib import Path


def main() -> int:
    tests = [json.loads(line) for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()]
    passed = sum(test["result"] in ("OK", "EXPECTEDFAIL") for test in tests)
    skipped = {test["name"].split(" / ")[-1]: test for test in tests if test["result"] == "SKIP"}
    allowed = os.environ.get("LAZY_ARRAY_TEST_MAY_SKIP")
    unexpected = [name for name in skipped if allowed is not None and name not in allowed.split()]
    for name in unexpected:
        output = skipped[name].get("stdout", "") + skipped.pop(name).get("stderr", "")
        print(f"{name} must not skip:", *(line for line in output.splitlines() if "skip" in line.lower()), sep="\n  ")
    if skipped:
        print(f"{len(skipped)} skipped, wholly or in part: {', '.join(skipped)}")
    failed = len(tests) - passed - len(skipped)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
