"""The pages in a real Chromium, opened from files."""

import itertools
import os
import shutil
from contextlib import ExitStack
from urllib.parse import urldefrag

import attrs
import pytest
from playwright.sync_api import sync_playwright

from sim.fuzz.batch import Plan
from sim.report.site import write_site
from sim.scenario.save import dumps
from tests.sim.report.sample import FOLDER, ROOT, result_of

FILES = "scenarios/files/{}.yaml".format
HANDOVER = "good/run-rename-handover.html"
PAGES = [
    *("good/index.html", HANDOVER, "good/run-partition.html"),
    *("bad/index.html", "bad/run-rename-handover.html"),
    *("odd/index.html", "odd/run-six.html", "odd/run-crowd.html", "odd/run-hostile.html"),
]

FONTS = ("DejaVu Sans", "DejaVu Sans Mono")  # wider than most, and all that CI installs

MISPLACED_LABELS = """() => {
  const faults = [];
  for (const svg of document.querySelectorAll(".sheet svg, :root.diagram")) {
    const frame = svg.getBoundingClientRect();
    const boxes = [...svg.querySelectorAll("text")]
      .map((text) => [text.textContent, text.getBoundingClientRect()])
      .filter(([, box]) => box.width);
    boxes.forEach(([words, a], at) => {
      if (a.left < frame.left || a.right > frame.right || a.top < frame.top
          || a.bottom > frame.bottom) faults.push(`cut off: ${words}`);
      for (const [other, b] of boxes.slice(at + 1))
        if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
            && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1)
          faults.push(`overlap: ${words} / ${other}`);
    });
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  return faults;
}"""


def crowd():
    engines = "".join(f"  {'W' * 30}{n}: {{person: {'漢' * 20}{n}}}\n" for n in range(14))
    join = "  - join: {{agent: agent{0}, engine: {1}0, name: {1}{0}}}\n"
    joins = "".join(join.format(n, "W" * 30) for n in range(8))
    return f"engines:\n{engines}steps:\n{joins}  - post: {{by: agent7, as: {'M' * 60}}}"


@pytest.fixture(scope="module")
def site(tmp_path_factory, result_from, hostile):
    folder = tmp_path_factory.mktemp("site")
    write_site(result_of(FILES("rename-handover"), FILES("partition")), folder / "good")
    write_site(result_of(FILES("rename-handover"), mutant="no-reach"), folder / "bad")
    generated = map(Plan("files", 0).scenario, itertools.count())
    six = next(s for s in generated if len(s.setup.engines) == 6 and len(s.steps) > 20)
    odd = result_from({"six.yaml": dumps(six), "crowd.yaml": crowd()})
    write_site(attrs.evolve(odd, scenarios=odd.scenarios + hostile.scenarios), folder / "odd")
    shutil.copytree(FOLDER, folder / "sample")
    return folder


@pytest.fixture(scope="module")
def browser():
    names = (
        [os.environ["CHROMIUM"]] if os.environ.get("CHROMIUM") else ["chromium", "chromium-browser"]
    )
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("No Chromium: install it, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        with playwright.chromium.launch(executable_path=path, args=flags) as launched:
            yield launched


@pytest.fixture
def visit(browser, site):
    """Opens a page. Any error, dialog or request beyond the folder fails the test."""
    complaints = []

    def on_request(request):
        if not request.url.startswith((site.as_uri() + "/", "data:")):
            complaints.append(request.url)

    def open_page(name, width=1280, **options):
        size = {"width": width, "height": 900}
        context = contexts.enter_context(
            browser.new_context(viewport=size, offline=True, **options)
        )
        page = context.new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", on_request)
        page.goto((site / name).as_uri())
        return page

    with ExitStack() as contexts:
        yield open_page
    assert complaints == []


@pytest.mark.parametrize("name", PAGES)
def test_no_label_overlaps_another_or_is_cut_off(visit, name):
    page = visit(name)
    for font in FONTS:
        page.add_style_tag(content=f'body, .diagram {{ font-family: "{font}" }}')
        for width in (1280, 700, 400):
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate(MISPLACED_LABELS) == [], (font, width)


@pytest.mark.parametrize("name", ["rename-handover.svg", "one-wrong-clock.svg"])
def test_a_sample_diagram_stands_alone(visit, name):
    page = visit(f"sample/{name}")
    assert page.locator("text").count() > 20
    assert page.evaluate(MISPLACED_LABELS) == []


def test_every_link_leads_somewhere(visit, site):
    page, links = visit(PAGES[0]), set()
    there = {path.as_uri() for path in site.rglob("*")}
    for name in PAGES:
        page.goto((site / name).as_uri())
        links.update(
            page.evaluate("""[...document.querySelectorAll("a")]
                .map((a) => new URL(a.getAttribute("href"), location).href)""")
        )
        ids = page.evaluate("[...document.querySelectorAll('[id]')].map((each) => each.id)")
        assert len(ids) == len(set(ids))
        there.update(f"{urldefrag(page.url).url}#{each}" for each in ids)
    assert len(links) > 50
    assert links - there == set()


def test_a_violation_leads_from_the_front_page_to_where_it_happened(visit):
    page = visit("bad/index.html")
    assert page.inner_text("h1").startswith("Failed")
    page.get_by_role("link", name="expect", exact=True).click()
    captions = page.locator(".wide .caption").all_text_contents()
    at = captions.index("Violation: expect")
    assert captions[at + 2 : at + 4] == ["expected: [before, during]", "seen: [before]"]


@pytest.mark.parametrize("width", [1280, 400])
def test_choosing_a_message_lights_its_path_and_explains_it_as_why_does(visit, sim, width):
    page = visit(HANDOVER, width)
    page.locator(".pill:visible", has_text="during").click()
    lit = " ".join(page.locator(".chosen .caption:visible").all_text_contents())
    assert "during" in lit
    assert "after" not in lit
    assert page.locator(".chosen .arrow:visible").count() == 3
    why = sim("replay", ROOT / FILES("rename-handover"), "--why", "during").stdout
    assert page.inner_text("#why pre").strip() == why.split("\n\n")[0]


def test_the_keyboard_chooses_a_message_and_lets_it_go(visit):
    page = visit(HANDOVER)
    for _ in range(page.locator("nav a").count() + 1):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.inner_text("#why h3").startswith("before")
    assert page.inner_text("[aria-current]") == "before"
    page.keyboard.press("Escape")
    assert page.is_hidden("#why")
    assert page.locator(".chosen").count() == 0


def test_without_javascript_presence_still_shows_and_a_message_still_explains_itself(visit):
    page = visit(HANDOVER, java_script_enabled=False)
    assert page.locator(".routine:visible").count() == 0
    page.get_by_label("Show presence traffic").check()
    assert page.locator(".routine:visible").count() > 0
    page.locator(".choices a", has_text="during").click()
    assert "its reach ran from 9.000" in page.inner_text(":target")


def test_markup_in_names_and_bodies_shows_as_text(visit):
    page = visit("odd/run-hostile.html")
    page.click(".choices a")
    shown = page.inner_text("body")
    assert all(f"<script>alert({number})</script>" in shown for number in (1, 3, 4, 5, 6))
    assert page.locator("script").count() == 1
    assert page.locator("img, b, i").count() == 0


def test_the_page_follows_the_systems_light_or_dark(visit):
    page = visit(HANDOVER)
    for scheme, paper in (("light", "rgb(255, 255, 255)"), ("dark", "rgb(15, 19, 26)")):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == paper
