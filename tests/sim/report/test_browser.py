"""The pages in a real Chromium, opened from files."""

import itertools
import os
import shutil
from contextlib import ExitStack
from urllib.parse import urldefrag

import attrs
import pytest
from playwright.sync_api import expect, sync_playwright

from sim.fuzz.batch import Plan
from sim.report.site import write_site
from sim.scenario.save import dumps
from tests.sim.report.sample import FOLDER, ROOT, result_of

FILES = "scenarios/files/{}.yaml".format
HANDOVER = "good/run-rename-handover.html"
FAILED = "bad/run-rename-handover.html"
PAGES = [
    *("good/index.html", HANDOVER, "good/run-partition.html"),
    *("bad/index.html", FAILED),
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

BROKEN_FLAGS = """(box) => {
  const broken = [], texts = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  while (texts.nextNode())
    for (const flag of texts.currentNode.data.matchAll(/--\\S+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, flag.index);
      range.setEnd(texts.currentNode, flag.index + flag[0].length);
      if (range.getClientRects().length > 1) broken.push(flag[0]);
    }
  return broken;
}"""

COLOURS = """(within) => [...document.querySelectorAll(
  `${within} :is(.bar, .recorded, .away, .reach, .side, .down, .wall, .arrow:not(.routine))`
)].map(getComputedStyle).map((s) => [s.fill, s.fillOpacity, s.stroke, s.strokeWidth].join())"""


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
    page.wait_for_url(f"**/{FAILED}#*")
    captions = page.locator(".wide .caption").all_text_contents()
    at = captions.index("Violation: expect")
    assert captions[at + 2 : at + 4] == ["expected: [before, during]", "seen: [before]"]


@pytest.mark.parametrize("width", [1280, 400])
def test_choosing_a_message_lights_its_path_and_explains_it_as_why_does(visit, sim_here, width):
    page = visit(HANDOVER, width)
    page.locator(".pill:visible", has_text="during").click()
    lit = " ".join(page.locator(".chosen .caption:visible").all_text_contents())
    assert "during" in lit
    assert "after" not in lit
    assert page.locator(".chosen .arrow:visible").count() == 3
    why = sim_here("replay", ROOT / FILES("rename-handover"), "--why", "during").stdout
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
    assert "b: gets it" in page.inner_text(":target")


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


def on_screen(locator, frame=None):
    """Whether it lies wholly within the window, or within another element."""
    box = locator.bounding_box()
    outer = frame.bounding_box() if frame else {"y": 0, "height": 900}
    return outer["y"] <= box["y"] and box["y"] + box["height"] <= outer["y"] + outer["height"]


@pytest.mark.parametrize("width", [1280, 400])
def test_a_violations_card_leads_to_its_red_row_and_its_marked_line(visit, width):
    page = visit(FAILED, width)
    card = page.locator("#check-expect")
    assert "Each step gives the answer, or the refusal, that its scenario" in card.inner_text()
    card.get_by_role("link", name="Its row in the diagram").click()
    assert on_screen(page.locator(".caption:visible", has_text="seen: [before]"))
    card.get_by_role("link", name=f"{FILES('rename-handover')}:19").click()
    assert on_screen(page.locator(":target"))
    assert page.inner_text(".marked:target").strip() == "- list: {by: a}"


def test_a_link_to_a_folded_violation_unfolds_it(visit):
    page = visit("bad/index.html")
    page.locator("p", has_text="Also broken").get_by_role("link").first.click()
    expect(page.locator("details .card:target")).to_be_visible()


def test_the_keyboard_copies_a_command_and_no_line_breaks_inside_a_flag(visit):
    page = visit(FAILED, 400, permissions=["clipboard-read", "clipboard-write"])
    box = page.locator("#check-expect .command")
    page.locator("#check-expect").get_by_role("link", name="YAML", exact=True).focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(box.get_by_role("button")).to_have_text("Copied")
    command = f"sim replay {FILES('rename-handover')} --mutant no-reach --why during"
    assert page.evaluate("navigator.clipboard.readText()") == command
    for width in range(320, 700, 12):
        page.set_viewport_size({"width": width, "height": 900})
        assert box.evaluate(BROKEN_FLAGS) == [], width


def test_a_long_table_is_grouped_by_topic_and_can_be_filtered(visit):
    page = visit("good/index.html")
    table = page.locator(".filtered", has_text="Filter the rules")
    assert {"announce", "rename", "receipt"} <= set(table.locator(".topic").all_inner_texts())
    table.get_by_role("searchbox").fill("RENAME.reach")
    assert table.locator("td.id:visible").all_inner_texts() == ["rename.reach"]
    assert table.locator(".topic:visible").all_inner_texts() == ["rename"]


def test_on_a_phone_the_diagram_has_step_numbers_and_keeps_its_lane_names(visit):
    page = visit(HANDOVER, 400)
    page.locator('.narrow a[href="#step-13"]').scroll_into_view_if_needed()
    page.mouse.wheel(0, 300)
    page.wait_for_function("document.querySelector('.narrow').getBoundingClientRect().top < -100")
    assert on_screen(page.locator(".narrow .head text", has_text="east"))


@pytest.mark.parametrize("width", [1280, 400])
def test_the_panel_opens_at_its_top_with_the_answer_in_sight(visit, width):
    page = visit(HANDOVER, width)
    page.locator(".choices a", has_text="before").click()
    page.evaluate("document.getElementById('why').scrollTop = 999")
    page.locator(".choices a", has_text="during").dispatch_event("click")
    assert page.evaluate("document.getElementById('why').scrollTop") == 0
    assert on_screen(page.locator("#why li", has_text="b: gets it"), page.locator("#why"))


def test_the_choice_is_in_the_address_and_closing_gives_the_focus_back(visit):
    page = visit(HANDOVER)
    page.locator(".choices a", has_text="during").click()
    page.reload()
    assert page.inner_text("#why h3").startswith("during")
    page.get_by_role("button", name="Close").click()
    assert page.inner_text(":focus") == "during"
    assert "#" not in page.url


def test_following_another_message_does_not_fade_a_violation(visit):
    page = visit(FAILED)
    page.locator(".choices a", has_text="before").click()
    opacities = page.locator(".wide .caption").evaluate_all(
        "(all) => all.map((each) => [each.textContent, getComputedStyle(each).opacity])"
    )
    assert {opacity for text, opacity in opacities if text.startswith("Violation")} == {"1"}
    assert "0.25" in dict(opacities).values()


@pytest.mark.parametrize("name", [HANDOVER, "good/run-partition.html", "odd/run-six.html"])
def test_the_legend_has_exactly_the_colours_that_are_drawn(visit, name):
    page = visit(name)
    drawn, explained = (page.evaluate(COLOURS, within) for within in (".wide", ".legend"))
    assert set(drawn) == set(explained) != set()
