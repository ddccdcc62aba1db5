"""Describes a function to the server, and turns the server's calls back into its arguments."""

from __future__ import annotations

import inspect
import math
import numbers
import re
import reprlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pandas as pd
from _manyrun_worker import Calls
from google.protobuf.struct_pb2 import Value

from manyrun import _spec
from manyrun._errors import SpecError
from manyrun._frames import parameter_value
from manyrun._function.arguments import Parameter, in_types_of, label_of, set_value
from manyrun._rpc.endpoint import Endpoint
from manyrun._spec.values import names_file
from manyrun.v1.spec_pb2 import ExperimentSpec, ExternalCalls

Function = Callable[..., Any]

_TOKEN = "\0object "  # Followed by a number, it holds an object's place while the spec is built.
_NO_DEFAULT = inspect.Parameter.empty


class FunctionModel:
    """A function, with the spec that describes it but for its metrics.

    Args:
        spec: It is changed in place.
        stash: The objects whose tokens are in the spec.
    """

    def __init__(self, function: Function, spec: ExperimentSpec, stash: Iterable[Any] = ()) -> None:
        self.function = function
        self.spec = spec
        self.name = label_of(getattr(function, "func", function))  # A partial has no name.
        spec.model_name = spec.model_name or self.name
        spec.external.SetInParent()
        self.objects: list[Any] = []  # Every argument that the user gave.
        self._stash = list(stash)
        self._parameters: dict[str, tuple[Parameter, int]] = {}  # And where its objects begin.
        self._usual: dict[str, int] = {}  # What to pass for the parameters that a call omits.
        self._own_defaults: set[int] = set()  # Places of objects that need not be passed.

        slots: dict[str, list[Value]] = defaultdict(list)
        for name, value in _whole_values(spec):
            slots[name].append(value)
        ranges = dict(_ranges(spec))
        mentions = [*slots, *ranges, *spec.bootstrap]
        with_parts = {_whole_of(name) for name in mentions if name != _whole_of(name)}
        for name, default in _defaults_of(function, self.name, map(_whole_of, mentions)).items():
            self._add(name, default, slots[name], ranges.get(name), name in with_parts)
        for name, range_ in ranges.items():
            if (known := self._parameters.get(_whole_of(name))) is not None:
                _step_in_wholes(range_, known[0].objects)

    @staticmethod
    def build(
        base: _spec.Spec | None, fields: Mapping[str, Any], endpoint: Endpoint
    ) -> FunctionModel:
        """From the arguments of `run`, among which is the function."""
        stash: list[Any] = []
        function = fields.get("model")
        if isinstance(base, Mapping):
            function = function if "model" in fields else base["model"]
            base = {**_with_tokens(base, stash), "model": None}
        assert callable(function)
        spec = _spec.build(base, {**_with_tokens(fields, stash), "model": ""}, endpoint)
        return FunctionModel(function, spec, stash)

    def calls_of(self, proto: ExternalCalls) -> Calls:
        shared, own = dict(self._usual), {}
        for name, value in proto.arguments.items():
            parameter, start = self._parameters[name]
            shared.pop(name, None)
            if (place := parameter.find(value)) is None:
                own[name] = parameter.restore(value)
            elif start + place not in self._own_defaults:
                shared[name] = start + place
        return Calls(proto.scenario, shared, own, list(proto.seeds), proto.first_replication)

    def arguments_of(self, calls: Calls, seed: int) -> dict[str, Any]:
        given = {name: self.objects[place] for name, place in calls.shared.items()} | calls.own
        return {"seed": seed} | {name: given[name] for name in self._parameters if name in given}

    def value_of(self, name: str, value: Value) -> Any:
        """What the function gets for a value in a result: the user's object, and not its label."""
        if name not in self._parameters:  # A part.
            return parameter_value(value)
        parameter, _ = self._parameters[name]
        place = parameter.find(value)
        return parameter.restore(value) if place is None else parameter.objects[place]

    def call_text(self, arguments: Mapping[str, Any]) -> str:
        return f"{self.name}({', '.join(f'{k}={_as_code(v)}' for k, v in arguments.items())})"

    def _add(
        self, name: str, default: Any, slots: list[Value], range_: Value | None, has_parts: bool
    ) -> None:
        has_default = default is not _NO_DEFAULT
        objects = [self._object_in(slot, default) for slot in slots]
        is_set = name in self.spec.parameters  # That value is then the first.
        if has_default and not is_set:
            objects.append(default)
        elif not is_set:
            self._check_always_given(name)
            if range_ is not None:
                objects.append(_lowest_of(range_, name))
        usual = 0 if is_set or not has_default else len(objects) - 1
        parameter = Parameter(
            name,
            objects,
            has_parts=has_parts,
            is_resampled=name in self.spec.bootstrap,
        )
        for slot, sent in zip(slots, parameter.sent, strict=False):
            set_value(slot, sent)
        declared = self.spec.external.parameters.add(
            name=name, type=parameter.shape, may_be_none=None in parameter.sent
        )
        set_value(declared.default_value, parameter.sent[usual])

        start = len(self.objects)
        self._parameters[name] = (parameter, start)
        if has_default and not is_set:
            self._own_defaults.add(start + usual)
            objects = [*objects[:usual], None]  # It goes to the workers with the function.
        else:
            self._usual[name] = start + usual
        self.objects += objects

    def _check_always_given(self, name: str) -> None:
        spec = self.spec
        is_varied = name in spec.sweep or name in spec.over or name in spec.sample.ranges
        if not is_varied and not (
            spec.scenarios and all(name in each.parameters for each in spec.scenarios)
        ):
            raise SpecError(f"parameters: {self.name} has no default for {name!r}, so give it one")

    def _object_in(self, value: Value, default: Any) -> Any:
        """A value that is no token came from a file or a flag."""
        if value.string_value.startswith(_TOKEN):
            return self._stash[int(value.string_value.removeprefix(_TOKEN))]
        if list(value.struct_value.fields) != ["table"]:
            return in_types_of(default, parameter_value(value))
        table = self.spec.tables[int(value.struct_value.fields["table"].number_value)]
        if table.HasField("sheet") or table.frame:
            raise SpecError(
                f"{table.origin or 'tables'}: a function takes only numbers from a file; name a"
                " column, or give it the file's name to read"
            )
        flat = [int(x) if x.is_integer() else x for x in table.values]
        rows = zip(*[iter(flat)] * table.columns, strict=True) if table.columns else flat
        return in_types_of(default, tuple(rows))


def _defaults_of(function: Function, name: str, mentioned: Iterable[str]) -> dict[str, Any]:
    """The function's parameters but `seed`. With **kwargs, also those that the spec mentions."""
    try:
        signature = inspect.signature(function)
        signature.bind_partial(seed=0)
    except (TypeError, ValueError):
        raise SpecError(f"model: {name} must take a keyword argument named seed") from None
    defaults: dict[str, Any] = {}
    for each in signature.parameters.values():
        if each.kind is each.VAR_KEYWORD:
            defaults |= {key: _NO_DEFAULT for key in sorted(mentioned) if key not in defaults}
        elif each.kind is each.POSITIONAL_ONLY and each.default is _NO_DEFAULT:
            raise SpecError(f"model: {name} must take {each.name!r} as a keyword argument")
        elif each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            defaults[each.name] = each.default
    defaults.pop("seed", None)
    return defaults


def _with_tokens(fields: Mapping[str, Any], stash: list[Any]) -> dict[str, Any]:
    """Moves each whole parameter's values to `stash`. What is malformed is left for `build`."""

    def token(value: Any) -> Any:
        if names_file(value):
            return value
        stash.append(value)
        return f"{_TOKEN}{len(stash) - 1}"

    def tokens(values: Any) -> Any:
        if isinstance(values, Mapping):
            return {k: tokens(v) if k == "choices" else v for k, v in values.items()}
        is_list = isinstance(values, Iterable) and not isinstance(values, str | set | pd.DataFrame)
        return [token(value) for value in values] if is_list else values

    def each(section: Any, change: Callable[[Any], Any]) -> Any:
        if not isinstance(section, Mapping):
            return section
        return {k: change(v) if k == _whole_of(str(k)) else v for k, v in section.items()}

    def within(owner: Any, key: str, change: Callable[[Any], Any]) -> Any:
        is_there = isinstance(owner, Mapping) and key in owner
        return {**owner, key: each(owner[key], change)} if is_there else owner

    changed: dict[str, Any] = dict(fields)
    for key, change in (("parameters", token), ("sweep", tokens), ("over", tokens)):
        changed = within(changed, key, change)
    if "sample" in fields:
        changed["sample"] = within(
            fields["sample"], "ranges", lambda v: tokens(v) if isinstance(v, Mapping) else v
        )
    scenarios = fields.get("scenarios")
    if isinstance(scenarios, Iterable) and not isinstance(scenarios, str | Mapping | pd.DataFrame):
        changed["scenarios"] = [within(one, "parameters", token) for one in scenarios]
    return changed


def _whole_of(name: str) -> str:
    """The `staff` of `staff[0]`."""
    return re.split(r"[.[]", name)[0]


def _whole_values(spec: ExperimentSpec) -> Iterator[tuple[str, Value]]:
    """Each value that the spec gives a parameter, starting with those of `parameters`."""
    yield from spec.parameters.items()
    for scenario in spec.scenarios:
        yield from scenario.parameters.items()
    for section in (spec.sweep, spec.over, spec.sample.ranges):
        for name, entry in section.items():
            if "choices" in entry.struct_value.fields:
                entry = entry.struct_value.fields["choices"]
            elif section is spec.sample.ranges:
                continue
            yield from ((name, value) for value in entry.list_value.values)


def _ranges(spec: ExperimentSpec) -> Iterator[tuple[str, Value]]:
    """Each range in the spec, with those of `sample` rewritten as {from, to}."""
    for entry in spec.sample.ranges.values():
        if len(ends := [parameter_value(end) for end in entry.list_value.values]) == 2:
            set_value(entry, {"from": ends[0], "to": ends[1]})
    for section in (spec.sweep, spec.over, spec.sample.ranges):
        for name, entry in section.items():
            if not entry.list_value.values and "choices" not in entry.struct_value.fields:
                yield name, entry


def _lowest_of(range_: Value, name: str) -> Any:
    if "from" not in range_.struct_value.fields:
        raise SpecError(f"{name}: needs from and to, or a list of values")
    return parameter_value(range_.struct_value.fields["from"])


def _step_in_wholes(range_: Value, objects: Iterable[Any]) -> None:
    """Gives a step of 1 to a range between whole numbers, if the function is used to ints."""
    fields = range_.struct_value.fields
    ends = [parameter_value(fields[key]) for key in ("from", "to") if key in fields]
    if len(ends) == 2 and "step" not in fields and _are_ints([ends, *objects]):
        fields["step"].number_value = 1


def _are_ints(value: Any) -> bool:
    if isinstance(value, Mapping):
        value = value.values()
    is_scalar = isinstance(value, str) or getattr(value, "ndim", 1) == 0
    if isinstance(value, Iterable) and not is_scalar:
        return all(map(_are_ints, value))
    return isinstance(value, numbers.Integral)


def _as_code(value: Any) -> str:
    """As it would be written in a call, unless that is long."""
    if isinstance(value, float) and math.isfinite(value):
        return repr(float(value))
    if callable(value) or isinstance(value, pd.DataFrame | pd.Series):
        return label_of(value)
    short = reprlib.Repr()
    short.maxlist = short.maxtuple = short.maxdict = 30
    short.maxstring = short.maxother = 200
    return short.repr(value)
