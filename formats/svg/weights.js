// What the boxes weigh in a stretch of time, and what a search matches.
const element = id => document.getElementById(id);

// Left to right, each before those above it. The first is everything.
const boxes = [];
for (const group of element("boxes").children) {
	const [title, rect] = group.children;
	const [headline, ...notes] = title.textContent.split("\n");
	const [weight, self = 0] = group.dataset.weight.split(" ").map(Number);
	const y = rect.y.baseVal.value;
	let parent = boxes.at(-1);
	while (parent && parent.y <= y)
		parent = parent.parent;
	group.box = {
		index: boxes.length, group, title, rect, y, parent, notes, whole: { weight, self },
		name: headline.slice(0, headline.lastIndexOf(" (")),
	};
	boxes.push(group.box);
}
const all = boxes[0];

// The frames that no box shows, and the stacks. stacks.c describes the text.
const [digits, ...leftOutNames] = element("stacks").textContent.split("\n");
const isSampled = element("stacks").classList.contains("sampled");
const leftOut = [{}], stacks = [];
{
	let at = 0, box = 0, weight = 0;
	const next = () => {
		for (let number = 0, scale = 1; ; scale *= 32) {
			const digit = digits.charCodeAt(at++) - 63;
			number += digit % 32 * scale;
			if (!(digit >= 32))
				return number;
		}
	};
	while (at < digits.length) {
		box += next();
		let rest = next();
		for (let count = next(); count > 0; count--)
			rest = leftOut.push({ before: rest, name: next() }) - 1;
		const cells = [];
		for (let count = next(), slice = 0; count > 0; count--)
			cells.push({ slice: slice += next(), weight: weight = next() || weight });
		stacks.push({ box: boxes[box], rest, cells });
	}
}

// Gives each stack and box its weight, and each box its start. A stretch is slices [from, to).
function weigh(stretch) {
	const [from, to] = stretch ?? [0, Infinity];
	for (const box of boxes)
		Object.assign(box, stretch ? { weight: 0, self: 0 } : box.whole);
	for (const stack of stacks) {
		stack.weight = 0;
		for (const { slice, weight } of stack.cells)
			stack.weight += slice >= from && slice < to ? weight : 0;
		if (stretch) {
			stack.box.weight += stack.weight;
			stack.box.self += stack.rest ? 0 : stack.weight;
		}
	}
	for (let index = boxes.length - 1; stretch && index > 0; index--)
		boxes[index].parent.weight += boxes[index].weight;
	for (const box of boxes) {
		box.edge = box.start = box.parent?.edge ?? 0;
		if (box.parent)
			box.parent.edge += box.weight;
	}
}

// Names are full of brackets and stars, so what is typed counts as it stands if any name has it.
// Otherwise it is a regular expression if it is between slashes, or has the marks of one.
function patternOf(typed) {
	const has = name => name.includes(typed);
	if (boxes.some(box => has(box.name)) || leftOutNames.some(has))
		return null;
	const source = /^\/(.+)\/$/.exec(typed)?.[1] ??
		(/^\^|\$$|.\|[^|=]|\\[^x]|\.[*+]|\[\w-\w/.test(typed) ? typed : null);
	try {
		return source && new RegExp(source);
	} catch {
		return null;
	}
}

// Marks the boxes whose name `matches`, and the boxes and stacks that `holds` such a name.
function mark(typed) {
	const pattern = typed && patternOf(typed);
	const matches = name => pattern ? pattern.test(name) : typed !== "" && name.includes(typed);
	const verdicts = leftOutNames.map(matches);
	for (const box of boxes) {
		box.matches = box !== all && matches(box.name);
		box.holds = box.matches || Boolean(box.parent?.holds);
	}
	for (const frame of leftOut.slice(1))
		frame.holds = verdicts[frame.name] || leftOut[frame.before].holds;
	for (const stack of stacks)
		stack.holds = stack.box.holds || leftOut[stack.rest].holds;
	return Boolean(pattern);
}

// The weight of the marked stacks that pass through a box.
function matchedIn(root) {
	if (root.holds)
		return root.weight;
	let end = root.index + 1, weight = 0;
	for (; end < boxes.length && boxes[end].y < root.y; end++)
		weight += boxes[end].matches && !boxes[end].parent.holds ? boxes[end].weight : 0;
	for (const { box, holds, weight: more } of stacks)
		weight += holds && !box.holds && box.index >= root.index && box.index < end ? more : 0;
	return weight;
}

// The weight of the marked stacks in each slice.
function matchedOverTime(count) {
	const weights = new Array(count).fill(0);
	for (const { holds, cells } of stacks)
		for (const { slice, weight } of holds ? cells : [])
			weights[slice] += weight;
	return weights;
}
