"""aeadbench verify"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aeadbench.cli.ending import end_checks
from aeadbench.cli.head_start import may_take_workers, start_workers
from aeadbench.cli.options import AsJson, Jobs, Seed, Strict, selects
from aeadbench.cli.text import show_failure, show_json, show_table
from aeadbench.model.identity import BUILD_COLUMNS
from aeadbench.model.selection import Selection

if TYPE_CHECKING:
    from aeadbench.checks.verify import Tally
    from aeadbench.sweep.checking import CheckResult, CheckResults


@selects
def verify(
    flags: Selection,
    vectors: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Run the test vectors in this file, in the format of Wycheproof, NIST (.rsp or "
            "LWC KAT), BoringSSL or OpenSSL.",
        ),
    ] = None,
    case: Annotated[
        str, typer.Option(metavar="NAME", help="Run only this case, such as encrypt,msg=17,aad=0.")
    ] = "",
    as_json: AsJson = False,
    seed: Seed = 1,
    jobs: Jobs = None,
    strict: Strict = False,
) -> None:
    """Test a build on its target: answers, forgeries, buffers and registers."""
    if may_take_workers(flags):
        start_workers(jobs, "aeadbench.sweep.verification")
    from aeadbench.catalog.configs import with_defaults
    from aeadbench.cli.progress import showing_progress
    from aeadbench.sweep.verification import verify_selection

    selection = with_defaults(flags, any_scheme=vectors is not None)
    with showing_progress(jobs) as pool:
        results = verify_selection(selection, pool, vectors=vectors, case=case, seed=seed)
    if as_json:
        show_json(list(map(_as_object, results)))
    else:
        _show_text(results, "vectors" if vectors else "cases")
    end_checks(results, strict=strict)


def _as_object(result: "CheckResult[Tally]") -> dict[str, object]:
    detail = result.failure.detail if result.failure else ""
    more = {"detail": detail, "repeat": result.repeat, "warning": result.warning}
    return result.as_object() | more


def _show_text(results: "CheckResults[Tally]", counted: str) -> None:
    lines = []
    for result in results:
        found = result.found
        counts = f"{found.passed} passed, {found.failed} failed"
        counts += f", {found.not_applicable} not applicable"
        counts += f", {found.not_run} not run" if found.not_run else ""
        ran = found.passed or found.failed or found.not_applicable
        lines.append([*result.plan.id.columns().values(), result.status, counts if ran else None])
    show_table([*BUILD_COLUMNS, "status", counted], lines)
    for result in results:
        if result.failure:
            show_failure(f"\n{result.plan}: {result.failure}", result.failure.detail, result.repeat)
