from hypothesis import given
from hypothesis import strategies as st

from sessionbrowser.library.search.listing import arrange
from sessionbrowser.model import Session


def session(name, relation=None, parent=None, client="codex", **fields):
    return Session(name, client, name, parent_id=parent, relation=relation, **fields)


def outline(listing):
    return ["-" * len(row.branches) + row.session.id for row in listing.rows]


def test_subagents_are_folded_until_their_parent_is_unfolded():
    sessions = [session("helper", "subagent", "main"), session("other"), session("main")]
    folded = arrange(sessions)
    assert (outline(folded), folded.rows[1].subagents, folded.total) == (["other", "main"], 1, 2)
    assert outline(arrange(sessions, unfolded={"codex:main": True})) == ["other", "main", "-helper"]


def test_lineage_is_a_tree_that_stands_where_its_newest_member_would():
    sessions = [
        session("newest"),
        session("next", "continuation", "a"),
        session("between"),
        session("a", "fork", "root"),
        session("b", "fork", "root", client="pi", parent_client="codex"),
        session("root"),
    ]
    listing = arrange(sessions)
    assert outline(listing) == ["newest", "root", "-a", "--next", "-b", "between"]
    assert [row.branches for row in listing.rows[2:5]] == [(True,), (True, False), (False,)]
    assert arrange(sessions[1:]).first == 2


def test_a_sort_by_size_is_not_disturbed_by_lineage():
    sessions = [session("copy", "fork", "root"), session("other"), session("root")]
    assert outline(arrange(sessions, sort="cost")) == ["copy", "other", "root"]


def test_pins_come_first_except_in_a_search():
    sessions = [session("new"), session("root"), session("old", "fork", "root", pinned=True)]
    assert outline(arrange(sessions)) == ["old", "new", "root"]
    assert outline(arrange(sessions, searching=True)) == ["new", "root", "-old"]


def test_a_subagent_that_was_found_is_shown_under_its_parent_with_the_cursor():
    main, helper = session("main"), session("helper", "subagent", "main")
    listing = arrange([helper], searching=True, find_parent=lambda _: main)
    assert (outline(listing), listing.first, listing.total) == (["main", "-helper"], 1, 1)
    assert [row.found for row in listing.rows] == [False, True]
    assert outline(arrange([helper, main], searching=True)) == ["main", "-helper"]
    assert outline(arrange([main, helper], searching=True)) == ["main"]


def test_a_session_whose_parent_is_gone_is_listed_on_its_own():
    assert outline(arrange([session("a", "subagent", "gone"), session("b", "fork", "gone")])) == ["a", "b"]


def test_a_very_long_lineage_needs_no_recursion():
    chain = [session(str(number), "continuation", str(number + 1)) for number in range(1_200)]
    assert len(arrange(chain).rows) == 1_200


@given(
    st.lists(
        st.tuples(st.sampled_from([None, "fork", "subagent"]), st.integers(0, 8), st.booleans()), max_size=8
    ),
    st.booleans(),
)
def test_whatever_the_parents_every_session_is_listed_once_when_all_is_unfolded(shapes, searching):
    sessions = [
        session(str(number), relation, relation and str(parent), pinned=pinned)
        for number, (relation, parent, pinned) in enumerate(shapes)
    ]
    listing = arrange(sessions, searching=searching, unfolded={each.key: True for each in sessions})
    assert sorted(row.session.id for row in listing.rows) == [each.id for each in sessions]
    folded = {row.session.id for row in arrange(sessions, searching=searching).rows}
    assert folded >= {each.id for each in sessions if each.relation != "subagent"}


def test_typed_searches_see_a_new_title_folder_and_id(home):
    def found(query):
        return [session.id for session in list(library.finder.browse(query))[-1].sessions]

    first = home.add_session("Mend the fence")
    library = home.library()
    library.update_index()
    assert found("kettle") == []
    library.notes.organise(first.id, title="Boil the kettle")
    assert found("kettle") == [first.id]
    second = home.add_session("Other", project="Tea-Café")
    library.update_index()
    assert found("cafe") == found(second.id[:8]) == [second.id]
