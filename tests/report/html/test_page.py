"""What the report leads with, and the page in Chromium where that is installed."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from frames import PAPER, full_scores, joined, results_of, scores_of

from rtc_bench.report.html import page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# A frame, since a window cannot be as narrow as a phone.
PROBE = """<iframe style="width: %dpx; height: 800px; border: 0" src="report.html"></iframe><script>
const frame = document.querySelector("iframe");
frame.onload = () => {
  const page = frame.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
  const bottom = (selector) => page.querySelector(selector).getBoundingClientRect().bottom;
  const found = { figure: bottom(".picture"), claims: bottom(".claims") };
  const picture = page.querySelector(".picture"), box = picture.getBoundingClientRect();
  const [x, y] = JSON.parse(picture.dataset.dots)["it's <b>"].at(-1);
  const clientX = box.left + (box.width * x) / 1000, clientY = box.top + (box.height * y) / 1000;
  picture.dispatchEvent(new MouseEvent("click", { clientX, clientY }));
  found.name = page.querySelector(".name").textContent;
  found.rows = all("#datasets tbody tr:not([hidden])").map((row) => row.cells[0].textContent);
  found.ringed = all(".picture:has(.ring)").length;
  for (const details of all("details")) details.open = true;
  found.overflow = page.documentElement.scrollWidth - page.documentElement.clientWidth;
  document.body.innerHTML = "<pre></pre>";
  document.querySelector("pre").textContent = JSON.stringify(found);
};
</script>"""


def seen_at(width):
    Path("probe.html").write_text(PROBE % width)
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
    flags += ["--disable-component-update", "--disable-sync", "--allow-file-access-from-files"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    flags += [f"--user-data-dir={Path('profile').absolute()}", "--dump-dom"]
    command = [CHROMIUM, *flags, Path("probe.html").absolute().as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return json.loads(html.unescape(re.search("<pre>(.*)</pre>", dom)[1]))


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_first_screen_answers_and_a_dot_leads_to_its_dataset():
    scores = full_scores(PAPER, [*"abcdef", "it's <b>"], ["mlp", "realmlp", "xgboost"], 1)
    scores.loc[scores["dataset"].eq("it's <b>") & scores["criterion"].eq("error"), "logloss"] = 0.7
    Path("report.html").write_text(page.render(results_of(scores)), "utf-8")
    laptop, phone = seen_at(1280), seen_at(375)
    assert max(laptop["figure"], laptop["claims"], phone["figure"]) <= 720
    for found in (laptop, phone):
        assert (found["name"], found["rows"]) == ("it's <b>", ["it's <b>"] * 3)
        assert (found["ringed"], found["overflow"]) == (4, 0)


@pytest.mark.parametrize(("planned", "answer"), [("abc", "3 tables are"), ("abcd", "2 tables are")])
def test_the_answer_waits_until_an_experiment_has_reached_all_its_tables(
    only_the_verdict, planned, answer
):
    small, large = (
        results_of(full_scores(PAPER, done, ["mlp"], 1), data={name: name for name in names})
        for done, names in (("ab", "ab"), ("abc", planned))
    )
    assert f"its plain loss. {answer}" in page.render(joined(small=small, large=large))


def test_the_answer_says_on_how_many_tables_its_figure_rests(no_pictures):
    source = page.render(results_of(scores_of([0.9] * 8 + [1] * 12)))
    assert "by 10% for MLP (on the 8 of 20 that differ)" in source


def test_a_smaller_tuned_study_is_in_the_answer_when_it_disagrees(no_pictures):
    large = results_of(scores_of(np.linspace(0.89, 0.91, 12)))
    small = results_of(scores_of(np.linspace(1.09, 1.11, 8)).assign(setting="tuned"))
    source = page.render(joined(large=large, small=small))
    _, first, second = re.search('class="answer">(.*)</p>', source)[1].split(". ")
    assert re.match("For untuned models the claim holds: on 12 tables, .* lowers", first)
    assert re.match("For tuned models the claim fails: on 8 tables, .* raises", second)


def test_a_smaller_search_is_reported_but_does_not_lead(no_pictures):
    scores = [
        scores_of(ratio + np.arange(8) / 1000, setting=name)
        for name, ratio in (("tuned", 0.9), ("tuned-2", 1.1))
    ]
    source = page.render(results_of(pd.concat(scores, ignore_index=True)))
    assert "For tuned models the claim holds: on 8 tables, the method typically lowers" in source
    assert "tuned-2 hyperparameters, TS-Ref.+TS in place of Logloss+TS typically raises" in source
