"""Oclgrind finds no race, bad access or uninitialised read in any skeleton or rolled loop, under either schedule."""

import re
import shutil

from harness import BUILD, Case, main

CHECKS = ["--data-races", "--uninitialized", "--compute-units", "2"]


class Oclgrind(Case):
    def simulate(self, schedule):
        if not shutil.which("oclgrind"):
            self.skipTest("Oclgrind is not installed")
        log = self.folder / "oclgrind.log"
        settings = {
            "LAZY_ARRAY_DEVICE": "Oclgrind",
            "LAZY_ARRAY_SCHEDULE": schedule,
            "LAZY_ARRAY_CACHE_DIR": self.folder,
        }
        program = BUILD / "tests/lazy_array_tests"
        tests = [program, "--test-suite=skeletons,a small rolled loop"]
        count = int(re.search(r"current filters: (\d+)", self.execute(*tests, "--count").stdout)[1])
        self.assertGreater(count, 1)
        # A process for each, since Oclgrind lets a buffer inherit what was uninitialised in an earlier one.
        for number in range(1, count + 1):
            one = [f"--first={number}", f"--last={number}"]
            result = self.execute("oclgrind", *CHECKS, "--log", log, *tests, *one, env=settings)
            self.assertRegex(result.stdout, r"assertions: +[1-9]")
            self.assertEqual(log.read_text()[:4000], "", f"case {number}")

    def test_the_cpu_schedule_is_clean(self):
        self.simulate("cpu")

    def test_the_gpu_schedule_is_clean(self):
        self.simulate("gpu")


if __name__ == "__main__":
    main()
