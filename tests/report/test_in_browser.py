"""The report as Chromium shows it. These tests are in one file, so that they share one browser."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from tiny_models import RIGHT, WRONG, write_inverters

from rtlgym.report import write_report
from rtlgym.runs.folder import Run

pytestmark = pytest.mark.slow

MARKUP = '</script><img src=x onerror="document.title=1"><script>document.title=2</script><!--<script> <b>bold</b>'
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
SELECTED = "#list [aria-selected=true]"


@pytest.fixture(scope="module")
def tab():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND"])
        page, faults = browser.new_page(offline=True, has_touch=True), []
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.endswith("report.html") or faults.append(request.url))
        yield page, faults


@pytest.fixture
def open_report(tab):
    """Opens a folder's report offline. The test fails on a script's error, or on a request for anything else."""
    page, faults = tab
    faults.clear()

    def open_(folder, address="", size=DESKTOP):
        page.set_viewport_size(size)
        page.goto((folder / "report.html").as_uri() + address)
        return page

    yield open_
    assert not faults


def scored(folder, rollouts):
    (folder / "config.json").write_text(json.dumps({"format_version": 1, "kind": "eval", "settings": {}}))
    Run(folder).rollouts.append({"sample": 0, "stop_reason": "finished", "feedback": ""} | row for row in rollouts)
    write_report([folder])
    return folder


def rows(table):
    return [row.split("\t") for row in table.locator("tr").all_inner_texts()]


def facts(report):
    return dict(zip(*(report.locator(f"#detail {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True))


def is_within(inner, outer, start, size):
    inner, outer = inner.bounding_box(), outer.bounding_box()
    return outer[start] - 1 <= inner[start] and inner[start] + inner[size] <= outer[start] + outer[size] + 1


def test_several_runs_are_shown_together_and_markup_stays_text(cli, open_report, training, stored_evaluation, tmp_path):
    problems = write_inverters(tmp_path / "problems.jsonl", 2, prompt=MARKUP, family=MARKUP)
    answers = [{"id": id, "completion": text} for id, text in (("p0", WRONG), ("p1", MARKUP), ("p1", RIGHT))]
    (tmp_path / "answers.jsonl").write_text("\n".join(map(json.dumps, answers)))
    cli("eval", problems, "--answers", tmp_path / "answers.jsonl", "-o", scored := tmp_path / "<i>scored")
    write_report([training, stored_evaluation, scored])
    report = open_report(training)
    assert report.title() == "training, evaluation, <i>scored · rtlgym"
    assert "model tiny-llama" in report.inner_text("header")
    heads, old, new = rows(report.locator("#evaluations table").first)
    assert [row[heads.index("repaired")] for row in (old, new)] == ["not recorded", "0"] and "25.0%" in new[1]
    report.locator("#causes tr", has_text="wrong logic").get_by_role("link").last.click()
    assert "assign y = a;" in report.inner_text("#detail") and report.locator(".waveform .wrong").count() >= 2
    report.locator("#causes tr", has_text="no code").get_by_role("link").last.click()
    assert report.locator("#detail pre").all_text_contents().count(MARKUP) == 2
    report.get_by_label("Compare with").select_option("<i>scored:3")
    assert MARKUP in "".join(report.locator(".difference .left").all_text_contents())
    assert report.locator("img, b, i").count() == 0


def test_a_curve_gives_any_step_by_pointer_touch_and_keyboard(open_report, recipe):
    report = open_report(recipe)
    figure = report.locator("figure", has_text="Loss").first
    plot, readout = figure.get_by_role("slider"), figure.locator(".readout")

    def above(tick):
        box = plot.get_by_text(tick, exact=True).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] - 40

    plot.scroll_into_view_if_needed()
    report.mouse.move(*above("50"))
    expect(readout).to_have_text("step 50: 0.02")
    report.touchscreen.tap(*above("100"))
    expect(readout).to_have_text("step 100: 0.01")
    for key in ("Home", "PageDown", "ArrowLeft"):
        plot.press(key)
    assert readout.inner_text() == plot.get_attribute("aria-valuetext") == "step 10: 0.1"
    assert plot.locator(".axis").all_text_contents() == ["step", "loss"]


def test_each_stage_has_its_own_axes(open_report, recipe):
    report = open_report(recipe)
    assert [plot.get_attribute("aria-valuemax") for plot in report.get_by_label("Loss").all()] == ["144", "6"]
    assert report.get_by_label("Learning rate").get_attribute("aria-valuetext") == "step 144: 1.44e-4"
    assert report.get_by_label("Gradient norm").get_attribute("aria-valuetext") == "step 144: 0.01389"


def test_the_top_says_what_was_run_and_stages_link_to_each_other(open_report, recipe):
    report = open_report(recipe)
    for words in ("model HuggingFaceTB/SmolLM2-135M-Instruct", "protocol official", "learning rate 0.001"):
        assert words in report.inner_text("header")
    for name in ("sft", "rl.eval", "demo"):
        report.locator("header").get_by_role("link", name=name, exact=True).click()
        expect(report.locator("h1")).to_have_text(name)


def test_a_study_shows_its_pooled_table_and_its_seeds_share_axes(open_report, study):
    report = open_report(study)
    assert rows(report.locator("#pooled table").first) == [
        ["", "pass@1 (95% interval)", "seed 0", "seed 1", "points gained on base"],
        ["base", "20.0% (10.0% to 90.0%)", "10.0%", "", ""],
        ["rl", "50.0% (10.0% to 90.0%)", "40.0%", "60.0%", "+30.0 (-2.0 to +50.0)"],
    ]
    assert report.locator("#pooled h3").all_inner_texts() == ["study: 13 problems", "study, unseen: 40 problems"]
    reading = report.get_by_label("Reward").get_attribute("aria-valuetext")
    assert reading == "study/seed-0/rl, step 6: 0.6; study/seed-1/rl, step 6: 0.6"


def test_a_count_is_a_link_that_drops_the_search_and_takes_the_focus(open_report, recipe):
    report = open_report(recipe)
    count = report.locator("#causes tr", has_text="wrong logic").get_by_role("link", name="13")
    expect(count).to_have_css("text-decoration-line", "underline")
    report.get_by_label("Problem id").fill("counter")
    assert report.inner_text("#note") == "0 found"
    count.click()
    assert (report.inner_text("#note"), report.get_by_label("Problem id").input_value()) == ("13 found", "")
    expect(report.locator(SELECTED)).to_be_focused()
    expect(report.locator(SELECTED)).to_be_in_viewport()
    report.go_back()
    expect(report.get_by_label("Problem id")).to_have_value("counter")
    report.locator("#causes tr", has_text="passed").get_by_role("link", name="12").press("ArrowDown")
    expect(report.locator("#causes tr", has_text="wrong logic").get_by_role("link", name="12")).to_be_focused()


def test_a_whole_id_finds_that_problem_alone_in_any_run(open_report, recipe):
    report = open_report(recipe)
    search, ids = report.get_by_label("Problem id"), report.locator("#list [role=option] > div")
    search.fill("train")
    assert report.inner_text("#note") == "0 found Show all 36 that match"
    for typed, id, count in (("  mux-train-1-2 ", "mux-train-1-2", 18), ("MUX-test-0-1", "mux-test-0-1", 2)):
        search.fill(typed)
        assert ids.all_inner_texts() == [id] * count


def test_the_id_of_a_problem_that_is_not_here_finds_no_other(open_report, tmp_path):
    ids = ("mux-train-1-21", "Prob035_count")
    report = open_report(scored(tmp_path, [{"id": id, "status": "passed"} for id in ids]))
    for typed, count in (("mux-train-1-2", 0), ("mux-train-1-", 1), ("1-2", 1), ("prob03", 1)):
        report.get_by_label("Problem id").fill(typed)
        assert report.inner_text("#note") == f"{count} found"


def test_a_click_on_the_id_keeps_the_rollout(open_report, recipe):
    report = open_report(recipe, "#section=rollouts&rollout=demo/rl:5")
    report.locator("#detail h3 a").click()
    assert (report.inner_text("#note"), facts(report)["log line"]) == ("18 found", "5")


def test_the_causes_keep_their_names_when_their_table_scrolls(open_report, study):
    report = open_report(study, "#section=causes", PHONE)
    row = report.locator("#causes tr", has_text="passed")
    row.get_by_role("link").last.scroll_into_view_if_needed()
    assert report.locator("#causes .scrolls").evaluate("box => box.scrollLeft") > 100
    expect(row.locator("td").first).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("bit", [0, 61, 127])
def test_a_wide_value_shows_the_digit_that_is_wrong(open_report, tmp_path, bit):
    right = int("9" * 32, 16)
    expected, actual = ({"y": f"{value:0128b}"} for value in (right, right ^ 1 << bit))
    mismatch = {"sample": 0, "inputs": {}, "expected": expected, "actual": actual}
    report = open_report(scored(tmp_path, [{"id": "wide", "status": "mismatch", "mismatch": mismatch}]))
    shown = report.locator(".waveform g text").evaluate_all("texts => texts.map((text) => text.firstChild.data)")
    assert [set(text.strip("h…")) for text in shown] == [{"9"}, {"9", f"{9 ^ 1 << bit % 4:x}"}]


def test_the_pane_names_its_rollout_and_the_arrow_keys_move_through_the_rows(open_report, recipe):
    report = open_report(recipe, "#section=rollouts&run=demo/rl")
    assert "cut off" not in report.inner_text("#detail > dl") and not report.locator(".notice").count()
    for key in ("End", "ArrowUp", "ArrowDown", "ArrowDown"):
        report.keyboard.press(key)
    assert report.inner_text("#detail h3") == "mux-train-1-21"
    expected = {"run": "demo/rl", "step": "6", "group": "1", "reward": "0", "cause": "cut off", "log line": "36"}
    assert facts(report) == expected
    assert report.inner_text(".notice") == "The reply was cut off at the limit on tokens."
    assert is_within(report.locator(SELECTED), report.locator("#list"), "y", "height")


def test_two_replies_of_a_group_are_compared_and_the_address_keeps_the_view(open_report, recipe):
    report = open_report(recipe)
    report.get_by_label("Run", exact=True).select_option("demo/rl")
    report.get_by_label("Cause", exact=True).select_option("wrong logic")
    report.get_by_label("Problem id").fill("1-21")
    report.locator("#list [role=option]").nth(2).click()
    assert report.locator("#compare option").count() == 1 + 2
    report.get_by_label("Compare with").select_option(index=1)
    assert report.locator("del").all_text_contents() == ["~"] and not report.locator("ins").count()
    left, right = (report.locator(f".difference .{side}").last.bounding_box() for side in ("left", "right"))
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]
    before = report.inner_text("#rollouts")
    report.reload()
    assert report.inner_text("#rollouts") == before and facts(report)["step"] == "3"
    link = report.url
    report.goto("about:blank")
    report.goto(link)
    assert report.inner_text("#rollouts") == before
    expect(report.locator(SELECTED)).to_be_in_viewport()


def test_an_address_that_names_nothing_here_shows_the_default(open_report, recipe):
    report = open_report(recipe, "#section=%22]&run=gone&cause=gone&rollout=gone:1&compare=%")
    assert report.inner_text("#note") == "13 found" and "not in this report" in report.inner_text(".notice")


@pytest.mark.parametrize("height", [800, 500])
def test_a_phone_gets_one_column_and_sees_the_first_wrong_sample(open_report, recipe, height):
    report = open_report(recipe, "#section=rollouts&run=demo/rl&cause=wrong+logic", PHONE | {"height": height})
    assert report.locator("#detail").bounding_box()["width"] > 360
    assert report.evaluate("document.documentElement.scrollWidth") <= 390
    wrong = report.locator(".waveform .wrong").first
    expect(wrong).to_be_in_viewport(ratio=0.99)
    expect(report.locator(".waveform .names .actual")).to_be_in_viewport(ratio=0.99)
    assert report.locator(".waveform .first-wrong").get_attribute("x") == wrong.get_attribute("x")
    report.evaluate("document.querySelector('#rollouts').scrollIntoView()")
    report.locator("#list [role=option]").nth(1).click()
    expect(wrong).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_all_text_has_a_contrast_of_4_5_to_1(open_report, recipe, scheme):
    report = open_report(recipe, "#rollout=demo/rl:2&compare=demo/rl:3")
    report.emulate_media(color_scheme=scheme)
    assert report.locator("del").count() and report.locator("ins").count()
    assert report.evaluate(Path(__file__).with_name("low_contrast.js").read_text()) == []


def test_a_long_run_shows_its_warning_its_turns_and_every_step(open_report, long_run):
    report = open_report(long_run, "#section=rollouts")
    assert "the reward fell from 0.90 to 0.10" in report.get_by_role("alert").inner_text()
    assert report.locator("#detail h4").all_inner_texts()[-3:] == ["Turn 1", "Feedback on turn 1", "Turn 2"]
    assert "of 3000. All are in rollouts.jsonl" in report.inner_text("#note")
    report.keyboard.press("End")
    last = facts(report)
    report.reload()
    assert facts(report) == last and int(last["step"]) > 2900 and report.locator("#list [role=option]").count() <= 100
    assert is_within(report.locator(SELECTED), report.locator("#list"), "y", "height")
    for key in ("End", "ArrowLeft"):
        report.get_by_label("Gradient norm").press(key)
    assert report.get_by_label("Gradient norm").get_attribute("aria-valuetext") == "step 2999: 4"
    left_out = json.loads(report.text_content("#data"))["parts"][0]["left_out"][0]
    report.get_by_label("Problem id").fill(left_out)
    assert report.inner_text("#note").startswith("0 found, in a sample")
