"""CUDA's compiler, laid out below /usr/local/cuda as builds expect it. It takes the libraries that the image has."""

from envbuild.arch import MACHINES
from envbuild.catalog.contribution import FRAMEWORK, PYTHON_PREFIX, STACK, Contribution, Package, ShellStep, Variable
from envbuild.catalog.stacks.model import StackSelection
from envbuild.catalog.versions import version_numbers
from envbuild.errors import InputError
from envbuild.messages import msg

HOME = "/usr/local/cuda"
ENV = (Variable(name="CUDA_HOME", value=HOME), Variable(name="PATH", value=f"{HOME}/bin", prepend=True))
WHEELS = ("nvidia-cuda-nvcc", "nvidia-cuda-cccl", "nvidia-cuda-crt", "nvidia-nvvm")
# For CUDA 12, PyPI's wheel of that name holds only ptxas.
CONDA = ("cuda-nvcc-impl", "cuda-cudart-dev")
# Wheels have only libNAME.so.N, and the linker looks for libNAME.so.
LINK_NAME = f'name=${{library##*/}}; ln -sf "$library" "{HOME}/lib64/${{name%%.so*}}.so"'


def nvcc(selection: StackSelection, site: str) -> Contribution:
    """Add the compiler. `site` is a shell expression for Python's site-packages."""
    version, major = selection.release.version, version_numbers(selection.release.version)[0]
    if selection.from_base:
        return Contribution(env=ENV, build_env=_architectures(selection))
    if major < 12 or (major == 12 and not selection.python.startswith(PYTHON_PREFIX)):
        what = msg("no index has the compiler of CUDA {0}", version)
        if major == 12:
            what = msg("no index has the compiler of CUDA {0} for the base image's Python", version)
        fix = msg("set `base: {image: REF}` to one of NVIDIA's `devel` images, and `from: base` on the stack")
        raise InputError("needs-base-image", what, fix)
    requirements = {"ninja": "ninja"}
    if major == 12:
        target = "sbsa" if selection.arch == "arm64" else MACHINES[selection.arch]
        conda = tuple(f"{name} {version}.*" for name in CONDA)
        compiler, libraries = f"{PYTHON_PREFIX}/targets/{target}-linux", f"{site}/nvidia/*"
        # nvcc finds its parts from the folder that it is called in.
        places = f"ln -s {PYTHON_PREFIX}/bin {compiler}/nvvm {HOME}/"
        headers = f"for folder in {compiler} {libraries}; do cp -rsn $folder/include {HOME}/ 2> /dev/null || true; done"
        commands = [places, headers]
    else:
        requirements |= {name: f"{name}=={version}.*" for name in WHEELS}
        conda, compiler = (), f"{site}/nvidia/cu{major}"
        libraries = compiler
        commands = [f"ln -s {compiler}/bin {compiler}/nvvm {compiler}/include {HOME}/"]
    commands = [
        f"mkdir -p {HOME}/lib64",
        *commands,
        f"for library in {libraries}/lib/lib*.so.*; do {LINK_NAME}; done",
        f"ln -sf {compiler}/lib/lib*.a {HOME}/lib64/",
    ]
    title = msg("Link the CUDA {0} compiler and libraries into {1}", version, HOME)
    return Contribution(
        apt=("g++", "gcc", "libc6-dev"),
        conda=conda,
        packages=tuple(Package(layer=STACK, name=name, requirement=text) for name, text in requirements.items()),
        steps=(ShellStep(name="nvcc", title=title, commands=tuple(commands), after=FRAMEWORK),),
        env=ENV if major > 12 else ENV[:1],  # conda's is on PATH already
        build_env=_architectures(selection),
    )


def _architectures(selection: StackSelection) -> dict[str, str]:
    """Tell torch's build of an extension what to compile for, since it has no card to ask."""
    stack = selection.stack
    chips = [selection.chip] if selection.chip else selection.release.chips
    targets = [stack.chip(chip).compile_target or stack.default_compile_target for chip in chips]
    numbers = (target.removeprefix("sm_") for target in targets or [stack.default_compile_target])
    return {"TORCH_CUDA_ARCH_LIST": ";".join(f"{sm[:-1]}.{sm[-1]}" for sm in numbers), "FORCE_CUDA": "1"}
