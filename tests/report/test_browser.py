"""A whole report, as headless Chromium shows it on a desk and on a phone."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

import roccvx
from roccvx.report import Section, render

MARKUP = """</title><script>x</script><img src=x> "q" &amp; {{ 7*7 }} $a^$ 血糖"""

BROWSERS = "chromium", "chromium-browser", "google-chrome"
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--dump-dom"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]

# The report allows no scripts, so a page that frames it does the measuring.
PROBE = """<script>onload = () => {
  const views = [...document.querySelectorAll("iframe")].map(({contentDocument: page}) => {
    const all = query => [...page.querySelectorAll(query)];
    return {
      title: page.title,
      headings: all("h1, h2").map(node => node.textContent),
      text: page.body.innerText,
      folded: all("details:not([open]) img").map(node => node.alt),
      scripts: all("script").length,
      images: all("img").map(node => [node.alt, node.naturalWidth > 0, node.x]),
      sources: all("[src], [href]").map(n => n.getAttribute("src") ?? n.getAttribute("href")),
      ids: all("[id]").map(node => "#" + node.id),
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    };
  });
  document.body.textContent = JSON.stringify(views);
}</script>"""


@pytest.fixture(scope="module")
def report():
    data = roccvx.load_example("wisconsin")
    labels = [MARKUP if name == "malignant" else name for name in data["diagnosis"]]
    radius, texture, known = data["mean_radius"], data["mean_texture"], {"pos_label": MARKUP}
    curve = roccvx.fit(labels, radius, **known)
    auc, criterion = roccvx.auc_interval(labels, radius, **known), roccvx.Bayes(0.1)
    points = roccvx.fit_points(fpr=[0.2], tpr=[0.7], method="hull")
    sections = [
        Section(MARKUP, curve, criterion, curve.bootstrap(50, rng=0), auc, notes=[MARKUP]),
        Section("W" * 200, points, roccvx.Youden()),
    ]
    compared = MARKUP, "texture", roccvx.compare_auc(labels, radius, texture, **known)
    return render(sections, title=MARKUP, comparisons=[compared])


@pytest.fixture(scope="module")
def views(request, tmp_path_factory):
    if not (browser := next(filter(None, map(shutil.which, BROWSERS)), None)):
        pytest.skip("Chromium is not on the PATH")
    folder, source = (
        tmp_path_factory.mktemp("browser"),
        html.escape(request.getfixturevalue("report")),
    )
    frames = "".join(f'<iframe width={width} srcdoc="{source}"></iframe>' for width in (1100, 360))
    page = folder / "probe.html"
    page.write_text(f'<!DOCTYPE html><meta charset="utf-8">{PROBE}<body>{frames}', encoding="utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [browser, *FLAGS, *as_root, f"--user-data-dir={folder / 'profile'}", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=60, encoding="utf-8")
    return json.loads(html.unescape(re.search("<body>(.*)</body>", dom.stdout, re.DOTALL)[1]))


def test_the_page_holds_no_markup_of_the_users_and_no_unset_value(report):
    text = re.sub('src="data:[^"]*"', "", report)
    assert not re.search(r"<script|<img src=x|https?:|\b(None|nan)\b", text)
    assert "0.9375 (0.9" in text


def test_users_text_is_shown_as_it_was_written(views):
    view = views[0]
    assert (view["title"], view["headings"]) == (
        MARKUP,
        [MARKUP, f"{MARKUP} (212 positive, 357 negative)", "W" * 200],
    )
    assert view["scripts"] == 0
    # Two headings, a link, two tables, the rule, the note, and twice in the methods.
    assert view["text"].count(MARKUP) == 9


def test_every_figure_loads_from_the_page_itself(views):
    view = views[0]
    assert all(loaded for _, loaded, _ in view["images"])
    assert {name for name, *_ in view["images"]} >= {
        *("ROC curves", "ROC curve", "Distributions", "Criterion against threshold"),
        *("Other prevalences and costs", "Model selection"),
    }
    assert "Model selection" in view["folded"] and "ROC curve" not in view["folded"]
    assert all(source.startswith("data:") or source in view["ids"] for source in view["sources"])


def test_figures_fill_two_columns_or_one_and_the_page_never_scrolls_sideways(views):
    assert [len({x for *_, x in view["images"]}) for view in views] == [2, 1]
    assert [view["overflow"] for view in views] == [0, 0]
