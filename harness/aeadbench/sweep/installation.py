"""What a worker must have in common with the run that it works for."""

import hashlib
import platform
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import entry_points, version
from importlib.util import find_spec
from pathlib import Path

from aeadbench import __version__, paths
from aeadbench.files import sha256_of
from aeadbench.model.entry_points import ENGINES, TIMING_MODELS

_LIBRARIES = "capstone", "cryptography", "numpy", "pyelftools", "unicorn"
"""Those that have a part in a figure or a verdict."""


def installation() -> dict[str, str]:
    facts = {
        "aeadbench": f"{__version__} ({harness_hash()[:12]}) in {paths.PACKAGE}",
        "Python": platform.python_version(),
        **_library_versions(),
    }
    points = entry_points()
    for point in (*points.select(group=ENGINES), *points.select(group=TIMING_MODELS)):
        # A broken plug-in is reported by the run that names it.
        with suppress(Exception):
            if (spec := find_spec(point.module)) and spec.origin:
                code = sha256_of(Path(spec.origin))[:12]
                facts[f"the plug-in {point.name}"] = f"{point.value} ({code})"
    return facts


def difference(ours: Mapping[str, str], theirs: Mapping[str, str]) -> str:
    """The first of our facts that is not so for a worker; or empty."""
    for name, fact in ours.items():
        if theirs.get(name) != fact:
            return f"{name} is {theirs.get(name) or 'missing'} there, but {fact or 'missing'} here"
    return ""


@cache
def harness_hash() -> str:
    """An edit to an engine or a check must not be answered from an earlier run."""
    kinds = "py", "ipy", "c", "h"
    files = sorted(path for kind in kinds for path in paths.PACKAGE.rglob(f"*.{kind}"))
    return hashlib.sha256("".join(map(sha256_of, files)).encode()).hexdigest()


@cache
def _library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}
