"""The shape of a target's `job.yaml`: what the platform gives a job. `{name}` in its text is a field."""

from collections.abc import Callable
from importlib import import_module

import msgspec

from envbuild.catalog.targets import target_folder, target_names
from envbuild.datafiles import Data, load_table


class RankTable(Data):
    file: str
    template: str  # below the targets' folder
    variables: dict[str, str]
    not_for: tuple[str, ...] = ()  # stacks whose jobs get none


class LaunchNames(Data, omit_defaults=False):
    """The variables from which envbuild-launch learns where it stands. In each list, the first that is set counts."""

    node_count: tuple[str, ...] = ()
    cards_per_node: tuple[str, ...] = ()
    node_name: tuple[str, ...] = ()  # as a rank table has it
    node_address: tuple[str, ...] = ()  # the same
    node_index: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()  # starts with the first node's
    job_id: tuple[str, ...] = ()
    homes: tuple[str, ...] = ()  # for the ranks' working folders: each a folder, or $VARIABLE
    rank_tables: tuple[str, ...] = ()  # VARIABLE=FILE: where the first is set, the table is there if nothing names one


class JobLayout(Data):
    code: str
    data: str
    output: str
    mounts: dict[str, tuple[str, ...]]  # fresh folders that hide the image's, and what is made inside each
    variables: dict[str, str]
    node_name: str
    host_name: str
    variables_for_each_node: dict[str, str] = msgspec.field(default_factory=dict)
    code_as_typed: str = ""  # how a boot command names the code folder
    max_code_files: int = 0
    max_code_bytes: int = 0
    data_argument: str = ""
    output_argument: str = ""
    rank_table: RankTable | None = None
    launch: LaunchNames = LaunchNames()
    bucket_schemes: tuple[str, ...] = ()  # of addresses that a job reaches there, and a simulated one cannot
    batch_script: str = ""  # a template below the targets' folder, of a job that runs envbuild-smoke
    console: dict[str, str] = msgspec.field(default_factory=dict)  # what to enter, by the name of the field

    def arguments(self, data: bool, output: bool) -> tuple[str, ...]:
        """Return what the platform appends to the boot command."""
        given = [(self.data_argument, self.data, data), (self.output_argument, self.output, output)]
        return tuple(f"{name}={folder}/" for name, folder, wanted in given if name and wanted)


def load_job_layout(target: str) -> JobLayout:
    path = target_folder(target) / "job.yaml"
    return load_table(path if path.exists() else target_folder("generic") / "job.yaml", JobLayout)


def launch_names() -> dict[str, list[str]]:
    """Merge every target's names, the generic ones last: an image may run on a platform that it was not made for."""
    layouts = map(load_job_layout, sorted(target_names(), key=lambda name: name == "generic"))
    tables = [msgspec.structs.asdict(layout.launch) for layout in layouts]
    return {key: list(dict.fromkeys(name for table in tables for name in table[key])) for key in tables[0]}


def boot_stand_in(target: str, words: list[str], code_folder: str, read: Callable[[str], str]) -> list[str]:
    """Ask the target's `boot.py`, if any, what to run in place of a boot command that needs the real platform."""
    if not (target_folder(target) / "boot.py").exists():
        return []
    return list(import_module(f"{__package__}.{target}.boot").stand_in(words, code_folder, read))
