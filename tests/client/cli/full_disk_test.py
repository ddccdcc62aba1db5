"""A disk that another program has filled.

The disk is a small tmpfs, which the test mounts in a namespace of its own.
"""

import errno
import json
import os
import shutil
import subprocess
import sys
import unittest

from program import ProgramTest, wait_until

OWN_NAMESPACE = ["unshare", "--map-root-user", "--mount"]
SKIPPED = 77
MEGABYTE = 1 << 20
LARGE = ["queue.sim", "--until", 20, "-n", 100_000]  # About 10 MB.


class FullDiskTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.disk = self.folder / "data"
        self.disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", self.disk], check=True)
        self.addCleanup(subprocess.run, ["umount", self.disk], check=True)

    def fill_disk(self):
        with open(self.disk / "filler", "ab", buffering=0) as filler:
            with self.assertRaises(OSError) as caught:
                while True:
                    filler.write(bytes(MEGABYTE))
        self.assertEqual(caught.exception.errno, errno.ENOSPC)

    def finished(self, *arguments):
        id = self.call("submit", *arguments)[0].strip()
        return id, self.call("watch", id, "--format=json")[0]

    def assert_delete_frees_room(self, id):
        self.assertIn("is full", self.call("submit", *LARGE, status=3)[1])
        self.call("delete", id)
        wait_until(lambda: (self.disk / "store.db").stat().st_size < MEGABYTE)
        wait_until(lambda: shutil.disk_usage(self.disk).free > 5 * MEGABYTE)

    def test_delete_frees_room_under_a_live_server(self):
        self.serve()
        large, _ = self.finished(*LARGE)
        small, result = self.finished("queue.sim", "--until", 20, "-n", 30)
        self.fill_disk()
        self.assert_delete_frees_room(large)
        self.assertEqual(self.call("results", small, "--format=json")[0], result)

    def test_a_token_can_be_revoked(self):
        self.serve()
        holder = {"MANYRUN_TOKEN": self.call("token", "add", "alice", "--role=run")[0]}
        self.fill_disk()
        self.call("token", "revoke", "alice")
        self.assertIn("revoked", self.call("list", env=holder, status=3)[1])

    def test_a_server_starts_however_it_was_stopped(self):
        server, _ = self.serve()
        large, result = self.finished(*LARGE)
        for stop in ("kill", "terminate", "terminate"):
            getattr(server, stop)()
            server.wait()
            self.fill_disk()
            server, _ = self.serve()
            self.assertEqual(self.call("results", large, "--format=json")[0], result)
        self.assert_delete_frees_room(large)

    def test_a_spec_larger_than_the_reserve_can_be_deleted(self):
        self.write("long.csv", "x\n" + "1.5\n" * 1_000_000)
        self.write("long.sim", "xs = param([1.5])\n")
        self.write("long.yaml", "model: long.sim\nparameters: {xs: {csv: long.csv, column: x}}\n")
        with self.server():
            large, _ = self.finished("long.yaml")
            self.finished("queue.sim", "--until", 20, "-n", 30)
        self.fill_disk()
        self.serve()
        self.assert_delete_frees_room(large)

    def test_a_halted_experiment_is_whole_and_carries_on(self):
        self.serve()
        id = self.call("submit", "queue.sim", "--until", 2000, "-n", 10**7)[0].strip()
        wait_until(lambda: self.stored_outcomes(id) > 0)
        self.fill_disk()
        out, err = self.call("watch", id, "--format=json", "--runs=r.csv", status=1)
        self.assertIn("is full", err)
        count = len(self.rows("r.csv.partial"))
        fresh = self.result("queue.sim", "--until", 2000, "-n", count)
        self.assertEqual(json.loads(out)["scenarios"], fresh["scenarios"])

        self.call("backup", "copy.db")
        self.assertIn("1 experiment", self.call("restore", "copy.db", "--data=elsewhere")[0])
        (self.disk / "filler").unlink()
        self.call("extend", id)
        wait_until(lambda: self.stored_outcomes(id) > count)


if __name__ == "__main__":
    if sys.argv[1:] == ["--in-namespace"]:
        unittest.main(argv=sys.argv[:1])
    if subprocess.run([*OWN_NAMESPACE, "mount", "-t", "tmpfs", "tmpfs", "/mnt"]).returncode != 0:
        sys.exit(SKIPPED)
    again = [sys.executable, "-B", "-m", __spec__.name, "--in-namespace"]
    os.execvp(OWN_NAMESPACE[0], [*OWN_NAMESPACE, *again])
