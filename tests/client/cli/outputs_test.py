"""No output replaces a file that the command reads, or another output."""

import os
import shlex
import shutil

from program import EXAMPLES, ProgramTest


class OutputsTest(ProgramTest):
    def setUp(self):
        super().setUp()
        for extension in ("yaml", "sim", "csv"):
            shutil.copy(EXAMPLES / f"callcentre.{extension}", self.folder)

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def refused(self, command, cause, **options):
        with self.subTest(command):
            before = self.contents()
            self.assertIn(cause, self.call(*shlex.split(command), status=2, **options)[1])
            self.assertEqual(self.contents(), before)

    def test_the_spec_and_the_files_that_it_names(self):
        for flag in ("--runs", "--report"):
            for name in ("callcentre.yaml", "callcentre.sim", "callcentre.csv"):
                self.refused(f"run callcentre.yaml {flag} {name}", f"would replace '{name}'")

    def test_by_any_name_or_link(self):
        (self.folder / "soft").symlink_to("callcentre.csv")
        (self.folder / "here").symlink_to(".")
        os.link(self.folder / "callcentre.csv", self.folder / "hard")
        for name in ("soft", "hard", "here/here/callcentre.csv", self.folder / "callcentre.csv"):
            self.refused(f"run callcentre.yaml --runs {name}", "would replace 'callcentre.csv'")
        with open(self.folder / "callcentre.csv", "a") as data:
            self.refused("run callcentre.yaml --runs /dev/stdout", "would replace", stdout=data)

    def test_files_that_flags_name(self):
        self.write("n.csv", "n\n2\n")
        run = "run queue.sim --until 5 --runs n.csv"
        for flag in ("--set", "--sweep"):
            self.refused(f"{run} {flag} 'servers={{csv: n.csv, column: n}}'", "would replace")
        self.refused(f"{run} --plugin n.csv", "would replace")
        self.refused("results 3f9a --report n.csv --tls-ca n.csv", "would replace")
        self.refused("watch 3f9a --runs n.csv", "would replace", env={"MANYRUN_TLS_CA": "n.csv"})
        (self.folder / "data").mkdir()
        self.write("data/token", "secret")
        self.refused("results 3f9a --runs data/token", "would replace")

    def test_the_names_of_partial_files(self):
        for flag, name, partial in (
            ("--runs", "r.csv", "r.csv.partial"),
            ("--report", "r.html", "r.partial.html"),
        ):
            self.write(partial, "n\n2\n")
            self.refused(
                f"run queue.sim --sweep 'servers={{csv: {partial}, column: n}}' {flag} {name}",
                f"cut short, would replace '{partial}'",
            )

    def test_two_outputs(self):
        self.write("old", "kept")
        os.link(self.folder / "old", self.folder / "hard")
        for runs, report in (("old", "hard"), ("r", "r.partial"), ("r.partial.html", "r.html")):
            self.refused(f"run queue.sim --until 5 --runs {runs} --report {report}", "same file")

    def test_commands_that_convert(self):
        self.write("r.json", self.call("run", "queue.sim", "--until", "5", "--format", "json")[0])
        self.refused("report r.json --output ./r.json", "would replace 'r.json'")
        with open(self.folder / "r.json") as saved:
            self.refused("report - --output r.json", "would replace", stdin=saved)
        self.refused("spec callcentre.yaml --list-files callcentre.sim", "would replace")

    def test_other_files_and_devices_are_written(self):
        run = ["run", "callcentre.yaml", "-n", "2"]
        self.write("old.csv", "stale")
        self.call(*run, "--runs", "old.csv", "--report", "r.html")
        self.assertEqual(len(self.rows("old.csv")), 4)
        self.call(*run, "--runs", "/dev/null", "--report", "/dev/null")
