"""Shows the directive, and starts an override of it."""

from collections.abc import Iterator

from talkak.actors.common.directive import directive_for, directive_source, override_path
from talkak.actors.runtime.files import write_atomically
from talkak.proto.errors import Invalid
from talkak.proto.host.paths import Home
from talkak.proto.messages.actor import Finding
from talkak.proto.messages.cards import Directive
from talkak.proto.messages.workspace import Project, Workspace


def describe_directive(home: Home, project: Project | None, customise: bool) -> Directive:
    names = (project.name, project.id) if project else ()
    source = directive_source(home, names)
    # By id, so that it stays with the project when that is renamed.
    override = override_path(home, project.id if project else None)
    if source.parent == override.parent:
        override = source
    elif customise:
        override.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(override, source.read_bytes())
        source = override
    return Directive(text=directive_for(home, names), source=str(source), override=str(override))


def check_directives(home: Home, workspace: Workspace) -> Iterator[Finding]:
    faults = set()
    for names in ((), *((project.name, project.id) for project in workspace.projects)):
        try:
            directive_for(home, names)
        except Invalid as fault:
            faults.add(str(fault))
    for detail in faults:
        yield Finding(subject="directive", level="error", detail=detail, remedy="Until then agents get the default.")
    if not faults:
        yield Finding(subject="directive", level="ok", detail=str(directive_source(home)))
