"""Which metrics and scenarios of the port stand for those of the original."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from manyrun._compare.sides import Scenario, Side, listed
from manyrun._errors import SpecError

Names = str | Iterable[str] | Mapping[str, str]


def metrics(original: Side, port: Side, given: Names | None) -> dict[str, str]:
    """The port's name for each metric of the original that is to be compared."""
    if given is None:
        if shared := {name: name for name in original.metrics if name in port.metrics}:
            return shared
        raise SpecError(
            f"metrics: the two have no metric of the same name. The original has "
            f"{listed(original.metrics)}, and the port has {listed(port.metrics)}. "
            'Pair them, as in metrics={"wait": "doctor.wait.mean"}'
        )
    names = _pairs("metrics", given)
    for ours, theirs in names.items():
        original.check_metric(ours)
        port.check_metric(theirs)
    return names


def scenarios(original: Side, port: Side, given: Names | None) -> list[tuple[Scenario, Scenario]]:
    """Unless some are named, every scenario of the original must have a partner."""
    ours, theirs = ({each.name: each for each in side.scenarios} for side in (original, port))
    if given is not None:
        names = _pairs("scenarios", given)
        for side, known, wanted in (original, ours, names), (port, theirs, names.values()):
            if unknown := [name for name in wanted if name not in known]:
                raise SpecError(
                    f"scenarios: the {side.role} has no scenario {unknown[0]!r}; "
                    f"it has {listed(list(known))}"
                )
        return [(ours[name], theirs[partner]) for name, partner in names.items()]
    if len(ours) == len(theirs) == 1:
        return [(original.scenarios[0], port.scenarios[0])]
    return [
        (each, theirs.get(each.name) or _with_same_values(each, original, port))
        for each in original.scenarios
    ]


def _with_same_values(scenario: Scenario, original: Side, port: Side) -> Scenario:
    """The one scenario of the port that has the same value of each parameter that either varies."""
    varied = list(dict.fromkeys(original.varied + port.varied))
    lacking = [
        f"the {side.role} has no parameter {name!r}"
        for side in (original, port)
        for name in varied
        if name not in side.scenarios[0].parameters
    ]
    if lacking or not varied:
        cause = lacking[0] if lacking else "no parameter tells them apart"
    else:
        found = [
            each
            for each in port.scenarios
            if all(each.parameters.get(name) == scenario.parameters.get(name) for name in varied)
        ]
        if len(found) == 1:
            return found[0]
        cause = f"{'several have' if found else 'none has'} its values of {listed(varied)}"
    names = [each.name for each in port.scenarios]
    raise SpecError(
        f"scenarios: the original's {scenario.name!r} matches none of the port's {listed(names)} "
        f"by name, and {cause}. Run the same scenarios, or pair them, as in "
        f"scenarios={{{scenario.name!r}: {names[0]!r}}}"
    )


def _pairs(keyword: str, given: object) -> dict[str, str]:
    names = [given] if isinstance(given, str) else given
    pairs = []
    if isinstance(names, Mapping):
        pairs = list(names.items())
    elif isinstance(names, Iterable):
        pairs = [(name, name) for name in names]
    if not pairs or not all(isinstance(name, str) for pair in pairs for name in pair):
        raise SpecError(
            f"{keyword}: expected a name, a list of names, or a dict from the original's names "
            "to the port's"
        )
    return dict(pairs)
