"""The size of a page, and the time that scrubbing takes, for a usual episode and longer ones."""

import shutil
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

import pce

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
# Each jump is timed with the layout that it causes. The painting shows in the frames a second.
SCRUB = """async (jumps) => {
  const slider = document.getElementById("scrub"), times = [], began = performance.now();
  for (let n = 0; n < jumps; n++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    slider.value = Math.floor(((n * 0.618) % 1) * slider.max);
    slider.dispatchEvent(new Event("input"));
    document.body.getBoundingClientRect();
    times.push(performance.now() - start);
  }
  return [times, (1000 * jumps) / (performance.now() - began)];
}"""


def scrubbed(browser: Browser, path: Path) -> tuple[float, float]:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(path.as_uri())
    page.wait_for_selector(".body")
    page.evaluate(SCRUB, 50)
    times, rate = page.evaluate(SCRUB, 200)
    page.close()
    return median(times), rate


def main() -> None:
    trace, usual = pce.run_episode(seed=3).trace, 0.0
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path, args=QUIET.split())
        for times in (1, 10, 100):
            # The same steps over and over keep decisions and messages as dense.
            longer = replace(trace, steps=trace.steps * times)
            file = pce.view(longer, out=Path(folder, f"{times}.html"))
            jump, rate = scrubbed(browser, file)
            usual = usual or jump
            print(
                f"{len(trace.steps) * times} steps: {file.stat().st_size / 1000:.0f} kB, "
                f"{jump:.1f} ms a jump ({jump / usual:.2f} times the usual), {rate:.0f} frames/s"
            )


if __name__ == "__main__":
    main()
