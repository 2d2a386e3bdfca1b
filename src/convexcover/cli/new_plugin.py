"""The command that writes a new plugin from the templates in `scaffold`."""

import keyword
import re
import shlex
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from convexcover.storage.writing import user_path

#: Each template of a new plugin, and the file that it becomes.
_SCAFFOLD = {
    "pyproject.toml.in": "pyproject.toml",
    "README.md.in": "README.md",
    "shape.py.in": "src/$module/__init__.py",
    "test_laws.py.in": "tests/test_laws.py",
}


def new_plugin(
    name: Annotated[str, typer.Argument(help="The shape's name, such as diamond.")],
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="By default, convexcover-NAME.")
    ] = None,
) -> None:
    """Write a small installable plugin, whose tests pass as they stand."""
    words = _words_for(name)
    folder = user_path(folder or words["distribution"])
    targets = {source: folder / Template(to).substitute(words) for source, to in _SCAFFOLD.items()}
    if taken := [target for target in targets.values() if target.exists()]:
        raise ValueError(f"{taken[0]} exists already. Name another folder.")
    for source, target in targets.items():
        template = (files(__package__) / "scaffold" / source).read_text(encoding="utf-8")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(Template(template).substitute(words), encoding="utf-8")
    print(f"Wrote {folder}. Put your shape in {targets['shape.py.in']}, then:\n")
    print(f"    cd {shlex.quote(str(folder))}\n    pip install -e .\n    convexcover verify {name}")


def _words_for(name: str) -> dict[str, str]:
    from convexcover.registry import representations

    parts = re.split("[-_]", name)
    class_name = "".join(map(str.capitalize, parts))
    if not re.fullmatch("[a-z][a-z0-9]*([-_][a-z0-9]+)*", name) or keyword.iskeyword(class_name):
        raise ValueError(
            f"{name!r} cannot name a plugin. Use lowercase words and hyphens, as in half-space."
        )
    if name in representations():
        raise ValueError(f"The name {name!r} is taken by an installed plugin. Choose another.")
    return {
        "name": name,
        "Shape": class_name,
        "module": "_".join(["convexcover", *parts]),
        "distribution": "-".join(["convexcover", *parts]),
    }
