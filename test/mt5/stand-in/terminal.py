"""The stand-in's terminal64.exe: a process to launch, find and kill. Its workings are in terminal.mjs."""
import json
import os
import socket
import sys

ADDRESS = "@ADDRESS@"

link = socket.socket(socket.AF_UNIX)
try:
    link.connect(ADDRESS)
    launch = {"exe": os.path.abspath(sys.argv[0]), "args": sys.argv[1:], "pid": os.getpid()}
    link.sendall(json.dumps(["launch", launch]).encode() + b"\n")
    # The link closes when the terminal is to end, and also when the stand-in's owner dies.
    link.recv(1)
except OSError:
    sys.exit(1)
