from learner.pages.page import Page
from learner.pages.wrappers.profiles import Profile
from learner.pages.wrappers.repair import EMPTY, STUCK, UNLIKE, faults
from learner.pages.wrappers.wrapper import Wrapper


def test_the_word_that_stood_beside_a_value_is_none():
    def faults_with(text):
        pages = [Page(f"<h1>Book {n}</h1><p>{text}</p>") for n in range(3)]
        return faults({"author": [Wrapper("//p")]}, {"author": Profile(["A. Writer", "B. Scribe"])}, pages, [])

    assert faults_with("and") == {"author": UNLIKE}
    assert faults_with("C. Penman") == {}


def test_after_a_redesign_one_text_on_every_page_is_the_sites():
    wrappers = {"author": [Wrapper("//p")], "title": [Wrapper("//h1")]}
    profiles = {"author": Profile(["A. Writer", "B. Scribe"]), "title": Profile(["Salt Roads", "Low Tide"])}

    def faults_with(heading, text):
        pages = [Page(f"<{heading}>Book {name}</{heading}><p>{text}</p>") for name in ("one", "two", "three")]
        return faults(wrappers, profiles, pages, [])

    assert faults_with("h2", "Add to Cart") == {"title": EMPTY, "author": STUCK}
    assert faults_with("h2", "A. Writer") == {"title": EMPTY}
    assert faults_with("h1", "C. Penman") == {}  # A search for one author.
