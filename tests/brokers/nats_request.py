"""Sends one NATS request and prints the reply: nats_request.py PORT PASSWORD SUBJECT BODY."""
import json
import socket
import sys


def request(port: int, password: str, subject: str, body: bytes) -> bytes:
    login = json.dumps({"verbose": False, "user": "sbk", "pass": password})
    with socket.create_connection(("127.0.0.1", port), timeout=30) as server:
        commands = f"CONNECT {login}\r\nSUB reply 1\r\nPUB {subject} reply {len(body)}\r\n"
        server.sendall(commands.encode() + body + b"\r\n")
        replies = server.makefile("rb")
        for line in replies:
            if line.startswith(b"MSG "):
                return replies.read(int(line.split()[-1]))
    sys.exit("the server closed the connection")


print(request(int(sys.argv[1]), sys.argv[2], sys.argv[3], sys.argv[4].encode()).decode())
