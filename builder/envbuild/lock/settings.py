"""What a recipe says about how to resolve, apart from the packages that it asks for."""

from msgspec import field

from envbuild.datafiles import Data
from envbuild.plan.model import Plan
from envbuild.recipe.model import Index


class ResolveSettings(Data):
    as_of: str = ""
    indexes: tuple[Index, ...] = ()
    no_index: bool = False  # pip's --no-index: only pages of links are read
    conda_virtual: dict[str, str] = field(default_factory=dict)
    framework: str = ""
    framework_version: str = ""
    # The rest is for advice after a failure, which names only what the user has set.
    places: dict[str, str] = field(default_factory=dict)  # where each distribution is asked for
    sets_framework_version: bool = False
    sets_python: bool = False
    is_for_cpu: bool = False  # the framework is built for no stack, and not for a twin's sake


def resolve_settings(plan: Plan) -> ResolveSettings:
    return ResolveSettings(
        as_of=plan.recipe.as_of,
        indexes=plan.indexes,
        no_index="--no-index" in plan.pip_flags,
        conda_virtual=plan.conda_virtual,
        framework=plan.expect.framework,
        framework_version=plan.expect.framework_version,
        places=plan.search.pin_positions,
        sets_framework_version=bool(plan.recipe.framework and plan.recipe.framework.version),
        sets_python=bool(plan.recipe.python),
        is_for_cpu=bool(plan.search.builds) and not plan.expect.stack_version and not plan.twin,
    )
