"""The stand-in's terminal64.exe: a process to launch, find and kill. Its workings are in terminal.mjs."""
import json
import os
import socket
import sys

# A socket's path, or on Windows a port on loopback.
ADDRESS = "@ADDRESS@"

# On Windows this runs as the start-up script of a renamed python.exe.
exe, *args = [sys.executable, *sys.orig_argv[1:]] if os.name == "nt" else sys.argv
try:
    link = socket.socket(socket.AF_INET if os.name == "nt" else socket.AF_UNIX)
    link.connect(("127.0.0.1", ADDRESS) if os.name == "nt" else ADDRESS)
    launch = {"exe": os.path.abspath(exe), "args": args, "pid": os.getpid(), "cwd": os.getcwd()}
    link.sendall(json.dumps(["launch", launch]).encode() + b"\n")
    # The link closes when the terminal is to end, and also when the stand-in's owner dies. A byte is a crash.
    os._exit(len(link.recv(1)))
except OSError:
    os._exit(1)
