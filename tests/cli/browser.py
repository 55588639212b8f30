"""Headless Chromium for tests of pages. With SCREENSHOTS=FOLDER they also save pictures."""

import os
import shutil
import unittest
from typing import Any

from programs import Server
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

MARKUP = "</title><img src=x onerror=alert(1)>'&amp;"
SCREENS = {"wall": (1920, 1080), "laptop": (1366, 768), "phone": (390, 844)}

# Each visible text that is too small to read, or that sticks out of the page or of a box.
UNREADABLE = """
const faults = [];
const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
for (let node; (node = walker.nextNode()); ) {
  const element = node.parentElement;
  const range = document.createRange();
  range.selectNode(node);
  const box = range.getBoundingClientRect();
  if (!node.data.trim() || !element.checkVisibility() || box.width === 0) continue;
  const frame = (element.closest(".tile, .scroll, section") ?? document.body)
    .getBoundingClientRect();
  const size = parseFloat(getComputedStyle(element).fontSize) * (element.getScreenCTM?.().a ?? 1);
  if (size < arguments[0] || box.left < frame.left - 1 || box.right > frame.right + 1 ||
      box.right > innerWidth) faults.push(node.data);
}
return faults;
"""


class BrowserTest(unittest.TestCase):
    """Its cases share one browser and one server."""

    cli: Server
    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        cls.cli = Server()
        cls.addClassCleanup(cls.cli.close)
        options = webdriver.ChromeOptions()
        for flag in (
            "--headless",
            # Its sandbox does not start as root or in a container.
            "--no-sandbox",
            "--disable-dev-shm-usage",
            "--disable-gpu",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        options.ignore_local_proxy_environment_variables()
        driver = Service(shutil.which("chromedriver") or "chromedriver")
        cls.browser = webdriver.Chrome(service=driver, options=options)
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
        self.resize(*SCREENS["wall"])

    def evaluate(self, expression: str, *arguments: Any) -> Any:
        return self.browser.execute_script(f"return {expression}", *arguments)

    def texts(self, selector: str) -> list[str]:
        """The text of the visible elements, read at one moment."""
        return self.evaluate(
            "[...document.querySelectorAll(arguments[0])]"
            ".filter(e => e.checkVisibility()).map(e => e.textContent)",
            selector,
        )

    def resize(self, width: int, height: int) -> None:
        """A window cannot be as narrow as a phone, but its page can."""
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.evaluate("new Promise(requestAnimationFrame)")

    def assert_readable(self, where: str, smallest_type: int = 12) -> None:
        self.assertEqual(self.browser.execute_script(UNREADABLE, smallest_type), [], where)

    def check_screens(self, name: str) -> None:
        self.assertEqual(self.evaluate("document.images.length"), 0)
        for screen, size in SCREENS.items():
            self.resize(*size)
            if folder := os.environ.get("SCREENSHOTS"):
                self.browser.save_screenshot(f"{folder}/{name}-{screen}.png")
            self.assert_readable(screen)
        self.resize(*SCREENS["wall"])
