"""Relays a loopback port to another, with faults: proxy.py PORT SERVER_PORT.

While the file "drip" exists, replies pass at two bytes a second. If the file "cut" exists, the
first request that contains its text closes the connection instead, and the file is removed.
"""
import os
import socket
import sys
import threading
import time


def is_cut(request: bytes) -> bool:
    try:
        with open("cut", "rb") as file:
            if file.read() not in request:
                return False
        os.remove("cut")
    except FileNotFoundError:
        return False
    return True


def relay(source: socket.socket, sink: socket.socket, replies: bool) -> None:
    try:
        while (data := source.recv(65536)) and (replies or not is_cut(data)):
            while replies and data and os.path.exists("drip"):
                sink.sendall(data[:1])
                data = data[1:]
                print("dripping", flush=True)
                time.sleep(0.5)
            sink.sendall(data)
        sink.shutdown(socket.SHUT_RDWR)
        source.shutdown(socket.SHUT_RDWR)
    except OSError:
        pass


def main(port: int, server_port: int) -> None:
    with socket.create_server(("127.0.0.1", port)) as listener:
        print("listening", flush=True)
        while True:
            client = listener.accept()[0]
            server = socket.create_connection(("127.0.0.1", server_port))
            for ends in (client, server, False), (server, client, True):
                ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=relay, args=ends, daemon=True).start()


main(int(sys.argv[1]), int(sys.argv[2]))
