"""Oclgrind finds no race, bad access or uninitialised read in any skeleton or rolled loop, under either schedule."""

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
        tests = ["--test-suite=skeletons,a small rolled loop"]
        result = self.execute("oclgrind", *CHECKS, "--log", log, program, *tests, env=settings)
        self.assertRegex(result.stdout, r"test cases: +[1-9]")
        return log.read_text()

    def test_the_cpu_schedule_is_clean(self):
        self.assertEqual(self.simulate("cpu")[:4000], "")

    def test_the_gpu_schedule_is_clean(self):
        self.assertEqual(self.simulate("gpu")[:4000], "")


if __name__ == "__main__":
    main()
