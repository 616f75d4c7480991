"""Spins in top > mid > leaf."""


def leaf():
    total = 0
    for i in range(2000000):
        total += i * i
    return total


def mid():
    return leaf()


def top():
    return mid()


top()
