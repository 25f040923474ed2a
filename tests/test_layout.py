import ast
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_a_class_name_has_one_meaning():
    places = defaultdict(list)
    for path in [*ROOT.glob("crawler/**/*.py"), *ROOT.glob("learner/**/*.py")]:
        # Scrapy finds a command by its module, whatever its class is called.
        for node in ast.parse(path.read_text()).body if path.parent.name != "commands" else ():
            name = node.name if isinstance(node, ast.ClassDef) else getattr(getattr(node, "targets", [0])[0], "id", "")
            if name[:1].isupper() and not name.isupper():
                places[name].append(path.name)
    assert {name: files for name, files in places.items() if len(files) > 1} == {}
