"""The package's imports point one way, wherever in a file they stand."""

import ast
import graphlib
from pathlib import Path

import pytest

import glintkit as gk

PACKAGE = Path(gk.__file__).parent
# A folder may import from itself and from those before it. "glintkit" holds the public names.
LAYERS = (
    *("_core", "common", "io", "presenting", "arrays", "images", "lut", "scene", "shaders"),
    *("materials", "capture", "fitting", "batch", "rendering", "exporting", "bench", "glintkit"),
    *("cli", "__main__"),
)


def module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


FILES = {module_name(path): path for path in PACKAGE.rglob("*.py")}
FILES["glintkit"] = PACKAGE / "__init__.pyi"  # __init__.py imports what this lists
MODULES = {*FILES, "glintkit._core"}


def imports_in(source):
    """The package's modules that it imports, in functions and under TYPE_CHECKING too."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found |= {each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "write an import with its full name"
            names = (f"{node.module}.{each.name}" for each in node.names)
            found |= {name if name in MODULES else node.module for name in names}
    return {name for name in found if name.partition(".")[0] == "glintkit"}


IMPORTS = {name: imports_in(path.read_text("utf-8")) for name, path in FILES.items()}


def layer(module):
    return LAYERS.index(module.removeprefix("glintkit.").partition(".")[0])


def test_every_form_of_import_is_seen():
    source = """
import numpy, glintkit.lut.dds
from glintkit import _core, Glint
if TYPE_CHECKING:
    from glintkit.io.paths import PathLike
def later():
    from glintkit.images import exif
"""
    inner = {f"glintkit.{name}" for name in ("lut.dds", "_core", "io.paths", "images.exif")}
    assert imports_in(source) == {"glintkit", *inner}


def test_no_modules_import_each_other_in_a_cycle():
    try:
        graphlib.TopologicalSorter(IMPORTS).prepare()
    except graphlib.CycleError as error:
        pytest.fail(f"each of these imports the next: {', '.join(reversed(error.args[1]))}")


def test_no_module_imports_from_a_higher_layer():
    assert {layer(module) for module in MODULES} == set(range(len(LAYERS)))
    pairs = [(module, other) for module, others in IMPORTS.items() for other in others]
    assert [(module, other) for module, other in pairs if layer(other) > layer(module)] == []


def test_only_the_public_names_are_imported_from_text():
    """The tests above cannot see such an import."""
    texts = {module_name(path): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}
    dynamic = ("import_module", "__import__", "resolve_name")
    assert [name for name in texts if any(each in texts[name] for each in dynamic)] == ["glintkit"]


def test_every_public_name_can_be_imported():
    assert {"fit", "Glint", "Scene", "__version__"} < set(gk.__all__)
    assert all(hasattr(gk, name) for name in gk.__all__)


def test_no_folder_hides_a_public_name():
    assert not set(LAYERS) & set(gk.__all__)
