"""The owner API from Python's standard library. `with Owner() as owner` signs in, and out again."""

import json
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from http.client import HTTPResponse
from typing import Any, BinaryIO

# "-" is the default computer; a name or an id picks another.
COMPUTER = "/v1/computers/-"


class Owner:
    def __enter__(self) -> "Owner":
        link = urllib.parse.urlsplit(subprocess.check_output(["computer-mcp", "open", "--print"], text=True).strip())
        self.origin = f"http://{link.netloc}"
        self.headers = {"Content-Type": "application/json"}
        # The token must never go to a proxy.
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        token = self.post("/v1/console/sign-in", {"code": link.fragment.removeprefix("code=")})["token"]
        self.headers["Authorization"] = f"Bearer {token}"
        return self

    def __exit__(self, *_: object) -> None:
        self.post("/v1/console/sign-out")

    def request(self, method: str, path: str, body: bytes | BinaryIO | None = None) -> HTTPResponse:
        try:
            return self.opener.open(urllib.request.Request(self.origin + path, body, self.headers, method=method))
        except urllib.error.HTTPError as refusal:
            raise SystemExit("{error}: {message}. {hint}".format(**json.load(refusal))) from None

    def post(self, path: str, value: object = None) -> Any:
        with self.request("POST", path, None if value is None else json.dumps(value).encode()) as response:
            return json.load(response)
