// Go's stacks. Each is main > mid > the function of that name > ... > leaf, into which inner is
// inlined. It imports little, so that it builds quickly.
//
// usage: CASE=NAME stacks
package main

import (
	"runtime"
	"syscall"
)

var sink uint64

func inner(x uint64) uint64 { // declares_inner
	return x*6364136223846793005 + x>>7 // in_inner
}

//go:noinline
func leaf() { // declares_leaf
	x := sink | 1
	for i := 0; i < 20000000; i++ {
		x = inner(x) // calls_inner
	}
	sink = x
}

//go:noinline
func plain() {
	leaf() // calls_leaf
}

//go:noinline
func goroutine() {
	done := make(chan bool)
	go worker(done)
	<-done
}

//go:noinline
func worker(done chan bool) {
	leaf()
	done <- true
}

// The runtime walks a goroutine's stack from another one.
//
//go:noinline
func system() {
	callers := make([]uintptr, 32)
	for i := 0; i < 100000; i++ {
		runtime.Callers(0, callers)
	}
}

// Each turn goes through the scheduler, which has its own stack too.
//
//go:noinline
func yield() {
	for i := 0; i < 300000; i++ {
		runtime.Gosched()
	}
}

//go:noinline
func rescue() {
	leaf()
	recover()
}

// Its first instruction on x86-64 faults, so the byte before that address is not its own.
//
//go:noinline
func victim(nowhere *uint64) {
	*nowhere = 1
}

//go:noinline
func interrupted() {
	defer rescue()
	victim(nil)
}

//go:noinline
func mid(run func()) {
	run()
}

func main() {
	name, _ := syscall.Getenv("CASE")
	mid(map[string]func(){
		"plain": plain, "goroutine": goroutine, "system": system, "yield": yield,
		"interrupted": interrupted,
	}[name])
}
