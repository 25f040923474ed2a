import pytest

from learner.core.errors import UserError
from learner.kb import editing
from learner.kb.domain import Site
from learner.kb.folder import KnowledgeBase

DOMAIN = """# My boats.

[fields.length]
type = "number"  # overall

# What they ask.
[fields.price]
type = "number"

[fields.price.currency]
EUR = ["€"]

# Sample sites, served from the package.
[[sites]]
url = "http://boats.example/"

# The marina.
[[sites]]
url = "https://marina.test/sale"
selectors = { length = ".loa" }
"""


@pytest.fixture
def kb(tmp_path):
    (tmp_path / "domain.toml").write_text(DOMAIN)
    return KnowledgeBase(tmp_path)


def text_of(kb):
    return (kb.path / "domain.toml").read_text()


def test_a_site_takes_the_place_of_the_samples(kb):
    editing.add_site(kb, Site('https://yard.test/?q="a"', render=True), lambda url: ".example" in url)
    kept = DOMAIN.replace('# Sample sites, served from the package.\n[[sites]]\nurl = "http://boats.example/"\n\n', "")
    assert text_of(kb) == kept + '\n[[sites]]\nurl = "https://yard.test/?q=\\"a\\""\nkind = "text"\nrender = true\n'


def test_a_site_added_again_keeps_its_settings(kb):
    editing.add_site(kb, Site("https://marina.test/sale", "tabular"))
    assert kb.domain.sites[1:] == [Site("https://marina.test/sale", "tabular", selectors={"length": ".loa"})]


def test_removing_a_site_keeps_the_comment_of_the_next(kb):
    editing.remove_site(kb, "http://boats.example/")
    assert text_of(kb) == DOMAIN.replace('[[sites]]\nurl = "http://boats.example/"\n\n', "")
    with pytest.raises(UserError, match="has no site"):
        editing.remove_site(kb, "http://boats.example/")


def test_a_field_is_added_above_the_sites(kb):
    editing.add_field(kb, "hull type", "choice")
    assert text_of(kb) == DOMAIN.replace("# Sample", '[fields."hull type"]\ntype = "choice"\n\n# Sample')


@pytest.mark.parametrize("name", ["length", "price"])
def test_a_renamed_field_keeps_its_place_comments_and_selectors(kb, name):
    editing.rename_field(kb, name, "loa")
    assert [field.name for field in kb.domain.fields] == ["loa" if n == name else n for n in ("length", "price")]
    assert kb.field_named["loa"].headers == [name]
    assert list(kb.domain.sites[1].selectors) == ["loa" if name == "length" else "length"]
    assert "# What they ask.\n[fields." in text_of(kb)
    assert kb.domain.fields[1].currency == {"EUR": ["€"]}


def test_a_removed_field_takes_its_selectors(kb):
    editing.remove_field(kb, "length")
    assert [field.name for field in kb.domain.fields] == ["price"]
    assert not kb.domain.sites[1].selectors
    assert "# What they ask.\n[fields.price]" in text_of(kb)


@pytest.mark.parametrize(
    ("name", "kind", "problem"),
    [("Price", "text", "already"), (" ", "text", "needs a letter"), ("a", "date", "one of")],
)
def test_a_bad_edit_leaves_the_file(kb, name, kind, problem):
    with pytest.raises(UserError, match=problem):
        editing.add_field(kb, name, kind)
    assert text_of(kb) == DOMAIN


def test_a_missing_knowledge_base_is_started(tmp_path):
    kb = KnowledgeBase(tmp_path / "bikes", must_exist=False)
    editing.add_site(kb, Site("https://bikes.test/"))
    editing.add_field(kb, "gears", "number")
    editing.add_field(kb, "frame")
    assert ([field.name for field in kb.fields], kb.domain.sites) == (["gears", "frame"], [Site("https://bikes.test/")])


def test_a_site_that_follows_the_removal_of_all_goes_to_the_end(kb):
    editing.add_site(kb, Site("https://yard.test/"), lambda url: True)
    assert text_of(kb).startswith(DOMAIN.partition("# Sample")[0])
    assert text_of(kb).endswith('\n[[sites]]\nurl = "https://yard.test/"\nkind = "text"\n')
