// What only a profile can tell the compiler: the call through the interface nearly always goes to
// common.step, and stir is worth inlining though it is large. With "own", it profiles itself.
package main

import (
	"os"
	"runtime/pprof"
)

type stepper interface{ step(value uint64) uint64 }

type common struct{ factor uint64 }
type rare struct{ divisor uint64 }

func (c *common) step(value uint64) uint64 {
	for round := 0; round < 8; round++ {
		value = value*c.factor + value>>29
	}
	return value
}

func (r *rare) step(value uint64) uint64 { return value / r.divisor }

func stir(value uint64) uint64 {
	for round := uint64(0); round < 2; round++ {
		value ^= value<<13 + value>>7 + value<<17 + round
		value ^= value<<11 + value>>9 + value<<19 + round
		value ^= value<<5 + value>>3 + value<<23 + round
		value ^= value<<15 + value>>21 + value<<27 + round
		value ^= value<<1 + value>>31 + value<<2 + round
	}
	return value
}

// It is always inlined, so its call to stir counts from the first line of an inlined function.
func wrap(value uint64) uint64 {
	return stir(value) + 1
}

var steppers = []stepper{&common{6364136223846793005}, &rare{3}}
var sink uint64

//go:noinline
func work(rounds int) (value uint64) {
	for i := 0; i < rounds; i++ {
		value = steppers[i%1000/999].step(value)
		value = wrap(value)
	}
	return value
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == "own" {
		pprof.StartCPUProfile(os.Stdout)
		defer pprof.StopCPUProfile()
	}
	sink = work(15000000)
}
