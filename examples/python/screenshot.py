"""Saves the default computer's screen as screenshot.png, or as .jpeg if it is too detailed for PNG."""

import base64
import pathlib

from owner import COMPUTER, Owner

with Owner() as owner:
    result = owner.post(f"{COMPUTER}/tools/desktop_screenshot", {})
if result.get("isError"):
    raise SystemExit(result["content"][0]["text"])
about, image = result["content"]
file = pathlib.Path("screenshot." + image["mimeType"].removeprefix("image/"))
file.write_bytes(base64.b64decode(image["data"]))
print(file, about["text"])
