"""The exceptions of an experiment that started and then failed, which carry its partial Result.

They are apart from _errors because Result itself, and what it imports, raise the exceptions there.
"""

from __future__ import annotations

from typing import Any

from manyrun._errors import ModelError, ServerError, format_diagnostic, format_location
from manyrun._result import Result
from manyrun.v1.results_pb2 import Diagnostic, Failure


class RunError(ModelError):
    """A replication failed. `trace` replays it from `scenario` and `replication`."""

    def __init__(self, failure: Failure, model_name: str, result: Result | None = None) -> None:
        lines = [format_diagnostic(failure.diagnostic, model_name)]
        lines += _format_calls(failure.diagnostic, model_name)
        lines.append(
            f"  at time {failure.time:.10g} in replication {failure.replication}"
            f" of scenario {failure.scenario!r}"
        )
        super().__init__(
            "\n".join(lines + _partial_result_hint(result)), [failure.diagnostic], model_name
        )
        self.scenario = failure.scenario
        self.replication = failure.replication
        self.time = failure.time
        self.result = result


class FunctionError(RunError):
    """A Python function failed. Calling it with `arguments`, which include `seed`, repeats that.

    Both are None if no one call is known to be at fault, as when a process dies.
    """

    def __init__(
        self, text: str, name: str, failure: Failure, arguments: dict[str, Any] | None = None
    ) -> None:
        super().__init__(failure, name)
        self.args = (text,)
        self.arguments = arguments
        self.seed: int | None = arguments["seed"] if arguments else None


class HaltedError(ServerError):
    """The server could not go on with an experiment. `result` has what it had finished."""

    def __init__(self, result: Result) -> None:
        lines = [result.proto.failure.diagnostic.message, *_partial_result_hint(result)]
        super().__init__("\n".join(lines), "ABORTED")
        self.result = result


def _format_calls(diagnostic: Diagnostic, model_name: str) -> list[str]:
    lines = []
    for depth, call in enumerate(diagnostic.calls):
        if omitted := call.omitted_calls:
            lines.append(f"  ... {omitted:,} more {'call' if omitted == 1 else 'calls'} ...")
        function = f"{call.function}()" if call.function else "the top level"
        link = "called from" if depth else "in"
        lines.append(f"  {link} {function} at {format_location(call.span, model_name)}")
    return lines


def _partial_result_hint(result: Result | None) -> list[str]:
    if result is None or not any(scenario.replications for scenario in result.proto.scenarios):
        return []
    earlier = [note.text for note in result.proto.notes if note.kind == "earlier_revision"]
    return ["This error's `result` has the replications that came before.", *earlier]
