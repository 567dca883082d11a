"""Runs librdkafka's mock broker and prints its address: kafka_mock.py API COUNT CODE...

Requests of the kind API are answered with each error CODE in turn, 0 being none, COUNT times over.
"""
import ctypes
import signal
import sys


def main(api: int, count: int, *codes: int) -> None:
    library = ctypes.CDLL("librdkafka.so.1")
    library.rd_kafka_new.restype = ctypes.c_void_p
    library.rd_kafka_mock_cluster_new.restype = ctypes.c_void_p
    library.rd_kafka_mock_cluster_bootstraps.restype = ctypes.c_char_p
    client = ctypes.c_void_p(library.rd_kafka_new(0, None, None, ctypes.c_size_t(0)))
    cluster = ctypes.c_void_p(library.rd_kafka_mock_cluster_new(client, 1))
    errors = (ctypes.c_int * (count * len(codes)))(*codes * count)
    library.rd_kafka_mock_push_request_errors_array(
        cluster, ctypes.c_int16(api), ctypes.c_size_t(len(errors)), errors)
    print("address", library.rd_kafka_mock_cluster_bootstraps(cluster).decode(), flush=True)
    signal.pause()


main(*map(int, sys.argv[1:]))
