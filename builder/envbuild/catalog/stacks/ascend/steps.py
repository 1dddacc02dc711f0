"""Installing CANN from its .run files."""

from envbuild.arch import MACHINES
from envbuild.catalog.contribution import FRAMEWORK, STACK, Contribution, FileInput, Package, ShellStep, Variable
from envbuild.catalog.stacks.model import StackSelection
from envbuild.catalog.versions import version_numbers
from envbuild.errors import InputError
from envbuild.messages import Message, msg
from envbuild.quoting import shell_words

BUCKET = "https://ascend-repo.obs.cn-east-2.myhuaweicloud.com"
ADAPTER_RELEASES = "https://gitcode.com/cann/tensorflow/releases/download"
ADAPTER_WHEELS = {"tensorflow-1": "npu_bridge-1.15.0", "tensorflow-2": "npu_device-2.6.5"}
DRIVER = "/usr/local/Ascend/driver"
OPENEULER_HEADERS = "/usr/include/c++/*/*-openEuler-linux"
Commands = tuple[str, ...]

# The operator compiler runs during training, so compilers and its Python modules stay in the image.
APT = ("cmake", "g++", "gcc", "libblas3", "make", "net-tools", "openssl", "pciutils", "unzip", "zlib1g")
PIP = ("absl-py", "attrs", "cffi", "decorator", "numpy", "pathlib2", "protobuf", "psutil", "pyyaml", "requests")
PIP_FOR_OPERATORS = ("cloudpickle", "scipy", "sympy", "tornado")
# CANN's op_compiler holds generated code that protobuf 4 rejects. Training does without it, so a recipe may need more.
PREFERRED = {"protobuf": "3.20.3"}
# The tfplugin installer reads the driver's version and owner, so Huawei's own Dockerfile makes these two files up.
PRETENDED_DRIVER = {
    f"{DRIVER}/version.info": ("Version=22.0.4", "package_version=6.0.0"),
    "/etc/ascend_install.info": (
        "UserName=HwHiAiUser",
        "UserGroup=HwHiAiUser",
        "Driver_Install_Type=full",
        "Driver_Install_Path_Param=/usr/local/Ascend",
    ),
}
OWNER = {"/etc/passwd": "HwHiAiUser:x:1000:1000::/home/HwHiAiUser:/bin/bash", "/etc/group": "HwHiAiUser:x:1000:"}
# From 8.5. set_env.sh names all but the last, which holds the AscendNPU IR compiler.
OPS_PROGRAMS = (
    "bin",
    "tools/ccec_compiler/bin",
    "tools/profiler/bin",
    "tools/ascend_system_advisor/asys",
    "tools/show_kernel_debug_data",
    "tools/msobjdump",
    "tools/bishengir/bin",
)
# What nnal/atb/set_env.sh sets to other than 0.
ATB_SETTINGS = {
    "ATB_OPSRUNNER_KERNEL_CACHE_LOCAL_COUNT": "1",
    "ATB_OPSRUNNER_KERNEL_CACHE_GLOABL_COUNT": "5",  # spelt so by Huawei
    "ATB_WORKSPACE_MEM_ALLOC_ALG_TYPE": "1",
    "ATB_MATMUL_SHUFFLE_K_ENABLE": "1",
}


def contribute(selection: StackSelection) -> Contribution:
    layout = _Layout(selection)
    if selection.from_base:
        return Contribution(env=layout.variables())
    steps, files = layout.installers()
    wheels = layout.adapter_wheels()
    names = [*PIP, *PIP_FOR_OPERATORS]
    if selection.flavour not in ADAPTER_WHEELS:  # it needs a later numpy than those TensorFlow releases allow
        names.append("ml-dtypes")
    packages = [Package(layer=STACK, name=name, requirement=name) for name in names]
    for wheel in wheels:
        packages.append(Package(layer=FRAMEWORK, name=wheel.name.split("-")[0].replace("_", "-"), file=wheel.name))
    return Contribution(
        apt=APT,
        preferred=PREFERRED,
        packages=tuple(packages),
        constraints=("numpy<2",) if int(selection.release.version.split(".")[0]) != 9 else (),
        files=(*files, *wheels),
        steps=steps,
        env=layout.variables(),
    )


def _install_command(file: FileInput, *flags: str) -> str:
    return shell_words("bash", file.mounted, "--install", "--quiet", "--install-for-all", *flags)


class _Layout:
    def __init__(self, selection: StackSelection) -> None:
        self.selection = selection
        self.version = selection.release.version
        self.settings = selection.release.settings
        self.kind = self.settings.get("layout", "ops")
        self.machine = MACHINES[selection.arch]
        self.root = "/home/HwHiAiUser/Ascend" if self.kind == "legacy" else "/usr/local/Ascend"
        self.platform = "arm64-linux" if selection.arch == "arm64" else "x86_64-linux"
        self.has_tfplugin = selection.flavour in ADAPTER_WHEELS and self.settings.get("adapter") == "tfplugin"

    def installers(self) -> tuple[tuple[ShellStep, ...], tuple[FileInput, ...]]:
        toolkit = self._file("Ascend-cann-toolkit")
        title = msg("Install the CANN {0} toolkit", self.version)
        files, steps = [toolkit], [self._step("cann-toolkit", title, toolkit, before=self._prerequisites())]
        if self.kind != "legacy":
            files.append(self._kernels())
            title = msg("Install the CANN {0} operators for {1}", self.version, self.selection.chip)
            steps.append(self._step("cann-kernels", title, files[-1]))
        if self.has_tfplugin:
            files.append(self._file("Ascend-fwk-tfplugin" if self.kind == "legacy" else "Ascend-cann-tfplugin"))
            pretend, undo = self._pretend_driver()
            flags = () if self.kind == "legacy" else ("--force",)
            title = msg("Install the TensorFlow adapter of CANN {0}", self.version)
            steps.append(self._step("cann-tfplugin", title, files[-1], *flags, before=pretend, after=undo))
        if "nnal" in self.selection.parts:
            files.append(self._nnal_file())
            steps.append(self._nnal(files[-1]))
        return tuple(steps), tuple(files)

    def _nnal_file(self) -> FileInput:
        if not (version := self.settings.get("nnal")):
            return self._file("Ascend-cann-nnal")
        name = f"Ascend-cann-nnal_{version}_linux-{self.machine}.run"
        return self.selection.vendor_file(name, f"{BUCKET}/CANN/CANN%20{version}/{name}")

    def _nnal(self, file: FileInput) -> ShellStep:
        if self.kind == "legacy" or version_numbers(self.version)[0] < 8:
            fix = msg("choose 8.0.0 or later, or remove `with: [nnal]`")
            raise InputError("not-available", msg("CANN {0} has no NNAL", self.version), fix)
        install = shell_words("bash", "-c", f". {self.root}/ascend-toolkit/set_env.sh && {_install_command(file)}")
        commands = install, "rm -rf /var/log/ascend_seclog /var/log/cann_atb_log /root/.cache"
        title = msg("Install NNAL for CANN {0}", self.version)
        return ShellStep(name="cann-nnal", title=title, commands=commands, files=(file.name,))

    def _cxx11_abi(self) -> bool:
        """Choose between NNAL's builds for libstdc++'s two ABIs. torch's wheels changed in 2.7; for arm64, in 2.6."""
        if self.selection.framework == "mindspore":  # its wheels have the old one
            return False
        first = [2, 6] if self.selection.arch == "arm64" else [2, 7]
        return self.selection.framework != "torch" or version_numbers(self.selection.framework_version) >= first

    def adapter_wheels(self) -> tuple[FileInput, ...]:
        if self.selection.flavour not in ADAPTER_WHEELS or self.has_tfplugin:
            return ()
        if not (tag := self.settings.get("adapter")):
            fix = msg("choose another release, or a base image that holds the adapter, with `from: base`")
            raise InputError("not-available", msg("no TensorFlow adapter is known for CANN {0}", self.version), fix)
        name = f"{ADAPTER_WHEELS[self.selection.flavour]}-py3-none-manylinux2014_{self.machine}.whl"
        if folder := self.settings.get("adapter_folder"):  # the copy whose hash is published
            return (self.selection.vendor_file(name, f"{BUCKET}/MindX/OpenSource/python/packages/{folder}/{name}"),)
        return (self.selection.vendor_file(name, f"{ADAPTER_RELEASES}/{tag}/{name}"),)

    def _pretend_driver(self) -> tuple[Commands, Commands]:
        """Return commands that fake a driver, and that undo it: the host brings the driver, the platform that uid."""
        before = [f"mkdir -p {DRIVER}"]
        before += [shell_words("printf", r"%s\n", *lines) + f" > {path}" for path, lines in PRETENDED_DRIVER.items()]
        after = [f"rm -r {DRIVER} /etc/ascend_install.info"]
        if self.kind != "legacy":
            before += ["cp -p /etc/passwd /etc/group /tmp/", *(f"echo {row} >> {path}" for path, row in OWNER.items())]
            after.append("mv /tmp/passwd /tmp/group /etc/")
        return tuple(before), tuple(after)

    def _prerequisites(self) -> Commands:
        # The installer would make the folders above its root for root alone.
        commands = [f"mkdir -p {self.root}"] if self.kind == "legacy" else []
        if self.selection.python.startswith("/opt/python/"):
            # CANN loads libpython by name; the rest of /opt/python/lib must not shadow the system's libraries.
            commands += ["ln -s /opt/python/lib/libpython3*.so* /usr/local/lib/", "ldconfig"]
        if self.selection.base.image:
            # Its compiler looks for libstdc++'s headers under Debian's name for the machine.
            link = 'ln -sfn "$folder" "${folder%-openEuler-linux}-linux-gnu"'
            commands.append(f'for folder in {OPENEULER_HEADERS}; do [ ! -d "$folder" ] || {link}; done')
        if self.selection.arch == "arm64":
            # The host's tools, such as npu-smi, are built for EulerOS and look for the loader here.
            loader = "ld-linux-aarch64.so.1"
            commands += ["mkdir -p /lib64", f"[ -e /lib64/{loader} ] || ln -s /lib/{loader} /lib64/"]
        return tuple(commands)

    def _kernels(self) -> FileInput:
        chip = self.selection.chip
        if self.kind == "ops":
            return self._file(f"Ascend-cann-{'A3' if chip == 'a3' else chip}-ops")
        stem = "Atlas-A3-cann-kernels" if chip == "a3" else f"Ascend-cann-kernels-{chip}"
        return self._file(stem, self.settings.get("kernels_suffix", ""))

    def _file(self, stem: str, suffix: str = "") -> FileInput:
        name = f"{stem}_{self.version}_{suffix or f'linux-{self.machine}'}.run"
        # An unknown release has its neighbour's settings, but not its folder.
        folder = (self.selection.release.source and self.settings.get("folder")) or f"CANN/CANN%20{self.version}"
        url = "" if self.settings.get("download") == "no" else f"{BUCKET}/{folder}/{name}"
        return self.selection.vendor_file(name, url)

    def _step(
        self, name: str, title: Message, file: FileInput, *flags: str, before: Commands = (), after: Commands = ()
    ) -> ShellStep:
        if self.kind == "legacy":
            flags += ("--install-username=root", "--install-usergroup=root")
        install = _install_command(file, f"--install-path={self.root}", *flags)
        cleanup = "rm -rf /var/log/ascend_seclog /root/.cache"
        return ShellStep(name=name, title=title, commands=(*before, install, *after, cleanup), files=(file.name,))

    def variables(self) -> tuple[Variable, ...]:
        """Return what set_env.sh sets on a machine with a driver."""
        drivers = [f"{DRIVER}/lib64/common", f"{DRIVER}/lib64/driver"]
        cmake = []
        if self.kind == "legacy":
            home = f"{self.root}/ascend-toolkit/{self.version}/{self.platform}"
            modules, operators = f"{home}/fwkacllib/python/site-packages", f"{home}/opp/op_impl/built-in/ai_core/tbe"
            plain = {"ASCEND_OPP_PATH": f"{home}/opp", "TBE_IMPL_PATH": operators}
            libraries = [f"{home}/fwkacllib/lib64", *drivers]
            python = [modules, f"{modules}/auto_tune.egg", f"{modules}/schedule_search.egg", operators]
            programs = [f"{home}/fwkacllib/ccec_compiler/bin", f"{home}/fwkacllib/bin"]
            adapter = f"{self.root}/tfplugin/{self.version}/{self.platform}/tfplugin/python/site-packages"
        else:
            home = f"{self.root}/cann" if self.kind == "ops" else f"{self.root}/ascend-toolkit/latest"
            operators = f"{home}/opp/built-in/op_impl/ai_core/tbe"
            plain = dict.fromkeys(("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_AICPU_PATH"), home)
            plain |= {"ASCEND_OPP_PATH": f"{home}/opp", "TOOLCHAIN_HOME": f"{home}/toolkit"}
            own = ["lib64", "lib64/plugin/opskernel", "lib64/plugin/nnengine"]
            own.append(f"opp/built-in/op_impl/ai_core/tbe/op_tiling/lib/linux/{self.machine}")
            if not self.version.startswith("9."):
                own += ["tools/aml/lib64", "tools/aml/lib64/plugin"]
            libraries = [*(f"{home}/{folder}" for folder in own), *drivers]
            python = [f"{home}/python/site-packages", operators]
            if self.kind == "ops":
                libraries.append(f"{DRIVER}/lib64")
                programs = [f"{home}/{folder}" for folder in OPS_PROGRAMS]
                cmake = [f"{home}/toolkit/tools/tikicpulib/lib/cmake", f"{home}/lib64/cmake"]
            else:
                programs = [f"{home}/bin", f"{home}/compiler/ccec_compiler/bin", f"{home}/tools/ccec_compiler/bin"]
            adapter = f"{self.root}/tfplugin/latest/tfplugin/python/site-packages"
        if self.has_tfplugin:
            python.append(adapter)
        if "nnal" in self.selection.parts:
            atb = f"{self.root}/nnal/atb/latest/atb/cxx_abi_{int(self._cxx11_abi())}"
            plain |= {"ATB_HOME_PATH": atb, "ASDOPS_HOME_PATH": atb, **ATB_SETTINGS}
            libraries.insert(0, f"{atb}/lib")
        paths = {"LD_LIBRARY_PATH": libraries, "PYTHONPATH": python, "PATH": programs, "CMAKE_PREFIX_PATH": cmake}
        return (
            *(Variable(name=name, value=value) for name, value in plain.items()),
            *(Variable(name=name, value=":".join(folders), prepend=True) for name, folders in paths.items() if folders),
        )
