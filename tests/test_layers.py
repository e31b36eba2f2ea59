"""Imports run down the layers of docs/architecture.md, never up."""

import ast
import re
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "protogrove"


def layers():
    """Each top-level module's depth, from the rows of the page's table."""
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\d+) \| (.*?) \|", page.split("\n## ")[1], re.MULTILINE)
    return {name: int(depth) for depth, cell in rows for name in re.findall(r"`(\w+)", cell)}


def imports(path):
    """The package's top-level modules, and the libraries, that a file imports."""
    depth = len(path.relative_to(SOURCE).parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (("library", alias.name.split(".")[0]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level in (0, depth):
            names = [node.module] if node.module else [alias.name for alias in node.names]
            yield from (("own" if node.level else "library", n.split(".")[0]) for n in names)


def test_no_import_runs_upwards():
    depth = layers() | {"__init__": 0, "__version__": 99}
    upwards = [
        (path.name, name)
        for path in SOURCE.rglob("*.py")
        for kind, name in imports(path)
        if kind == "own" and depth[name] < depth[Path(path.relative_to(SOURCE).parts[0]).stem]
    ]
    assert upwards == []


def test_kernels_need_only_numpy_and_numba():
    used = {name for path in SOURCE.glob("_kernels/*.py") for _, name in imports(path)}
    assert used - sys.stdlib_module_names == {"llvmlite", "numba", "numpy"}


def package_of(path):
    return Path(path.relative_to(SOURCE).parts[0]).stem


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def test_no_module_touches_the_underscored_members_of_another_package():
    trees = {path: ast.parse(path.read_text(encoding="utf-8")) for path in SOURCE.rglob("*.py")}
    own = defaultdict(lambda: {"_replace", "_asdict"})  # These two are every named tuple's.
    for path, tree in trees.items():
        own[package_of(path)].update(members(tree))
    touched = [
        (path.name, name)
        for path, tree in trees.items()
        for name in reached(tree)
        if is_private(name) and name not in own[package_of(path)]
    ]
    assert touched == []


def members(tree):
    """What the classes of a module define."""
    for kind in (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)):
        for node in ast.walk(kind):
            if isinstance(node, ast.FunctionDef):
                yield node.name
            elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
                yield node.target.id
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                yield from [node.attr] * (ast.unparse(node.value) == "self")


def reached(tree):
    """The names that a module imports, or looks up on anything but itself and its bases."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute):
            yield from [node.attr] * (ast.unparse(node.value) not in ("self", "cls", "super()"))
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("attr"):
            yield from (str(a.value) for a in node.args[1:2] if isinstance(a, ast.Constant))


def test_workflows_neither_parse_options_nor_print():
    for path in [*SOURCE.glob("_workflows/*.py"), *SOURCE.glob("_labelling/*.py")]:
        assert not {name for _, name in imports(path)} & {"click", "rich"}, path.name
        assert "print(" not in path.read_text(encoding="utf-8"), path.name
