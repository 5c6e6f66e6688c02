#!/usr/bin/env python3
"""Writes a program's man page and its completions for bash and zsh. Usage: describe.py FOLDER VERSION PROGRAM

All three come from the program's --help, and so from the one table of options in cli/xt-option.c.
"""

import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

OPTION = re.compile(r"  (?:(-\w), )?(--\S+)(?: ([A-Z][A-Z=,.]*)(?= |$))? *(.*)")
COMMAND = re.compile(r"  ()([a-z]+) ?(.*?)  +(.*)")
PATH_ARGUMENTS = ("FILE", "PATH", "PREFIX")
LIST_ARGUMENT = "A,B"


@dataclass
class Entry:
    """An option, or a command."""

    names: list[str]
    argument: str
    lines: list[str]
    choices: list[str] = field(default_factory=list)


@dataclass
class Help:
    program: str
    usages: list[str]
    description: str
    sections: dict[str, list[Entry]]
    remarks: list[str]
    statuses: str

    def entries(self, are_options: bool) -> list[Entry]:
        entries = (entry for section in self.sections.values() for entry in section)
        return [entry for entry in entries if entry.names[0].startswith("-") == are_options]


def read_entries(lines: list[str]) -> list[Entry]:
    entries = []
    for line in lines:
        if match := OPTION.fullmatch(line) or COMMAND.fullmatch(line):
            letter, name, argument, text = match.groups()
            entries.append(Entry([letter, name] if letter else [name], argument or "", [text] if text else []))
        else:
            entries[-1].lines.append(line.strip())
    return entries


def ask_choices(program: Path, option: Entry) -> list[str]:
    """The words that a wrong value makes the library list. xt-inspect without a table does nothing but check flags."""
    if option.argument in ("", "N", *PATH_ARGUMENTS):
        return []
    done = subprocess.run([program.with_name("xt-inspect"), option.names[-1], "?"], capture_output=True, text=True)
    listed = re.search(r"is not one of (.*)", done.stderr)
    choices = listed[1].split(", ") if listed else []
    return [choice for choice in choices if choice in " ".join(option.lines)] or choices


def read_help(program: Path) -> Help:
    text = subprocess.run([program, "--help"], check=True, stdout=subprocess.PIPE, text=True).stdout
    head, *middle, statuses = text.strip().split("\n\n")
    usage = re.compile(rf"^(?:Usage:)? +{program.name} (.*)\n", re.M)
    described = Help(program.name, usage.findall(head), usage.sub("", head), {}, [], statuses.split(": ", 1)[1])
    for paragraph in middle:
        heading, *lines = paragraph.split("\n")
        if heading.endswith(":"):
            described.sections[heading[:-1]] = read_entries(lines)
        else:
            described.remarks.append(paragraph)
    for option in described.entries(True):
        option.choices = ask_choices(program, option)
    return described


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return re.sub(r"^\.", r"\\&.", re.sub(r"^ +", "", escaped, flags=re.M), flags=re.M)


def man_page(described: Help, version: str) -> list[str]:
    name, summary = described.program, re.split(r"\.(?:\s|$)", described.description)[0].replace("\n", " ")
    page = [f'.TH {roff(name.upper())} 1 "" "xtkit {version}" "User Commands"', ".nh", ".ad l"]
    page += [".SH NAME", roff(f"{name} - {summary[0].lower()}{summary[1:]}"), ".SH SYNOPSIS"]
    page += ["\n.br\n".join(rf"\fB{roff(name)}\fR {roff(usage)}" for usage in described.usages)]
    page += [".SH DESCRIPTION", roff(described.description)]
    for heading, entries in described.sections.items():
        page.append(f'.SH "{roff(heading.upper())}"')
        for entry in entries:
            label = ", ".join(rf"\fB{roff(each)}\fR" for each in entry.names)
            label += rf" \fI{roff(entry.argument)}\fR" if entry.argument else ""
            page += [".TP", label, "\n.br\n".join(map(roff, entry.lines))]
    for remark in described.remarks:
        page += [".SH NOTES", roff(remark)]
    page += ['.SH "EXIT STATUS"', roff(described.statuses), ".SH ENVIRONMENT", ".TP", ".B XT_PLUGIN_PATH"]
    page += ["the folders of the plugins, with colons between them, in place of the installed one", '.SH "SEE ALSO"']
    return [*page, roff(f"The full manual starts at {name}.md, in /usr/share/doc/xtkit-tools or the source's docs/.")]


def bash_completion(described: Help) -> list[str]:
    function = "_" + described.program.replace("-", "_")
    options, commands = described.entries(True), described.entries(False)
    script = [f"{function}() {{", "    local cur prev words cword split", "    _init_completion -s -n : || return"]
    script.append("    case $prev in")
    for option in options:
        words = f"-W '{' '.join(option.choices)}'"
        if option.argument in PATH_ARGUMENTS:
            action = "_filedir"
        elif option.argument == LIST_ARGUMENT:
            action = f'mapfile -t COMPREPLY < <(compgen -P "${{cur%"${{cur##*,}}"}}" {words} -- "${{cur##*,}}")'
        else:
            action = f'mapfile -t COMPREPLY < <(compgen {words} -- "$cur")'
        if option.argument:
            script.append(f"    {' | '.join(option.names)}) {action}; return ;;")
    flags = " ".join(option.names[-1] for option in options)
    script += ["    esac", "    if [[ $cur == -* ]]; then"]
    script += [f"""        mapfile -t COMPREPLY < <(compgen -W '{flags}' -- "$cur")""", "        return", "    fi"]
    if commands:
        names = " ".join(command.names[0] for command in commands)
        script.append(f"""    ((cword > 1)) || mapfile -t COMPREPLY < <(compgen -W '{names}' -- "$cur")""")
    return [*script, *["    _filedir"] * takes_paths(described), "}", f"complete -F {function} {described.program}"]


def takes_paths(described: Help) -> bool:
    return any(re.match(r"(\[\w+\] )?PATH", usage) for usage in described.usages)


def zsh_text(entry: Entry) -> str:
    return re.sub(r"""([][:\\"$`])""", r"\\\1", " ".join(entry.lines)).replace("'", r"'\''")


def zsh_completion(described: Help) -> list[str]:
    specs = []
    for option in described.entries(True):
        choices = " ".join(option.choices)
        action = "_files" if option.argument in PATH_ARGUMENTS else f"({choices})" if choices else " "
        if choices and option.argument == LIST_ARGUMENT:
            action = f"_values -s , value {choices}"
        for name in option.names:
            equals = "=" if option.argument and name.startswith("--") else ""
            value = f":{option.argument}:{action}" if option.argument else ""
            specs.append(f"*{name}{equals}[{zsh_text(option)}]{value}")
    if commands := " ".join(command.names[0] for command in described.entries(False)):
        specs.append(f'1: :_alternative "commands:command:({commands})" "files:table:_files"')
    specs += ["*:table:_files"] * takes_paths(described)
    return [f"#compdef {described.program}", " \\\n    ".join(["_arguments", *(f"'{spec}'" for spec in specs)])]


def main(folder: str, version: str, program: str) -> None:
    described = read_help(Path(program).absolute())
    for name, lines in (
        (f"{described.program}.1", man_page(described, version)),
        (described.program, bash_completion(described)),
        (f"_{described.program}", zsh_completion(described)),
    ):
        Path(folder, name).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
