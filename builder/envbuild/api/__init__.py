"""envbuild's operations for programs: what the commands do, returning typed results and raising `EnvbuildError`.

from envbuild import api

workspace = api.Workspace(".")
api.build(workspace, ["cpu-tf115"])
(report,) = api.smoke(workspace, ["cpu-tf115"]).results
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from envbuild.api.auditing import audit as audit
    from envbuild.api.building import build as build
    from envbuild.api.building import fetch as fetch
    from envbuild.api.caching import cache_export as cache_export
    from envbuild.api.caching import cache_import as cache_import
    from envbuild.api.caching import cache_prune as cache_prune
    from envbuild.api.caching import cache_size as cache_size
    from envbuild.api.ci import ci_matrix as ci_matrix
    from envbuild.api.ci import init_ci as init_ci
    from envbuild.api.cluster import kubernetes_jobs as kubernetes_jobs
    from envbuild.api.diagnosing import doctor as doctor
    from envbuild.api.explaining import explain as explain
    from envbuild.api.listing import list_recipes as list_recipes
    from envbuild.api.locking import lock as lock
    from envbuild.api.patching import patch as patch
    from envbuild.api.patching import replacement as replacement
    from envbuild.api.proving import import_report as import_report
    from envbuild.api.proving import smoke as smoke
    from envbuild.api.publishing import publish as publish
    from envbuild.api.rendering import render as render
    from envbuild.api.running import RunOptions as RunOptions
    from envbuild.api.running import run as run
    from envbuild.api.starting import init as init
    from envbuild.build.pipeline import BuildOptions as BuildOptions
    from envbuild.errors import EnvbuildError as EnvbuildError
    from envbuild.publish.candidate import Naming as Naming
    from envbuild.publish.release import PublishOptions as PublishOptions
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
    "audit": "api.auditing",
    "patch": "api.patching",
    "replacement": "api.patching",
    "run": "api.running",
    "RunOptions": "api.running",
    "explain": "api.explaining",
    "publish": "api.publishing",
    "ci_matrix": "api.ci",
    "init_ci": "api.ci",
    "kubernetes_jobs": "api.cluster",
    "PublishOptions": "publish.release",
    "Naming": "publish.candidate",
    "cache_size": "api.caching",
    "cache_prune": "api.caching",
    "cache_export": "api.caching",
    "cache_import": "api.caching",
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
