"""The report as a page."""

from html.parser import HTMLParser

from envbuild.checks.page import as_page
from envbuild.checks.report import Check, Report, Timing
from envbuild.image.space import Share

HOSTILE = '</td><script>alert("x")</script><img src=x onerror=y>'


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def page(*checks, folder="/opt", **changes):
    fields = {"recipe": "r", "tag": "r:1", "id": "sha256:1", "arch": "amd64", "level": "cpu", "passed": True}
    report = Report(**fields | changes, required=("cpu",), checks=checks)
    return Page(as_page(report, 3_000_000, [Share(name=folder, size=2_000_000)]))


def test_text_from_the_image_stays_text_and_nothing_is_loaded():
    shown = page(Check(id="script", status="fail", detail=HOSTILE, fix=HOSTILE), folder=HOSTILE, tag=HOSTILE)
    assert shown.text.count(HOSTILE) == 5
    assert not {"script", "img", "link"} & {tag for tag, _ in shown.tags}
    assert not [attributes for _, attributes in shown.tags if attributes.keys() & {"src", "href"}]


def test_it_says_what_was_not_proven_and_puts_failures_first():
    checks = [("arch", "pass"), ("train-device", "skip"), ("imports", "fail")]
    text = page(*(Check(id=name, status=status, detail="") for name, status in checks), passed=False).text
    text = text.replace("FAILED: imports", "FAILED")
    words = ("FAILED", "What was not proven", "train-device", "What was checked", "imports", "arch", "3.0 MB", "2.0 MB")
    assert sorted(words, key=text.index) == list(words)


def test_loss_and_step_times_are_plotted_without_a_loss_that_is_not_finite():
    timing = Timing(startup_seconds=1, step_seconds=(0.01, 0.02), losses=(4, None, 1))
    lines = [attributes["points"] for tag, attributes in page(timings={"cpu": timing}).tags if tag == "polyline"]
    assert lines == ["0.0,0.0 360.0,105.0", "0.0,70.0 360.0,0.0"]
