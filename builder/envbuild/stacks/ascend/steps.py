"""Installing CANN from its .run files."""

from envbuild.arch import MACHINES
from envbuild.errors import InputError
from envbuild.plan import FRAMEWORK, INPUTS, STACK, Contribution, FileInput, Package, Step, Variable
from envbuild.quoting import shell_words
from envbuild.stacks.model import Choice

DOWNLOADS = "https://ascend-repo.obs.cn-east-2.myhuaweicloud.com/CANN"
ADAPTER_RELEASES = "https://gitcode.com/cann/tensorflow/releases/download"
ADAPTER_WHEELS = {"tensorflow-1": "npu_bridge-1.15.0", "tensorflow-2": "npu_device-2.6.5"}
DRIVER = "/usr/local/Ascend/driver"

# The operator compiler runs during training, so compilers and its Python modules stay in the image.
APT = ("cmake", "g++", "gcc", "libblas3", "make", "net-tools", "openssl", "pciutils", "unzip", "zlib1g")
PIP = ("absl-py", "attrs", "cffi", "decorator", "numpy", "pathlib2", "protobuf", "psutil", "pyyaml", "requests")
PIP_FOR_OPERATORS = ("scipy", "sympy")


def contribute(choice: Choice) -> Contribution:
    layout = _Layout(choice)
    if choice.from_base:
        return Contribution(env=layout.variables())
    steps, files = layout.installers()
    wheels = layout.adapter_wheels()
    packages = [Package(layer=STACK, name=name, requirement=name) for name in (*PIP, *PIP_FOR_OPERATORS)]
    packages += [
        Package(layer=FRAMEWORK, name=wheel.name.split("-")[0].replace("_", "-"), file=wheel.name) for wheel in wheels
    ]
    return Contribution(
        apt=APT if choice.base.glibc else (),  # a base of unknown make may have no apt
        packages=tuple(packages),
        constraints=("numpy<2",) if int(choice.release.version.split(".")[0]) != 9 else (),
        files=(*files, *wheels),
        steps=steps,
        env=layout.variables(),
    )


class _Layout:
    def __init__(self, choice: Choice) -> None:
        self.choice = choice
        self.version = choice.release.version
        self.settings = choice.release.settings
        self.kind = self.settings.get("layout", "ops")
        self.machine = MACHINES[choice.arch]
        self.root = "/home/HwHiAiUser/Ascend" if self.kind == "legacy" else "/usr/local/Ascend"
        self.platform = "arm64-linux" if choice.arch == "arm64" else "x86_64-linux"
        self.has_tfplugin = choice.flavour in ADAPTER_WHEELS and self.settings.get("adapter") == "tfplugin"

    def installers(self) -> tuple[tuple[Step, ...], tuple[FileInput, ...]]:
        toolkit = self._file("Ascend-cann-toolkit")
        steps = [self._step("cann-toolkit", f"CANN {self.version}: toolkit", toolkit, before=self._prerequisites())]
        files = [toolkit]
        if self.kind != "legacy":
            files.append(self._kernels())
            steps.append(
                self._step("cann-kernels", f"CANN {self.version}: operators for {self.choice.chip}", files[-1])
            )
        if self.has_tfplugin:
            files.append(self._file("Ascend-fwk-tfplugin" if self.kind == "legacy" else "Ascend-cann-tfplugin"))
            # This installer looks for a driver, which only the host may hold.
            pretend = f"mkdir -p {DRIVER}", f"touch {DRIVER}/version.info /etc/ascend_install.info"
            undo = (f"rm -r {DRIVER} /etc/ascend_install.info",)
            flags = () if self.kind == "legacy" else ("--force",)
            title = f"CANN {self.version}: TensorFlow adapter"
            steps.append(self._step("cann-tfplugin", title, files[-1], before=pretend, after=undo, flags=flags))
        return tuple(steps), tuple(files)

    def adapter_wheels(self) -> tuple[FileInput, ...]:
        if self.choice.flavour not in ADAPTER_WHEELS or self.has_tfplugin:
            return ()
        if not (tag := self.settings.get("adapter")):
            raise InputError(
                f"no TensorFlow adapter is known for CANN {self.version}",
                "choose another release, or give its `settings: {adapter: TAG}` in compat/ascend.yaml",
            )
        name = f"{ADAPTER_WHEELS[self.choice.flavour]}-py3-none-manylinux2014_{self.machine}.whl"
        return (self.choice.vendor_file(name, f"{ADAPTER_RELEASES}/{tag}/{name}"),)

    def _prerequisites(self) -> tuple[str, ...]:
        # The installer would make the folders above its root for root alone.
        commands = [f"mkdir -p {self.root}"] if self.kind == "legacy" else []
        if self.choice.python.startswith("/opt/python/"):
            # CANN loads libpython by name; the rest of /opt/python/lib must not shadow the system's libraries.
            commands += ["ln -s /opt/python/lib/libpython3*.so* /usr/local/lib/", "ldconfig"]
        if self.choice.arch == "arm64":
            # The host's tools, such as npu-smi, are built for EulerOS and look for the loader here.
            loader = "ld-linux-aarch64.so.1"
            commands += ["mkdir -p /lib64", f"[ -e /lib64/{loader} ] || ln -s /lib/{loader} /lib64/"]
        return tuple(commands)

    def _kernels(self) -> FileInput:
        chip = self.choice.chip
        if self.kind == "ops":
            return self._file(f"Ascend-cann-{'A3' if chip == 'a3' else chip}-ops")
        stem = "Atlas-A3-cann-kernels" if chip == "a3" else f"Ascend-cann-kernels-{chip}"
        return self._file(stem, self.settings.get("kernels_suffix", ""))

    def _file(self, stem: str, suffix: str = "") -> FileInput:
        name = f"{stem}_{self.version}_{suffix or f'linux-{self.machine}'}.run"
        url = "" if self.settings.get("download") == "no" else f"{DOWNLOADS}/CANN%20{self.version}/{name}"
        return self.choice.vendor_file(name, url, Referer="https://www.hiascend.com/")

    def _step(
        self,
        name: str,
        title: str,
        file: FileInput,
        before: tuple[str, ...] = (),
        after: tuple[str, ...] = (),
        flags: tuple[str, ...] = (),
    ) -> Step:
        if self.kind == "legacy":
            flags += ("--install-username=root", "--install-usergroup=root")
        install = shell_words(
            "bash",
            f"{INPUTS}/{file.name}",
            "--install",
            "--quiet",
            "--install-for-all",
            f"--install-path={self.root}",
            *flags,
        )
        cleanup = "rm -rf /var/log/ascend_seclog /root/.cache"
        return Step(name=name, title=title, commands=(*before, install, *after, cleanup), files=(file.name,))

    def variables(self) -> tuple[Variable, ...]:
        drivers = [f"{DRIVER}/lib64/common", f"{DRIVER}/lib64/driver"]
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
            own = (
                "lib64",
                "lib64/plugin/opskernel",
                "lib64/plugin/nnengine",
                "tools/aml/lib64",
                "tools/aml/lib64/plugin",
            )
            libraries = [*(f"{home}/{folder}" for folder in own), f"{operators}/op_tiling", *drivers]
            libraries += [f"{DRIVER}/lib64"] if self.kind == "ops" else []
            python = [f"{home}/python/site-packages", operators]
            programs = [f"{home}/bin", f"{home}/compiler/ccec_compiler/bin", f"{home}/tools/ccec_compiler/bin"]
            adapter = f"{self.root}/tfplugin/latest/tfplugin/python/site-packages"
        python += [adapter] if self.has_tfplugin else []
        paths = {"LD_LIBRARY_PATH": libraries, "PYTHONPATH": python, "PATH": programs}
        return (
            *(Variable(name=name, value=value) for name, value in plain.items()),
            *(Variable(name=name, value=":".join(folders), prepend=True) for name, folders in paths.items()),
        )
