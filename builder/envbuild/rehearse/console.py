"""What to enter in a platform's console to start a job from an image."""

from envbuild.plan import Expectation
from envbuild.rehearse.contract import load_contract
from envbuild.targets import load_target


def console_lines(expect: Expectation, tag: str) -> list[str]:
    """Empty for a target with no console, and for a CPU twin, which is never published under the real name."""
    fields = load_contract(expect.target).console
    if not fields or expect.twin:
        return []
    width = max(map(len, fields))
    facts = {"image": tag.rpartition("/")[2], "arch": expect.arch}
    return [
        f"After `envbuild publish`, enter this in the console of {load_target(expect.target).title}:",
        *(f"  {name:{width}}  {text.format(**facts)}" for name, text in fields.items()),
    ]
