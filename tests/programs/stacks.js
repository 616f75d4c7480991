// Spends its time in mid > leaf, once those have been compiled.
function leaf(value) {
	for (let i = 0; i < 20000; i++)
		value = (value * 3 + i) | 0;
	return value;
}

function mid(value) {
	return leaf(value) + 1;
}

for (let i = 0, value = 0; i < 10000; i++)
	value = mid(value);
