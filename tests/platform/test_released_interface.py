"""All that the first release offered to scripts, agents and pages is still there. The names come from its own code."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from support.first_release import FOLDER, needs_first_release

pytestmark = needs_first_release

ROOT = Path(__file__).parents[2]
SOURCES = FOLDER / "frontend/src"
# `make first-release` has installed the present npm package in it.
EXAMPLE = FOLDER / "examples/react-hook-form"
ENTRIES = {
    "codraft": ["core/index.ts", "core/generated/wire.ts"],
    "codraft/react": ["react/index.ts"],
    "codraft/react-hook-form": ["embed/react-hook-form.tsx"],
}
PAGE_NAME = (
    r"window\.(?:\w*[cC]odraft\w*|wbFormBridge(?:\.\w+)?)|data-codraft[\w-]*|dataset\.tokenUrl|--codraft-[\w-]+"
    r"|\b(?:field|open|cancel|submit|getState)Handlers?\b"
)
# No page was told of it: it passed from one of Codraft's style sheets to another.
INTERNAL = {"--codraft-switch-room"}


def interface_of(python):
    printed = subprocess.check_output([python, "-P", Path(__file__).with_name("list_interface.py")])
    interface = json.loads(printed)
    return set(interface["offered"]), {tuple(pair) for pair in interface["required"]}


def test_every_command_flag_route_and_tool_stays_and_none_requires_more():
    offered_then, required_then = interface_of(FOLDER / ".venv/bin/python")
    offered, required = interface_of(sys.executable)
    samples = "codraft serve --log-level debug", "PATCH /api/settings body.assistance", "tool conversation_send.text"
    assert offered_then.issuperset(samples)
    assert "codraft erase" in offered - offered_then
    assert sorted(offered_then - offered) == []
    assert sorted(what for by, what in required - required_then if by in offered_then) == []


def exports_of(file):
    """As they would stand between the braces of an `export`: a type has `type` before its name."""
    source = file.read_text()
    for keyword, names in re.findall(r"^export (type )?\{(.*?)\}", source, re.MULTILINE | re.DOTALL):
        yield from (keyword + re.sub(r"\w+ as ", "", name.strip()) for name in names.split(",") if name.strip())
    for keyword, name in re.findall(r"^export (type|interface|const|function|class) (\w+)", source, re.MULTILINE):
        yield f"type {name}" if keyword in ("type", "interface") else name


def test_every_export_of_the_npm_package_stays(tmp_path):
    (tmp_path / "node_modules").symlink_to(EXAMPLE / "node_modules")
    for number, (entry, files) in enumerate(ENTRIES.items()):
        names = [name for file in files for name in exports_of(SOURCES / file)]
        assert names
        (tmp_path / f"entry{number}.ts").write_text(f'export {{ {", ".join(names)} }} from "{entry}";\n')
    options = {"noEmit": True, "verbatimModuleSyntax": True, "module": "preserve", "moduleResolution": "bundler"}
    (tmp_path / "tsconfig.json").write_text(json.dumps({"compilerOptions": options | {"types": []}}))
    # Node is beside Python, if `make` had to install it.
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    checked = subprocess.run(["node_modules/.bin/tsc"], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (checked.stdout, checked.returncode) == ("", 0)

    then, now = (json.loads((root / "frontend/package.json").read_text())["exports"] for root in (FOLDER, ROOT))
    assert then.keys() <= now.keys()


def page_names(root):
    """The globals, attributes, bridge handlers and CSS variables that a release's front end names."""
    files = [file for suffix in ("ts", "tsx", "css") for file in (root / "frontend/src").rglob(f"*.{suffix}")]
    source = "".join(file.read_text() for file in files if ".test." not in file.name)
    return set(re.findall(PAGE_NAME, source))


def test_every_global_attribute_and_css_variable_of_the_scripts_stays():
    then = page_names(FOLDER)
    assert {"window.Codraft", "data-codraft-scope", "submitHandler", "--codraft-accent"} < then
    assert sorted(then - INTERNAL - page_names(ROOT)) == []
