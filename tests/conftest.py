import shutil
from urllib.parse import urlsplit

import pytest


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]} on PATH")


@pytest.fixture(scope="module")
def chromium():
    path = program("chromium", "chromium-browser", "google-chrome")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(chromium):
    """A Chromium page, which fails the test if it meets an error or asks the network for anything."""
    context = chromium.new_context(viewport={"width": 1280, "height": 800})
    page, faults = context.new_page(), []

    def check(request):
        if request.url.startswith("http") and urlsplit(request.url).hostname != "127.0.0.1":
            faults.append(request.url)

    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (dialog.type == "beforeunload" or faults.append(dialog.message), dialog.accept()))
    page.on("request", check)
    yield page
    context.close()
    assert not faults


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = program("firefox-esr")
    from firefox import Firefox

    page = Firefox(path, tmp_path_factory.mktemp("firefox"))
    try:
        if not page.evaluate("document.createElement('video').canPlayType('video/mp4; codecs=avc1.64001e')"):
            pytest.skip("this Firefox has no H.264 decoder")
        yield page
    finally:
        page.driver.cleanup()


@pytest.fixture(params=["page", "firefox"], ids=["chromium", "firefox"])
def any_page(request):
    return request.getfixturevalue(request.param)
