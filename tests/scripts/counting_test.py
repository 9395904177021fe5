"""A run of the tests fails when it should."""

import json
import sys

from harness import SOURCE, Case, main


class Counting(Case):
    def count(self, results, status, may_skip):
        lines = [
            json.dumps({"name": f"unit / {name}", "result": results[name], "stdout": "skipped: why"})
            for name in results
        ]
        (self.folder / "log").write_text("\n".join(lines))
        setting = ["-uLAZY_ARRAY_TEST_MAY_SKIP"] if may_skip is None else [f"LAZY_ARRAY_TEST_MAY_SKIP={may_skip}"]
        return self.execute(
            "env", *setting, sys.executable, SOURCE / "tools/count_tests.py", "log", status=status
        ).stdout

    def test_a_skip_fails_unless_it_is_expected(self):
        results = {"a": "OK", "b": "SKIP"}
        self.assertEqual(self.count(results, 1, ""), "b must not skip:\n  skipped: why\n1 passed, 1 failed\n")
        for may_skip in (None, "c b"):
            self.assertEqual(self.count(results, 0, may_skip), "1 skipped, wholly or in part: b\n1 passed, 0 failed\n")

    def test_a_timeout_fails(self):
        self.assertEqual(self.count({"a": "TIMEOUT"}, 1, None), "0 passed, 1 failed\n")


if __name__ == "__main__":
    main()
