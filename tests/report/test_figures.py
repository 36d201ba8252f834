"""Figures show the stored figures, at the printed size, with no label over another."""

import io
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import imread
from matplotlib.text import Text

from aeadbench.errors import UserError
from aeadbench.report.figures import KINDS, FigureMaker, draw
from aeadbench.report.figures.layout import POINTS_AN_INCH, TALLEST
from aeadbench.report.figures.marks import Marks
from aeadbench.report.figures.style import file_of
from aeadbench.report.options import FIGURES, WIDTHS, Options, width_in_inches
from aeadbench.report.study import study_of
from aeadbench.report.templates import BUILT_IN
from support.optional_tools import run_tool
from support.runs import awkward, crowd, made_up, stored

PAPER_IMPLS = ("aes-gcm/nct", "aes-gcm/ctm", "aes-gcm/ct", "chachapoly/portable")


def dozen():
    return [
        made_up(impl, target=target, block=900 - 200 * n, setup=900 * n, rom=4000 + 700 * n)
        for target in ("avr", "msp430", "cortex-m3")
        for n, impl in enumerate(PAPER_IMPLS)
    ]


def levels():
    return [
        made_up(
            impl,
            opt=opt,
            block=400 + 90 * n + 70 * k,
            rom=7000 - 600 * k - 50 * n,
            aads=(0, 16, 64),
        )
        for k, opt in enumerate(("O3", "O2", "Os"))
        for n, impl in enumerate(("a", "b"))
    ]


def faults(figure):
    """Texts that overlap each other, or leave the page."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw(renderer)
    texts = [text for text in figure.findobj(Text) if text.get_text() and text.get_visible()]
    with figure.style.applied():
        boxes = [(t.get_text(), t.get_window_extent(renderer).padded(-0.5)) for t in texts]
    page = figure.bbox
    outside = [t for t, box in boxes if not (page.contains(*box.p0) and page.contains(*box.p1))]
    return outside + [(a, b) for (a, one), (b, two) in combinations(boxes, 2) if one.overlaps(two)]


def words(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text))


@pytest.mark.parametrize(
    ("builds", "width"),
    [
        (lambda: [made_up("aes-gcm/ct", msgs=(16,))], "lncs-half"),
        (dozen, "lncs"),
        (levels, "ieee-1col"),
        (lambda: crowd(40), "ieee-2col"),
        (lambda: crowd(40), "ieee-1col"),
        (lambda: crowd(48)[::4], "lncs"),
        (awkward, "ieee-2col"),
    ],
    ids=["one", "dozen", "levels", "forty-wide", "forty-narrow", "twelve", "awkward"],
)
def test_every_figure_fits_its_page_with_no_overlap_and_says_its_method(tmp_path, builds, width):
    maker = FigureMaker(study_of(stored(tmp_path, builds()), Options()), Options())
    pages = [(name, page) for name in KINDS for page in maker.pages(maker.chart(name), width)]
    assert len(pages) >= 5
    for name, page in pages:
        assert page.get_figwidth() == pytest.approx(WIDTHS[width])
        assert page.get_figheight() <= TALLEST / POINTS_AN_INCH, name
        assert not faults(page), name
        assert all(word in words(page) for word in ("gcc 5.4.0", "-O", "simulated")), name


@pytest.mark.parametrize(
    "style",
    [
        "",
        "xtick.top: True\nytick.labelright: True\ngrid.color: red",
        "xtick.alignment: left\nytick.alignment: top\nytick.labelcolor: red",
    ],
)
def test_a_file_looks_as_matplotlib_alone_would_draw_it(tmp_path, style):
    (tmp_path / "style").write_text(f"savefig.dpi: 90\n{style}")
    options = Options(style=tmp_path / "style")
    maker = FigureMaker(study_of(stored(tmp_path / "run", dozen()[:4]), options), options)
    for chart in filter(lambda chart: chart.panels, map(maker.chart, KINDS)):
        maker.whole(chart, "lncs").savefig(tmp_path / "usual.png")
        ours = imread(io.BytesIO(file_of(next(maker.pages(chart, "lncs")), "png")))
        # A text may lie a fraction of a pixel away.
        assert np.abs(ours - imread(tmp_path / "usual.png")).max() < 0.15, chart.title


def test_texts_that_stay_text_keep_their_alignment(tmp_path):
    (tmp_path / "style").write_text("svg.fonttype: none")
    options = Options(style=tmp_path / "style")
    maker = FigureMaker(study_of(stored(tmp_path / "run", dozen()[:1]), options), options)
    svg = file_of(next(maker.pages(maker.chart("speed"), "lncs")), "svg").decode()
    assert "text-anchor: end" in svg


@pytest.mark.quick
def test_a_tick_that_a_caller_moves_never_shows_another_number(tmp_path):
    axes = draw(stored(tmp_path, [made_up("a", msgs=(16, 64, 256))])).axes[0]
    axes.set_xticks([20, 64, 256])
    assert [label.get_text() for label in axes.get_xticklabels()] == ["", "64", "256"]


@pytest.mark.quick
def test_an_overlap_is_noticed(tmp_path):
    figure = draw(stored(tmp_path, [made_up("a")]))
    figure.text(*figure.texts[0].get_position(), "over")
    figure.text(0.99, 0.5, "off the page")
    assert sorted(faults(figure), key=str) == [("a", "over"), "off the page"]


@pytest.mark.quick
def test_lines_and_points_are_the_stored_and_the_published_figures(tmp_path):
    run = stored(tmp_path, [made_up("aes-gcm/ct", msgs=(0, 16, 64))])
    ours, theirs = draw(run, "speed-published").axes[0].lines
    assert ours.get_xydata().tolist() == [[16, 231.25], [64, 81.25]]
    assert theirs.get_xydata().tolist() == [[16, 2185], [64, 1067]]
    (decrypt,) = draw(run, "speed", Options(op="decrypt")).axes[0].lines
    assert list(decrypt.get_ydata()) == [235.25, 82.25]
    assert draw(run, "ram", Options(msg=16)).axes[0].lines[-1].get_xydata().tolist() == [
        [400, 231.25]
    ]


@pytest.mark.quick
def test_the_map_shows_each_winner_and_ties(tmp_path):
    lengths = {"msgs": (16, 64), "aads": (16, 64), "setup": 0}
    builds = [
        made_up("aes-gcm/ct", block=100, aad_block=400, **lengths),
        made_up("chachapoly/portable", block=400, aad_block=100, **lengths),
    ]
    cells = {}
    for line in draw(stored(tmp_path, builds), "winners").axes[0].lines:
        for x, y in line.get_xydata():
            cells.setdefault((round(x), round(y)), set()).add(line.get_marker())
    assert cells == {(1, 0): {"s"}, (0, 1): {"o"}, (0, 0): {"s", "o"}, (1, 1): {"s", "o"}}


@pytest.mark.quick
def test_an_implementation_keeps_its_mark_in_every_figure_choice_and_run(tmp_path):
    def marks(run, name, **options):
        lines = draw(run, name, Options(targets=("avr",), **options)).axes[0].lines
        return {(ln.get_color(), ln.get_marker()) for ln in lines if ln.get_marker() != "None"}

    run = stored(tmp_path / "all", [*dozen(), made_up("x"), made_up("y")])
    everyone = marks(run, "speed")
    assert len(everyone) == 6
    assert marks(run, "rom") == marks(run, "constant-time") == everyone
    assert marks(run, "speed", impls=("x",)) != marks(run, "speed", impls=("y",)) < everyone
    alone = stored(tmp_path / "one", dozen()[3:4])
    assert marks(alone, "speed") == marks(run, "speed", impls=("chachapoly",))


@pytest.mark.quick
def test_forty_marks_differ_without_colour(tmp_path):
    run = stored(tmp_path, crowd(40))
    marks = list(map(Marks(run, BUILT_IN / "marks.toml").of, run.builds))
    assert len({(b.record.scheme, m.colour) for b, m in zip(run.builds, marks, strict=True)}) == 10
    assert len({mark.colour for mark in marks}) == 10
    assert len({(mark.marker, mark.fill) for mark in marks}) == 40


def test_fonts_are_embedded_and_not_type_3_whatever_the_settings(tmp_path):
    with mpl.rc_context({"pdf.fonttype": 3, "text.usetex": True, "savefig.bbox": "tight"}):
        draw(stored(tmp_path, awkward())).savefig(tmp_path / "speed.pdf")
        assert mpl.rcParams["pdf.fonttype"] == 3
    fonts = run_tool("pdffonts", "poppler-utils", tmp_path / "speed.pdf").stdout.splitlines()[2:]
    assert fonts
    assert all("TrueType" in font and font.split()[-5] == "yes" for font in fonts), fonts
    assert b"/MediaBox [ 0 0 515.52 " in (tmp_path / "speed.pdf").read_bytes()


@pytest.mark.quick
def test_a_style_and_marks_of_the_users_own(tmp_path):
    style = tmp_path / "own.mplstyle"
    style.write_text('Axes.Facecolor : "#eeeeff"  # pale\r\nfont.size: 9\r\n', encoding="utf-16")
    (tmp_path / "marks.toml").write_text('colours = ["red"]\nmarkers = ["h"]\ndashes = [[]]\n')
    figure = draw(stored(tmp_path, dozen()), "speed", Options(style=style, templates=tmp_path))
    axes = figure.axes[0]
    assert mpl.colors.to_hex(axes.get_facecolor()) == "#eeeeff"
    assert (axes.lines[0].get_color(), axes.lines[0].get_marker()) == ("#ff0000", "h")
    assert not faults(figure)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("font.sise: 9", "line 1: unknown setting 'font.sise'. Did you mean 'font.size'"),
        ("font.size: big", "line 1: font.size"),
        ("font.size 9", "line 1: not a setting"),
        ("font.size: 90", "from 4 to 14"),
        ("figure.dpi: 90000", "dpi"),
        ("font.family: No Such Font", "no font 'No Such Font'"),
    ],
)
def test_a_bad_style_is_explained(tmp_path, line, message):
    (tmp_path / "own.mplstyle").write_text(line)
    with pytest.raises(UserError, match=f"own.mplstyle: .*{message}"):
        draw(stored(tmp_path, [made_up("a")]), "speed", Options(style=tmp_path / "own.mplstyle"))


@pytest.mark.quick
def test_a_figure_that_the_run_cannot_give_says_what_it_needs(tmp_path):
    with pytest.raises(UserError, match="needs two implementations"):
        draw(stored(tmp_path, [made_up("a")]), "winners")


@pytest.mark.quick
def test_widths_may_be_lengths():
    assert width_in_inches("88.9 MM") == pytest.approx(width_in_inches("IEEE-1col"))


@pytest.mark.quick
def test_each_figure_that_can_be_named_has_a_kind():
    assert tuple(KINDS) == FIGURES
