"""A RabbitMQ client: rabbit_client.py PORT PASSWORD count|put|first QUEUE [TEXT]."""
import sys

import pika


def main(port: str, password: str, action: str, queue: str, text: str = "") -> None:
    login = pika.PlainCredentials("sbk", password)
    server = pika.ConnectionParameters("127.0.0.1", int(port), "/", login)
    with pika.BlockingConnection(server) as connection:
        channel = connection.channel()
        if action == "put":
            channel.queue_declare(queue, durable=True)
            channel.confirm_delivery()
            channel.basic_publish("", queue, text.encode())
        elif action == "first":
            print(channel.basic_get(queue)[2].decode())
        else:
            try:
                print(channel.queue_declare(queue, passive=True).method.message_count)
            except pika.exceptions.ChannelClosedByBroker:
                print(0)


main(*sys.argv[1:])
