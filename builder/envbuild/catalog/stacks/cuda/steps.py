"""CUDA's libraries come as wheels, or for old releases from conda-forge; the driver comes from the host."""

from envbuild.catalog.contribution import FRAMEWORK, PYTHON_PREFIX, STACK, Contribution, Package, ShellStep, Variable
from envbuild.catalog.stacks.cuda.nvcc import nvcc
from envbuild.catalog.stacks.model import StackSelection
from envbuild.errors import InputError
from envbuild.messages import msg
from envbuild.quoting import shell_words

ENV = (
    Variable(name="NVIDIA_VISIBLE_DEVICES", value="all"),
    Variable(name="NVIDIA_DRIVER_CAPABILITIES", value="compute,utility"),
    # Kubernetes device plug-ins and ModelArts mount the driver here, and run no ldconfig.
    Variable(name="LD_LIBRARY_PATH", value="/usr/local/nvidia/lib64:/usr/local/nvidia/lib", prepend=True),
)
SITE_PACKAGES = "import sysconfig; print(sysconfig.get_path('purelib'))"


def contribute(selection: StackSelection) -> Contribution:
    libraries = _libraries(selection)
    return libraries + nvcc(selection, _site(selection)) if "nvcc" in selection.parts else libraries


def _site(selection: StackSelection) -> str:
    return f'"$({shell_words(selection.python, "-c", SITE_PACKAGES)})"'


def _libraries(selection: StackSelection) -> Contribution:
    if selection.flavour == "tensorflow" and not selection.from_base:
        # Its search path leaves out some of its own wheels, cuSOLVER's among them, and then it ignores the card.
        return Contribution(steps=(_register_wheels(selection, FRAMEWORK),), env=ENV)
    if selection.flavour == "tensorflow-toolkit" and not selection.from_base:
        return _from_conda(selection)
    if not selection.install:
        return Contribution(env=ENV)
    if "wheels" not in selection.release.settings:
        return _from_conda(selection)
    wheels = selection.release.settings["wheels"].format(version=selection.release.version).split()
    packages = (Package(layer=STACK, name=wheel.partition("=")[0], requirement=wheel) for wheel in wheels)
    return Contribution(packages=tuple(packages), steps=(_register_wheels(selection, STACK),), env=ENV)


def _from_conda(selection: StackSelection) -> Contribution:
    version, cudnn = selection.release.version, selection.release.settings.get("cudnn")
    if not cudnn or not selection.python.startswith(PYTHON_PREFIX):
        if not selection.flavour:  # no check would miss them
            what = msg("no index has the libraries of CUDA {0} for this Python", version)
            fix = msg("set `base: {image: REF}` to an image that holds them, with `from: base` on the stack")
            raise InputError("needs-base-image", what, fix)
        lack = msg(
            "no index has the libraries of CUDA {0}; set `base: {image: REF}` to an image that holds them", version
        )
        return Contribution(env=ENV, warnings=() if selection.base.image else (lack,))
    # The rest of that folder must not shadow the system's libraries.
    link = f"ln -s {PYTHON_PREFIX}/lib/libcu[bdfs]*.so* {PYTHON_PREFIX}/lib/libcurand.so* /usr/local/lib/"
    step = _register(selection, link, STACK)
    return Contribution(conda=(f"cudatoolkit {version}.*", f"cudnn {cudnn}.*"), steps=(step,), env=ENV)


def _register_wheels(selection: StackSelection, after: str) -> ShellStep:
    folders = f'for folder in {_site(selection)}/nvidia/*/lib; do echo "$folder"; done'
    return _register(selection, f"{folders} > /etc/ld.so.conf.d/cuda.conf", after)


def _register(selection: StackSelection, command: str, after: str) -> ShellStep:
    title = msg("Make the CUDA {0} libraries known to the loader", selection.release.version)
    commands = command, "ldconfig", "rm -f /var/cache/ldconfig/aux-cache"
    return ShellStep(name="cuda", title=title, commands=commands, after=after)
