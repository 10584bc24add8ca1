import httpx


def test_healthy_once_a_worker_is_warm(site):
    assert httpx.get(f"{site.url}/healthz").json() == {"database": True, "broker": True, "worker": True}


def test_static_files_are_compressed(web):
    response = httpx.get(f"{web.url}/static/admin/css/base.css")
    assert response.headers["Content-Encoding"] == "gzip"


def test_admin_and_api_docs_work_under_the_content_security_policy(open_page, make_user):
    admin = make_user(is_staff=True, is_superuser=True)
    page = open_page(admin, f"/admin/auth/user/{admin.pk}/change/")
    page.get_by_label("First name").fill("Changed")
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_text("was changed successfully").wait_for()
    admin.refresh_from_db()
    assert admin.first_name == "Changed"
    assert "default-src 'self'" in page.goto("/api/docs").headers["content-security-policy"]
    page.get_by_text("Publish what is on a screen").wait_for()
