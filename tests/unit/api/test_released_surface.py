"""`released/surface.txt` lists what the last release's user docs show. It is brought up to date at each release."""

from support.project import REPOSITORY
from support.surface import surface


def test_every_documented_command_option_name_and_key_is_still_there():
    released = (REPOSITORY / "tests/released/surface.txt").read_text().splitlines()
    assert len(released) > 200
    assert set(released) - surface() == set()
