// The call through `Step` nearly always goes to Common, which only a profile can tell the compiler.
use std::hint::black_box;

trait Step {
    fn step(&self, value: u64) -> u64;
}

struct Common;
struct Rare;

impl Step for Common {
    fn step(&self, value: u64) -> u64 {
        (0..4).fold(value, |v, _| v.wrapping_mul(6364136223846793005).wrapping_add(v >> 29))
    }
}

impl Step for Rare {
    fn step(&self, value: u64) -> u64 {
        value / 3
    }
}

fn main() {
    let steps: [&dyn Step; 2] = black_box([&Common, &Rare]);
    let mut value = 1;

    for i in 0..black_box(10_000_000) {
        value = steps[usize::from(i % 1000 == 0)].step(value) | 1;
    }
    black_box(value);
}
