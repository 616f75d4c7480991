// Compiles 3,000 functions, and then spins in hotInner, called by hotOuter.
for (let i = 0; i < 3000; i++) new Function("x", `return x + ${i}`)(i);

function hotInner(n) {
	let sum = 0;
	for (let i = 0; i < n; i++) sum = (sum * 31 + i) | 0; // SPIN
	return sum;
}

function hotOuter() {
	let sum = 0;
	for (let i = 0; i < 150; i++) sum ^= hotInner(1000000);
	return sum;
}

console.log(process.pid, hotOuter());
