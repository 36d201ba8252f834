"""Makes the files of a report, in memory."""

from aeadbench.catalog.manifest import blame
from aeadbench.catalog.values import match_name
from aeadbench.report import phrases
from aeadbench.report.contents import contents_of
from aeadbench.report.highlights import highlights_of
from aeadbench.report.illustrations import Studio, illustrate
from aeadbench.report.options import (
    FORMATS,
    TABLE_FORMATS,
    WIDE,
    Options,
    width_in_inches,
)
from aeadbench.report.tables import record_tables, result_tables
from aeadbench.report.templates import Templates
from aeadbench.results.report_folder import INDEX
from aeadbench.results.run import Run

_DOCUMENTS = {"html": INDEX, "md": "report.md", "tex": "report.tex"}
_SPELLINGS = {"latex": "tex", "markdown": "md"}


def compose(run: Run, options: Options, studio: Studio = map) -> dict[str, bytes]:
    """The files by their paths in the report. The same run and options give the same bytes."""
    with blame("--format"):
        words = (
            match_name(w.lstrip("."), [*FORMATS, *_SPELLINGS], "format") for w in options.formats
        )
        formats = {_SPELLINGS.get(word, word) for word in words} or set(FORMATS)
    templates = Templates(options.templates, width_in_inches((*options.widths, WIDE)[0]))
    contents = contents_of(run, options)
    study, kernels = contents.sweep, contents.kernels
    results, records = result_tables(study, kernels), record_tables(study, kernels)
    figures, files, absent = illustrate(study, options, formats, studio)
    table_formats = [kind for kind in TABLE_FORMATS if kind in formats]
    for table in (*results, *records):
        for kind in table_formats:
            files[f"tables/{table.name}.{kind}"] = templates.table(table, kind).encode()
    values = {
        "record": study.run.record,
        "name": study.run.record.config.get("name", "aeadbench"),
        "description": study.run.record.config.get("description", ""),
        "tally": contents.tally,
        "warnings": contents.warnings,
        "conditions": phrases.conditions(study, msg=False),
        "findings": highlights_of(study),
        "figures": figures,
        "absent_figures": absent,
        "tables": results,
        "records": {table.name: table for table in records},
        "table_formats": table_formats,
        "logs": [
            b.record for b in (*study.builds, *kernels.builds) if b.record.log or b.record.repeat
        ],
    }
    for kind, name in _DOCUMENTS.items():
        if kind in formats:
            files[name] = templates.render(name, **values).encode()
    return files
