"""Sums up a run of `meson test` in one last line.

count_tests.py TESTLOG.json
"""

import json
import sys
from pathlib import Path


def main() -> None:
    tests = [json.loads(line) for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()]
    passed = sum(test["result"] in ("OK", "EXPECTEDFAIL") for test in tests)
    skipped = [test["name"].split(" / ")[-1] for test in tests if test["result"] == "SKIP"]
    if skipped:
        print(f"{len(skipped)} skipped, wholly or in part: {', '.join(skipped)}")
    print(f"{passed} passed, {len(tests) - passed - len(skipped)} failed")


if __name__ == "__main__":
    main()
