"""What to enter in a platform's console."""

from envbuild.catalog.expectation import Service
from envbuild.simulate.console import console_lines


def test_only_an_address_that_the_platform_pulls_from_is_given_whole():
    def image(reference):
        return next(line.split()[-1] for line in console_lines("modelarts", "arm64", reference) if "ocr:1" in line)

    assert image("swr.region.invalid/team/ocr:1") == "swr.region.invalid/team/ocr:1"
    assert image("other.invalid/team/ocr:1") == image("ocr:1") == "swr.REGION.myhuaweicloud.com/ORG/ocr:1"


def test_console_lines():
    def lines(target):
        return "\n".join(console_lines(target, "arm64", "ocr:1a-arm64"))

    assert "/ORG/ocr:1a-arm64" in lines(target="modelarts")
    assert "envbuild-launch python ${MA_JOB_DIR}/code/train.py" in lines(target="modelarts")
    assert "RANK_TABLE_FILE=/user/config" in lines(target="modelarts-v1")
    assert "obs://" not in lines(target="modelarts-v1")
    assert lines(target="generic") == ""


def test_a_console_field_is_a_message_that_keeps_its_arguments():
    (flavor,) = (line.arguments["1"] for line in console_lines("modelarts", "arm64", "ocr:1") if "Flavor" in line)
    assert (flavor.template, flavor.arguments["arch"]) == ("one with {arch} machines", "arm64")


def test_a_servers_own_port_and_path_are_given():
    usual = "\n".join(console_lines("modelarts-inference", "arm64", "ocr:1"))
    own = "\n".join(console_lines("modelarts-inference", "arm64", "ocr:1", Service(port=9000, health_path="/ping")))
    assert "port 8080" in usual and "HTTP request, /health" in usual
    assert "port 9000" in own and "HTTP request, /ping" in own
