"""What `patchset completion` prints makes bash, zsh and fish offer what `--help` lists."""
import re

import pytest

# Each script takes the command line up to the cursor, and prints what the shell offers there.
BASH = r"""
source ../completions/_patchset
line=${1//=/ = }
read -ra COMP_WORDS <<<"$line"
[[ $1 != *' ' ]] || COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
$(complete -p patchset | cut -d' ' -f3)
printf '%s\n' "${COMPREPLY[@]}"
"""
# zsh completes only inside its line editor, so this types the line into a second zsh on a pseudo-terminal, in which
# compadd prints its matches.
ZSH = r"""
zmodload zsh/zpty
zpty inner zsh -f -i
zpty -w inner "autoload -U compinit; ${SETUP:-fpath=(../completions \$fpath); compinit -u -d ../dump}"
zpty -w inner 'bindkey -e; comppostfuncs=(finish); finish() { print "fini""shed"; }'
zpty -w inner 'compadd() { local -a m; if (( ${@[(I)-[OAD]]} )); then builtin compadd "$@"; return; fi
  builtin compadd -O m "$@"; (( $#m )) && print -l "" "match"=${^m}; builtin compadd "$@" }'
zpty -w -n inner "$1"$'\t'
zpty -r inner output '*finished*'
zpty -d inner
print -r -- ${output//$'\r'} | sed -n 's/^match=//p'
"""
FISH = r"""
source ../completions/_patchset
complete --do-complete $argv[1] | string replace -r '\t.*' '' | string replace -r '^--[a-z-]+=' ''
"""
COMMAND_LINES = {"bash": ["bash", "-c", BASH, "bash"], "zsh": ["zsh", "-c", ZSH, "zsh"],
                 "fish": ["fish", "--no-config", "-c", FISH]}


def completer(ws, shell, **env):
    ws.write("../completions/_patchset", ws.patchset("completion", shell).ok().raw)

    def complete(line):
        result = ws.run(*COMMAND_LINES[shell], f"patchset {line}",
                        env={"TERM": "dumb", "HOME": str(ws.dir.parent), **env})
        return {word.rstrip("/").replace("\\", "") for word in result.out.splitlines() if word}
    return complete


@pytest.fixture(params=[pytest.param(shell, marks=pytest.mark.needs(shell)) for shell in COMMAND_LINES])
def complete(request, ws):
    return completer(ws, request.param)


def flags_in_help(ws, *command):
    text = ws.patchset(*command, "--help").ok().out
    named_only = text.partition("its other flags:")[2].partition("\n\n")[0]
    return {"--help", *re.findall(r"^  (?:-\w, )?(--[a-z-]+)", text, re.M), *re.findall(r"--[a-z-]+", named_only)}


def commands_in_help(ws):
    return set(re.findall(r"^  ([a-z][a-z-]*)  ", ws.patchset("--help").ok().out, re.M))


def test_the_commands_are_those_of_the_help(ws, complete):
    assert complete("") == commands_in_help(ws) >= {"init", "check", "completion"}


@pytest.mark.parametrize("command", ["", "diff", "migrate", "init"])
def test_the_flags_are_those_of_the_help(ws, complete, command):
    assert complete(f"{command} --".lstrip()) == flags_in_help(ws, *command.split())


def test_choices(complete):
    assert complete("diff --diagnostics ") == {"text", "json", "github"}
    assert complete("migrate --via=co") == {"container", "compiled"}
    assert complete("impact -o ") == {"text", "markdown", "json"}
    assert complete("schema ") == {"PatchSet", "Fragment", "Library"}


def test_files_and_directories(ws, complete):
    ws.write("my overlay/kustomization.yaml", "")
    ws.write("my.yaml", "")
    assert complete("diff -k m") == complete("check m") == {"my overlay"}
    assert complete("diff -c m") == {"my overlay", "my.yaml"}
    assert complete("update --to m") == set()


def test_a_flags_value_is_no_command(complete):
    assert complete("--root test migrate --sh") == {"--share"}


@pytest.mark.needs("zsh")
def test_zsh_may_also_source_the_script(ws):
    complete = completer(ws, "zsh", SETUP="compinit -u -D; source ../completions/_patchset")
    assert complete("completion ") == {"bash", "zsh", "fish"}


def test_it_needs_a_shell_that_it_knows(ws):
    ws.patchset("completion").refused("bash, zsh or fish")
    ws.patchset("completion", "csh").refused("csh", "fish")
