"""Imports run down the layers of docs/architecture.md, never up."""

import ast
import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "protogrove"


def layers():
    """Each top-level module's depth, from the rows of the page's table."""
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\d+) \| (.*?) \|", page, re.MULTILINE)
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
