"""What a flag takes out of a spec is said wherever the result goes."""

import json

from program import ProgramTest

MODEL = """\
x = param(1)
mix = param([1])

@output
def twice():
    return 2 * x
"""

SPEC = """\
model: m.sim
replications: 2
parameters: {x: 3}
scenarios:
  - {name: today, parameters: {x: 5}}
  - {name: more, parameters: {x: 6.5}}
  - {name: most, parameters: {x: 9, mix: [1, 2]}}
"""

NOTE = (
    "An override sets x to 5, in place of 6.5 in scenario 'more' and 9 in scenario 'most'. "
    "Scenarios keep their names, which may no longer describe them."
)


def unwrapped(text):
    return " ".join(text.split())


class OverridesTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("m.sim", MODEL)
        self.write("s.yaml", SPEC)

    def notes(self, *arguments):
        return [note["text"] for note in self.result(*arguments)["notes"]]

    def test_every_format_has_the_note(self):
        run = ["run", "s.yaml", "--set", "x=5", "--metrics", "twice"]
        self.assertEqual(
            self.result(*run[1:])["notes"],
            [
                {
                    "kind": "overridden",
                    "text": NOTE,
                    "scenarios": ["more", "most"],
                    "subjects": ["x"],
                }
            ],
        )
        self.assertIn(NOTE, unwrapped(self.call(*run, "--report", "r.html")[0]))
        self.assertIn(NOTE, (self.folder / "r.html").read_text(encoding="utf-8"))
        self.assertIn(NOTE, unwrapped(self.call(*run, "--format", "csv")[1]))

    def test_commands_with_no_result_print_it(self):
        for command in ("check", "trace"):
            self.assertIn(NOTE, unwrapped(self.call(command, "s.yaml", "--set", "x=5")[1]))

    def test_a_stored_experiment_keeps_it(self):
        with self.server():
            out, err = self.call("submit", "s.yaml", "--set", "x=5")
            self.assertIn(NOTE, unwrapped(err))
            self.call("watch", out.strip())
        with self.server():
            self.call("extend", out.strip(), "-n", "4")
            result = json.loads(self.call("watch", out.strip(), "--format", "json")[0])
        self.assertEqual([note["text"] for note in result["notes"]], [NOTE])

    def test_sweeps_samples_and_lists(self):
        (note,) = self.notes("s.yaml", "--sample", "x=1:2", "--points", "2", "--set", "mix=[3]")
        self.assertIn("An override sets mix, in place of the value in scenario 'most'.", note)
        self.assertIn("Another samples x, in place of 5 in scenario 'today', 6.5 in", note)
        self.write("t.yaml", "model: m.sim\nreplications: 2\nsweep: {x: [1, 2]}")
        self.assertEqual(
            self.notes("t.yaml", "--set", "x=5"),
            ["An override sets x to 5, in place of the spec's sweep of it."],
        )

    def test_a_scenario_that_the_others_now_equal_is_named(self):
        (note,) = self.notes("s.yaml", "--set", "mix=[1, 2]")
        self.assertIn("scenario 'most'", note)
        self.write("t.yaml", "model: m.sim\nscenarios: [{name: a}, {name: b, parameters: {x: 2}}]")
        (note,) = self.notes("t.yaml", "--set", "x=2", "-n2")
        self.assertIn("scenario 'b'", note)

    def test_a_like_for_like_change_needs_none(self):
        self.write("t.yaml", "model: m.sim\nparameters: {mix: [2]}\nsweep: {x: [1, 2]}")
        self.assertEqual(self.notes("t.yaml", "--sweep", "x=3,4", "--set", "mix=[3]", "-n2"), [])
