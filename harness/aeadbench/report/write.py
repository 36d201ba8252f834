"""Puts a report in its folder, and takes away what an earlier report left there."""

from pathlib import Path

from aeadbench.errors import UserError
from aeadbench.files import locked, write_atomically
from aeadbench.report.compose import compose
from aeadbench.report.illustrations import Studio
from aeadbench.report.options import Options
from aeadbench.results.report_folder import (
    listed_files,
    remove_empty_parents,
    report_folder,
    write_listing,
)
from aeadbench.results.run import Run


def default_folder(run: Run) -> Path:
    """A merger of runs has a folder of its own, beside the first of them."""
    return run.folder if run.parts else report_folder(run.folder)


def write_report(
    run: Run, options: Options | None = None, out: Path | None = None, studio: Studio = map
) -> list[Path]:
    """Into the run's report folder, or `out`. Nothing is touched until all is drawn."""
    files = compose(run, options or Options(), studio)
    folder = out or default_folder(run)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        earlier = listed_files(folder)
        if strangers := [n for n in files if n not in earlier and (folder / n).exists()]:
            raise UserError(
                f"{folder / strangers[0]}: a report would overwrite this file, and did not write "
                "it. Move it, or name another --out."
            )
        write_listing(folder, earlier | files.keys(), run.folder)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / name, content)
        for name in earlier - files.keys():
            (folder / name).unlink(missing_ok=True)
            remove_empty_parents(folder, name)
        write_listing(folder, files, run.folder)
    return [folder / name for name in files]
