#!/usr/bin/env python3
"""Refreshes each kind's names and types from Terraform's own account of its providers.

    tofu providers schema -json | scripts/refresh_shapes.py [--check]

Writes src/catalog/kinds/KIND/shape.json for every kind folder that the schema covers. With --check it
writes nothing, prints the differences, and exits 1 if there are any.
"""

import argparse
import difflib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

KINDS = Path(__file__).resolve().parent.parent / "src" / "catalog" / "kinds"

Json = dict[str, Any]


def type_name(constraint: str | list[Any]) -> str:
    if isinstance(constraint, str):
        return constraint
    collection, element = constraint
    return "any" if collection == "object" else f"{collection}({type_name(element)})"


def attribute_shape(path: str, attribute: Json) -> Json:
    # Every resource lists `id` as optional, and every provider refuses it.
    settable = attribute.get("optional") and path != "id"
    if attribute.get("required"):
        presence = "required"
    elif attribute.get("computed"):
        presence = "computed" if settable else "output"
    else:
        presence = "optional"
    flags = {flag: True for flag in ("sensitive", "deprecated") if attribute.get(flag)}
    return {"type": type_name(attribute["type"]), "presence": presence, **flags}


def block_shape(nested: Json) -> Json:
    single = nested["nesting_mode"] == "single" or nested.get("max_items") == 1
    shape: Json = {
        "type": "block" if single else f"{nested['nesting_mode']}(block)",
        "presence": "required" if nested.get("min_items") else "optional",
    }
    if nested.get("max_items") and not single:
        shape["max_items"] = nested["max_items"]
    if nested["block"].get("deprecated"):
        shape["deprecated"] = True
    return shape


def shapes(block: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    for name, attribute in block.get("attributes", {}).items():
        yield prefix + name, attribute_shape(prefix + name, attribute)
    for name, nested in block.get("block_types", {}).items():
        yield prefix + name, block_shape(nested)
        yield from shapes(nested["block"], f"{prefix}{name}.")


def shape_file(block: Json) -> str:
    lines = (f"  {json.dumps(path)}: {json.dumps(shape)}" for path, shape in sorted(shapes(block)))
    return "{\n" + ",\n".join(lines) + "\n}\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--check", action="store_true", help="report differences and write nothing")
    check = parser.parse_args().check

    schemas: Json = {}
    for provider in json.load(sys.stdin)["provider_schemas"].values():
        # A name that is both a resource and a data source means the resource.
        schemas |= provider.get("data_source_schemas", {}) | provider.get("resource_schemas", {})

    folders = [folder for folder in sorted(KINDS.iterdir()) if folder.name in schemas]
    if not folders:
        sys.exit("The schema covers none of the kinds.")
    stale = False
    for folder in folders:
        file = folder / "shape.json"
        old = file.read_text() if file.exists() else ""
        new = shape_file(schemas[folder.name]["block"])
        print(f"{folder.name}: {'current' if old == new else 'changed'}")
        if not check:
            file.write_text(new)
        elif old != new:
            stale = True
            print("\n".join(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="", n=0)))
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
