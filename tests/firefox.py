"""Debian's Firefox, which Playwright cannot drive, behind the few methods of a Playwright page that some tests need."""

from types import SimpleNamespace

from helpers import wait_for
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

KEYS = {
    "Enter": Keys.ENTER, "Shift": Keys.SHIFT, "Control": Keys.CONTROL, "ArrowLeft": Keys.ARROW_LEFT,
    "ArrowRight": Keys.ARROW_RIGHT, "ArrowUp": Keys.ARROW_UP, "ArrowDown": Keys.ARROW_DOWN,
}  # fmt: skip


class Firefox:
    def __init__(self, program, folder):
        self.driver = Marionette(bin=program, headless=True, port=0, gecko_log=str(folder / "log"), workspace=folder)
        self.driver.start_session()
        self.driver.set_window_rect(width=1280, height=900)
        self.keyboard = self
        self.goto, self.reload = self.driver.navigate, self.driver.refresh

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}", sandbox=None)

    def wait_for_function(self, expression):
        wait_for(lambda: self.evaluate(f"Boolean({expression})"), 20)

    def press(self, combination):
        keys, sequence = (
            [KEYS.get(key, key) for key in combination.split("+")],
            self.driver.actions.sequence("key", "keys"),
        )
        for key in keys:
            sequence.key_down(key)
        for key in reversed(keys):
            sequence.key_up(key)
        sequence.perform()

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def fill(self, selector, text):
        self.click(selector), self.press("Control+a")
        for letter in text:
            self.press(letter)

    def locator(self, selector):
        element = self.driver.find_element("css selector", selector)
        return SimpleNamespace(bounding_box=lambda: element.rect, is_hidden=lambda: not element.is_displayed())

    def screenshot(self):
        return self.driver.screenshot(format="binary", full=False)
