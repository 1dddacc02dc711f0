"""Modules that take the framework's place while a setup.py is asked what it requires. This runs in a container."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Dict, Iterator


class StandIn(ModuleType):
    """It has every attribute, can be called and inherited from, and is false and empty, as if there were no card."""

    def __getattr__(self, name: str) -> "StandIn":
        if name.startswith("__"):
            raise AttributeError(name)
        return StandIn(name)

    def __call__(self, *arguments: object, **options: object) -> "StandIn":
        return self

    def __bool__(self) -> bool:
        return False

    def __iter__(self) -> Iterator[object]:
        return iter(())

    def __mro_entries__(self, bases: object) -> Any:
        return (object,)


class Finder:
    def __init__(self, versions: Dict[str, str]) -> None:
        self.versions = versions

    def find_spec(self: Any, name: str, path: object = None, target: object = None) -> Any:
        return ModuleSpec(name, self, is_package=True) if name.partition(".")[0] in self.versions else None

    def create_module(self, spec: ModuleSpec) -> StandIn:
        return StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        if self.versions.get(module.__name__):
            vars(module)["__version__"] = self.versions[module.__name__]


def install(versions: Dict[str, str]) -> None:
    """Put the stand-ins in place. `versions` has the modules' names, each with its version if that is known."""
    sys.meta_path.append(Finder(versions))
    setuptools: Any = importlib.import_module("setuptools")
    setup = setuptools.setup
    # What the stand-ins have made is of no use to setuptools, and says nothing of requirements.
    setuptools.setup = lambda **given: setup(**dict(given, ext_modules=[], cmdclass={}))
