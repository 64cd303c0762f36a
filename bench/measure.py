"""Times commands, and states the ratios between them."""
import dataclasses
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time


@dataclasses.dataclass
class Command:
    words: list[str]
    directory: pathlib.Path
    stdin: str = os.devnull
    must_print: str = ""  # A run that does not do the work must not count as a fast one.


@dataclasses.dataclass
class Sample:
    seconds: float
    peak_bytes: int


@dataclasses.dataclass
class Row:
    work: str
    beside: str
    ours: float
    theirs: float
    goal: float | None = None
    speedup: bool = False  # The ratio is theirs over ours, and higher is better.
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours if self.speedup else self.ours / self.theirs

    @property
    def met(self) -> bool:
        return self.goal is None or (self.ratio >= self.goal if self.speedup else self.ratio <= self.goal)

    def amount(self, value: float) -> str:
        if self.unit == "bytes":
            return f"{value / 1e6:.0f} MB"
        return f"{value * 1000:.1f} ms" if value < 0.1 else f"{value:.2f} s"

    def markdown(self) -> str:
        ratio = f"{self.ratio:.0f}× faster" if self.speedup else f"{self.ratio:.2f}×"
        goal = "" if self.goal is None else f"{'≥' if self.speedup else '≤'} {self.goal:g}{'' if self.met else ' (missed)'}"
        return f"| {self.work} | {self.beside} | {self.amount(self.ours)} | {self.amount(self.theirs)} | {ratio} | {goal} |"


def run_once(command: Command, check: bool) -> Sample:
    with open(command.directory / command.stdin, "rb") as stdin, tempfile.TemporaryFile() as kept, open(os.devnull, "wb") as null:
        start = time.perf_counter()
        process = subprocess.Popen(command.words, cwd=command.directory, stdin=stdin, stdout=kept if check else null)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        kept.seek(0)
        wanted = command.must_print.encode()
        if process.returncode != 0 or (check and wanted and not any(wanted in line for line in kept)):
            sys.exit(f"bench: {' '.join(command.words)} failed, or did not print {command.must_print!r}")
    return Sample(seconds, usage.ru_maxrss * 1024)


def measure(*commands: Command, rounds: int) -> list[Sample]:
    """Medians. After one checked warm-up, the commands take turns, so that a busy moment slows them all."""
    warm_ups = [run_once(command, check=True) for command in commands]
    samples: list[list[Sample]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, warm_up, own in zip(commands, warm_ups, samples):
            own.extend(run_once(command, check=False) for _ in range(10 if warm_up.seconds < 0.1 else 1))
    return [Sample(statistics.median(each.seconds for each in own), max(each.peak_bytes for each in own)) for own in samples]
