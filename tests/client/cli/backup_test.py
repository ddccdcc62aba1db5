"""manyrun backup, and manyrun restore."""

import contextlib
import os
import shutil
import sqlite3
import stat

from program import ProgramTest, wait_until

SMALL = ["queue.sim", "--until", 50]
ENDLESS = ["queue.sim", "--until", 20, "-n", 10**8]


class BackupTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.process, self.address = self.serve()
        self.id = self.submit(*SMALL)
        self.result_before = self.outputs("watch", self.id)

    def submit(self, *arguments):
        return self.call("submit", *arguments)[0].strip()

    def outputs(self, *arguments):
        return self.call(*arguments, "--format=json", "--runs=r.csv")[0], self.rows("r.csv")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restore_and_serve(self, backup):
        self.kill()
        out, _ = self.call("restore", backup)
        self.process, _ = self.serve("--no-local-work")
        self.assertEqual(self.outputs("results", self.id), self.result_before)
        return out

    def test_is_of_one_instant_however_much_is_written_meanwhile(self):
        doomed = self.submit(*SMALL, "-n", 50_000)
        running = self.submit(*ENDLESS)
        self.call("watch", doomed)
        wait_until(lambda: self.stored_outcomes(running) > 100_000)
        least = self.stored_outcomes(running)
        backup = self.start("backup", "/dev/stdout")
        data = os.read(backup.stdout.fileno(), 100)

        # While the backup waits for its reader, the store gains and loses megabytes.
        most = self.stored_outcomes(running)
        self.call("delete", doomed)
        later = self.submit(*SMALL)
        wait_until(lambda: self.stored_outcomes(running) > most + 200_000)
        (self.folder / "b.db").write_bytes(data + backup.stdout.buffer.read())
        self.finish(backup, 0)

        self.assertIn("restored 3 experiments", self.restore_and_serve("b.db"))
        self.assertNotIn(later, self.listed())
        self.assertEqual(len(self.outputs("results", doomed)[1]), 50_000)
        self.assertTrue(least <= self.stored_outcomes(running) <= most)

    def test_is_private_and_replaces_only_a_backup(self):
        copy = self.folder / "b.db"
        for _ in range(2):
            self.call("backup", "b.db", "--server", self.address, umask=0)
            self.assertEqual(stat.S_IMODE(copy.stat().st_mode), 0o600)
            copy.chmod(0o644)
        (self.folder / "link").symlink_to("data/store.db")
        self.write("b.db-wal", "left over")
        for name in (
            "queue.sim",
            "data/store.db",
            "data/store.db-wal",
            "data/lock",
            "link",
            "b.db",
        ):
            self.assertIn("choose another name", self.call("backup", name, status=2)[1])
        self.assertEqual(list(self.folder.rglob("*.tmp")), [])

    def test_needs_no_server(self):
        self.kill()
        self.call("backup", "b.db")
        shutil.rmtree(self.folder / "data")
        self.assertIn("there is no store", self.call("backup", "none.db", status=2)[1])
        self.assertEqual(
            self.restore_and_serve("b.db"), f"restored 1 experiment to {self.folder}/data\n"
        )
        self.assertEqual(stat.S_IMODE((self.folder / "data/store.db").stat().st_mode), 0o600)

    def test_saves_a_store_that_was_removed_under_the_server(self):
        (self.folder / "data/store.db").unlink()
        self.assertIn("manyrun backup", self.call("submit", *SMALL, status=3)[1])
        self.call("backup", "b.db")
        self.restore_and_serve("b.db")

    def test_restore_keeps_the_old_store_with_its_log(self):
        self.call("backup", "b.db")
        later = self.submit(*SMALL)
        self.assertIn("stop it first", self.call("restore", "b.db", status=2)[1])
        self.kill()
        self.assertGreater((self.folder / "data/store.db-wal").stat().st_size, 0)
        kept = self.restore_and_serve("b.db").split()[-1]
        self.assertEqual(list(self.listed()), [self.id])
        self.restore_and_serve(kept)
        self.assertEqual(list(self.listed()), [later, self.id])

    def test_restore_refuses_what_is_not_whole_and_changes_nothing(self):
        self.call("backup", "b.db")
        self.kill()
        whole = (self.folder / "b.db").read_bytes()
        for name, data in {
            "empty.db": b"",
            "half.db": whole[: len(whole) // 2],
            "flipped.db": whole.replace(b"exponential", b"exponentiaL"),
            "newer.db": whole[:60] + (1000).to_bytes(4, "big") + whole[64:],  # user_version
        }.items():
            (self.folder / name).write_bytes(data)
        with contextlib.closing(sqlite3.connect(self.folder / "other.db")) as other:
            other.execute("CREATE TABLE t (x)")

        def contents():
            return {path: path.read_bytes() for path in (self.folder / "data").iterdir()}

        before = contents()
        for name, words in {
            "missing.db": "cannot read missing.db",
            "queue.sim": "queue.sim is damaged",
            "empty.db": "empty.db is damaged",
            "half.db": "half.db is damaged",
            "flipped.db": self.id,
            "newer.db": "newer manyrun",
            "other.db": "not a store",
        }.items():
            self.assertIn(words, self.call("restore", name, status=2)[1])
        self.assertEqual(contents(), before)
