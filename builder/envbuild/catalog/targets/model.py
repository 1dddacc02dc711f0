"""The shape of a target's `data.yaml` and `registry.yaml`."""

import msgspec

from envbuild.catalog.contribution import Account
from envbuild.catalog.expectation import Service
from envbuild.catalog.targets.sizes import SizeLimits
from envbuild.datafiles import Data
from envbuild.messages import Message

ANY_USER = "54321:54321"  # one that no image knows


class Target(SizeLimits):
    workdir: str
    managed: bool = False  # the platform starts a job its own way, whatever the image says; `job.yaml` says how
    account: Account | None = None  # the platform allows no other
    # If set, jobs run under any uid, on a read-only root, in a home like this one that machines share.
    shared_home: str = ""
    kernel_folder: str = ""  # where its notebook server finds Jupyter kernels
    service: Service | None = None  # it starts the image's own command, in the image's own folder, and calls it
    arch_names: dict[str, str] = msgspec.field(default_factory=dict)  # as its console spells them
    needs_base_image: Message = Message("", {})  # why a bootstrapped base will not do
    arch: dict[str, str] = msgspec.field(default_factory=dict)  # of the platform's machines, by stack
    mounted_over: tuple[str, ...] = ()  # what an image holds here is hidden in a job
    needs_files: tuple[str, ...] = ()  # the platform's own, which an image must hold
    reserved_variables: str = ""  # the prefix of the platform's own
    docker_manifests_only: bool = False  # its registry refuses OCI manifests
    # What every image for it gets. The recipe's own `env:`, `entrypoint:` and `cmd:` come before these.
    apt: tuple[str, ...] = ()
    pip: tuple[str, ...] = ()
    env: dict[str, str] = msgspec.field(default_factory=dict)
    ports: tuple[int, ...] = ()
    command: tuple[str, ...] = ()

    @property
    def job_user(self) -> str:
        """Return the user that jobs run as, or nothing if that is the image's own."""
        return self.account.spec if self.account else ANY_USER if self.shared_home else ""


class NameRule(Data):
    pattern: str = ".*"
    expected: Message = Message("", {})


class RegistryRules(SizeLimits):
    hosts: str = ""  # a pattern; these rules hold there for an image of any target
    targets: tuple[str, ...] = ()  # the platforms that pull only from this registry
    ci_name: str = ""  # the CI workflow's variables for it start with this
    docker_manifests_only: bool = False
    namespace: NameRule = NameRule()
    name: NameRule = NameRule()
    advised_name: NameRule = NameRule()
    when_denied: Message = Message("", {})
