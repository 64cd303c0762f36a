"""Inputs whose cost could grow with the square of their size. Each scenario sets one beside a tenth of itself."""
import dataclasses
import json
import pathlib
import subprocess
from collections.abc import Callable, Iterable, Iterator

from measure import Command, Row, measure
from scenarios import patch_set

MOST_TIMES_A_TENTH = 12
EVERY_CONFIG_MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: "*"}\ndata: {owner: bench}\n'
FILTER = "apiVersion: example.com/v1\nkind: Filter\nmetadata: {name: app}\nrules:\n"
BUDGET = pathlib.Path(__file__).resolve().parent.parent / "examples/library/workloads/disruption-budget.yaml"
DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: APP
  namespace: bench
spec:
  selector:
    matchLabels:
      app: APP
  template:
    metadata:
      labels:
        app: APP
    spec:
      containers:
      - name: app
        image: app:1
"""

Make = Callable[[pathlib.Path, int], Command]  # Writes an input of some size into a directory.


@dataclasses.dataclass
class Shape:
    name: str
    work: str  # With {} for the size.
    make: Make
    size: int

    def command(self, scratch: pathlib.Path, size: int) -> Command:
        directory = scratch / str(size)
        directory.mkdir()
        return self.make(directory, size)

    def rows(self, scratch: pathlib.Path) -> Iterator[Row]:
        whole, tenth = measure(self.command(scratch, self.size), self.command(scratch, self.size // 10), rounds=5)
        work = self.work.format(f"{self.size:,}")
        yield Row(work, "a tenth of that", whole.seconds, tenth.seconds, MOST_TIMES_A_TENTH)


def write(path: pathlib.Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def config_map(name: str, keys: Iterable[str] = ("key",), value: str = "old", **metadata: object) -> str:
    head = f"apiVersion: v1\nkind: ConfigMap\nmetadata: {json.dumps({'name': name, **metadata})}\ndata:\n"
    return head + "".join(f"  {key}: {value}\n" for key in keys)


def with_messages(directory: pathlib.Path, must_print: str, status: int = 0) -> Command:
    """A run of set.yaml whose messages are the output that counts."""
    line = f"patchset -c set.yaml 2>&1; test $? = {status}"
    return Command(["sh", "-c", line], directory, "resources.yaml", must_print)


def run_set(directory: pathlib.Path, must_print: str) -> Command:
    return Command(["patchset", "-c", "set.yaml"], directory, "resources.yaml", must_print)


def tree_of_apps(config_name: str, config: str) -> Make:
    """Each app has a manifest, a directory of patches, and this config, in which APP stands for its name."""

    def make(directory: pathlib.Path, size: int) -> Command:
        write(directory / "patch.yaml", EVERY_CONFIG_MAP)
        write(directory / "outside/patch.yaml", EVERY_CONFIG_MAP)
        for name in (f"app-{number}" for number in range(size)):
            app = directory / "apps" / name
            write(app / "base/manifest.yaml", config_map(name))
            write(app / "patches/patch.yaml", config_map(f"{name}-patch"))
            write(app / config_name, config.replace("APP", name))
        return Command(["patchset", "-p", "patch.yaml", "-f", "apps"], directory, must_print="owner: bench")

    return make


def patch_sets_naming(path: str) -> Make:
    return tree_of_apps("set.yaml", patch_set(metadata={"name": "APP"}, patches=[{"path": path}]))


def kustomizations_naming(path: str) -> Make:
    return tree_of_apps("kustomization.yaml", f"resources: [base]\npatches:\n- path: {path}\n")


def write_one_line_of_json(directory: pathlib.Path, size: int, **metadata: object) -> None:
    items = [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": f"app-{number}", **metadata},
              "data": {"key": "old"}} for number in range(size)]
    write(directory / "resources.yaml", json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))


def explained_json(directory: pathlib.Path, size: int) -> Command:
    write_one_line_of_json(directory, size)
    write(directory / "patch.yaml", EVERY_CONFIG_MAP)
    return Command(["patchset", "explain", "-p", "patch.yaml"], directory, "resources.yaml", "bench")


def warnings_on_json(directory: pathlib.Path, size: int) -> Command:
    """Each resource has the record of an entry that is gone."""
    record = json.dumps({"v": 1, "sets": {"bench": {"gone": {"d": "0" * 12, "f": {}}}}})
    write_one_line_of_json(directory, size, annotations={"patchset.dev/applied": record})
    write(directory / "set.yaml", patch_set(patches=[{"patch": EVERY_CONFIG_MAP}]))
    return with_messages(directory, "warning")


def misspelt_fragment(directory: pathlib.Path, size: int) -> Command:
    """The library grows with the resources, and each misspells another name."""
    names = [f"fragment-{number}" for number in range(size)]
    write(directory / "fragments.yaml", "---\n".join(config_map(name, value="new") for name in names))
    write(directory / "resources.yaml", "---\n".join(
        config_map(f"app-{name}", annotations={"patchset.dev/use": name.replace("fra", "far")}) for name in names))
    write(directory / "set.yaml", patch_set(fragments=[{"path": "fragments.yaml"}]))
    return with_messages(directory, "fargment-0", status=2)


def rerun_over_earlier_keys(directory: pathlib.Path, size: int) -> Command:
    keys = [f"key-{number}" for number in range(size)]
    write(directory / "first.yaml", config_map("app"))
    write(directory / "earlier.yaml", config_map("app", keys, "earlier"))
    write(directory / "later.yaml", config_map("app", keys, "later"))
    entries = [{"path": "earlier.yaml"}, {"name": "later", "mode": "ApplyAlways", "path": "later.yaml"}]
    write(directory / "set.yaml", patch_set(patches=entries))
    with open(directory / "resources.yaml", "wb") as patched:
        subprocess.run(["patchset", "-c", "set.yaml", "-f", "first.yaml"], cwd=directory, stdout=patched, check=True)
    return run_set(directory, "key-0: later")


def entries_with_a_mode(directory: pathlib.Path, size: int) -> Command:
    names = [f"app-{number}" for number in range(size)]
    write(directory / "resources.yaml", "---\n".join(config_map(name) for name in names))
    entries = [{"name": name, "mode": "ApplyAlways", "patch": config_map(name, value="patched")} for name in names]
    write(directory / "set.yaml", patch_set(patches=entries))
    return run_set(directory, "key: patched")


def mode_entries_on_one_map(directory: pathlib.Path, size: int) -> Command:
    write(directory / "resources.yaml", config_map("app"))
    entries = [{"name": f"entry-{number}", "mode": "ApplyAlways",
                "patch": config_map("app", [f"key-{number}"], "patched")} for number in range(size)]
    write(directory / "set.yaml", patch_set(patches=entries))
    return run_set(directory, "key-0: patched")


def one_name(directory: pathlib.Path, size: int) -> Command:
    """As when the builds of many overlays are joined."""
    write(directory / "resources.yaml", "---\n".join(config_map("app") for _ in range(size)))
    write(directory / "set.yaml", patch_set(patches=[{"patch": config_map("*", labels={"owner": "bench"})}]))
    return run_set(directory, "bench")


def operations_on_one_list(directory: pathlib.Path, size: int) -> Command:
    """Half replace an element, and half add one."""
    write(directory / "resources.yaml", FILTER + "".join(f"- old-{number}\n" for number in range(size // 2)))
    write(directory / "operations.yaml", "".join(
        f"- {{op: replace, path: /rules/{number}, value: patched-{number}}}\n"
        f"- {{op: add, path: /rules/-, value: added-{number}}}\n" for number in range(size // 2)))
    write(directory / "set.yaml", patch_set(patches=[{"target": {"kind": "Filter"}, "path": "operations.yaml"}]))
    return run_set(directory, "added-0")


def operations_by_name(directory: pathlib.Path, size: int) -> Command:
    rules = (f"- name: rule-{number}\n  action: old\n" for number in range(size))
    write(directory / "resources.yaml", FILTER + "".join(rules))
    write(directory / "operations.yaml", "".join(
        f"- {{op: replace, path: /rules/name=rule-{number}/action, value: patched}}\n" for number in range(size)))
    write(directory / "set.yaml", patch_set(patches=[{"target": {"kind": "Filter"}, "path": "operations.yaml"}]))
    return run_set(directory, "action: patched")


def every_value_of_one_map(directory: pathlib.Path, size: int) -> Command:
    rules = (f"  rule-{number}:\n    action: old\n" for number in range(size))
    write(directory / "resources.yaml", FILTER + "".join(rules))
    entry = {"target": {"kind": "Filter"}, "at": "/rules/*", "patch": "action: patched"}
    write(directory / "set.yaml", patch_set(patches=[entry]))
    return run_set(directory, "action: patched")


def library_tests(directory: pathlib.Path, size: int) -> Command:
    """Each fragment has a test of its own."""
    library = {"apiVersion": "patchset.dev/v1", "kind": "Library", "metadata": {"name": "bench"},
               "fragments": [{"path": "fragments"}]}
    write(directory / "library.yaml", json.dumps(library))
    for name in (f"fragment-{number}" for number in range(size)):
        write(directory / f"fragments/{name}.yaml", config_map(name, value="patched"))
        write(directory / f"tests/{name}/input.yaml", config_map("app", annotations={"patchset.dev/use": name}))
        write(directory / f"tests/{name}/expected.yaml", config_map("app", value="patched"))
    return Command(["patchset", "test", "."], directory, must_print=f"{size} tests, 0 failed")


def budgets(directory: pathlib.Path, size: int) -> Command:
    """The fragment is the starter library's."""
    write(directory / "resources.yaml", "---\n".join(DEPLOYMENT.replace("APP", f"app-{each}") for each in range(size)))
    write(directory / "budget.yaml", BUDGET.read_text())
    config = patch_set(fragments=[{"path": "budget.yaml"}], patches=[{"use": "disruption-budget"}])
    write(directory / "set.yaml", config)
    return run_set(directory, "kind: PodDisruptionBudget")


ALL = [
    Shape("shape_sets_directories", "`-f` over {} PatchSets that name a directory",
          patch_sets_naming("patches"), 5000),
    Shape("shape_sets_outside", "`-f` over {} PatchSets that name an outside file",
          patch_sets_naming("../../outside/patch.yaml"), 5000),
    Shape("shape_kustomizations_directories", "`-f` over {} kustomizations that name a directory",
          kustomizations_naming("patches"), 5000),
    Shape("shape_kustomizations_outside", "`-f` over {} kustomizations that name an outside file",
          kustomizations_naming("../../outside/patch.yaml"), 5000),
    Shape("shape_explain_json", "`explain` on one line of JSON with {} resources", explained_json, 40_000),
    Shape("shape_warnings_json", "{} warnings on one line of JSON", warnings_on_json, 20_000),
    Shape("shape_misspelt_fragment", "{} resources with a misspelt fragment name", misspelt_fragment, 20_000),
    Shape("shape_mode_rerun", "a rerun of a mode over an earlier patch's {} keys", rerun_over_earlier_keys, 100_000),
    Shape("shape_mode_entries", "{} entries with a mode", entries_with_a_mode, 20_000),
    Shape("shape_mode_one_map", "{} entries with a mode on one map", mode_entries_on_one_map, 2000),
    Shape("shape_one_name", "{} resources with one name, each labelled", one_name, 30_000),
    Shape("shape_json_operations", "{} JSON operations on one list", operations_on_one_list, 100_000),
    Shape("shape_operations_by_name", "{} `name=x` operations on one list", operations_by_name, 50_000),
    Shape("shape_every_value", "`at: /map/*` on a map of {} keys", every_value_of_one_map, 100_000),
    Shape("shape_library_tests", "`test` on {} tests", library_tests, 5000),
    Shape("shape_budgets", "a budget created for each of {} workloads", budgets, 30_000),
]
