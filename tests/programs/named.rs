// Spins in main > mid > leaf > inner, as named.c does.
use std::hint::black_box;

#[inline(always)]
fn inner(mut n: u64) {
    while black_box(n) > 0 {
        n -= 1;
    }
}

#[inline(never)]
fn leaf(n: u64) {
    inner(n);
    black_box(n);
}

#[inline(never)]
fn mid(n: u64) {
    leaf(n);
    black_box(n);
}

fn main() {
    mid(black_box(60_000_000));
    black_box(0);
}
