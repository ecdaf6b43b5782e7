"""A name means one thing throughout the source."""

import ast
from collections import Counter

from support import ROOT

from judgecal.cli import commands

SOURCES = sorted((ROOT / "judgecal").rglob("*.py"))


def repeated(names):
    return sorted(name for name, times in Counter(names).items() if times > 1)


def test_no_two_modules_share_a_name():
    """A command's module is named after it, and so may be the module of its job."""
    names = []
    for path in SOURCES:
        is_a_command = path.parent.name == "cli" and path.stem in commands.commands
        if path.stem != "__init__" and not is_a_command:
            names.append(path.stem)
    assert len(names) > 100
    assert repeated(names) == []


def test_no_two_classes_share_a_name():
    names = []
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                names.append(node.name.lstrip("_"))
    assert len(names) > 100
    assert repeated(names) == []
