"""Uploads a local file to the default computer's workspace, downloads it again, and prints it."""

import pathlib
import shutil
import sys
import urllib.parse

from owner import COMPUTER, Owner

if len(sys.argv) != 2:
    raise SystemExit("usage: files.py FILE")
local = pathlib.Path(sys.argv[1])
route = f"{COMPUTER}/files/content?" + urllib.parse.urlencode({"path": local.name})
with Owner() as owner, local.open("rb") as file:
    owner.request("PUT", route, file).close()
    with owner.request("GET", route) as content:
        shutil.copyfileobj(content, sys.stdout.buffer)
