// Go that calls C, which calls Go again. Both spin.
package main

// void from_c(void);
import "C"

var sink uint64

//export backInGo
func backInGo() {
	for i := uint64(0); i < 30000000; i++ {
		sink += i
	}
}

func main() {
	C.from_c()
}
