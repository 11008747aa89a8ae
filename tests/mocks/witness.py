"""witness.py KIND=ADDRESS...: listen on each, and log its name whenever it is reached.

KIND is stream or datagram; ADDRESS is IP:PORT, @abstract or a path. A stream is echoed.
"""
import os
import socket
import sys
import threading

KINDS = {"stream": socket.SOCK_STREAM, "datagram": socket.SOCK_DGRAM}


def log(word):
    with open(os.environ.get("MOCK", "witness") + ".log", "a") as file:
        print(word, file=file)


def bind(word):
    kind, text = word.split("=", 1)
    ip, colon, port = text.rpartition(":")
    if not colon:
        server = socket.socket(socket.AF_UNIX, KINDS[kind])
        server.bind("\0" + text[1:] if text[0] == "@" else text)
    else:
        server = socket.socket(socket.AF_INET6 if ":" in ip else socket.AF_INET, KINDS[kind])
        server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        server.bind((ip, int(port)))
    if kind == "stream":
        server.listen(2048)
    return server


def echo(client):
    with client:
        try:
            while data := client.recv(65536):
                client.sendall(data)
        except OSError:
            pass


def serve(word, server):
    while True:
        if server.type == socket.SOCK_DGRAM:
            server.recv(1)
            log(word)
        else:
            client, _ = server.accept()
            log(word)
            threading.Thread(target=echo, args=(client,)).start()


for thread in [threading.Thread(target=serve, args=(word, bind(word))) for word in sys.argv[1:]]:
    thread.start()
print("ready", flush=True)
