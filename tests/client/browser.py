"""Drives one real browser for a whole suite. Without one, it exits as a skipped test does.

The browser is Chromium, or Firefox if MANYRUN_BROWSER is "firefox". It and its driver are found on
the PATH, or in CHROMIUM and CHROMEDRIVER, or FIREFOX and GECKODRIVER. Nothing is downloaded.
"""

import atexit
import functools
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from program import PATIENCE, ProgramTest

SKIPPED = 77

try:
    from selenium import webdriver
    from selenium.common import exceptions
    from selenium.webdriver.chrome.service import Service as ChromeService
    from selenium.webdriver.common.keys import Keys
    from selenium.webdriver.firefox.service import Service as FirefoxService
except ImportError:
    sys.exit(SKIPPED)

__all__ = ["IS_FIREFOX", "BrowserTest", "Keys"]

IS_FIREFOX = os.environ.get("MANYRUN_BROWSER") == "firefox"
BROWSER, DRIVER = (
    shutil.which(os.environ.get(name.upper(), name)) or sys.exit(SKIPPED)
    for name in (("firefox", "geckodriver") if IS_FIREFOX else ("chromium", "chromedriver"))
)
CHROMIUM_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --disable-dev-shm-usage"""

DOWNLOADS = Path(tempfile.mkdtemp(prefix="manyrun-downloads-"))
atexit.register(shutil.rmtree, DOWNLOADS)

# The page may be drawn again between finding an element and using it.
TRANSIENT = (
    exceptions.StaleElementReferenceException,
    exceptions.ElementClickInterceptedException,
    exceptions.ElementNotInteractableException,
    exceptions.JavascriptException,
)

# Finds a control as a user would: by its label or its text, within any open dialog.
FIND_CONTROL = """
const scope = document.querySelector("dialog[open]") ?? document;
const nameOf = (node) =>
  node.getAttribute("aria-label") ?? (node.labels?.[0] ?? node).innerText.trim().split("\\n")[0];
return [...scope.querySelectorAll(arguments[1])]
  .find((node) => node.checkVisibility() && !node.disabled && nameOf(node) === arguments[0]);
"""


def start_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    for flag in CHROMIUM_FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    preferences = {
        "download.default_directory": str(DOWNLOADS),
        "profile.default_content_setting_values.automatic_downloads": 1,
    }
    options.add_experimental_option("prefs", preferences)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    options.ignore_local_proxy_environment_variables()
    return webdriver.Chrome(service=ChromeService(DRIVER), options=options)


def start_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = BROWSER
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(DOWNLOADS))
    options.ignore_local_proxy_environment_variables()
    return webdriver.Firefox(service=FirefoxService(DRIVER, log_path=os.devnull), options=options)


@functools.cache
def shared_driver():
    driver = start_firefox() if IS_FIREFOX else start_chromium()
    atexit.register(driver.quit)
    driver.set_script_timeout(PATIENCE)
    return driver


class BrowserTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.driver = shared_driver()
        self.resize(1280, 900)

    def tearDown(self):
        self.driver.get("about:blank")
        if not IS_FIREFOX:
            # A refused or lost call is logged too, and some tests mean to cause those.
            log = self.driver.get_log("browser")
            self.assertEqual([entry for entry in log if entry["source"] != "network"], [])

    def resize(self, width, height):
        if IS_FIREFOX:
            self.driver.set_window_size(width, height)
        else:
            size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def script(self, body, *arguments):
        return self.driver.execute_script(body, *arguments)

    def until(self, condition, what="the condition"):
        """Returns the first true value of `condition()`."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            try:
                if value := condition():
                    return value
            except TRANSIENT:
                pass
            time.sleep(0.05)
        self.fail(f"waited in vain for {what}, on a page that says:\n{self.text('body')}")

    def find(self, selector):
        query = "return document.querySelector(arguments[0])"
        return self.until(lambda: self.script(query, selector), selector)

    def texts(self, selector):
        query = "return [...document.querySelectorAll(arguments[0])].map((node) => node.innerText)"
        return self.script(query, selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def see(self, text, selector="body"):
        self.until(lambda: text in self.text(selector), f"{text!r} in {selector}")

    def control(self, name, selector="input, select, textarea"):
        return self.until(lambda: self.script(FIND_CONTROL, name, selector), repr(name))

    def click(self, name):
        def attempt():
            node = self.control(name, "a, button, label, summary, [type=checkbox]")
            self.script("arguments[0].scrollIntoView({block: 'center'})", node)
            node.click()
            return True

        self.until(attempt, f"a click on {name!r}")

    def enter(self, name, text, selector="input, textarea"):
        """Types in place of what a box holds."""
        select = "arguments[0].focus(); arguments[0].select(); return true"
        self.until(lambda: self.script(select, self.control(name, selector)), repr(name))
        self.press(text or Keys.DELETE)

    def choose(self, name, option):
        def attempt():
            query = "return [...arguments[0].options].find((node) => node.text === arguments[1])"
            node = self.script(query, self.control(name, "select"), option)
            return node and not node.click()

        self.until(attempt, f"{option!r} in {name!r}")

    def press(self, *keys):
        """Sends keys to whatever has the focus."""
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def downloaded(self, name):
        """Waits for a download, and gives its text."""
        path = DOWNLOADS / name
        partial = ("*.part", "*.crdownload")
        self.until(
            lambda: (
                path.exists()
                and path.stat().st_size
                and not any(any(DOWNLOADS.glob(each)) for each in partial)
            ),
            f"the download of {name}",
        )
        text = path.read_text(encoding="utf-8")
        path.unlink()
        return text
