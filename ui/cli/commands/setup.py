"""Conveniences that are set up only on request."""

import plistlib
import shlex
import sys
from importlib.resources import files
from pathlib import Path

import click
import platformdirs
from click.shell_completion import get_completion_class

from talkak.ui.cli.output import json_option, print_json, say


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the completion script for SHELL. In ~/.zshrc, for one: eval "$(talkak completion zsh)"."""
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(context.find_root().command, {}, "talkak", "_TALKAK_COMPLETE").source())


@click.command()
@click.option("--remove", is_flag=True, help="Take the launcher away again.")
@json_option
def launcher(remove: bool, as_json: bool) -> None:
    """Add Talkak to the desktop's list of applications."""
    contents = _mac_bundle() if sys.platform == "darwin" else _desktop_entry()
    for path, (content, mode) in contents.items():
        if remove:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            path.chmod(mode)
    first = next(iter(contents))
    print_json({"files": list(contents)}) if as_json else say(f"{'Removed' if remove else 'Wrote'} {first}.")


def _desktop_entry() -> dict[Path, tuple[bytes, int]]:
    # The specification escapes twice: once inside the quoted argument, and once for the value as a whole.
    quoted = "".join(f"\\{c}" if c in '"`$\\' else c for c in sys.executable).replace("\\", "\\\\").replace("%", "%%")
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=Talkak",
        "Comment=A control room for coding agents",
        f'Exec="{quoted}" -P -m talkak.ui.cli open %f',
        "Icon=talkak",
        "Categories=Development;",
        "StartupWMClass=talkak",
    ]
    shared = platformdirs.user_data_path()
    return {
        shared / "applications/talkak.desktop": ("".join(f"{line}\n" for line in lines).encode(), 0o644),
        shared / "icons/hicolor/scalable/apps/talkak.svg": (
            files("talkak.ui").joinpath("icon.svg").read_bytes(),
            0o644,
        ),
    }


def _mac_bundle() -> dict[Path, tuple[bytes, int]]:
    contents = Path.home() / "Applications/Talkak.app/Contents"
    about: dict[str, object] = {"CFBundleName": "Talkak", "CFBundleExecutable": "talkak", "CFBundlePackageType": "APPL"}
    # Without a priority, macOS runs a bundle that is only a script under Rosetta.
    about |= {"CFBundleIdentifier": "app.talkak", "LSArchitecturePriority": ["arm64", "x86_64"]}
    script = f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m talkak.ui.cli open\n"
    return {
        contents / "Info.plist": (plistlib.dumps(about), 0o644),
        contents / "MacOS/talkak": (script.encode(), 0o755),
    }
