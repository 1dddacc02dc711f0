"""What to change when packages cannot be resolved. It names only what the user has set."""

import re

from envbuild.messages import msg
from envbuild.plan.model import Plan
from envbuild.text import abbreviate


def resolver_advice(plan: Plan | None, said: str, is_pip: bool = True) -> str:
    if not plan:
        return msg("use a fuller mirror")
    recipe, words = plan.recipe, set(re.findall(r"[a-z0-9][\w-]*", said.lower().replace("_", "-")))
    ways, forcing = [], msg(", or force a version under `overrides:`") if is_pip else ""
    if pinned := [f"{name} ({place})" for name, place in plan.search.pin_positions.items() if name in words]:
        ways.append(msg("loosen the version of {0}", abbreviate(pinned)) + forcing)
    if not is_pip and plan.search.builds and not plan.expect.stack_version and not plan.twin:
        ways.append(msg("if the job has a card, set `stack:`: this image is for the CPU, which has fewer builds"))
    if recipe.framework and recipe.framework.version and plan.expect.framework in said:
        ways.append(msg("choose another version under `framework:`"))
    if recipe.python and re.search(r"ABI tag|requires Python|Python version|Python>|python_abi", said):
        ways.append(msg("choose another `python:`"))
    if "Failed to" in said and "build" in said:
        ways.append(msg("give that package what its build lacks, as `{name: NAME, build_requires: [...]}`"))
    if recipe.as_of and ("as_of" in said or "Failed to" in said):
        ways.append(msg("move `as_of:` to a day after {0}", recipe.as_of))
    elif not recipe.as_of and "Failed to" in said:
        ways.append(msg("for an old project, set `as_of:` to a day on which it worked"))
    if re.search(r"not found in the (package registry|provided)|no versions of|No candidates were found", said):
        ways.append(msg("check the package's name, and that your index or mirror has it"))
    return "\nor ".join(ways) or msg("remove one of the packages named above") + forcing
