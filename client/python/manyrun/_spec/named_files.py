"""Lists the files that a spec or a model names, which are all that a server may ask for.

This is a guard and not a reader. It looks only for a path after `model:`, `csv:` or `xlsx:`, and
for imports, outside comments. A name that is written too cleverly for it is not sent.
"""

from __future__ import annotations

import codecs
import contextlib
import json
import posixpath
import re
from collections.abc import Iterator

MODEL_EXTENSIONS = (".sim", ".py")

_QUOTED = r""" "(?:[^"\\\n]|\\.)*" | '(?:[^'\n]|'')*' """
_YAML_STRING_OR_COMMENT = re.compile(rf"(?<![^\s\[{{,:]) ({_QUOTED}) | (?<!\S) \#.*", re.VERBOSE)
# It only looks ahead, since another key may follow on the same line.
_VALUE = rf"(?= \s* (?:[&!]\S*\s+)* (?P<value> {_QUOTED} | .{{0,4096}}) )"
_FILE_KEY = re.compile(
    rf"""(?<![^\s\[{{,]) (["']?) (?P<key> model|csv|xlsx) \1 \s*: {_VALUE}""", re.VERBOSE
)
_ANCHOR = re.compile(rf"(?<![^\s\[{{,]) &(?P<name> \S+) {_VALUE}", re.VERBOSE)

_PYTHON_STRING_OR_COMMENT = re.compile(
    r"""\#[^\n]* | ("{3}|'{3}) (?:\\.|[^\\])*? (?:\1|\Z) | (["']) (?:\\.|[^\\\n])*? (?:\2|$)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_IMPORT = re.compile(r"\bfrom\b([\w. \t]*?)\bimport\b|\bimport\b([\w., \t]*)")


def in_spec(path: str, contents: bytes) -> tuple[set[str], set[str]]:
    """The paths of its model, and of its data."""
    text = _YAML_STRING_OR_COMMENT.sub(lambda match: match[1] or "", _decode(contents))
    anchored = {f"*{match['name']}": match["value"] for match in _ANCHOR.finditer(text)}
    models: set[str] = set()
    data: set[str] = set()
    for match in _FILE_KEY.finditer(text):
        for written in _meanings(match["value"]):
            names = _meanings(anchored[written]) if written in anchored else [written]
            (models if match["key"] == "model" else data).update(_beside(path, n) for n in names)
    return models, data


def in_model(path: str, contents: bytes) -> set[str]:
    """The paths at which the modules that it imports may be."""
    code = _PYTHON_STRING_OR_COMMENT.sub(";", _decode(contents)).replace("\\\n", " ")
    clauses = (clause for match in _IMPORT.findall(code) for clause in "".join(match).split(","))
    names = {name for clause in clauses for name in clause.split()[:1] if "." not in name}
    return {_beside(path, name + extension) for name in names for extension in MODEL_EXTENSIONS}


def _meanings(value: str) -> Iterator[str]:
    if value.startswith('"'):
        with contextlib.suppress(ValueError):
            yield json.loads(value)
    elif value.startswith("'"):
        yield value[1:-1].replace("''", "'")
    else:  # It ends with its line, or sooner if it is within braces.
        yield value.strip()
        yield re.split(r"[,}\]]", value)[0].strip()


def _beside(path: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name))


def _decode(contents: bytes) -> str:
    is_wide = contents.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = contents.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    return re.sub(r"\r\n?", "\n", text)
