"""What a registry or a platform will refuse, found before the upload. A target's `registry.yaml` holds the rules."""

import re
from collections.abc import Iterator

from envbuild.catalog.targets import load_target, registries, target_names
from envbuild.catalog.targets.model import RegistryRules
from envbuild.engines.model import Image
from envbuild.engines.protocol import Engine
from envbuild.errors import Failed, InputError
from envbuild.messages import joined, msg
from envbuild.progress import warn
from envbuild.publish.names import Destination


def rules_for(destination: Destination, target: str) -> Iterator[RegistryRules]:
    if target in target_names():
        own = load_target(target)
        yield RegistryRules(
            title=own.title,
            docker_manifests_only=own.docker_manifests_only,
            max_layer_bytes=own.max_layer_bytes,
            max_image_bytes=own.max_image_bytes,
        )
    for rules in registries():
        if target in rules.targets or re.fullmatch(rules.hosts, destination.host):
            yield rules


def check_names(rules: RegistryRules, destination: Destination, name: str) -> None:
    """Refuse a name that breaks the rules. In another registry only warn: it matters once the image is copied on."""
    binding = bool(re.fullmatch(rules.hosts, destination.host))
    for rule, text, refuses in (
        (rules.namespace, destination.namespace.partition("/")[0], binding),
        (rules.name, name, binding),
        (rules.advised_name, name, False),
    ):
        if not re.fullmatch(rule.pattern, text):
            what = msg("{0} asks for {1}, which `{2}` is not", rules.title, rule.expected, text)
            if refuses:
                raise InputError("bad-name", what, msg("change --to or --name"), subject=text)
            warn(what)


def check_sizes(rules: RegistryRules, engine: Engine, image: Image) -> None:
    for breach in rules.breaches(engine.unpacked_size(image), lambda: engine.layer_sizes(image)):
        if breach.refused:
            raise Failed("image-too-large", breach.cause, breach.fix, subject=breach.subject)
        warn(joined([breach.cause, breach.fix], "; "))
