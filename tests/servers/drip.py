"""drip.py PORT SERVER_PORT: a relay that passes on two bytes of reply a second once the file
`drip` exists. It then creates the file `dripping`."""
import contextlib
import os
import socket
import sys
import threading
import time


def relay(source, sink, slows):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            if not (slows and os.path.exists("drip")):
                sink.sendall(data)
                continue
            open("dripping", "w").close()
            for byte in data:
                sink.sendall(bytes([byte]))
                time.sleep(0.5)
        sink.shutdown(socket.SHUT_RDWR)


listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
print("listening", flush=True)
while True:
    client = listener.accept()[0]
    server = socket.create_connection(("127.0.0.1", int(sys.argv[2])))
    for end in client, server:
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    threading.Thread(target=relay, args=(client, server, False)).start()
    threading.Thread(target=relay, args=(server, client, True)).start()
