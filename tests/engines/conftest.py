import os
from shutil import which

import pytest
from selenium import webdriver

from steadychat.testing import watch
from tests.engines.driven import DrivenPage


def program(*names):
    found = next(filter(None, map(which, names)), None)
    assert found, f"These tests need {names[0]}; `make test-engines` installs it."
    return found


def firefox(environment):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    service = webdriver.FirefoxService(program("geckodriver"), env=environment)
    return webdriver.Firefox(options, service)


def webkit(environment):
    service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=environment)
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


@pytest.fixture(scope="session", params=[firefox, webkit])
def driver(request, tmp_path_factory):
    home = str(tmp_path_factory.mktemp("home"))
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"], home)
    with request.param({**os.environ, **folders}) as driver:
        driver.set_window_size(1200, 850)
        yield driver


@pytest.fixture
def runtime():
    return "micropython"


@pytest.fixture
def served(steady_serve, runtime):
    return steady_serve(runtime=runtime)


@pytest.fixture
def view(driver, served):
    """Watches the 1,000-round conversation from its latest page on."""
    driver.get(served.url)
    page = DrivenPage(driver)
    view = watch(page, screenshots=False)
    view.until(lambda: driver.find_elements("css selector", "[data-ready]"), "Python to start")
    view.rest()
    view.clear()
    yield view
    driver.get("about:blank")
