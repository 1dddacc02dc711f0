"""The end of a log: how far the job got, and its last lines that look fatal."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

KEPT_BYTES = 1 << 20
KEPT_LINES = 2000
NEAR_THE_END = 20  # lines
LAST_LINES = 5
MAX_SUSPECTS = 20
_LINE_END = 2000  # characters: what a terminal would still show of a line that a progress bar kept rewriting

# The collective libraries log their failures as WARN. A single letter is glog's way to write a level.
_WARNING = re.compile(r"(?<!CCL )\bWARN|[Ww]arning|(?:^|: |\[)W\d*[ \]]")
_INFORMATION = re.compile(r"\b(?:INFO|DEBUG)\b|(?:^|: |\[)I\d*[ \]]")
_RAISED = re.compile(
    r"(?:^|[\]:)] )(?:\w+\.)*(?:\w+Error|\w*Exception): (?!\d+(?:\.\d|,|\s*$))"
    r"|error while loading|lookup error"
)
_RELAYED = re.compile(r"\bINFO\W+(?:(?:[a-z_]+\.)+[A-Z][a-z]\w+|[A-Z]\w+(?:Error|Exception)): ")
_FATAL = re.compile(r"\b(?:FATAL|[Ff]atal|panic|CRITICAL|Aborted)\b|terminate called|what\(\):|(?:^|: |\[)F\d* \S")
_ERROR = re.compile(
    r"\bERROR?\b|(?:^|: |\[)E\d* \S"
    r"|\b[Ee]rror(?::(?! *\d+(?:\.\d|[,%]|\s*$))|\])|^(?:[a-z_]+\.)+[A-Z][a-z]\w+: |^\w+Error\s*$"
)
# Healthy programs use these words too, so they never show that a job failed.
_TROUBLE = re.compile(
    r"(?:\b[Ee]rror (?:code|in|while)\b|[a-z]Error[A-Z_(]"
    r"|(?i:(?<!\b0 )\bfail(?:s|ed|ure)?\b"
    r"|\b(?:cannot|can't|could not|couldn't|unable to|timed out|denied)\b"
    r"|\bnot (?:found|supported|available)\b|\bwill terminate\b|\bno such file"
    r"|\b(?:not (?:installed|compatible|enough|permitted|exist|support)|unsupported|incompatible|insufficient)\b"
    r"|\b(?:out of memory|version mismatch|too old|unbound variable|parameter not set|broken pipe|sigkill|refused)\b"
    r"|\b(?:invalid|illegal|killed|core dumped|access fault|no space left|please (?:install|upgrade))\b|\[errno \d"
    r"|\b(?:exit(?:ed with)?|return) ?(?:code|status)\W+[1-9])"
    r"|失败|报错|错误[:：]|无法|找不到|未找到|未安装|不存在|不支持|不匹配|不兼容|[存间限]不[足够]|超时(?!时间)|被占用|没有那个"
    r")(?!(?:\W{1,3}| \w+s ?[:=] ?)0(?![\w.]))"  # not in a count of zero
)
# The program says that it can do without.
_GOES_ON = re.compile(
    r"(?i)fall(?:s|ing)?.?back|\b(?:skipp|ignor|retry|continu|default|disabl)ing|\b(?:ignored|skipped|optional)\b"
    r"|[,;.] (?:using|will|starting|creating|downloading)\b|\bwill (?:not )?(?:be|use|retry)\b|end of sequence"
    r"|跳过|忽略|重试|将使用|使用默认"
)
_SOURCE_LINE = re.compile(r'File "|\braise \w|\bexcept\b.*:\s*$|^\s*frame #\d')
_PROGRESS = re.compile(
    r"(?i)\bloss\b\W{1,4}\d|^\W*(?:epoch|step|iter\w*)\W{1,3}\d|\b(?:exit|return) code\W+0\b|startup complete"
    r"|^successfully (?:installed|built)|^setting up \S+ \(\d|^processing triggers for"
)


class Suspect(NamedTuple):
    """A line that looks fatal."""

    line: int
    text: str
    is_telling: bool = True  # enough to infer a cause from

    @property
    def is_error(self) -> bool:
        """Whether it was raised or logged as an error, and does not only hold words of trouble."""
        return _is_bad(self.text)


def is_warning(text: str) -> bool:
    return bool(_WARNING.search(text))


def is_remark(text: str) -> bool:
    """Whether it was logged as a warning, or as less."""
    return is_warning(text) or bool(_INFORMATION.search(text))


def is_relayed(line: str) -> bool:
    """Whether it is a child's exception, which a supervisor logged as INFO like all of that child's output."""
    return bool(_RELAYED.search(line))


def is_raised(line: str) -> bool:
    """Whether it is an exception or the loader's refusal. Progress after those is buffered, or another rank's."""
    return _says(_RAISED, line)


class Tail:
    def __init__(self) -> None:
        self.blocks: deque[tuple[int, bytes]] = deque()  # each with the number of its first line
        self.size = 0
        self.progress: int | None = None

    def add_block(self, block: bytes, first_line: int) -> None:
        self.blocks.append((first_line, block))
        self.size += len(block)
        self.progress = None
        while self.size - len(self.blocks[0][1]) >= KEPT_BYTES:
            self.size -= len(self.blocks.popleft()[1])

    def last_progress(self) -> int:
        """The last line that shows the job at work or ending well; 0 if there is none."""
        if self.progress is None:
            at_work = (number for number, line in self._backwards() if _PROGRESS.search(line) and not _is_bad(line))
            self.progress = next(at_work, 0)
        return self.progress

    def suspects(self, is_known: Callable[[str], bool]) -> list[Suspect]:
        """An error counts unless the job went on after it, and mere words of trouble only near the end."""
        found: dict[str, Suspect] = {}
        last_progress = self.last_progress()
        for from_end, (number, line) in enumerate(self._backwards()):
            signs = [_FATAL]
            if number > last_progress:
                signs += [_RAISED, _ERROR, _TROUBLE] if from_end < NEAR_THE_END else [_RAISED, _ERROR]
            if "Exception ignored" in line:
                # Python prints such an exception below this line, and goes on.
                found = {text: at for text, at in found.items() if not (at.line - number < 30 and is_raised(text))}
            elif any(_says(sign, line) for sign in signs) and not is_known(line):
                if len(found) == MAX_SUSPECTS:
                    break
                stopped = number > last_progress and (from_end < LAST_LINES or _is_bad(line))
                found.setdefault(
                    line, Suspect(number, line, is_raised(line) or (stopped and not _GOES_ON.search(line)))
                )
        return list(reversed(found.values()))

    def closing_complaint(self, is_known: Callable[[str], bool]) -> list[Suspect]:
        """The last line that no rule knows, if it holds words of trouble. Some programs end so, with no error."""
        unknown = (Suspect(*line) for line in islice(self._backwards(), LAST_LINES) if not is_known(line[1]))
        return [
            last
            for last in islice(unknown, 1)
            if last.line > self.last_progress()
            and (_says(_TROUBLE, last.text) or (is_warning(last.text) and _TROUBLE.search(last.text)))
            and not _GOES_ON.search(last.text)
        ]

    def _backwards(self) -> Iterator[tuple[int, str]]:
        lines = (
            (number, _text_of(line))
            for first_line, block in reversed(self.blocks)
            for number, line in reversed(list(enumerate(block.split(b"\n"), first_line)))
            if line
        )
        return islice(lines, KEPT_LINES)


def _text_of(line: bytes) -> str:
    """Detecting each line's encoding would take longer than reading the log."""
    try:
        return line.decode()[-_LINE_END:]
    except UnicodeDecodeError:
        return line.decode("gb18030", errors="replace")[-_LINE_END:]


def _is_bad(line: str) -> bool:
    return any(_says(pattern, line) for pattern in (_FATAL, _RAISED, _ERROR))


def _says(pattern: re.Pattern[str], line: str) -> bool:
    match = pattern.search(line)
    return bool(match and not is_remark(line[: match.end()]) and not _SOURCE_LINE.search(line))
