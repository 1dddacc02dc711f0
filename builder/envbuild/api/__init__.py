"""envbuild's operations for programs: what the commands do, returning typed results and raising `EnvbuildError`.

from envbuild import api

workspace = api.Workspace(".")
api.build(workspace, ["cpu-tf115"])
(report,) = api.smoke(workspace, ["cpu-tf115"]).results
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from envbuild.api.building import build as build
    from envbuild.api.building import fetch as fetch
    from envbuild.api.diagnosing import doctor as doctor
    from envbuild.api.listing import list_recipes as list_recipes
    from envbuild.api.locking import lock as lock
    from envbuild.api.proving import import_report as import_report
    from envbuild.api.proving import smoke as smoke
    from envbuild.api.rendering import render as render
    from envbuild.api.starting import init as init
    from envbuild.build.pipeline import BuildOptions as BuildOptions
    from envbuild.errors import EnvbuildError as EnvbuildError
    from envbuild.verify.subject import SmokeOptions as SmokeOptions
    from envbuild.workspace import Workspace as Workspace

# Loaded on first use: rendering must not wait for the download and engine libraries.
_HOMES = {
    "build": "api.building",
    "fetch": "api.building",
    "doctor": "api.diagnosing",
    "list_recipes": "api.listing",
    "lock": "api.locking",
    "import_report": "api.proving",
    "smoke": "api.proving",
    "render": "api.rendering",
    "init": "api.starting",
    "BuildOptions": "build.pipeline",
    "EnvbuildError": "errors",
    "SmokeOptions": "verify.subject",
    "Workspace": "workspace",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"envbuild.{_HOMES[name]}"), name)
