"""An S3 server that misbehaves on request: scripted.py PORT_FILE LOG_FILE

The bucket's name is a list of words joined by '-', and each word that names a fault turns it on.
A number among them is how often the fault strikes each request; without one it always does.
"""
import collections
import http.server
import json
import socket
import struct
import sys
import threading
import time
import urllib.parse

OBJECT_BYTES = 1000
objects: dict[str, bytes] = {}
open_uploads: dict[str, str] = {}
strikes: collections.Counter = collections.Counter()
lock = threading.Lock()


def error(code: str, message: str = "scripted") -> str:
    return f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"


def page(keys: list[str], truncated: bool = False, token: str = "") -> str:
    entries = "".join(f"<Contents><Key>{key}</Key><Size>{OBJECT_BYTES}</Size></Contents>"
                      for key in keys)
    cursor = f"<NextContinuationToken>{token}</NextContinuationToken>" if token else ""
    return (f"<ListBucketResult><IsTruncated>{str(truncated).lower()}</IsTruncated>"
            f"{entries}{cursor}</ListBucketResult>")


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        pass

    def reply(self, status: int, body: str | bytes = b"", cut: bool = False, **extra: str) -> None:
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("x-amz-request-id", "REQ-42")
        for name, value in extra.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data[:len(data) // 2] if cut else data)
        self.close_connection = cut

    def endless(self, start: str, piece: str, status: int = 200) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(start.encode())
        while True:
            self.wfile.write(piece.encode() * 8192)

    def trickle(self) -> None:
        self.send_response(200)
        self.send_header("Content-Length", "4000000")
        self.end_headers()
        for _ in range(50):
            self.wfile.write(bytes(1000))
            time.sleep(0.05)
        self.wfile.write(bytes(3950000))

    def reset(self) -> None:
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        socket.close(self.connection.detach())
        self.close_connection = True

    def strikes(self, fault: str) -> bool:
        if fault not in self.words:
            return False
        limit = next((int(word) for word in self.words if word.isdigit()), None)
        with lock:
            strikes[fault, self.command, self.path] += 1
            return limit is None or strikes[fault, self.command, self.path] <= limit

    def serve(self) -> None:
        url = urllib.parse.urlsplit(self.path)
        self.query = dict(urllib.parse.parse_qsl(url.query, keep_blank_values=True))
        self.bucket, _, self.key = url.path[1:].partition("/")
        self.words = self.bucket.split("-")
        if self.key and self.strikes("deaf"):
            time.sleep(60)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with lock, open(sys.argv[2], "a") as log:
            print(json.dumps({
                "method": self.command, "bucket": self.bucket, "key": self.key, "query": self.query,
                "headers": {name.lower(): value for name, value in self.headers.items()},
                "size": len(self.body), "time": time.monotonic(),
                "server": self.server.server_port, "client": self.client_address[1]}), file=log)
        if self.key.startswith("sbk-description."):
            self.reply(200 if self.command == "PUT" else 404)
        elif self.command == "HEAD" and "sbk-dataset." in self.key and self.key not in objects:
            self.reply(404)
        elif self.is_load() and self.pretend():
            pass
        elif not self.key:
            self.serve_bucket()
        elif not self.fail_object():
            self.serve_object()
        if self.strikes("hangup"):
            self.close_connection = True

    do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = serve

    def is_load(self) -> bool:
        return bool(self.key) or self.command in ("PUT", "DELETE")

    def pretend(self) -> bool:
        """Answers with status 200, as something in front of the real server might."""
        if "errorbody" in self.words:
            self.reply(200, " \n" + error("InternalError"), Content_Type="application/xml")
        elif "portal" in self.words:
            self.reply(200, "<!DOCTYPE html><p>Log in", Content_Type="text/html")
        elif "noetag" in self.words:
            self.reply(200)
        else:
            return False
        return True

    def serve_bucket(self) -> None:
        token = self.query.get("continuation-token", "")
        if self.strikes("moved"):
            self.reply(301, x_amz_bucket_region="eu-west-3")
        elif self.command != "GET":
            self.reply(200)
        elif "versioning" in self.query:
            self.reply(200, "<VersioningConfiguration/>")
        elif "uploads" in self.query and self.strikes("restricted"):
            self.reply(403, error("AccessDenied"))
        elif "uploads" in self.query:
            found = "".join(f"<Upload><Key>{key}</Key><UploadId>{name}</UploadId></Upload>"
                            for name, key in open_uploads.items())
            self.reply(200, f"<ListMultipartUploadsResult>{found}</ListMultipartUploadsResult>")
        elif self.strikes("emptypage"):
            self.reply(200, {"": page(["a"], True, "t+1/="), "t+1/=": page([], True, "t2"),
                             "t2": page(["b"])}[token])
        elif self.strikes("stuck"):
            self.reply(200, page(["a"], True, "same"))
        elif self.strikes("nocursor"):
            self.reply(200, page(["a"], True))
        elif self.strikes("cutlist"):
            self.reply(200, page(list("abcdefgh")), cut=True)
        elif self.strikes("html"):
            self.reply(200, "<!DOCTYPE html><html>Log in</html>")
        elif self.strikes("endless"):
            self.endless("<ListBucketResult>", "<Name>" + "x" * 100 + "</Name>")
        elif self.strikes("deep"):
            self.endless("<ListBucketResult>", "<a>")
        elif self.strikes("longtext"):
            self.endless("<ListBucketResult><Contents><Key>", "x")
        elif self.strikes("longtag"):
            self.endless("<ListBucketResult><Contents a='", "x")
        else:
            self.reply(200, page(list("abcdefgh")))

    def fail_object(self) -> bool:
        if self.strikes("slowdown"):
            self.reply(503, error("SlowDown"))
        elif self.strikes("throttle"):
            self.reply(429, "too many requests")
        elif self.strikes("requesttimeout"):
            self.reply(400, error("RequestTimeout"))
        elif self.strikes("denied"):
            self.reply(403, error("AccessDenied", "no &#x9b;31m " + self.headers["Authorization"]))
        elif self.strikes("echo"):
            token = self.headers["x-token"].split()[-1]
            quoted = urllib.parse.quote(token, safe="")
            self.reply(403, error(token, f"no entry for {token}, or {quoted}"),
                       x_amz_request_id=token)
        elif self.strikes("endlesserror"):
            self.endless("<Error>", " ", 500)
        elif self.strikes("reset"):
            self.reset()
        elif self.command != "DELETE" and self.strikes("trickle"):
            self.trickle()
        elif self.strikes("stall"):
            time.sleep(60)
        else:
            return False
        return True

    def serve_object(self) -> None:
        if "uploads" in self.query or "uploadId" in self.query:
            self.serve_upload()
        elif "x-amz-copy-source" in self.headers:
            self.conclude("CopyObjectResult")
        elif self.command == "PUT":
            objects[self.key] = self.body
            self.reply(200, ETag='"object"')
        elif self.command == "GET":
            self.serve_data(objects.get(self.key, bytes(OBJECT_BYTES)))
        else:
            self.reply(200)

    def serve_data(self, data: bytes) -> None:
        if "Range" not in self.headers or self.strikes("norange"):
            self.reply(200, data, cut=self.strikes("cut"))
            return
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        first += self.strikes("shifted")
        part = data[first:last + 1]
        self.reply(206, part, Content_Range=f"bytes {first}-{first + len(part) - 1}/{len(data)}")

    def conclude(self, element: str) -> None:
        """These replies are padded, and may be errors in spite of their status."""
        if self.strikes("hidden"):
            self.reply(200, "  \n " + error("InternalError"))
        elif self.strikes("blank"):
            self.reply(200, "   ")
        else:
            self.reply(200, f" \n<?xml version='1.0'?> <{element}><ETag>e</ETag></{element}>")

    def serve_upload(self) -> None:
        if "uploads" in self.query:
            name = f"id+{time.monotonic_ns()}"
            open_uploads[name] = self.key
            self.reply(200, f"<InitiateMultipartUploadResult><UploadId>{name}</UploadId>"
                       "</InitiateMultipartUploadResult>", cut=self.strikes("lostcreate"))
        elif self.command != "PUT":
            open_uploads.pop(self.query["uploadId"], None)
            if self.command == "DELETE":
                self.reply(204)
            else:
                self.conclude("CompleteMultipartUploadResult")
        elif self.query["partNumber"] == "2" and self.strikes("badpart"):
            self.reply(500, error("InternalError"))
        elif self.strikes("stallpart"):
            time.sleep(60)
        elif "x-amz-copy-source" in self.headers:
            self.conclude("CopyPartResult")
        else:
            self.reply(200, ETag='"part"')


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *details: object) -> None:
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(*details)


server = Server(("127.0.0.1", 0), Handler)
with open(sys.argv[1], "w") as port_file:
    print(server.server_port, file=port_file)
server.serve_forever()
