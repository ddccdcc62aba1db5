"""The top-level functions, which start a private server unless they are given one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from manyrun import _program
from manyrun._client import Client
from manyrun._fit import Data, Fit, FitFields
from manyrun._patterns import Metrics
from manyrun._program import StrPath, private_server
from manyrun._progress import Listener
from manyrun._result import Result, Validation
from manyrun._rpc.endpoint import Endpoint
from manyrun._spec import Fields, Spec, has_function
from manyrun._trace import Profile, Trace

if TYPE_CHECKING:
    import distributed
    from typing_extensions import Unpack


def run(
    spec: Spec | None = None,
    *,
    server: str | Client | None = None,
    threads: int | None = None,
    workers: int | None = None,
    plugins: Sequence[StrPath] = (),
    dask: distributed.Client | None = None,
    progress: bool | Listener | None = None,
    statistics_only: bool = False,
    metrics: Metrics | None = None,
    **fields: Unpack[Fields],
) -> Result:
    """Runs an experiment to its end.

    >>> run("clinic.yaml")
    >>> run(model=text, until=600, sweep={"doctors": [4, 5, 6]}, replications=1000)
    >>> run(model=lambda seed, x=1: {"y": x * Random(seed).random()}, sweep={"x": [1, 2]})

    Args:
        spec: A spec file, a bare model (.sim or .py), a dict of fields, or an ExperimentSpec.
        **fields: The spec's fields, which override the file: name, model, modules, native, until,
            warmup, max_events, seed, confidence, parameters, scenarios, sweep, sample, over,
            subject_to, bootstrap, replications, precision, select, optimize, sensitivity,
            antithetic, controls, series, leading_metrics. Arrays and columns serve as lists, and
            frames as tables or scenarios. `modules` maps names that the model imports to their
            texts. `model` may be a Python function, which takes `seed` and the parameters as
            keywords, and returns a dict of numbers.
        server: HOST:PORT, or a Client. The default is a private server that stores nothing,
            or in the pure package, the one in MANYRUN_SERVER.
        threads: How many replications the private server runs at once. The default is one a core.
        workers: How many processes run a model that is a function. The default is `threads`.
        plugins: Libraries of C++ models, for the private server and for Dask's workers.
        dask: Runs the replications on this cluster.
        progress: Whether to show a bar, or a function to call with each Progress. By default a
            terminal or notebook gets a bar.
        statistics_only: Leaves out `result.runs`, which saves the memory that they take.
        metrics: Keeps only these metrics and series, as --metrics does: `*` matches any text, and
            an object's name matches all its metrics. `result.runs` still has them all.

    Raises:
        SpecError: The spec is wrong.
        CompileError: The model is wrong.
        RunError: A replication failed. For a function, it is a FunctionError.
        ServerError: The server could not be reached, or refused.
        KeyboardInterrupt: Ctrl-C cancelled the experiment. Its `result` has what was finished.
    """
    lends = dask is not None
    if has_function(spec, fields):  # The server runs none of it, and so any server will do.
        workers, threads, lends = threads if workers is None else workers, None, False
    is_shared = bool(server) or not _program.IS_BUNDLED
    client = _client(server, threads, () if is_shared and dask else plugins, lends)
    return client.run(
        spec,
        progress=progress,
        statistics_only=statistics_only,
        metrics=metrics,
        dask=dask,
        workers=workers,
        plugins=plugins,
        **fields,
    )


def validate(
    spec: Spec | None = None,
    *,
    server: str | Client | None = None,
    plugins: Sequence[StrPath] = (),
    **fields: Unpack[Fields],
) -> Validation:
    """Says what a spec would run, or raises what `run` would."""
    return _client(server, None, plugins).validate(spec, **fields)


def trace(
    spec: Spec | None = None,
    *,
    server: str | Client | None = None,
    plugins: Sequence[StrPath] = (),
    **options: Any,
) -> Trace:
    """Replays one replication. The other keywords are those of `Client.trace`.

    >>> trace("clinic.yaml", scenario="busier", replication=7, to_time=60).events
    """
    return _client(server, None, plugins).trace(spec, **options)


def profile(
    spec: Spec | None = None, *, server: str | Client | None = None, **options: Any
) -> Profile:
    """Shows where a model's work goes. The other keywords are those of `Client.profile`.

    >>> profile("clinic.yaml", scenario="busier", replication=range(10)).lines.head()
    """
    return _client(server, None, ()).profile(spec, **options)


def fit(data: Data, *, server: str | Client | None = None, **fields: Unpack[FitFields]) -> Fit:
    """Fits the model language's distributions, or a rate of arrival, to data.

    >>> fit(service_times).expression
    >>> fit(tickets, start="began", end="ended", unit="minutes", by="type").code
    >>> fit("tickets.csv", arrivals="created", every="1h", period="1d").code

    Args:
        data: Numbers or durations; a data frame; a file's name; or {"csv": name, "dates": "dmy"}
            and the like, as for a table. Rows with a blank or NaN are left out.
        server: As for `run`.
        **fields: column, start, end, arrivals, by, unit, every, period and missing, which are as
            the flags of `manyrun fit`.

    Raises:
        SpecError: The data cannot be read, or the keywords are wrong.
    """
    return _client(server, None, ()).fit(data, **fields)


def _client(
    server: str | Client | None,
    threads: int | None,
    plugins: Sequence[StrPath],
    lends: bool = False,
) -> Client:
    if server is None and not _program.IS_BUNDLED:
        server = Endpoint.in_place_of_program().address
    if server is None:
        return Client._of(private_server(threads, plugins, lends))
    if threads is not None or plugins:
        raise ValueError("a server has its own threads and plugins: give them to `manyrun serve`")
    return server if isinstance(server, Client) else Client(server)
