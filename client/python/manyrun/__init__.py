"""Discrete-event simulation with replications and honest error bars.

>>> result = manyrun.run("clinic.yaml")
>>> result.summary, result.differences, result.runs, result.series
"""

from manyrun._api import fit, profile, run, trace, validate
from manyrun._client import Client
from manyrun._compare import compare
from manyrun._errors import (
    BusyError,
    CompileError,
    Error,
    ModelError,
    NoteWarning,
    NotFoundError,
    ServerError,
    SpecError,
)
from manyrun._fit import Fit
from manyrun._result import Result, Search, Validation
from manyrun._run_errors import FunctionError, HaltedError, RunError
from manyrun._trace import Profile, Trace
from manyrun._version import __version__

__all__ = [
    "BusyError",
    "Client",
    "CompileError",
    "Error",
    "Fit",
    "FunctionError",
    "HaltedError",
    "ModelError",
    "NotFoundError",
    "NoteWarning",
    "Profile",
    "Result",
    "RunError",
    "Search",
    "ServerError",
    "SpecError",
    "Trace",
    "Validation",
    "__version__",
    "compare",
    "fit",
    "profile",
    "run",
    "trace",
    "validate",
]

# Tracebacks and pickles then use the public names.
for _name in __all__:
    if isinstance(_public := globals()[_name], type):
        _public.__module__ = __name__
