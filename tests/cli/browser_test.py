"""The report and the board in headless Chromium. With SCREENSHOTS=FOLDER it also saves pictures."""

import http.client
import os
import shutil
import unittest
from urllib.parse import urlsplit

from programs import HOPELESS, Server, parts_csv, wait_until
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

MARKUP = "</title><img src=x onerror=alert(1)>'&amp;"
SIZES = {"desktop": (1440, 900), "tablet": (768, 1024)}


class BrowserTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cli = cli = Server()
        cls.addClassCleanup(cli.close)
        samples = parts_csv(300, flipped=0.05).replace("bad", MARKUP).replace("\nf", "\n<b>")
        options = ["--id", "id", "--good-label", "ok", "--target-error", "30%", "--wait"]
        cli.run("send", MARKUP, "-", *options, stdin=samples)
        noise = parts_csv(300, flipped=0.5)
        cli.run("send", "welds", "-", *HOPELESS, "--wait", stdin=noise)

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
        driver = Service(shutil.which("chromedriver"))
        cls.browser = webdriver.Chrome(service=driver, options=options)
        cls.addClassCleanup(cls.browser.quit)

    def texts(self, selector):
        """The text of the visible elements, read at one moment."""
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter(e => e.checkVisibility()).map(e => e.textContent)",
            selector,
        )

    def check_page(self, name):
        self.assertEqual(self.browser.execute_script("return document.images.length"), 0)
        for size, (width, height) in SIZES.items():
            self.browser.set_window_size(width, height)
            overflow = "const e = document.documentElement; return e.scrollWidth - e.clientWidth"
            self.assertEqual(self.browser.execute_script(overflow), 0, size)
            if folder := os.environ.get("SCREENSHOTS"):
                self.browser.save_screenshot(f"{folder}/{name}-{size}.png")

    def start_board(self, cli=None):
        board, address = (cli or self.cli).start_board()
        self.addCleanup(board.communicate)
        self.addCleanup(board.kill)
        return board, address

    def test_the_report_stands_alone(self):
        self.cli.run("report", MARKUP, "-o", "report.html")
        self.browser.get_log("browser")
        self.browser.get((self.cli.folder / "report.html").as_uri())
        self.assertEqual(self.texts("h1"), [MARKUP])
        self.assertEqual(self.texts(".verdict strong"), ["TARGET MET"])
        self.assertLessEqual({"Escapes and overkill", "Suspect labels"}, set(self.texts("h2")))
        self.assertIn(MARKUP, self.texts("td"))
        self.assertEqual(self.texts("td b, script"), [])
        self.assertEqual(self.texts("text.target"), ["target 30%"])
        self.assertEqual(len(self.texts("polygon.band")), 1)
        self.assertEqual(len(self.texts("polygon.bias")), 12)
        self.assertEqual(len(self.texts("circle.other")), 11)
        fetched = self.browser.execute_script("return performance.getEntriesByType('resource')")
        self.assertEqual(fetched, [])
        self.assertEqual(self.browser.get_log("browser"), [])
        self.check_page("report")

    def test_analyze_writes_the_same_page(self):
        self.cli.write("housings.csv", parts_csv(100, flipped=0.1))
        self.cli.run("analyze", "housings.csv", "--report", "housings.html")
        self.browser.get((self.cli.folder / "housings.html").as_uri())
        self.assertEqual(self.texts("h1"), ["housings"])
        self.assertEqual(len(self.texts("svg")), 3)
        self.assertRegex(" ".join(self.texts("td")), r"line \d+")

    def test_the_board_is_live_and_says_when_it_is_not(self):
        board, address = self.start_board()
        self.browser.get(address)
        self.assertEqual(self.texts(".tile h2"), ["welds", MARKUP])
        self.assertEqual(self.texts("#stale"), [])
        self.cli.run("send", "..", "-", stdin=parts_csv(10))
        wait_until(lambda: ".." in self.texts(".tile h2"), "the new station")
        self.check_page("board")

        self.cli.stop_server()
        wait_until(lambda: "STALE" in "".join(self.texts("#stale")), "the warning")
        self.assertEqual(len(self.texts(".tile")), 3)
        self.check_page("stale")
        self.cli.start_server()
        wait_until(lambda: not self.texts("#stale"), "fresh data")

        self.browser.execute_script("document.querySelectorAll('.tile')[1].click()")
        wait_until(lambda: self.texts("h1") == [MARKUP], "the station's page")
        self.assertEqual(len(self.texts("svg")), 3)
        self.check_page("station")
        board.kill()
        wait_until(lambda: "does not answer" in "".join(self.texts("#stale")), "the warning")

    def test_a_crowded_board_shows_every_name_in_full(self):
        cli = Server()
        self.addCleanup(cli.close)
        names = [MARKUP, "W" * 128, *(f"line{number}" for number in range(1, 13))]
        for name in names:
            cli.run("send", name, "-", stdin=parts_csv(10))
        self.browser.get(self.start_board(cli)[1])
        self.assertEqual(self.texts(".dense .tile h2"), names)
        self.check_page("crowded")
        cut = "return [...document.querySelectorAll('h2')].some(e => e.scrollWidth > e.clientWidth)"
        self.assertFalse(self.browser.execute_script(cut))

    def test_the_board_keeps_to_itself(self):
        port = urlsplit(self.start_board()[1]).port
        self.assertIn("--port", self.cli.run("board", "--port", port, code=1).stderr)
        for host, status in ((f"localhost:{port}", 200), (f"elsewhere.example:{port}", 403)):
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("GET", "/", headers={"Host": host})
            self.assertEqual(connection.getresponse().status, status)
            connection.close()


if __name__ == "__main__":
    unittest.main()
