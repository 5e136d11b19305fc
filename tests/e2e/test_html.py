"""--format html, as text and in a real browser."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import numbers, real_topologies
from jobs import HOSTILE, Job, hostile_job, job_with_odd_nodes, one_cpu_each, preview

HTML = ("--format", "html")
CROWDED = ("--cpus", "list:0-1:1-2:4-5", "--threads", 2)
SHOWN_AS = HOSTILE.replace("\x1b", r"\x1b").replace("\n", r"\x0a")


class Browser:
    def __init__(self, webdriver, driver):
        self.actions = lambda: webdriver.ActionChains(driver, duration=0)
        self.driver = driver

    def open(self, html, script=True, scheme="light", media="screen"):
        self.path = Path("report.html").resolve()
        self.path.write_text(html)
        self.driver.get("about:blank")
        self.point_at(self.one("html"))
        self.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not script})
        self.driver.execute_cdp_cmd(
            "Emulation.setEmulatedMedia",
            {"media": media, "features": [{"name": "prefers-color-scheme", "value": scheme}]},
        )
        self.requests()
        self.complaints()
        self.driver.get(self.path.as_uri())

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def one(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        return [element.text for element in self.all(selector)]

    def point_at(self, element):
        self.actions().move_to_element(element).perform()

    def lit(self, layout=1):
        return {int(cpu.get_attribute("data-cpu")) for cpu in self.all(f"#layout-{layout} .lit")}

    def requests(self):
        events = (
            json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")
        )
        return [
            event["params"]["request"]["url"]
            for event in events
            if event["method"] == "Network.requestWillBeSent"
        ]

    def complaints(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver", reason="needs selenium")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium or not shutil.which("chromedriver"):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in (
        "headless",
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-sync",
        "disable-background-networking",
        "disable-component-update",
        "disable-dev-shm-usage",
        "window-size=1280,1400",
    ):
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(options=options, service=service) as driver:
        yield Browser(webdriver, driver)


def test_the_extension_chooses_the_format():
    preview(*CROWDED, "--output", "out.html")
    assert Path("out.html").read_text() == preview(*CROWDED, *HTML)


def test_quiet_leaves_the_verdict_and_the_findings():
    assert re.findall(r"<h2>(\w+)", preview(*CROWDED, *HTML, "--quiet")) == ["Findings"]


@pytest.mark.parametrize("path", real_topologies())
def test_real_machines_have_every_cpu_once(path):
    job = Job("--cpus", "none", "--ranks-per-node", 2, topology=path)
    cpus = re.findall(r'data-cpu="(\d+)"', job.render(*HTML))
    assert sorted(map(int, cpus)) == sorted(numbers(job.topology["cpus"]))


def test_10000_equal_nodes_are_one_small_figure():
    html = preview("--cpus", one_cpu_each(16), "--nodes", 10000, *HTML)
    assert html.count("<figure") == 1 and len(html) < 30_000
    assert "10000 nodes alike, each with 16 ranks; the rank numbers are those of node00001" in html


def test_what_is_cut_is_counted():
    job = job_with_odd_nodes(300, 240)
    html = job.render(*HTML)
    assert html.count("<figure") == 128
    assert "113 more nodes in 113 other layouts, flagged: node[188-300]" in html
    everything = job.render(*HTML, "--all")
    assert everything.count("<figure") == 241 and 'class="cut"' not in everything
    assert everything.count("<tr") == 1 + 2 * 300 * 16


def test_findings_that_are_cut_are_counted():
    job = Job("--cpus", "list:0:1", "--nodes", 210, topology="core:210 pu:1")
    for rank in range(420):
        job.bind(rank, str(rank // 2))
    html = job.render(*HTML, "--ignore", "idle-cores")
    assert html.count("<article") == 200 and "197 more oversubscribed findings" in html
    assert "oversubscribed: 10 not shown, on node[201-210]" in html


def test_it_reads_without_javascript(browser):
    browser.open(preview(*CROWDED, *HTML), script=False)
    assert browser.texts("h1, h2") == [
        "FAIL 3 ranks on 1 node, 1 error, 1 note",
        "Findings",
        "Nodes",
        "Ranks",
    ]
    assert browser.texts(".finding.error span") == [
        "ranks 0-1 on node01 run 4 threads on 3 CPUs (0-2)"
    ]
    assert [browser.one(f'[data-cpu="{cpu}"]').text for cpu in range(6)] == [
        "0!",
        "A!",
        "1!",
        ".",
        "2",
        "2",
    ]
    assert browser.texts(".letters li") == ["A = ranks 0-1"]
    assert browser.texts("tbody tr")[1].split() == "! node01 1 1-2 1-2 0 0 worker x2".split()
    assert "Point at" not in browser.one("body").text


def test_it_fetches_nothing_and_its_policy_admits_its_own_parts(browser):
    browser.open(preview(*CROWDED, *HTML))
    assert "Point at" in browser.one("body").text
    assert browser.one(".zones").value_of_css_property("display") == "flex"
    assert browser.requests() == [browser.path.as_uri()]
    assert browser.complaints() == []


def test_the_policy_refuses_any_other_script(browser):
    stray = "<script>document.title = 'ran'</script></body>"
    browser.open(preview(*CROWDED, *HTML).replace("</body>", stray))
    assert browser.driver.title.startswith("FAIL")
    assert "Content Security Policy" in browser.complaints()[0]


@pytest.mark.parametrize(
    "selector, cpus",
    [
        (".finding.error", {0, 1, 2}),
        ("tbody tr:nth-child(3)", {4, 5}),
        ('.ranks [data-rank="1"]', {1, 2}),
        ('[data-cpu="0"]', {0, 1}),
        (".gpus .taken", {4, 5}),
    ],
)
def test_pointing_lights_up_cpus(browser, selector, cpus):
    job = Job(*CROWDED)
    job.add_gpus("0-3,8-11", "4-7,12-15")
    job.ranks[2]["setup"]["gpus"] = "1"
    browser.open(job.render(*HTML))
    browser.point_at(browser.one(selector))
    assert browser.lit() == cpus
    assert browser.one('[data-cpu="15"]').value_of_css_property("opacity") == "0.3"
    browser.point_at(browser.one("h1"))
    assert browser.lit() == set() and not browser.all(".dimmed")


def test_focus_lights_up_cpus_until_it_moves(browser):
    browser.open(preview(*CROWDED, *HTML))
    browser.actions().send_keys("\t").perform()
    assert browser.lit() == {0, 1, 2}
    browser.one("tbody tr:nth-child(3)").click()
    browser.point_at(browser.one("h1"))
    assert browser.lit() == {4, 5}
    browser.one("h1").click()
    assert browser.lit() == set()


def test_a_finding_lights_up_only_its_own_layouts(browser):
    job = Job("--cpus", "list:0-3:4-7", "--nodes", 40)
    job.bind(60, "5")
    job.bind(61, "5")
    browser.open(job.render(*HTML))
    browser.point_at(browser.one(".finding.error"))
    assert (browser.lit(1), browser.lit(2)) == (set(), {5})
    assert browser.one(".finding.error a").get_attribute("hash") == "#layout-2"
    assert browser.texts("figure bdi") == ["node[01-30,32-40]", "node31"]


def test_hostile_names_stay_text(browser):
    browser.open(hostile_job().render(*HTML, "--all"))
    assert not browser.all("img") and len(browser.all("script")) == 1
    for selector in (
        "header p",
        ".finding.error",
        ".finding.warning",
        ".remark",
        "figure h3",
        ".gpus li",
        "tbody td:nth-child(2)",
        "tbody td:last-child",
    ):
        assert SHOWN_AS in browser.one(selector).text, selector
    assert browser.requests() == [browser.path.as_uri()]
    assert browser.complaints() == []


def luminance(color):
    channels = [int(number) / 255 for number in re.findall(r"\d+", color)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear))


@pytest.mark.parametrize(
    "scheme, media, dark",
    [("light", "screen", False), ("dark", "screen", True), ("dark", "print", False)],
)
def test_text_has_enough_contrast(browser, scheme, media, dark):
    html = preview(
        "--cpus", "list:0:1:2:3:4:5:5:6,14:7-8:7-8", "--threads", "1:1:1:1:1:1:1:2:1:1", *HTML
    )
    browser.open(html, scheme=scheme, media=media)
    assert (luminance(browser.one("body").value_of_css_property("color")) > 0.5) == dark
    for element in browser.all("[data-cpu], .badge, h1 strong"):
        low, high = sorted(
            luminance(element.value_of_css_property(name)) for name in ("color", "background-color")
        )
        assert (high + 0.05) / (low + 0.05) >= 4.5, element.get_attribute("outerHTML")
