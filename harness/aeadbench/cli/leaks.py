"""aeadbench leaks"""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from aeadbench.cli.ending import end_checks
from aeadbench.cli.head_start import may_take_workers, start_workers
from aeadbench.cli.options import AsJson, Jobs, Seed, Strict, flag, selects
from aeadbench.cli.text import show, show_failure, show_json, show_table
from aeadbench.model.selection import Selection

if TYPE_CHECKING:
    from aeadbench.sweep.checking import CheckResult, CheckResults
    from aeadbench.sweep.leak_search import LeakReport


@selects
def leaks(
    flags: Selection,
    require: Annotated[
        str,
        flag(
            "VERDICT",
            "Exit 1 if any verdict is worse than this one: constant-time or secret-addresses.",
        ),
    ] = "",
    as_json: AsJson = False,
    sarif: Annotated[
        Path | None, flag("FILE", "Also write the findings to this file, in SARIF format.")
    ] = None,
    seed: Seed = 1,
    jobs: Jobs = None,
    strict: Strict = False,
) -> None:
    """Find timing leaks: branches, addresses and instruction times that depend on secrets."""
    if may_take_workers(flags):
        start_workers(jobs, "aeadbench.sweep.leak_search")
    from aeadbench.catalog.configs import with_defaults
    from aeadbench.catalog.manifest import blame
    from aeadbench.catalog.values import parse_verdict
    from aeadbench.cli.progress import showing_progress
    from aeadbench.cli.sarif import write_sarif
    from aeadbench.sweep.leak_search import search_selection

    with blame("--require"):
        bound = parse_verdict(require)
    with showing_progress(jobs) as pool:
        results = search_selection(with_defaults(flags), pool, seed=seed, require=bound)
    if sarif:
        write_sarif(sarif, results)
    if as_json:
        show_json([result.as_object() for result in results])
    else:
        _show_text(results)
    end_checks(results, strict=strict)


def _show_text(results: "CheckResults[LeakReport]") -> None:
    lines = []
    for result in results:
        build, found = result.plan.id, result.found
        if found.findings or found.residue:
            _show_findings(result)
        if result.failure:
            show_failure(f"{result.plan}: {result.failure}", result.failure.detail)
        findings = len(found.findings) if found.verdict else None
        spread = max(found.spread.values(), default=None)
        reached = f"{int(100 * found.coverage.share)}%" if found.coverage else None
        names = build.target, build.impl, build.compiler, build.opt
        lines.append([*names, found.verdict, found.claim, findings, spread, reached, result.status])
    header = ["target", "impl", "compiler", "opt", "verdict", "claim", "findings", "spread"]
    show_table([*header, "reached", "status"], lines)
    show("", "spread: the most that a call's cycles differed between secrets.")
    show("reached: the share of the code that was tracked.")
    for result in results:
        if result.found.scope:
            show(f"{result.plan}: {result.found.scope}.")
    show(
        "This checks only the paths that ran. It is not a proof, and it does not cover power "
        "analysis."
    )


def _show_findings(result: "CheckResult[LeakReport]") -> None:
    found = result.found
    spread = ", ".join(f"{call} {cycles}" for call, cycles in found.spread.items())
    suffix = f"; spread in cycles: {spread}" if spread and found.findings else ""
    show(f"{result.plan}: {found.verdict}{suffix}")
    lines = groupby(found.findings, lambda f: (f.kind, f.file, f.line, f.function))
    for (kind, file, line, function), group in lines:
        first, *others = findings = list(group)
        notes = [f"and {len(others)} more on this line"] if others else []
        notes += ["behind a cache"] if any(each.cached for each in findings) else []
        notes += [] if any(each.observed for each in findings) else ["not seen to differ"]
        more = f" ({'; '.join(notes)})" if notes else ""
        show(f"    {kind:<8}{file}:{line}: in {function}: {first.instruction}{more}")
    if found.residue:
        worst = max(found.residue, key=lambda each: (each.key_bytes, each.secret_bytes))
        key = f", with {worst.key_bytes} of the key itself" if worst.key_bytes else ""
        show(
            f"    {worst.secret_bytes} secret bytes left on the stack after {worst.call}{key}, "
            f"by {', '.join(worst.functions)}"
        )
    print()
