"""Every sample, recorded and prewarmed, runs without any compile, also at a tenth and at ten times the size."""

from harness import BUILD, Case, main
from prewarm_applications_test import APPLICATIONS

SIZES = {"heat": 100, "kmeans": 20_000, "monte_carlo": 1_000_000, "nbody": 300}
TERRAIN_SIDES = (200, 20, 2000)


class Samples(Case):
    def terrain_of(self, side):
        self.lazy_array("eval", f"sin(arange({side}.0)[:, None] * arange({side + 3}.0))", "-o", f"{side}.npy")
        return [BUILD / "samples/terrain", f"{side}.npy"]

    def test_each_of_the_500_steps_of_heat_takes_two_launches(self):
        settings = {"LAZY_ARRAY_HOST": "never", "LAZY_ARRAY_LOG": 1}
        launches = self.execute(BUILD / "samples/heat", "512", env=settings).stderr.count(": launched ")
        self.assertIn(launches, range(500, 2 * 500 + 10))

    def test_no_sample_compiles_after_prewarming(self):
        programs = {path.name for path in (BUILD / "samples").iterdir() if path.is_file()}
        self.assertEqual(programs, {*SIZES, "terrain", "line_fit", *APPLICATIONS})
        runs = [
            [[BUILD / "samples" / name, str(n)] for n in (size, size // 10, size * 10)] for name, size in SIZES.items()
        ]
        runs += [[self.terrain_of(side) for side in TERRAIN_SIDES], [[BUILD / "samples/terrain"]]]
        runs += [[[BUILD / "samples/line_fit"]]]
        for recorded, *_ in runs:
            self.execute(*recorded, env={"LAZY_ARRAY_RECORD": "samples.manifest", "LAZY_ARRAY_DEVICE": "cpu"})

        cache = self.folder / "cache"
        settings = {"LAZY_ARRAY_CACHE_DIR": cache}
        self.lazy_array("prewarm", "samples.manifest", env=settings)
        entries = {path: path.read_bytes() for path in cache.iterdir()}

        driver_cache = self.folder / "driver"
        production = {
            "LAZY_ARRAY_STRICT": 1,
            "LAZY_ARRAY_READ_ONLY_CACHE_DIRS": cache,
            "LAZY_ARRAY_CACHE_DIR": "/dev/null/cache",
            "POCL_CACHE_DIR": driver_cache,
            "CUDA_CACHE_PATH": driver_cache,
        }
        for command in (command for sizes in runs for command in sizes):
            with self.subTest(command=command):
                self.execute(*command, env=production)

        if any(b"NVIDIA CUDA" in entry for entry in entries.values()):
            # NVIDIA's driver would keep whatever PTX it had to translate.
            self.assertEqual(2 * sum(b"\x7fELF" in entry for entry in entries.values()), len(entries))
            translated = [path.read_bytes() for path in driver_cache.rglob("*") if path.is_file()]
            self.assertFalse(any(b".entry map" in text or b".entry reduce" in text for text in translated))
            return

        # PoCL keeps machine code as shared objects. Any that it generated itself would be in none of our entries.
        machine_code = list(driver_cache.rglob("*.so"))
        self.assertGreater(len(machine_code), len(runs))
        for path in machine_code:
            code = path.read_bytes()
            self.assertTrue(any(code in entry for entry in entries.values()), path)


if __name__ == "__main__":
    main()
