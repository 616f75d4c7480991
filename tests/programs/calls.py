"""Chains of Python calls that are known. Each ends in spin(), for that much CPU time.

usage: calls.py NAME[,NAME...] MILLISECONDS
"""
import os
import sys
import time


def spin(share=1):
    end = time.thread_time() + int(sys.argv[2]) / 1000 / share
    while time.thread_time() < end:
        sum(range(2000))  # line: spin


class Shape:
    def __init__(self):
        self.größe_形()  # line: init

    def größe_形(self):
        spin()  # line: method


def warm_up():
    """Lets the recorder learn of the interpreter."""
    spin(0.5)


def plain():
    Shape()  # line: plain


def through_c():
    sorted([1], key=lambda item: spin())


def numbers():
    yield spin()


def relay():
    yield from numbers()


def generators():
    list(relay())


def coroutines():
    import asyncio

    async def inner():
        await asyncio.sleep(0)
        spin(2)

    async def left():
        await inner()

    async def right():
        await inner()

    async def both():
        await asyncio.gather(left(), right())

    asyncio.run(both())


def threads():
    import threading

    def first():
        spin(2)

    def second():
        spin(2)

    def named(work):
        with open("/proc/thread-self/comm", "w") as comm:
            comm.write(work.__name__)
        work()

    both = [threading.Thread(target=named, args=[work]) for work in (first, second)]
    for thread in both:
        thread.start()
    for thread in both:
        thread.join()


def forked():
    if os.fork():
        os.wait()
    else:
        spin()
        os._exit(0)


def deep(count=900):
    deep(count - 1) if count > 1 else spin()


def replaced():
    """Each function is freed before the next is made, which gets its address."""
    for number in range(20):
        names = {"spin": spin}
        letter = "ab"[number % 2]
        exec(f"def made_{letter}(): spin(20)", names)
        (as_a if letter == "a" else as_b)(names.pop(f"made_{letter}"))


def as_a(call):
    call()


def as_b(call):
    call()


def waiting():
    """Stays where it is until its input ends."""
    print("ready", flush=True)
    sorted([1], key=lambda item: drain())


def drain():
    while os.read(0, 1):
        pass


if __name__ == "__main__":
    for name in sys.argv[1].split(","):
        globals()[name]()  # line: module
