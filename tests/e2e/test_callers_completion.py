"""Completion in bash and zsh offers what `--help` lists."""
import re

import pytest

from support import PROJECT

COMMANDS = ["diff", "explain", "check", "install-plugin", "migrate", "list", "test", "status", "impact", "update",
            "bundle", "argocd"]
DIRECTORY = PROJECT / "fn/completion"

BASH = """
source "$1/patchset.bash"; shift
COMP_WORDS=(patchset "$@") COMP_CWORD=$#
_patchset
printf '%s\\n' "${COMPREPLY[@]}"
"""
# zsh completes only inside its line editor, so this types the line into a second zsh on a pseudo-terminal, in which
# compadd prints its matches.
ZSH = r"""
zmodload zsh/zpty
export COMPLETIONS=$1; shift
zpty inner zsh -f -i
zpty -w inner 'fpath=($COMPLETIONS $fpath); autoload -U compinit; compinit -u -D; bindkey -e; comppostfuncs=(finish)'
zpty -w inner 'finish() { print "fini""shed"; }'
zpty -w inner 'compadd() { local -a m; if (( ${@[(I)-[OAD]]} )); then builtin compadd "$@"; return; fi
  builtin compadd -O m "$@"; (( $#m )) && print -l "" "match"=${^m}; builtin compadd "$@" }'
zpty -w -n inner "patchset $*"$'\t'
zpty -r inner output '*finished*'
zpty -d inner
print -r -- ${output//$'\r'} | sed -n 's/^match=//p'
"""


@pytest.fixture(params=["bash", pytest.param("zsh", marks=pytest.mark.needs("zsh"))])
def complete(request, ws):
    shell = request.param
    script = {"bash": BASH, "zsh": ZSH}[shell]
    return lambda *words: set(ws.run(shell, "-c", script, shell, DIRECTORY, *words, env={"TERM": "dumb"}).ok().out.split())


def flags(ws, *command):
    return set(re.findall(r"^ +(?:-\w, ?)?(--[a-z-]+)", ws.patchset(*command, "--help").ok().out, re.M))


def test_flags_are_those_of_the_help(ws, complete):
    assert complete("--") == flags(ws)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_has_its_own_flags_and_the_general_ones_that_fit_it(ws, complete, command):
    unfit = {"--version", "--in-place"}
    if command not in ("diff", "explain"):
        unfit |= {"--patch-file", "--filename", "--kustomize", "--namespace"}
    if command not in ("diff", "explain", "list", "update", "bundle"):
        unfit |= {"--config"}
    assert complete(command, "--") == (flags(ws) | flags(ws, command)) - unfit


def test_commands(complete):
    assert complete("") == set(COMMANDS)


def test_values(complete):
    assert complete("diff", "--diagnostics", "") == {"text", "json", "github"}
    assert complete("--load-restrictor", "LoadRestrictionsN") == {"LoadRestrictionsNone"}
