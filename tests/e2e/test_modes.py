"""ApplyOnce and ApplyAlways."""
import pytest

from manifests import WEB, resource, widget
from support import PROJECT, documents, patch_set


class Repo:
    """One manifest that is patched in place again and again."""

    def __init__(self, ws, text):
        self.ws = ws
        ws.write("w.yaml", text)

    def run(self, *patches, **fields):
        """Runs twice, since a second run must change no byte, and gives the first run's messages."""
        self.ws.write("set.yaml", patch_set(patches=list(patches), **fields))
        messages = self.ws.patchset("-c", "set.yaml", "-f", "w.yaml", "-i").ok().err
        first = self.text
        self.ws.patchset("-c", "set.yaml", "-f", "w.yaml", "-i").ok()
        assert self.text == first
        return messages

    def edit(self, old, new):
        assert old in self.text
        self.ws.write("w.yaml", self.text.replace(old, new))

    @property
    def text(self):
        return self.ws.read("w.yaml")

    @property
    def spec(self):
        return documents(self.text)[0]["spec"]


def always(patch, name="shared", **fields):
    return {"name": name, "mode": "ApplyAlways", "patch": patch, **fields}


def once(patch, **fields):
    return always(patch, mode="ApplyOnce", **fields)


def test_apply_once_keeps_hand_edits_and_says_when_its_source_has_changed(ws):
    repo = Repo(ws, widget(own=1))
    assert repo.run(once(widget(size=5))) == ""
    repo.edit("size: 5", "size: 6")
    assert repo.run(once(widget(size=5))) == ""
    assert "info: Widget/w: shared has changed" in repo.run(once(widget(size=7)))
    assert repo.spec == {"own": 1, "size": 6}


def test_a_new_version_replaces_what_the_old_one_created(ws):
    repo = Repo(ws, widget(own=1))
    repo.run(always(widget(a=1, deep={"b": 1, "c": 1})))
    repo.edit("b: 1", "b: 1 # a note by hand")
    assert repo.run(always(widget(deep={"b": 2}))) == ""
    assert repo.spec == {"own": 1, "deep": {"b": 2}} and "b: 2 # a note by hand" in repo.text


def test_comments_and_spelling_are_no_new_version(ws):
    repo = Repo(ws, widget(own=1))
    repo.run(always(widget(size=5)))
    repo.edit("size: 5", "size: 6")
    repo.run(always("# new\n" + widget(size=5).replace("5", "0x5")))
    assert repo.spec["size"] == 6


def test_hand_edits_are_never_removed_and_overwritten_only_with_a_warning(ws):
    repo = Repo(ws, widget())
    repo.run(always(widget(a="one", b="two")))
    repo.edit("a: one", "a: mine")
    repo.edit("b: two", "b: mine")
    messages = repo.run(always(widget(b="three")))
    assert repo.spec == {"a": "mine", "b": "three"}
    assert "warning: Widget/w: spec.b was edited by hand" in messages and "spec.a" not in messages


def test_an_overwritten_value_stays_with_a_warning_once_it_is_no_longer_set(ws):
    repo = Repo(ws, widget(size=1))
    repo.run(always(widget(size=2)))
    assert repo.run(always(widget(size=2, more=1))) == ""
    assert "no longer sets spec.size" in repo.run(always(widget(more=1)))
    assert repo.spec == {"size": 2, "more": 1}


def test_an_element_with_a_field_added_by_hand_keeps_that_field_and_its_key(ws):
    def sidecar(*containers):
        return resource("Deployment", "web", "apps/v1", spec={"template": {"spec": {"containers": list(containers)}}})

    repo = Repo(ws, WEB)
    repo.run(always(sidecar({"name": "a", "image": "a:1"}, {"name": "b", "image": "b:1"})))
    repo.edit("image: a:1", "image: a:1\n        tty: true")
    repo.run(always(sidecar()))
    assert repo.spec["template"]["spec"]["containers"] == [{"name": "a", "tty": True}, {"name": "app", "image": "app:1"}]


@pytest.mark.parametrize("options", [{"unlessSet": ["/spec/strategy"]}, {"overwrite": False}])
def test_an_entrys_own_values_do_not_count_as_set(ws, options):
    repo = Repo(ws, widget())
    repo.run(always(widget(strategy={"step": 1}), options=options))
    repo.run(always(widget(strategy={"step": 2}), options=options))
    assert repo.spec == {"strategy": {"step": 2}}


@pytest.mark.parametrize("edit", ["step: 9", "step: 1\n    extra: 1"])
def test_unless_set_leaves_a_hand_edited_resource_alone(ws, edit):
    repo = Repo(ws, widget())
    repo.run(always(widget(strategy={"step": 1, "kept": 1}), options={"unlessSet": ["/spec/strategy"]}))
    repo.edit("step: 1", edit)
    before = repo.text
    assert "info: Widget/w: shared leaves it alone" in repo.run(always(widget(strategy={"step": 2}), options={"unlessSet": ["/spec/strategy"]}))
    assert repo.text == before


def test_a_resource_that_stops_matching_loses_what_was_created_and_its_record(ws):
    original = widget(metadata={"labels": {"tier": "web"}}, own=1)
    repo = Repo(ws, original)
    entry = always(widget(metadata={"annotations": {"a": "b"}}, size=5), target={"labelSelector": "tier=web"})
    repo.run(entry)
    repo.edit("tier: web", "tier: db")
    repo.run(entry)
    assert repo.text == original.replace("tier: web", "tier: db")


def test_fragments_that_share_a_list_leave_it_in_any_order(ws):
    original = widget(metadata={"annotations": {"patchset.dev/use": "one, two"}}, own=1)
    library = widget("one", windows=[{"at": 1}]) + "---\n" + widget("two", windows=[{"at": 2}])
    fragments = [{"patch": library, "mode": "ApplyAlways", "options": {"lists": {"/spec/windows": "append"}}}]
    repo = Repo(ws, original)
    repo.run(fragments=fragments)
    repo.edit("one, two", "two")
    repo.run(fragments=fragments)
    assert repo.spec == {"own": 1, "windows": [{"at": 2}]}
    repo.edit("use: two", "use: other/x")
    repo.run(fragments=fragments)
    assert repo.text == original.replace("one, two", "other/x")


@pytest.mark.parametrize("target, operation", [({"labelSelector": "tier=old"}, "{op: replace, path: /metadata/labels/tier, value: new}"),
                                               ({"labelSelector": "tier"}, "{op: remove, path: /metadata/labels/tier}"),
                                               ({"labelSelector": "!done"}, "{op: add, path: /metadata/labels/done, value: x}"),
                                               ({"name": "w"}, "{op: replace, path: /metadata/name, value: renamed}")])
def test_an_entrys_own_changes_never_unbind(ws, target, operation):
    repo = Repo(ws, widget(metadata={"labels": {"tier": "old"}}))
    for size in (1, 2):
        assert repo.run(always(f"- {operation}\n- {{op: add, path: /spec/size, value: {size}}}", target=target), strict=True) == ""
        assert repo.spec == {"size": size}


def test_a_json_patch_appends_once_and_spends_moves_and_removals_by_index(ws):
    def version(value):
        return always(f"- {{op: remove, path: /spec/args/0}}\n- {{op: move, from: /spec/old, path: /spec/new}}\n"
                      f"- {{op: add, path: /spec/args/-, value: {value}}}", target={})

    repo = Repo(ws, widget(args=["a", "b", "c"], old="mine"))
    repo.run(version("b"))
    assert repo.spec == {"args": ["b", "c", "b"], "new": "mine"}
    repo.run(version("d"))
    assert repo.spec == {"args": ["b", "c", "d"], "new": "mine"}


def test_a_delete_that_matches_nothing_succeeds(ws):
    repo = Repo(ws, widget() + "---\n" + WEB)
    assert repo.run(once(widget() + "$patch: delete\n")) == ""
    assert repo.text == WEB


def test_a_holder_of_the_record_counts_as_matched(ws):
    repo = Repo(ws, widget())
    repo.run(once(widget(size=1)))
    repo.edit("name: w", "name: renamed")
    assert repo.run(once(widget(size=1))) == ""


def test_the_record_of_an_entry_that_is_gone_stays_with_a_warning(ws):
    repo = Repo(ws, widget())
    repo.run(always(widget(size="a-telling-value")))
    before = repo.text
    assert before.count("a-telling-value") == 1
    assert "warning: Widget/w: it has a record of shared" in repo.run()
    assert repo.text == before


@pytest.mark.parametrize("record, words", [("{", "damaged"), ('{"v":1,"sets":{"a":1}}', "damaged"), ('{"v":2}', "newer release")])
def test_an_unreadable_record_is_an_error(ws, record, words):
    ws.write("set.yaml", patch_set(patches=[always(widget())]))
    ws.patchset("-c", "set.yaml", stdin=widget(metadata={"annotations": {"patchset.dev/applied": record}})).refused("Widget/w", words)


def test_a_stored_record_of_format_1_is_still_understood(ws):
    stored = PROJECT / "testdata/record-v1"
    applied = (stored / "applied.yaml").read_text()
    assert ws.patchset("-c", stored / "first.yaml", stdin=applied).ok().out == applied
    [document] = ws.patchset("-c", stored / "second.yaml", stdin=applied).docs
    del document["metadata"]["annotations"]
    assert [document] == documents((stored / "taken-back.yaml").read_text())


def pod(**spec):
    return resource("Deployment", "web", "apps/v1", spec={"template": {"spec": spec}})


def test_an_element_keeps_its_comments_and_place_in_a_new_version(ws):
    def version(value):
        return always(pod(containers=[{"name": "app", "env": [{"name": "A", "value": value}]}]), options={"listOrder": "resource"})

    repo = Repo(ws, WEB)
    repo.run(version("one"))
    repo.edit("        - name: A\n          value: one\n", "        # Above.\n        - name: A # beside\n          value: one\n        - {name: U, value: $(A)}\n")
    expected = repo.text[repo.text.index("spec:"):].replace("value: one", "value: two")
    assert repo.run(version("two"), strict=True) == ""
    assert repo.text.endswith(expected)


def test_a_new_version_decides_the_order_of_its_own_elements(ws):
    def version(*names):
        return always(pod(initContainers=[{"name": name} for name in names]))

    repo = Repo(ws, pod(initContainers=[{"name": "mine"}]))
    repo.run(version("a", "b"))
    repo.run(version("b", "new", "a"))
    assert [each["name"] for each in repo.spec["template"]["spec"]["initContainers"]] == ["b", "new", "a", "mine"]


@pytest.mark.parametrize("entry", [always, once])
def test_an_entry_keeps_winning_over_an_earlier_patch_without_a_mode(ws, entry):
    repo = Repo(ws, widget())
    repo.run({"patch": widget(size=2, gone=None)}, entry(widget(size=5, gone={"a": 1})))
    assert repo.spec == {"size": 5, "gone": {"a": 1}}


@pytest.mark.parametrize("later", [{"patch": widget(deep={"size": 2})}, always(widget(deep={"size": 2}), name="later")])
def test_a_later_patch_keeps_winning_and_is_no_edit_by_hand(ws, later):
    repo = Repo(ws, widget())
    for more in (1, 2):
        first = always(widget(deep={"size": 1, "more": more}), options={"unlessSet": ["/spec/deep"]})
        assert repo.run(first, later, strict=True) == ""
        assert repo.spec == {"deep": {"size": 2, "more": more}}


@pytest.mark.parametrize("second", [widget(deep=None), widget(deep={"$patch": "replace"}), widget(deep={"a": None, "mine": None})])
def test_a_new_version_cannot_delete_an_edit_by_hand(ws, second):
    repo = Repo(ws, widget())
    repo.run(always(widget(deep={"a": "one", "b": "one"})))
    repo.edit("a: one", "a: edited\n    mine: added")
    assert "so it stays" in repo.run(always(second))
    assert repo.spec == {"deep": {"a": "edited", "mine": "added"}}


def test_a_json_patch_does_not_add_an_extended_element_twice(ws):
    def version(image):
        return always(f"- {{op: add, path: /spec/template/spec/containers/-, value: {{name: s, image: {image}}}}}", target={})

    repo = Repo(ws, WEB)
    repo.run(version("s1"))
    repo.edit("image: s1", "image: s1\n        tty: true")
    assert repo.run(version("s2")) == ""
    assert repo.spec["template"]["spec"]["containers"][1:] == [{"name": "s", "image": "s2", "tty": True}]
    assert "edited by hand stays" in repo.run(always(pod()))


@pytest.mark.parametrize("first, second, spec", [
    ("[{op: add, path: /spec/t, value: 5}, {op: move, from: /spec/t, path: /spec/x}]", "[{op: add, path: /spec/t, value: 6}, {op: move, from: /spec/t, path: /spec/x}]", {"args": ["a", "b"], "x": 6}),
    ("[{op: add, path: /spec/args/0, value: b}]", "[{op: add, path: /spec/x, value: 1}]", {"args": ["a", "b"], "x": 1}),
    ("[{op: test, path: /spec/args/0, value: a}, {op: remove, path: /spec/args/0}]",
     "[{op: test, path: /spec/args/0, value: a}, {op: remove, path: /spec/args/0}, {op: add, path: /spec/x, value: 1}]", {"args": ["b"], "x": 1})])
def test_json_versions_in_turn_give_the_second_alone(ws, first, second, spec):
    repo = Repo(ws, widget(args=["a", "b"]))
    repo.run(always(first, target={}))
    repo.run(always(second, target={}))
    assert repo.spec == spec


def test_a_misspelt_name_in_a_new_version_is_not_silent(ws):
    ws.write("set.yaml", patch_set(patches=[always(widget(size=1))]))
    applied = ws.patchset("-c", "set.yaml", stdin=widget()).ok().out
    ws.write("set.yaml", patch_set(patches=[always(widget("x", size=1) + "---\n" + resource("ConfigMap", "tpyo"))]))
    ws.patchset("-c", "set.yaml", stdin=applied).refused("warning: Widget/w: shared now names Widget/x", "error: no resource matches ConfigMap/tpyo")


def test_a_resource_that_leaves_one_of_an_entrys_documents_loses_that_ones_values(ws):
    repo = Repo(ws, widget())
    entry = always(widget("*", a=1) + "---\n" + widget("w*", b=1))
    repo.run(entry)
    repo.edit("name: w", "name: x")
    repo.run(entry)
    assert repo.spec == {"a": 1}
