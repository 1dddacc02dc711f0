# Python itself, and packages that are missing or do not go together.
rules:
  - id: protobuf-too-new
    text: [Descriptors cannot not be created directly, Descriptors cannot be created directly]
    cause: protobuf 4 or later cannot load this framework's generated code.
    fix: Pin `protobuf<=3.20.3`; envbuild does so for the frameworks that need it.
    source: GitHub tensorflow/tensorflow, issues 56266 and 59665
    example: "TypeError: Descriptors cannot not be created directly."

  - id: protobuf-mismatch
    text: ["from 'google.protobuf", Protobuf Gencode/Runtime, "'MessageFactory' object has no attribute", "'serialized_options'"]
    pattern: Error
    recoverable: true
    cause: A package's generated code was made for another version of protobuf than the one installed.
    fix: Install the protobuf that this package requires; `pip check` shows which.
    source: GitHub protocolbuffers/protobuf, issue 9778
    example: "ImportError: cannot import name 'builder' from 'google.protobuf.internal'"

  - id: numpy-too-old
    text: [compiled against API version, upgrade numpy to]
    cause: A package needs a newer numpy than the one that is loaded.
    fix: Upgrade numpy, or use an older build of that package. If conda and pip have both installed numpy, remove both first.
    source: GitHub anhnh2002/XTTSv2-Finetuning-for-New-Languages, issue 12
    example: "RuntimeError: module compiled against API version 0x10 but this version of numpy is 0xf"

  - id: numpy-2
    text: [compiled using NumPy 1.x cannot be run in, was removed in the NumPy 2.0 release, numpy.dtype size changed,
           numpy.ndarray size changed, _ARRAY_API not found, compiled against ABI version, multiarray failed to import]
    unless: RuntimeWarning
    likely: true
    cause: A package was made for another numpy than the one installed, usually for numpy 1 under numpy 2.
    fix: Under numpy 2, pin `numpy<2` or upgrade that package. Under numpy 1, install the numpy that it was built with.
    source: GitHub vllm-project/vllm-ascend, issue 2210
    example: "AttributeError: `np.float_` was removed in the NumPy 2.0 release. Use `np.float64` instead."

  - id: numpy-alias-removed
    text: ["module 'numpy' has no attribute"]
    pattern: "attribute '(?P<name>float|int|bool|object|str|complex|long|unicode|typeDict)'"
    subject: name
    cause: The code uses np.{name}, which numpy 1.24 removed.
    fix: Upgrade the package that uses it, use Python's own type, or pin `numpy<1.24`.
    source: numpy/__init__.py in numpy 2.2
    example: "AttributeError: module 'numpy' has no attribute 'float'."

  - id: numpy-2-pickle
    text: ["No module named 'numpy._core"]
    likely: true
    cause: A pickle or a package made with numpy 2 is loaded under numpy 1, which has no numpy._core.
    fix: Use numpy 2, or write the file again with numpy 1.
    source: numpy/_core/__init__.py in numpy 2.2
    example: "ModuleNotFoundError: No module named 'numpy._core'"

  - id: standard-module-not-built
    text: [No module named, ssl module in Python is not available, SSL module is not available]
    pattern: >-
      No module named '?(?:_(?:lzma|bz2|ssl|sqlite3|ctypes|curses|tkinter|hashlib|uuid|dbm|gdbm)|zlib|readline|tkinter)\b|(?i:ssl) module
    recoverable: true
    cause: This Python was built without that part of the standard library, whose headers were missing. pip cannot add it.
    fix: >-
      Use a complete Python, or rebuild it after `apt-get install liblzma-dev libbz2-dev libssl-dev libsqlite3-dev
      libffi-dev zlib1g-dev libreadline-dev libncurses-dev tk-dev`. For the system's Python, tkinter is python3-tk.
    source: GitHub pytorch/vision, issue 2921; lucidrains/imagen-pytorch, issue 92
    example: "ModuleNotFoundError: No module named '_lzma'"

  - id: pkg-resources-missing
    text: ["No module named 'pkg_resources", "from 'pkg_resources'"]
    recoverable: true
    cause: A package needs pkg_resources, from setuptools. New setuptools releases drop it, and new environments lack them.
    fix: Add `setuptools<70` to the recipe's `pip:`, or upgrade the package that imports it.
    source: GitHub Nerogar/OneTrainer, issue 1304
    example: "ModuleNotFoundError: No module named 'pkg_resources'"

  - id: distutils-missing
    text: ["No module named 'distutils"]
    recoverable: true
    cause: Python 3.12 removed distutils. Before that, Debian and Ubuntu ship it apart from Python.
    fix: Add `setuptools`, which supplies it, or upgrade the package. For the system's Python before 3.12, add python3-distutils.
    source: CPython, distutils/__init__.py in 3.11
    example: "ModuleNotFoundError: No module named 'distutils'"

  - id: setuptools-too-new
    text: ["module 'distutils' has no attribute 'version'"]
    cause: The code uses distutils.version without importing it, which worked only with setuptools up to 59.5.
    fix: Upgrade the package that the traceback ends in, or pin `setuptools==59.5.0`.
    source: GitHub pytorch/pytorch, issue 69894
    example: "AttributeError: module 'distutils' has no attribute 'version'"

  - id: pyopenssl-too-old
    text: ["module 'lib' has no attribute"]
    pattern: "attribute '(?:X509|OpenSSL|SSL)_"
    cause: pyOpenSSL is too old for the cryptography package beside it.
    fix: Upgrade pyOpenSSL. If pip itself fails this way, first delete the OpenSSL folder that the traceback names.
    source: GitHub pyca/pyopenssl, issue 1114
    example: "AttributeError: module 'lib' has no attribute 'X509_V_FLAG_CB_ISSUER_CHECK'"

  - id: removed-from-python
    text: [No module named, "from 'collections'", "module 'collections'", "module 'inspect'", "module 'pkgutil'", "module 'time'",
           "module 'asyncio'", "module 'configparser'"]
    pattern: >-
      named '(?:imp|asyncore|asynchat|smtpd|cgi|cgitb|audioop|pyaudioop|aifc|imghdr|sndhdr|crypt|pipes|telnetlib|lib2to3)'|'(?:Mutable)?(?:Mapping|Sequence|Set|Iterable|Iterator|Callable)'|attribute '(?:getargspec|formatargspec|ImpImporter|clock|coroutine|SafeConfigParser)'
    recoverable: true
    cause: The code uses a part of the standard library that this newer Python has removed.
    fix: Upgrade the package that the traceback ends in, or choose an older `python:`.
    source: reproduced with CPython
    example: "ImportError: cannot import name 'Mapping' from 'collections' (/usr/lib/python3.10/collections/__init__.py)"

  - id: python-too-old
    text: ["'type' object is not subscriptable", "unsupported operand type(s) for |: '", "from 'typing'", "module 'typing' has no",
           future feature annotations, No module named, Non-ASCII character, "module 'functools' has no"]
    pattern: >-
      'type' object|for \|: '(?:type|types\.\w+|_\w+|\w+Meta)'|'typing'|future feature|named '(?:tomllib|zoneinfo|graphlib|dataclasses|importlib\.metadata)'|Non-ASCII|'functools'
    recoverable: true
    likely: true
    cause: The code was written for a newer Python than the one that runs it.
    fix: Choose a newer `python:`, or an older release of the package that the traceback ends in.
    source: CPython, typing and types
    example: "TypeError: unsupported operand type(s) for |: 'type' and 'NoneType'"

  - id: python-2-code
    text: ["Missing parentheses in call to 'print'", No module named, "name 'xrange' is not"]
    pattern: "parentheses|xrange|named '(?:cPickle|ConfigParser|StringIO|cStringIO|Queue|urllib2|urlparse|__builtin__)'"
    recoverable: true
    cause: The code was written for Python 2, and runs on Python 3.
    fix: Port it, or use a release of the package that supports Python 3.
    source: reproduced with CPython
    example: "SyntaxError: Missing parentheses in call to 'print'. Did you mean print(...)?"

  - id: built-for-another-python
    text: ["Python version mismatch: module was compiled", bad magic number in]
    recoverable: true
    cause: A compiled module or .pyc file was made for another version of Python than the one that runs it.
    fix: Delete the old build and compile it with this Python, or run the Python that it was made for.
    source: GitHub llnl/spheral, issue 221; Mayachitra-Inc/MaleX, issue 5
    example: "ImportError: Python version mismatch: module was compiled for Python 3.10, but the interpreter version is incompatible"

  - id: python-home-wrong
    text: ["No module named 'encodings'", failed to get the Python codec of the filesystem encoding]
    cause: Python cannot find its standard library. PYTHONHOME or PYTHONPATH names another Python's, or it was moved.
    fix: Unset PYTHONHOME, and see that the job's user may read Python's folder.
    source: reproduced with CPython
    example: "ModuleNotFoundError: No module named 'encodings'"

  - id: native-module-missing
    text: [No module named, cannot import name]
    pattern: >-
      No module named '(?P<name>[\w.]*(?:\._C|\._ext|_C|_cpp|_ext|_backend|\._multiarray_umath|\._pywrap\w+|_pybind\w*))'|cannot import name '_C' from
    recoverable: true
    likely: true
    cause: A package's compiled half is missing. It was not built, was built for another Python, or a source folder hides it.
    fix: Install a build for this Python and framework, and start the job outside the package's source folder.
    source: GitHub open-mmlab/mmcv, issue 204
    example: "ModuleNotFoundError: No module named 'mmcv._ext'"

  - id: submodule-missing
    text: [No module named]
    # Python 2 has no quotes, and names the whole module even if it lacks the package.
    pattern: "No module named '(?P<name>(?P<package>\\w+)\\.[\\w.]*\\w)"
    unless: '(?i)skipp|optional'
    subject: package
    checks: [requirements, conflicts]
    recoverable: true
    likely: true
    cause: >-
      Python finds `{package}`, but no `{name}` in it. If it is an installed package, the code was written for another
      version of it, or it is incomplete. If it is your own, its folder is not on PYTHONPATH, or another of its name hides it.
    fix: >-
      Install the version of {package} that the code expects; for your own code, put the folder above {package} first on
      PYTHONPATH. `python -c "import {package}; print({package})"` shows which one is found.
    source: GitHub XPixelGroup/BasicSR, issue 663
    example: "ModuleNotFoundError: No module named 'scipy.misc.pilutil'"

  - id: module-missing
    text: [No module named]
    pattern: "(?:^|(?:Error|python[\\d.]*): ?|Error\\(.)No module named '?(?P<module>\\w+)"
    unless: '(?i)skipp|optional'
    subject: module
    recoverable: true
    cause: Python finds no module `{module}`.
    fix: Add its package to the recipe's `pip:`, since a job cannot count on a network; if it is your own, check PYTHONPATH.
    source: CPython, importlib
    example: "ModuleNotFoundError: No module named 'pandas'"

  - id: package-missing
    text: [No package metadata was found for, distribution was not found and is required, Missing optional dependency,
           but it was not found in your environment, that were not found in your environment, "ImportError: Please install",
           "ImportError: Using "]
    unless: 'ImportError: Using (?!.*requires)'
    recoverable: true
    cause: A feature in use needs a package that is not installed, or is too old; the line names it.
    fix: Add that package to the recipe's `pip:`.
    source: transformers/utils/import_utils.py in transformers 4.51
    example: "ImportError: LlamaTokenizer requires the SentencePiece library but it was not found in your environment."

  - id: kernel-not-in-build
    text: [" is not registered", is not ready for custom kernel registering]
    pattern: '\(NotFound\) The kernel .*is not registered|custom kernel registering'
    recoverable: true
    likely: true
    cause: >-
      This build of the framework, or of its plug-in for the card, lacks a kernel. Their versions do not go together, or
      there is none for this card.
    fix: Install the framework and its plug-in in releases that were made for each other and for this card.
    source: GitHub PaddlePaddle/Paddle, issue 68931; PaddlePaddle/PaddleCustomDevice, issue 849
    example: "RuntimeError: (NotFound) The kernel `fused_conv2d_add_act` is not registered."

  - id: version-refused
    text: [is required for a normal functioning, VersionConflict, "or newer of '", is used but incompatible, needs NumPy,
           requires Python, only supports OpenSSL, unsupported version of sqlite]
    unless: 'Ignored the following|Link requires'
    checks: [requirements]
    recoverable: true
    cause: A package refuses the installed version of something that it depends on; the line names what it wants.
    fix: Install that version, or a release of the package that accepts this one. `pip check` lists such conflicts.
    source: GitHub jasonppy/VoiceCraft, pull request 135
    example: "ImportError: huggingface-hub>=0.23.0,<1.0 is required for a normal functioning of this module, but found huggingface-hub==0.22.2."

  - id: opencv-mixed
    text: ["module 'cv2"]
    pattern: "has no attribute '(?:gapi_wip_gst_GStreamerPipeline|_registerMatType|DictValue|GMat2|Mat)'"
    checks: [conflicts]
    likely: true
    cause: Several OpenCV packages, or versions, have written over each other's files.
    fix: Uninstall every opencv-* package, and install one.
    source: GitHub bytedance/Dolphin, pull request 38; opencv/opencv-python, issue 884
    example: "AttributeError: module 'cv2.dnn' has no attribute 'DictValue'"

  - id: import-cycle
    text: [partially initialized module]
    pattern: "partially initialized module '(?P<name>[\\w.]+)'"
    recoverable: true
    likely: true
    subject: name
    cause: "`{name}` is used before its import has ended: a file of yours has its name, imports go in a circle, or it is broken."
    fix: Rename any file or folder of yours that has a package's name; if there is none, reinstall that package.
    source: reproduced with CPython
    example: "AttributeError: partially initialized module 'random' has no attribute 'seed' (most likely due to a circular import)"

  - id: name-tried-first
    kind: harmless
    text: ["cannot import name 'notf'"]
    cause: TensorBoard tries this import, and expects it to fail.
    fix: ""
    source: GitHub anhnh2002/XTTSv2-Finetuning-for-New-Languages, issue 12
    example: "ImportError: cannot import name 'notf' from 'tensorboard.compat'"

  - id: name-missing
    text: [cannot import name]
    pattern: "cannot import name '(?P<name>\\w+)' from '(?P<package>\\w+)"
    subject: package
    checks: [requirements, conflicts]
    recoverable: true
    likely: true
    cause: The installed {package} has no `{name}`. The code that imports it was written for an older or a newer version.
    fix: Pin {package} to a version from the time of the package that imports it, or upgrade both.
    source: GitHub huggingface/autotrain-advanced, issue 809
    example: "ImportError: cannot import name 'cached_download' from 'huggingface_hub' (/v/huggingface_hub/__init__.py)"

  - id: name-missing-somewhere
    text: [cannot import name]
    pattern: "cannot import name '?(?P<name>\\w+)"
    recoverable: true
    likely: true
    subject: name
    cause: A package has no `{name}`. The code that imports it was written for another version of that package.
    fix: The traceback's last import names the package; pin it to the version that the code expects.
    source: GitHub protocolbuffers/protobuf, issue 12938
    example: "ImportError: cannot import name 'imread'"

  - id: attribute-missing
    kind: error
    text: [has no attribute]
    pattern: "module '(?P<package>\\w+)[\\w.]*' has no attribute '(?P<name>\\w+)'"
    subject: package
    checks: [requirements, conflicts]
    recoverable: true
    likely: true
    cause: The installed {package} has no `{name}`. The code that uses it was written for an older or a newer version.
    fix: Pin {package} to the version that the code expects. See also that no file of your own is named {package}.
    source: GitHub keras-team/keras, issue 13512
    example: "AttributeError: module 'PIL.Image' has no attribute 'ANTIALIAS'"

  - id: keyword-refused
    kind: error
    text: [unexpected keyword argument, Unexpected keyword argument]
    pattern: 'TypeError: .*keyword argument (?:passed to \w+: )?\W?(?P<name>\w+)'
    recoverable: true
    likely: true
    subject: name
    cause: A function takes no `{name}`. Its caller was written for another version of its package, or misspells it.
    fix: The traceback's last two files name the packages; install versions of them that go together.
    source: GitHub opentelekomcloud-docs/modelarts, troubleshooting/training_jobs/service_code_issues
    example: "TypeError: Client.__init__() got an unexpected keyword argument 'proxies'"

  - id: arguments-differ
    kind: error
    text: [required positional argument, positional arguments but, positional argument but]
    pattern: 'TypeError: (?P<name>[\w.<>]+)\(\) (?:missing|takes)'
    recoverable: true
    likely: true
    subject: name
    cause: >-
      `{name}` is called with other arguments than it takes. Its caller was written for another version of its package,
      or is mistaken.
    fix: The traceback's last files name the packages; install versions of them that go together.
    source: reproduced with CPython
    example: "TypeError: load() missing 1 required positional argument: 'Loader'"

  - id: locale-not-utf8
    text: ["'ascii' codec can't", "'latin-1' codec can't encode", ASCII as encoding for the environment, unsupported locale setting]
    recoverable: true
    likely: true
    cause: The image has no UTF-8 locale set, or lacks the one that is named, so Python cannot handle other text than ASCII.
    fix: Set LANG=C.UTF-8 and LC_ALL=C.UTF-8 under `env:`, and open files with `encoding="utf-8"`.
    source: GitHub chineseocr/chineseocr, issue 353
    example: "UnicodeDecodeError: 'ascii' codec can't decode byte 0xe6 in position 854: ordinal not in range(128)"

  - id: file-encoding
    kind: error
    text: [can't decode byte]
    recoverable: true
    cause: A file is read as text in an encoding that it was not written in, or is not text.
    fix: Name its encoding when you open it, or open it in binary mode.
    source: reproduced with CPython
    example: "UnicodeDecodeError: 'utf-8' codec can't decode byte 0xd6 in position 0: invalid continuation byte"

  - id: syntax-refused
    kind: error
    text: ["SyntaxError: "]
    pattern: '(?:^|[\]:)] )SyntaxError: '
    likely: true
    cause: >-
      Python cannot parse a file. Mostly it was written for another version of Python, usually a newer one; otherwise it
      has a typing error or is no Python at all, such as a saved web page.
    fix: Look at the line that is shown, and compare `python --version` in the job with what the code or package needs.
    source: GitHub nmhkahn/MemN2N-pytorch, issue 1; huaweicloud/ModelArts-Lab, issue 3
    example: "SyntaxError: invalid syntax"

  - id: pickle-too-new
    text: [unsupported pickle protocol]
    recoverable: true
    cause: The file was pickled by a newer Python than the one that reads it.
    fix: Use a newer Python, or write the file again with a lower `protocol`.
    source: reproduced with CPython
    example: "ValueError: unsupported pickle protocol: 5"

  - id: pickle-class-missing
    text: ["Can't get attribute '"]
    pattern: "attribute '(?P<name>[\\w.]+)' on <module '(?P<where>[\\w.]+)'"
    recoverable: true
    likely: true
    subject: name
    cause: >-
      A pickle names `{name}` in {where}, which has none. It was saved with another version of that code, or by another
      script.
    fix: Install the version that saved it, or define that name there before loading.
    source: reproduced with CPython
    example: "AttributeError: Can't get attribute 'C3k2' on <module 'models.common' from '/job/models/common.py'>"

  - id: not-picklable
    kind: error
    text: ["Can't pickle ", "cannot pickle '", "Can't get local object"]
    pattern: Error
    recoverable: true
    likely: true
    cause: Something that cannot be pickled, such as a lambda, a lock or an open file, is sent to another process or saved.
    fix: Define functions at the top of a module, and open files in the worker; or use no worker processes.
    source: reproduced with CPython
    example: "TypeError: cannot pickle '_thread.lock' object"

  - id: run-outside-its-package
    text: [attempted relative import]
    recoverable: true
    cause: A file that belongs to a package is started as a script, or from the wrong folder.
    fix: Start it as `python -m PACKAGE.MODULE`, from the folder above the package.
    source: reproduced with CPython
    example: "ImportError: attempted relative import with no known parent package"

  - id: no-input
    text: [EOF when reading a line]
    recoverable: true
    cause: The code asks a question, and a job has no terminal to answer from.
    fix: Give the answer as an argument or a variable; the traceback shows who asks.
    source: reproduced with CPython
    example: "EOFError: EOF when reading a line"

  - id: variable-unset
    kind: error
    text: ["KeyError: '"]
    after: 'File "<frozen os>"'
    pattern: "KeyError: '(?P<name>[A-Z][A-Z_\\d]+)'"
    subject: name
    cause: The code reads the variable {name}, which is not set in the job.
    fix: Set it under `env:` or in the job's settings; a job reads no .bashrc.
    source: reproduced with CPython
    example: |
      File "<frozen os>", line 679, in __getitem__
      KeyError: 'DATA_ROOT'

  # Before 3.11, Python shows the source line of os.environ.
  - id: variable-unset-in-older-python
    kind: error
    text: ["KeyError: '"]
    after: raise KeyError(key) from None
    pattern: "KeyError: '(?P<name>[A-Z][A-Z_\\d]+)'"
    subject: name
    cause: The code reads the variable {name}, which is not set in the job.
    fix: Set it under `env:` or in the job's settings; a job reads no .bashrc.
    source: CPython, os.py
    example: |
      File "os.py", line 679, in __getitem__
          raise KeyError(key) from None
      KeyError: 'DATA_ROOT'

  - id: main-not-guarded
    text: [finished its bootstrapping phase]
    cause: A new process imports the script again, which then starts processes of its own.
    fix: Put the script's work under `if __name__ == "__main__":`.
    source: CPython, multiprocessing/spawn.py
    example: "        current process has finished its bootstrapping phase."

  - id: recursion-limit
    kind: error
    text: [maximum recursion depth exceeded]
    recoverable: true
    cause: Calls are nested deeper than Python allows.
    fix: Look for a cycle in the traceback; if the depth is meant, raise it with sys.setrecursionlimit.
    source: reproduced with CPython
    example: "RecursionError: maximum recursion depth exceeded"

  - id: arguments-refused
    text: ["error: unrecognized arguments:", Unknown command line flag]
    pattern: '(?:arguments:|flag) (?P<arguments>.{1,120})'
    subject: arguments
    cause: The script does not know {arguments}
    fix: Correct the argument, or let those of a platform pass with `parser.parse_known_args()`.
    source: CPython, argparse; GitHub abseil/abseil-py, absl/flags
    example: "train.py: error: unrecognized arguments: --epoch 3"

  - id: arguments-missing
    text: ["error: the following arguments are required"]
    pattern: 'required: (?P<arguments>.{1,120})'
    subject: arguments
    cause: The script was started without {arguments}
    fix: Add that to the job's command or parameters.
    source: CPython, argparse
    example: "train.py: error: the following arguments are required: --data"

  - id: python-exception
    kind: error
    text: [Error, Exception]
    after: Traceback (most recent call last)
    pattern: '(?:^|[\]:)] |^#\d+ [\d.]+ )(?P<error>(?:\w+\.)*\w*(?:Error|Exception)(?:: .{0,200}|\s*$))'
    unless: '(?i)warn|^(?:\[[^]]*\]:? )*\s'
    cause: "Python stopped at an error that no rule knows: {error}"
    fix: The traceback above this line says where. `envbuild run` lets you try a change here.
    source: CPython
    example: |
      Traceback (most recent call last):
        File "train.py", line 3, in <module>
      ValueError: bad shape
