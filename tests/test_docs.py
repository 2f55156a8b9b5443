import re
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class

from research_plans.document.notices import MESSAGES
from shamra.cli import COMMANDS

ROOT = Path(__file__).parents[1]


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", COMMANDS)
def test_the_manual_lists_each_commands_options(name):
    usage = load_command_class(get_commands()[name], name).create_parser("shamra", name).format_usage()
    [row] = [line for line in read("docs/using.md").splitlines() if line.startswith(f"| `shamra {name}")]
    assert set(re.findall(r"--[a-z-]+", row)) == set(re.findall(r"--[a-z-]+", usage))


def test_the_manual_lists_every_setting_and_warning():
    settings = re.findall(
        r'env\.\w+\("([A-Z_]+)"',
        "".join(
            map(read, ("shamra/settings.py", *ROOT.glob("shamra/*/config.py"), "shamra/database/search_cluster.py"))
        ),
    )
    assert {name for name in settings if name not in read("docs/configuration.md")} == {"SHAMRA_DEMO"}  # Set by --demo.
    assert [code for code in MESSAGES if f"`{code}`" not in read("docs/using.md")] == []


def test_every_link_between_the_pages_leads_somewhere():
    broken = []
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
            target = page.parent / path if path else page
            headings = re.findall(r"^#+ (.*)", read(target), re.MULTILINE) if anchor and target.exists() else []
            if not target.exists() or (
                anchor and anchor not in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
            ):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_every_file_that_the_architecture_page_names_exists():
    page = read("docs/architecture.md")
    named = re.findall(r"`((?:shamra|discovery|research_plans|tests|static)/[^`]*)`", page)
    for package, table in re.findall(r"\| In `(\w+/)` \| Job \|\n(.*?)\n\n", page, re.DOTALL):
        named += [package + name for row in table.splitlines() for name in re.findall("`(.+?)`", row.split("|")[1])]
    assert len(named) > 80 and [path for path in named if not (ROOT / path).exists()] == []
