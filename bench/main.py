"""Runs the scenarios and prints their table. Start it through bench/run, which builds what it needs."""
import argparse
import os
import pathlib
import shutil
import sys
import tempfile

import adoption
import broad_patches
import chart
import check
import clean_build
import compiled
import consumers
import impact
import scenarios
import shapes


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SCENARIO", help="just these scenarios")
    parser.add_argument("--only", default="", help="just the scenarios whose name holds this word")
    parser.add_argument("--chart", type=pathlib.Path, help="also draw the comparisons with other tools here")
    arguments = parser.parse_args()
    if missing := [program for program in ("patchset", "libyaml_pass", "kustomize", "yq", "git") if not shutil.which(program)]:
        sys.exit(f"bench: not on PATH: {', '.join(missing)}")
    broad = (broad_patches.many_labels, broad_patches.library, broad_patches.restricted)
    known = {scenario.__name__: scenario for scenario in (*scenarios.ALL, *broad)}
    known |= {shape.name: shape.rows for shape in shapes.ALL}
    known |= {scenario.__name__: scenario for scenario in (*adoption.ALL, impact.impact, consumers.many_consumers)}
    known |= {scenario.__name__: scenario for scenario in compiled.ALL}
    known["check"] = check.check
    known["clean_build"] = clean_build.clean_build
    names = [name for name in arguments.names or known if arguments.only in name]
    if not names or not known.keys() >= set(arguments.names):
        sys.exit(f"bench: the scenarios are {', '.join(known)}")
    chosen = [known[name] for name in names]

    print("| Work (resources / patched) | Beside | patchset | The other | Ratio | Goal |\n|---|---|--:|--:|--:|--:|")
    rows = []
    for scenario in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["PATCHSET_CACHE"] = f"{scratch}/cache"
            for row in scenario(pathlib.Path(scratch)):
                print(row.markdown(), flush=True)
                rows.append(row)
    if arguments.chart:
        arguments.chart.write_text(chart.draw([row for row in rows if row.speedup]))
    return 0 if all(row.met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
