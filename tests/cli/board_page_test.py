"""The board in headless Chromium."""

import http.client
import signal
import unittest
from urllib.parse import urlsplit

from browser import MARKUP, BrowserTest
from programs import HOPELESS, parts_csv, wait_until
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

LONG_NAME = "Hall 3, final inspection of the left-hand door seals, second shift"
STOPPED = [*(f"Weld {number}" for number in range(1, 12)), "welds"]
MET = [MARKUP, LONG_NAME, *(f"{'Ll'[number % 2]}ine{number}" for number in range(1, 27))]


class BoardTest(BrowserTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        goals = ["--target-error", "30%", "--id", "id"]
        cls.cli.run("send", "line1", "-", *goals, "--wait", stdin=parts_csv(300, flipped=0.1))
        limits = ["--good-label", "ok", "--max-escape", "1%", "--max-overkill", "5%"]
        noise = parts_csv(300, flipped=0.5)
        cls.cli.run("send", "welds", "-", *HOPELESS[2:], *limits, "--wait", stdin=noise)
        copies = {name: "welds" for name in STOPPED if name != "welds"}
        cls.cli.copy_stations(copies | {name: "line1" for name in MET if name != "line1"})

    def setUp(self):
        super().setUp()
        self.board, self.address = self.cli.start_board()
        self.addCleanup(self.board.communicate)
        self.addCleanup(self.board.kill)
        self.browser.get(self.address)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def add_station(self, name):
        self.cli.run("send", name, "-", stdin=parts_csv(10))
        self.addCleanup(self.cli.run, "delete", name, "--yes")

    def wait_for_text(self, selector, text):
        wait_until(lambda: text in "".join(self.texts(selector)), text)

    def wait_for_tiles(self, names):
        wait_until(lambda: self.texts(".tile h2") == names, names)

    def test_forty_stations_fit_a_wall_with_the_rates_behind_each_verdict(self):
        self.assertEqual(self.texts(".tile h2"), STOPPED + MET)
        self.assertEqual(self.texts(".totals a"), ["12 STOP", "28 TARGET MET", "40 in all"])
        self.assertRegex(self.texts(".tile .figures")[0], "Escapes .*limit 1%Overkill .*limit 5%")
        self.assertRegex(self.texts(".tile footer")[0], r"judged \d+ \w+ ago")
        self.check_screens("board")
        self.assertLessEqual(self.evaluate("document.documentElement.scrollHeight"), 1080)
        self.assert_readable("wall", smallest_type=15)

    def test_stations_are_found_by_name_or_verdict(self):
        self.find("nav input").send_keys("WELD 1")
        self.wait_for_tiles(["Weld 1", "Weld 10", "Weld 11"])
        self.check_screens("found")
        self.browser.refresh()
        self.assertEqual(self.find("nav input").get_property("value"), "WELD 1")
        self.browser.get(self.address)
        self.find("nav input").send_keys(MARKUP)
        self.wait_for_tiles([MARKUP])
        self.find("#show-TARGET_MET").click()
        self.assertEqual(self.find("nav input").get_property("value"), MARKUP)
        self.assertEqual(self.texts(".tile h2"), [MARKUP])
        self.browser.get(self.address)
        self.find("#show-STOP").click()
        self.assertEqual(self.texts(".tile h2"), STOPPED)
        self.check_screens("stopped")

    def test_a_board_that_is_left_alone_turns_its_pages(self):
        for name in ("..", "new", "W" * 128):
            self.add_station(name)
        self.wait_for_text("#pager", "Page 1 of 2")
        self.evaluate("(touched = 0, turnPage())")
        self.wait_for_tiles(["W" * 128])
        self.check_screens("second")
        self.find("#next").click()
        self.wait_for_text("#pager", "Page 1 of 2")
        self.find("nav input").send_keys(Keys.SHIFT)
        self.assertIn("page=1", self.evaluate("(turnPage(), location.href)"))

    def test_focus_and_clicks_outlast_updates(self):
        self.find("#show-").send_keys(Keys.TAB * 13)
        focused = "document.activeElement.querySelector('h2').textContent"
        self.assertEqual(self.evaluate(focused), MARKUP)
        # A tile comes before the focused one, which then moves itself.
        self.add_station("first")
        self.wait_for_text(".tile h2", "first")
        self.cli.run("set", MARKUP, "--target-error", "0.01%", "--planned-samples", 300, "--wait")
        self.addCleanup(self.cli.run, "set", MARKUP, "--target-error", "30%", "--wait")
        wait_until(lambda: self.texts(".tile h2")[0] == MARKUP, "the new STOP")
        self.assertEqual(self.evaluate(focused), MARKUP)

        ActionChains(self.browser).click_and_hold(self.find(".tile strong")).perform()
        self.add_station("second")
        self.wait_for_text(".tile h2", "second")
        ActionChains(self.browser).release().perform()
        wait_until(lambda: self.texts("h1") == [MARKUP], "the station's page")
        self.assertEqual(self.browser.title, f"{MARKUP}: STOP - Forewarn")

    def test_a_stations_page_keeps_its_place_and_tells_of_a_deletion(self):
        self.browser.get(self.address + "?name=line3")
        self.find(".tile").click()
        self.check_screens("station")
        table = "document.querySelector('.scroll')"
        self.evaluate(f"{table}.scrollTop = 50")
        self.cli.run("send", "line3", "-", "--id", "id", stdin="id,width,depth,label\nn,1,1,ok\n")
        self.wait_for_text("main", "301 of")
        self.assertEqual(self.evaluate(f"{table}.scrollTop"), 50)

        self.cli.run("delete", "line3", "--yes")
        self.addCleanup(self.cli.copy_stations, {"line3": "line1"})
        self.wait_for_text("main", "may have been deleted")
        self.assertEqual(self.texts("#stale"), [])
        self.browser.find_element(By.PARTIAL_LINK_TEXT, "All stations").click()
        self.assertEqual(len(self.texts(".tile")), 39)

    def test_the_banner_names_what_has_failed(self):
        server = f"The Forewarn server at {self.cli.address}"
        self.cli.process.send_signal(signal.SIGSTOP)
        self.wait_for_text("#stale span", f"{server} does not answer.")
        self.cli.stop_server()
        self.wait_for_text("#stale span", f"{server} cannot be reached.")
        self.assertEqual(len(self.texts(".tile")), 40)
        self.check_screens("stale")
        self.cli.start_server()
        wait_until(lambda: not self.texts("#stale"), "fresh data")
        self.board.kill()
        self.wait_for_text("#stale span", "The board's program does not answer.")

    def test_the_board_keeps_to_itself_and_compresses_nothing(self):
        port = urlsplit(self.address).port
        self.assertIn("--port", self.cli.run("board", "--port", port, code=1).stderr)
        for host, status in ((f"localhost:{port}", 200), (f"elsewhere.example:{port}", 403)):
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("GET", "/", headers={"Host": host, "Accept-Encoding": "gzip, br"})
            response = connection.getresponse()
            self.assertEqual(response.status, status)
            if status == 200:
                self.assertIn(b"Weld 1", response.read())
            connection.close()


if __name__ == "__main__":
    unittest.main()
