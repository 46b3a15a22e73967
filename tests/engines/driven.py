"""Gives a Selenium driver the few calls of Playwright's `Page` that the kit's `watch` makes."""

from contextlib import nullcontext
from types import SimpleNamespace

from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin


class DrivenPage:
    def __init__(self, driver):
        self.driver = driver
        self.mouse = Mouse(driver)
        self.main_frame, self.parent_frame = self, None

    def evaluate(self, function, argument=None):
        return self.driver.execute_script(f"return ({function})(arguments[0])", argument)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def locator(self, selector):
        def evaluate(function, argument=None):
            script = f"return ({function})(...arguments)"
            return self.driver.execute_script(script, self.find(selector), argument)

        return SimpleNamespace(first=SimpleNamespace(evaluate=evaluate, page=self))

    def add_init_script(self, _):
        return nullcontext()  # These tests never reload.

    def is_closed(self):
        return False


class Mouse:
    def __init__(self, driver):
        self.driver = driver

    def move(self, x, y):
        self.origin = ScrollOrigin.from_viewport(round(x), round(y))

    def wheel(self, x, y):
        ActionChains(self.driver).scroll_from_origin(self.origin, round(x), round(y)).perform()
        # WebKitGTK's driver takes a turn as the difference from the last, until this resets it.
        ActionChains(self.driver).reset_actions()
