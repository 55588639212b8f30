"""The manual's worked campaign prints what it shows, and the manual's links lead somewhere.

With --rewrite, this puts the present output into docs/first-campaign.md instead.
"""

import os
import re
import shutil
import subprocess
import sys
import unittest

from programs import ONNX_PYTHON, PROGRAMS, ROOT, Server

CAMPAIGN = ROOT / "docs" / "first-campaign.md"
# A command after a prompt, and then its output, up to the next prompt or the end of the block.
STEP = re.compile(r"^\$ (.*)\n(?:(?!\$ |```).*\n)*", flags=re.MULTILINE)


def replayed(page):
    """The page with the output that its commands give now."""
    server = Server()
    try:
        for example in ("housings.py", "predict.py"):
            shutil.copy(ROOT / "examples" / example, server.folder)
        path = os.pathsep.join([str(PROGRAMS), str(ONNX_PYTHON.parent), os.environ["PATH"]])

        def run(step):
            done = subprocess.run(
                ["bash", "-c", step[1]], cwd=server.folder, env=server.environment | {"PATH": path},
                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8",
            )
            if done.returncode != 0:
                raise AssertionError(f"{step[1]} exited {done.returncode}:\n{done.stdout}")
            return f"$ {step[1]}\n{done.stdout}"

        return STEP.sub(run, page)
    finally:
        server.close()


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class ManualTest(unittest.TestCase):
    maxDiff = None

    def test_the_campaign_prints_what_the_page_shows(self):
        page = CAMPAIGN.read_text(encoding="utf-8")
        now = replayed(page)
        self.assertEqual(page, now)
        # The text around the output tells this story, which --rewrite must not change unnoticed.
        self.assertRegex(now, r"(?s)housings KEEP_LABELLING:.*housings TARGET_MET:.*\nCONFIRMED:")

    def test_links_lead_to_files_and_headings(self):
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
            for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))


if __name__ == "__main__":
    if sys.argv[1:] == ["--rewrite"]:
        CAMPAIGN.write_text(replayed(CAMPAIGN.read_text(encoding="utf-8")), encoding="utf-8")
    else:
        unittest.main()
