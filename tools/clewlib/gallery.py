"""The scenarios that a kernel says it has, as a table."""
from pathlib import PurePosixPath

from clewlib.session import Event

OTHERS = "other scenarios"


def kind_of(scenario: Event) -> str:
    """The gallery keeps the scenarios of one kind in course/gallery/KIND/."""
    folders = PurePosixPath(scenario["file"]).parent.parts
    return folders[2] if folders[:2] == ("course", "gallery") and len(folders) > 2 else OTHERS


def table(scenarios: list[Event]) -> str:
    width = max((len(scenario["name"]) for scenario in scenarios), default=0)
    groups: dict[str, list[str]] = {}
    for scenario in sorted(scenarios, key=lambda scenario: str(scenario["name"])):
        row = f"  {scenario['name']:{width}}  {scenario['about']}"
        groups.setdefault(kind_of(scenario), []).append(row)
    kinds = sorted(groups, key=lambda kind: (kind == OTHERS, kind))
    return "\n\n".join("\n".join([f"{kind}:", *groups[kind]]) for kind in kinds)
