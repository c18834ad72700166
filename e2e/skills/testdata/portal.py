"""A small portal for invoices. Files in its folder steer it: it appends each invoice to `entered`,
ends the login after the number of invoices in `expire`, and withholds its answer to the invoice named in `hold`."""
import http.server, os, sys, time, urllib.parse
from pathlib import Path

os.chdir(sys.argv[1])
LOGIN = '<h1>Sign in</h1><form method=post action=/login><label>Password <input id=password name=password type=password></label><button id=go>Sign in</button></form>'
FORM = '''<h1>New invoice</h1><form method=post action=/new><p><label>Invoice <input id=invoice name=invoice></label>
<p><label>Customer <input id=customer name=customer></label><p><label>Amount <input id=amount name=amount></label><p><button id=go>Submit</button></form>'''
session, entered = "", 0


def says(name, text):
    return Path(name).exists() and Path(name).read_text() == text


class Portal(http.server.BaseHTTPRequestHandler):
    def answer(self, body="", **headers):
        self.send_response(303 if "Location" in headers else 200)
        for name, value in {"Content_Type": "text/html; charset=utf-8", "Cache_Control": "no-store", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(("<title>Portal</title>" + body).encode())

    def signed_in(self):
        return session and session in self.headers.get("Cookie", "")

    def do_GET(self):
        if self.path.startswith("/done/"):
            self.answer("<h1>Invoice received</h1><dl><dt>Confirmation<dd id=confirmation>C-%d</dl>" % int(self.path[6:]))
        elif self.path == "/new":
            self.answer(FORM) if self.signed_in() else self.answer(Location="/login")
        else:
            self.answer(LOGIN)

    def do_POST(self):
        global session, entered
        form = dict(urllib.parse.parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/login":
            session = "session=" + os.urandom(8).hex()
            return self.answer(Location="/new", Set_Cookie=session)
        if not self.signed_in():
            return self.answer(Location="/login")
        entered += 1
        number = 7000 + 3 * entered
        with open("entered", "a", encoding="utf-8") as log:
            print(form.get("invoice"), form.get("customer"), form.get("amount"), "completed", "C-%d" % number, sep=";", file=log)
        if says("expire", str(entered)):
            session = ""
        while says("hold", form.get("invoice")):
            time.sleep(0.02)
        self.answer(Location="/done/%d" % number)


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Portal)
if pid := os.fork():
    print(server.server_port, pid, flush=True)
    os._exit(0)
os.setsid()
for fd in range(3):
    os.dup2(os.open(os.devnull, os.O_RDWR), fd)
server.serve_forever()
