"""The subcommands of lazy-array, and the demo."""

import json
import re

from harness import BUILD, COMMAND, Case, main

GRADIENT = """
z = z.astype(float32)
gx = (z[1:-1,2:] - z[1:-1,:-2]) / 2
gy = (z[2:,1:-1] - z[:-2,1:-1]) / 2
mean(sqrt(gx*gx + gy*gy))
"""
MEAN_GRADIENT = 20.029745


def counts(result):
    return dict(
        zip(("compiled", "loaded", "launched", "peak"), map(int, re.findall(r"\d+", result.stderr)), strict=True)
    )


class Command(Case):
    def test_help_version_and_usage_errors(self):
        self.assertRegex(self.lazy_array("--version"), r"^lazy-array \d+\.\d+\.\d+\n$")
        for name in ("devices", "eval", "explain", "cache", "functions"):
            self.assertIn(name, self.lazy_array("--help"))
            self.assertIn("Usage", self.lazy_array(name, "--help"))
        for words in ([], ["frobnicate"], ["eval"], ["eval", "1", "--fast"], ["cache"]):
            self.assertNotEqual(self.refusal(*words, status=2), "")

    def test_bad_inputs(self):
        self.assertIn("No such file", self.refusal("eval", "a", "a=missing.npy"))
        self.assertIn("NAME=FILE", self.refusal("eval", "a", "+", "b"))
        self.assertIn("twice", self.refusal("eval", "a", "a=1", "a=2"))
        self.assertIn("no values", self.refusal("eval", "a", "a=float32[3]"))
        self.assertIn("float33", self.refusal("explain", "a", "a=float33[3]"))
        self.assertIn("no such device", self.refusal("eval", "ones(3)", "--device", "no such device"))

    def test_devices(self):
        (chosen,) = [device for device in json.loads(self.lazy_array("devices", "--json")) if device["default"]]
        self.assertIn(f"{chosen['index']}: {chosen['name']} (default)", self.lazy_array("devices"))

    def test_explain_needs_no_data_and_compiles_nothing(self):
        words = ["explain", "sum(a * b, axis=1)", "a=float32[1000000,64]", "b=float32[64]"]
        cache = {"LAZY_ARRAY_CACHE_DIR": self.folder / "cache"}
        self.assertNotIn("kernel void", self.lazy_array(*words, env=cache))
        self.assertRegex(self.lazy_array(*words, "--source", env=cache), r"kernel\b.*\svoid")
        self.assertFalse((self.folder / "cache").exists())

    def test_a_cache_from_first_use_to_clearing(self):
        cache = self.folder / "cache"

        def evaluate():
            settings = {"LAZY_ARRAY_CACHE_DIR": cache}
            result = self.execute(COMMAND, "eval", "-a * 2", "a=[1, 2]", "--stats", env=settings)
            self.assertEqual(result.stdout, "[-2 -4]\n")
            return counts(result)["compiled"], counts(result)["loaded"]

        def report(*words, status=0):
            return json.loads(self.lazy_array("cache", *words, "--dir", cache, "--json", status=status))

        self.assertEqual(report("info")["entries"], 0)
        self.assertEqual([evaluate(), evaluate()], [(1, 0), (0, 1)])
        (entry,) = cache.iterdir()
        (cache / "notes.txt").write_text("not the library's")
        self.assertEqual(report("info")["bytes"], entry.stat().st_size)
        self.assertEqual([(item["name"], item["defect"]) for item in report("list")], [(entry.name, None)])

        entry.write_bytes(entry.read_bytes()[:-100])
        self.assertEqual(report("verify", status=1)["unusable"], [{"name": entry.name, "defect": "wrong checksum"}])
        self.assertEqual(evaluate(), (1, 0))
        self.assertEqual(report("verify"), {"sound": 1, "unusable": []})

        self.assertEqual(report("prune")["removed_files"], 0)
        self.assertEqual(report("prune", "--limit", "1K")["removed_files"], 1)
        evaluate()
        report("share")
        self.assertEqual(entry.stat().st_mode & 0o777, 0o644)
        self.assertEqual(report("clear")["removed_files"], 1)
        self.assertEqual([path.name for path in cache.iterdir()], ["notes.txt"])

    def test_the_mean_gradient_of_a_real_terrain_is_one_fused_kernel(self):
        source = f"z={self.outside_data('real/jacksboro_fault_dem.npz')}:elevation"
        result = self.execute(COMMAND, "eval", GRADIENT, source, "--stats")
        self.assertAlmostEqual(float(result.stdout) / MEAN_GRADIENT, 1, delta=1e-6)
        # A whole-array reduction may add one tiny finishing launch.
        self.assertIn(counts(result)["launched"], (1, 2))
        self.assertLess(counts(result)["peak"], 344 * 403 * 2 * 1.5)


class Demo(Case):
    def demo(self, *words, **options):
        return self.execute(BUILD / "samples/terrain", *words, **options).stdout

    def test_a_second_run_takes_its_kernel_from_the_cache(self):
        cache = {"LAZY_ARRAY_CACHE_DIR": self.folder / "cache"}
        self.assertRegex(self.demo("--source", env=cache), r"(?s)kernel.*void.*kernels +1, compiled")
        brief = self.demo(env=cache)
        self.assertRegex(brief, r"(?s)v\d+ = sqrt\(v\d+\);.*kernels +1, from the cache.*differ by at most [01]\n")
        self.assertLessEqual(len(brief.splitlines()), 30)
        *header, pixels = (self.folder / "terrain.ppm").read_bytes().split(b"\n", 3)
        self.assertEqual((header, len(pixels)), ([b"P6", b"1022 1022", b"255"], 3 * 1022**2))
        self.assertGreater(len(set(pixels)), 100)

    def test_a_real_terrain(self):
        output = self.demo(self.outside_data("real/jacksboro_fault_dem.npz"))
        self.assertAlmostEqual(float(re.search(r"mean gradient +(\S+)", output)[1]) / MEAN_GRADIENT, 1, delta=1e-6)


if __name__ == "__main__":
    main()
