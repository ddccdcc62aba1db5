"""The names that a model gives its objects stay text in every output and flag."""

import csv
import json

from program import ProgramTest

KEYS = ["St Mary's, North", "東京", "a.b", "x[1]", "=1+1", 'say "hi"', "<b>", "Zürich"]

# Ward i is busy for the first i + 1 of 10 units of time.
MODEL = f"""\
wards = {{key: Resource(1) for key in {KEYS!r}}}
links = {{("Ash", "Bray"): Counter()}}
desk = Resource(1, name="Desk, front")

def stay(ward, length):
    ward.use(length)

for i, ward in enumerate(wards.values()):
    spawn(stay, ward, i + 1)
spawn(stay, desk, 5)
links["Ash", "Bray"].add(3)

@output
def cost():
    return {{key: 10 * metric(f"wards[{{key}}].utilization") for key in wards}}
"""

RUN = ["m.sim", "--until", 10]
LOADS = {f"wards[{key}].utilization": (i + 1) / 10 for i, key in enumerate(KEYS)}


def means(result):
    return {metric["name"]: metric.get("mean") for metric in result["scenarios"][0]["metrics"]}


class NamesTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("m.sim", MODEL)

    def test_json_and_csv(self):
        flags = [*RUN, "-n", 2, "--metrics", "wards[*].utilization"]
        self.assertEqual(means(self.result(*flags)), LOADS)
        out, _ = self.call("run", *flags, "--format", "csv", "--runs", "runs.csv")
        summary = csv.DictReader(out.splitlines())
        self.assertEqual({row["metric"]: float(row["mean"]) for row in summary}, LOADS)
        self.assertEqual({name: float(self.rows("runs.csv")[0][name]) for name in LOADS}, LOADS)

    def test_metrics_splits_only_between_names(self):
        names = r"links[Ash,Bray],cost[St Mary's, North],Desk\, front.utilization"
        self.assertEqual(
            means(self.result(*RUN, "--metrics", names)),
            {"links[Ash,Bray]": 3, "cost[St Mary's, North]": 1, "Desk, front.utilization": 0.5},
        )

    def test_precision_takes_names_with_commas_and_equals_signs(self):
        result = self.result(*RUN, "--precision", "cost[St Mary's, North],cost[=1+1]=1%")
        self.assertEqual(
            result["provenance"]["spec"]["precision"]["metrics"],
            ["cost[St Mary's, North]", "cost[=1+1]"],
        )

    def test_a_spec_is_told_to_quote_a_name_with_brackets(self):
        self.write("s.yaml", "model: m.sim\nprecision: {metrics: [病棟[North]], relative: 0.1}\n")
        self.assertIn("a name with brackets needs quotes", self.call("spec", "s.yaml", status=2)[1])

    def test_the_table_has_a_row_for_each_name_busiest_first(self):
        out, _ = self.call("run", *RUN, "--metrics", "wards[*].utilization")
        rows = [line.split("  ")[0] for line in out.splitlines() if line.startswith("wards[")]
        self.assertEqual(rows, [f"wards[{key}]" for key in ["*", *reversed(KEYS)]])

    def test_series(self):
        result = self.result(*RUN, "--series", 5, "--metrics", "wards[東京].utilization")
        (series,) = result["scenarios"][0]["series"]
        self.assertEqual((series["name"], series["mean"]), ("wards[東京].utilization", [0.4, 0]))

    def test_traces(self):
        objects = {f"wards[{key}]" for key in KEYS}
        lines = self.call("trace", *RUN, "--format", "json")[0].splitlines()
        self.assertLessEqual(objects, {json.loads(line).get("object") for line in lines})
        self.assertIn("gets 1 of wards[St Mary's, North]", self.call("trace", *RUN)[0])
        chrome = json.loads(self.call("trace", *RUN, "--format", "chrome")[0])
        self.assertIn("wards[東京]", json.dumps(chrome, ensure_ascii=False))
