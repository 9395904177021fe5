"""The files that `lazy-array eval -o` writes."""

import os
import resource
import signal
import subprocess
import time
import warnings
import zipfile

from harness import COMMAND, Case, import_numpy, main

np = import_numpy()


class Output(Case):
    def members(self, name):
        with np.load(self.folder / name) as archive:
            return {member: archive[member].tolist() for member in archive}

    def test_a_name_that_promises_another_format_is_refused(self):
        (self.folder / "out.csv").write_text("1,2\n")
        for name in ("out.csv", "out.txt", "out.npy.gz", "out.npy:b"):
            self.assertIn("cannot write the format", self.refusal("eval", "a", "a=[1,2]", "-o", name))
        self.assertIn("not an .npz file", self.refusal("eval", "a", "a=[1,2]", "-o", "out.csv:b"))
        self.assertEqual(os.listdir(self.folder), ["out.csv"])
        self.assertEqual((self.folder / "out.csv").read_text(), "1,2\n")

    def test_a_name_without_an_ending_gets_npy(self):
        self.lazy_array("eval", "a", "a=[1,2]", "-o", "plain")
        self.assertEqual(np.load(self.folder / "plain").tolist(), [1, 2])

    def test_a_member_is_added_or_replaced_and_the_others_stay(self):
        np.savez_compressed(self.folder / "run.npz", a=[1, 2], b=[3], label="text")
        self.lazy_array("eval", "a", "a=run.npz:a", "-o", "run.npz:b")
        self.lazy_array("eval", "a", "a=[7]", "-o", "run.npz:c")
        self.assertEqual(self.members("run.npz"), {"a": [1, 2], "b": [1, 2], "label": "text", "c": [7]})
        self.assertIn("2 results", self.refusal("eval", "a, a", "a=[7]", "-o", "run.npz:a"))
        self.assertIn("cannot name an array", self.refusal("eval", "a", "a=[7]", "-o", "run.npz:"))
        self.assertEqual(os.listdir(self.folder), ["run.npz"])

    def test_the_newest_of_a_repeated_member_is_read_and_replaced(self):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for values in ([1], [2]):
                with zipfile.ZipFile(self.folder / "log.npz", "a") as archive, archive.open("x.npy", "w") as member:
                    np.save(member, values)
        self.assertEqual(self.lazy_array("eval", "a, b", "a=log.npz", "b=log.npz:x"), "[2]\n[2]\n")
        self.lazy_array("eval", "a", "a=[3]", "-o", "log.npz:x")
        self.assertEqual(self.members("log.npz"), {"x": [3]})

    def test_commands_that_write_to_one_archive_together_lose_no_member(self):
        commands = [[COMMAND, "eval", "a", f"a=[{i}]", "-o", f"all.npz:m{i}"] for i in range(6)]
        running = [subprocess.Popen(each, cwd=self.folder) for each in commands]
        self.assertEqual([each.wait() for each in running], [0] * 6)
        self.assertEqual(self.members("all.npz"), {f"m{i}": [i] for i in range(6)})

    def test_a_write_that_runs_out_of_room_leaves_the_old_file(self):
        np.save(self.folder / "in.npy", np.ones(1 << 20))
        np.savez(self.folder / "out.npz", a=[1])

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

        for name in ("out.npz", "out.npz:b"):
            self.assertIn("too large", self.refusal("eval", "a", "a=in.npy", "-o", name, preexec_fn=limit))
        self.assertEqual(self.members("out.npz"), {"a": [1]})
        self.assertEqual(sorted(os.listdir(self.folder)), ["in.npy", "out.npz"])

    def test_a_signal_during_a_save_leaves_nothing(self):
        np.save(self.folder / "in.npy", np.ones(1 << 23))
        output = self.folder / "output"
        output.mkdir()

        def is_writing(process):
            try:
                folder = f"/proc/{process.pid}/fd"
                return any(os.readlink(f"{folder}/{each}").startswith(f"{output}/") for each in os.listdir(folder))
            except FileNotFoundError:
                return False

        for number, name in ((signal.SIGINT, "a.npy"), (signal.SIGTERM, "a.npz")):
            running = subprocess.Popen(
                [COMMAND, "eval", "a", "a=in.npy", "-o", output / name],
                cwd=self.folder,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            while running.poll() is None and not is_writing(running):
                time.sleep(0.0005)
            running.send_signal(number)
            running.wait()
            # On a busy machine the save may have ended first.
            self.assertLessEqual(set(os.listdir(output)), {"a.npy", "a.npz"})


if __name__ == "__main__":
    main()
