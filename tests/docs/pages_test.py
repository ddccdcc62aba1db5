"""The models, commands, transcripts and links of the manual work as shown."""

import math
import re
import unittest

import pages
from results import ResultTest, erlang_loss, run

UNTIL = 20_000
DEVELOPER_PAGES = [pages.ROOT / "CONTRIBUTING.md", pages.ROOT / "engine/language/ir/README.md"]

# A phrase that picks out a model, one of its metrics, and that metric's true mean.
KNOWN = [
    ("# desk.sim", "desk.wait.mean", 5 * 0.75**2 / (1 - 0.75**2)),  # M/M/2.
    ("# queue.sim", "counter.wait.mean", 16),  # M/M/1.
    ("# post.sim", "customer.started", 25 + 30 + 35 + 70 + 65 + 35 + 30 + 40),
    # Waiting customers leave as fast as served ones, so the number present is Poisson(2).
    ("# bank.sim", "counter.queue.mean", 4 * math.exp(-2)),
    ("def share_lost", "customer.started", 0.3 * UNTIL),
    ("class Order", "lateness.count", 0.45 * UNTIL),
    ("def faults", "parts", UNTIL * (1 - 2.5 / 30) / 5),
    ("def repair(priority)", "crew.busy.mean", (0.1 + 0.3) * 2),
    ("def bottleneck_load", "bottleneck_load", 0.8),
    ("def idle", "idle[saw]", 1 - 0.6),
    ("def build", "line.busy.mean", 0.5 * (3 + 1 + 1)),
    ("# hospital.sim", "empty_beds[Medical]", 20 - 16 * (1 - erlang_loss(20, 16))),
    ("# hospital.sim", "empty_beds[Rehab]", 6 - 0.4 * 10),
    # With a finite source, k machines are down with the weight k! times their loads, 0.2 and 0.1.
    ("# shop.sim", "fitter.utilization", 1 - 1 / (1 + 0.2 + 0.1 + 2 * 0.2 * 0.1)),
]


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class PagesTest(ResultTest):
    maxDiff = None

    def test_models(self):
        unmet = set(KNOWN)
        for page in pages.PAGES:
            with pages.folder_for(page) as folder:
                for block in pages.blocks(page):
                    if not block.is_model or block.file_name == "typo.sim":
                        continue
                    with self.subTest(page=page.name, model=block.text):
                        (folder / "model.sim").write_text(block.text, "utf-8")
                        (scenario,) = run(folder / "model.sim", "--until", UNTIL)["scenarios"]
                        for known in KNOWN:
                            if known[0] in block.text:
                                unmet.discard(known)
                                self.assert_mean(scenario, *known[1:])
        self.assertEqual(unmet, set())

    def test_commands(self):
        for page in pages.PAGES:
            with pages.folder_for(page) as folder:
                scripts = [block for block in pages.blocks(page) if block.language == "sh"]
                for command in (command for block in scripts for command in block.commands):
                    with self.subTest(page=page.name, command=command):
                        status, output = pages.shell(command, folder)
                        self.assertEqual(status, 0, output)

    def test_transcripts(self):
        for page in pages.PAGES:
            with pages.folder_for(page) as folder:
                for block in pages.transcripts(page):
                    with self.subTest(page=page.name, command=block.text.splitlines()[0]):
                        advice = "If the change is meant, run tests/docs/pages.py."
                        self.assertEqual(block.text, pages.replay(block, folder), advice)

    def test_links(self):
        for page in [*pages.PAGES, *DEVELOPER_PAGES]:
            prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))


if __name__ == "__main__":
    unittest.main()
