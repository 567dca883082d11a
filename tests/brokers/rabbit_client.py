"""A RabbitMQ client: rabbit_client.py PORT PASSWORD ACTION QUEUE [TEXT].

The actions are count, exists, delete, put, first, and take, which removes the first message and
says how often it had been delivered.
"""
import sys

import pika


def count(connection: pika.BlockingConnection, queue: str) -> int:
    """Returns -1 if there is no such queue."""
    try:
        return connection.channel().queue_declare(queue, passive=True).method.message_count
    except pika.exceptions.ChannelClosedByBroker:
        return -1


def main(port: str, password: str, action: str, queue: str, text: str = "") -> None:
    login = pika.PlainCredentials("sbk", password)
    server = pika.ConnectionParameters("127.0.0.1", int(port), "/", login)
    with pika.BlockingConnection(server) as connection:
        channel = connection.channel()
        if action == "put":
            if count(connection, queue) < 0:
                channel.queue_declare(queue, durable=True)
            channel.confirm_delivery()
            channel.basic_publish("", queue, text.encode())
        elif action == "first":
            print(channel.basic_get(queue)[2].decode())
        elif action == "take":
            method, properties, body = channel.basic_get(queue, auto_ack=True)
            earlier = (properties.headers or {}).get("x-delivery-count", int(method.redelivered))
            print(f"{body.decode()} after {int(earlier)} deliveries")
        elif action == "exists":
            print(str(count(connection, queue) >= 0).lower())
        elif action == "delete":
            channel.queue_delete(queue)
        else:
            print(max(count(connection, queue), 0))


main(*sys.argv[1:])
