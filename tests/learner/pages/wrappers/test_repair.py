from learner.pages.page import Page
from learner.pages.wrappers.profiles import Profile
from learner.pages.wrappers.repair import UNLIKE, faults
from learner.pages.wrappers.wrapper import Wrapper


def test_the_word_that_stood_beside_a_value_is_none():
    def faults_with(text):
        pages = [Page(f"<h1>Book {n}</h1><p>{text}</p>") for n in range(3)]
        return faults({"author": [Wrapper("//p")]}, {"author": Profile(["A. Writer", "B. Scribe"])}, pages, [])

    assert faults_with("and") == {"author": UNLIKE}
    assert faults_with("C. Penman") == {}
