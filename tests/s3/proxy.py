"""Passes requests to a real S3 server, and spoils some: proxy.py PORT_FILE SERVER_PORT

The file "fault" holds a fault's name and a regular expression for the "METHOD /path?query" that it
strikes. The file "struck" gets a line for each strike.
"""
import collections
import http.client
import http.server
import os
import re
import sys
import time

seen: collections.Counter = collections.Counter()


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        pass

    def reply(self, status: int, body: str) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body.encode())

    def forward(self, pause: float = 0) -> None:
        server = http.client.HTTPConnection("127.0.0.1", int(sys.argv[2]))
        server.request(self.command, self.path, self.body, dict(self.headers))
        answer = server.getresponse()
        data = answer.read()
        server.close()
        time.sleep(pause)
        self.send_response_only(answer.status)
        for name, value in answer.getheaders():
            if name.lower() not in ("content-length", "transfer-encoding", "connection"):
                self.send_header(name, value)
        self.send_header("Content-Length", answer.getheader("Content-Length", str(len(data))))
        self.end_headers()
        self.wfile.write(data)

    def refuse_keys(self, code: str) -> None:
        errors = "".join(f"<Error>{key}<Code>{code}</Code></Error>"
                         for key in re.findall("<Key>.*?</Key>", self.body.decode()))
        self.reply(200, f"<DeleteResult>{errors}</DeleteResult>")

    def drip(self) -> None:
        self.wfile.write(b"HTTP/1.1 200 OK\r\nx-padding: ")
        while True:
            self.wfile.write(b"x")
            time.sleep(0.2)

    def serve(self) -> None:
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with open("fault") as file:
            fault, _, pattern = file.read().strip().partition(" ")
        request = f"{self.command} {self.path}"
        seen[fault, request] += 1
        if not re.search(pattern, request) or fault.endswith("-once") and seen[fault, request] > 1:
            self.forward()
            return
        with open("struck", "a") as log:
            print(request, file=log)
        fault = fault.removesuffix("-once")
        if fault == "busy":
            self.reply(503, "<Error><Code>SlowDown</Code></Error>")
        elif fault == "denied":
            self.reply(403, "<Error><Code>AccessDenied</Code></Error>")
        elif fault.startswith("keys-"):
            self.refuse_keys(fault.removeprefix("keys-"))
        elif fault == "drip":
            self.drip()
        elif fault == "watched":
            self.forward()
        elif fault == "late":
            self.forward(pause=1)
        elif fault == "held":
            while not os.path.exists("released"):
                time.sleep(0.02)
            self.forward()

    do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = serve


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *details: object) -> None:
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(*details)


proxy = Server(("127.0.0.1", 0), Handler)
with open(sys.argv[1], "w") as port_file:
    print(proxy.server_port, file=port_file)
proxy.serve_forever()
