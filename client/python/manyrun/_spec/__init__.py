"""Makes an ExperimentSpec from a file and keywords."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from typing import Any, TypedDict

import pandas as pd

from manyrun._errors import SpecError
from manyrun._program import StrPath
from manyrun._rpc.endpoint import Endpoint
from manyrun._spec.files import read_file, read_reference
from manyrun._spec.frames import scenarios_of
from manyrun._spec.values import Filler, names_file
from manyrun.v1.spec_pb2 import ExperimentSpec

Spec = StrPath | Mapping[str, Any] | ExperimentSpec

# Giving one keyword of a group clears the file's values for the whole group.
_ALTERNATIVES = (
    ("model", "native"),
    ("replications", "precision", "select", "optimize", "sensitivity"),
)
_PARTS_OF_MODEL = ("model_name", "modules")


class Fields(TypedDict, total=False):
    """The keys of a spec file. None removes what the file has."""

    name: str | None
    model: StrPath | Callable[..., Any] | None
    native: str | None
    model_name: str | None
    modules: Mapping[str, str] | None
    until: float | str | timedelta | None
    warmup: float | str | timedelta | None
    max_events: int | None
    seed: int | None
    confidence: float | None
    parameters: Mapping[str, Any] | None
    scenarios: Iterable[Mapping[str, Any]] | pd.DataFrame | Mapping[str, Any] | None
    sweep: Mapping[str, Any] | None
    sample: Mapping[str, Any] | None
    over: Mapping[str, Any] | Iterable[str] | None
    subject_to: Iterable[str] | None
    bootstrap: Iterable[str] | None
    replications: int | None
    precision: Mapping[str, Any] | None
    select: Mapping[str, Any] | None
    optimize: Mapping[str, Any] | None
    sensitivity: Mapping[str, Any] | None
    antithetic: bool | None
    controls: bool | None
    series: Mapping[str, float | str | timedelta] | None
    leading_metrics: Iterable[str] | None


def build(
    base: Spec | None, fields: Mapping[str, Any], endpoint: Endpoint | None = None
) -> ExperimentSpec:
    """`endpoint` reads the files, if there is no program."""
    spec = _load(base, endpoint)
    if callable(fields.get("model")):
        raise SpecError(
            "model: only run and validate take a function. It runs only while this client does,"
            " so it cannot be submitted; and manyrun sees only what it returns, so it has no trace"
        )
    if spec.HasField("external") or fields.get("external"):
        raise SpecError("the spec of a function's result lacks its objects; repeat the call of run")
    fields = _with_model_text(_with_module_list(fields), endpoint)
    fields = _take_tables(fields, spec)
    changes = ExperimentSpec()
    scenarios = fields.get("scenarios")
    if isinstance(scenarios, pd.DataFrame):
        fields = {**fields, "scenarios": scenarios_of(scenarios)}
    elif names_file(scenarios):
        changes = read_reference(scenarios, "scenarios", ["scenarios"], endpoint)
        fields = {**fields, "scenarios": None}
    if (over := fields.get("over")) is not None:
        fields = {**fields, "over": _with_ranges(over)}
    Filler(spec, endpoint).fill(changes, fields)

    for name, value in fields.items():
        if name not in ("parameters", "modules") or value is None:
            spec.ClearField(name)
    if "until" in fields:
        spec.ClearField("until_duration")
    for group in _ALTERNATIVES:
        if any(fields.get(name) is not None for name in group):
            for name in (*group, *(_PARTS_OF_MODEL if "model" in group else ())):
                spec.ClearField(name)
    replaced = {module.name for module in changes.modules}
    for index in reversed(range(len(spec.modules))):
        if spec.modules[index].name in replaced:
            del spec.modules[index]
    if "scenarios" in fields:
        kept = [setting for setting in spec.overridden if not setting.scenario]
        spec.ClearField("overridden")
        spec.overridden.extend(kept)
    for name in (*changes.parameters, *changes.sweep, *changes.sample.ranges):
        _clear_parameter(spec, name)
    spec.MergeFrom(changes)
    return spec


def has_function(base: Spec | None, fields: Mapping[str, Any]) -> bool:
    """Whether the model is a Python function."""
    return callable(fields.get("model", base.get("model") if isinstance(base, Mapping) else None))


def _load(base: Spec | None, endpoint: Endpoint | None) -> ExperimentSpec:
    if isinstance(base, Mapping):
        return build(None, base, endpoint)
    if isinstance(base, str) and "\n" in base:
        raise SpecError("the first argument names a file; pass a model's text as model=")
    if isinstance(base, str | os.PathLike):
        return read_file(base, endpoint)
    spec = ExperimentSpec()
    if base is not None:
        spec.CopyFrom(base)
    return spec


def _with_ranges(over: object) -> object:
    """A parameter that declares its own range needs only its name."""
    if isinstance(over, str):
        return {over: {}}
    if isinstance(over, list | tuple) and all(isinstance(name, str) for name in over):
        return {name: {} for name in over}
    if isinstance(over, Mapping):
        return {name: {} if given is None else given for name, given in over.items()}
    return over


def _dedent(text: str) -> str:
    """A model written inside a function is indented along with it."""
    return textwrap.dedent(text) if text.lstrip("\r\n").startswith((" ", "\t")) else text


def _with_module_list(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """Turns a dict of texts into the list that a spec has."""
    modules = fields.get("modules")
    if modules is None:
        return fields
    if isinstance(modules, Mapping) and all(isinstance(text, str) for text in modules.values()):
        return {**fields, "modules": [{"name": n, "text": _dedent(t)} for n, t in modules.items()]}
    # A spec that was saved as JSON has the list already.
    if isinstance(modules, list) and all(isinstance(module, Mapping) for module in modules):
        return fields
    raise SpecError('modules: expected a dict of texts by name, such as {"wards": text}')


def _with_model_text(fields: Mapping[str, Any], endpoint: Endpoint | None) -> Mapping[str, Any]:
    model = fields.get("model")
    if isinstance(model, str) and ("\n" in model or not model.lower().endswith((".sim", ".py"))):
        return {**fields, "model": _dedent(model)}
    if isinstance(model, str | os.PathLike):
        file = read_file(model, endpoint)
        given = fields.get("modules") or []
        modules = [
            {"name": module.name, "file_name": module.file_name, "text": module.text}
            for module in file.modules
            if all(module.name != other.get("name") for other in given)
        ]
        read = {"model": file.model, "modules": modules + given}
        return {"model_name": file.model_name, **fields, **read}
    return fields


def _take_tables(fields: Mapping[str, Any], spec: ExperimentSpec) -> Mapping[str, Any]:
    """Moves the `tables` of a spec saved as JSON into `spec`, ahead of any new ones."""
    rest = dict(fields)
    if tables := rest.pop("tables", None):
        if spec.tables:
            raise SpecError("tables: the spec that this would override has tables of its own")
        Filler(spec).fill(spec, {"tables": tables})
    return rest


def _clear_parameter(spec: ExperimentSpec, name: str) -> None:
    """Removes every value that the spec gives a parameter, as the command line's flags do.

    Those of scenarios, sweeps and samples are listed in the spec, for the result to report.
    """
    if name in spec.parameters:
        del spec.parameters[name]
    for scenario in spec.scenarios:
        if name in scenario.parameters:
            old = scenario.parameters[name]
            value = old.number_value if old.HasField("number_value") else None
            spec.overridden.add(parameter=name, scenario=scenario.name, value=value)
            del scenario.parameters[name]
    if name in spec.sweep:
        spec.overridden.add(parameter=name, sweep=True)
        del spec.sweep[name]
    if name in spec.sample.ranges:
        spec.overridden.add(parameter=name, sample=True)
        del spec.sample.ranges[name]
        if not spec.sample.ranges:
            spec.ClearField("sample")
