from django.core.files.uploadedfile import SimpleUploadedFile

from searchgraph.models import Collection, Import, Run

from .conftest import TOOLS, new_name


def test_a_worker_answers_and_the_run_is_its_owners(api, owner, stranger, tools):
    reply = (
        api(owner).post("/api/search", json={"query": "free chat", "collection": tools, "limit": 1}).json()
    )
    assert [(result["id"], result["title"]) for result in reply["results"]] == [("element", "Element")]
    assert reply["state"]["results"]["mergedResults"][0]["score"] == reply["results"][0]["score"]
    address = f"/api/search/runs/{reply['state']['query']['queryId']}"
    stored = api(owner).get(address, params={"shape": "enhanced"}).json()
    assert stored["validation"]["valid"] and stored["state"]["mergedResults"][0]["id"] == "element"
    assert api(stranger).get(address).status_code == 404


def test_bad_requests_are_refused(api, owner, tools):
    bodies = [
        {"collection": "nowhere"},
        {"limit": 0},
        {"profile": "x"},
        {"query": "\0"},
        {"overrides": {"x": 1}},
    ]
    replies = [
        api(owner).post("/api/search", json={"query": "chat", "collection": tools, **body}) for body in bodies
    ]
    assert [reply.status_code for reply in replies] == [404, 422, 422, 422, 422]


def test_preferences_lift_what_they_name(api, owner, tools):
    client = api(owner)
    client.put("/api/search/preferences", json={"favorites": ["go"]}).raise_for_status()
    state = client.post("/api/search", json={"query": "team chat", "collection": tools}).json()["state"]
    assert state["completion"]["personalization"]["adaptations"] == ["Mattermost: You prefer go"]


def test_the_starter_catalog_arrives_by_itself(api, owner, eventually):
    eventually(lambda: Collection.objects.filter(name="starter", size__gte=100).exists())
    found = api(owner).post(
        "/api/search", json={"query": "free alternative to Photoshop", "collection": "starter"}
    )
    assert found.json()["results"][0]["title"] == "GIMP"


def test_an_operator_imports_in_the_admin_and_sees_timings_but_no_queries(
    client, make_user, api, owner, eventually
):
    client.force_login(make_user(is_staff=True, is_superuser=True))
    name = new_name()
    assert "Cyrillic" in client.get("/admin/searchgraph/import/add/").text
    for content in (TOOLS, "id,name,price\n1,A,-5"):
        upload = {"file": SimpleUploadedFile("tools.csv", content.encode()), "collection": name}
        assert client.post("/admin/searchgraph/import/add/", upload).status_code == 302
    eventually(lambda: Import.objects.filter(collection=name, status="failed").exists())
    page = client.get("/admin/searchgraph/import/", {"q": name}).text
    assert "8 added" in page and "Row 2: the price" in page

    api(owner).post("/api/search", json={"query": "xylophone", "collection": name})
    page = client.get(f"/admin/searchgraph/run/{Run.objects.get(user=owner).pk}/change/").text
    assert "execution" in page and "xylophone" not in page
    for model in ("collection", "record", "run", "alert"):
        assert client.get(f"/admin/searchgraph/{model}/", {"q": "12"}).status_code == 200
    client.post(
        f"/admin/searchgraph/collection/{Collection.objects.get(name=name).pk}/delete/", {"post": "yes"}
    )
    assert not Collection.objects.filter(name=name).exists()
