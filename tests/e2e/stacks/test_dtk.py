"""Hygon DTK, on a stand-in archive."""

import pytest

from standins import vendors
from standins.native import library
from support.project import has
from support.stacks import loads, reaches

ARCHIVE = "vendor/DTK-26.04-Ubuntu22.04-x86_64.tar.gz"


def test_dtk_loads_with_no_shell_and_prefers_the_hosts_driver(project):
    vendors.dtk_archive(project / ARCHIVE, top="dtk-26.04-DCC2602-0317")
    project.recipe("r", "stack: dcu")
    tag = project.image("build", "r")["tag"]
    assert loads(project, tag, "libgalaxyhip.so.5", "libMIOpen.so.1", "libextra.so.1", "librocm_smi64.so.2")
    has(reaches(project, "static")["driver-libraries"], "pass")
    library(project / "hyhal/lib/libhsa-runtime64.so.1", "int stand_in(void) { return 7; }")
    ask = "import ctypes; print(ctypes.CDLL('libhsa-runtime64.so.1').stand_in())"
    assert project.engine.run(tag, "python", "-c", ask, options=[f"--volume={project / 'hyhal'}:/opt/hyhal"]) == "7\n"


@pytest.mark.heavy
def test_an_archive_of_another_shape_stops_the_build_and_is_listed(project):
    vendors.dtk_archive(project / ARCHIVE, top="release/inner")
    project.recipe("r", "stack: dcu")
    said = project.run("build", "r", status=1).stderr
    assert "It holds:" in said
    assert "release/inner" in said


@pytest.mark.heavy
def test_dtk_torch(project, debian_as):
    debian_as("ubuntu:22.04")
    vendors.dtk_archive(project / ARCHIVE)
    fitting = "2.9.0+das.opt1.dtk2604.2608131652.g28498c"
    for version in ("2.5.1+das.opt1.dtk2604", "2.9.0+das.opt1.dtk2504", "2.9.0+das.opt1.dtk26041", fitting):
        vendors.torch_wheel(project / "vendor", version, "cp310")
    tag = project.image("build", "dtk-torch")["tag"]
    assert project.engine.run(tag, "python", "-c", "import torch; print(torch.__version__)") == f"{fitting}\n"
