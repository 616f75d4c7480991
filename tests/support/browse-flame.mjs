// Uses the graphs that flame.bats has drawn in this folder, all in one session of a browser.
// usage: browse-flame.mjs chromium|firefox     With SHOTS=DIR, it leaves screenshots there.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { launch } from "./browser.mjs";

const browser = await launch(process.argv[2]);
const shot = name => process.env.SHOTS && browser.screenshot(`${process.env.SHOTS}/${process.argv[2]}-${name}.png`);
const text = id => browser.run(id => document.getElementById(id).textContent, id);
const settle = () => browser.run(() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done))));

// Of the element "#id", or of the first box of that name.
const bounds = name => browser.run(name => {
	if (name[0] === "#")
		return document.querySelector(name).getBoundingClientRect();
	const rect = [...document.querySelectorAll("#boxes g")]
		.find(group => group.firstChild.textContent.startsWith(`${name} (`)).querySelector("rect");
	if (!rect.getBoundingClientRect().width)
		return new DOMRect();
	// Firefox would count the outline in.
	const { x, y, width, height } = rect.getBBox(), corner = new DOMPoint(x, y).matrixTransform(rect.getScreenCTM());
	return new DOMRect(corner.x, corner.y, width, height);
}, name);

async function place(name) {
	const { x, width } = await bounds(name);
	return width ? `${Math.round(x)}+${Math.round(width)}` : "hidden";
}

async function point(name, across = 0.5) {
	const { x, y, width, height } = await bounds(name);
	return [Math.round(x + across * width), Math.round(y + height / 2)];
}

const click = async name => browser.drag(await point(name));

async function hover(name) {
	await browser.mouse("move", ...await point(name));
	await settle();
	return text("details");
}

async function press(...keys) {
	for (const key of keys)
		await browser.press(key);
}

async function search(typed) {
	await browser.run(typed => {
		document.getElementById("search").value = typed;
		document.getElementById("search").dispatchEvent(new Event("input"));
	}, typed);
	return text("matched");
}

async function resize(width, height) {
	await browser.resize(width, height);
	await browser.until(width => innerWidth === width, width);
	await settle();
}

async function isInSight(name) {
	const { top, bottom, right } = await bounds(name);
	const [width, height] = await browser.run(() => [innerWidth, innerHeight]);
	return top >= 0 && bottom <= height && right <= width;
}

async function goBack() {
	await browser.run(() => new Promise(done => {
		addEventListener("hashchange", () => done(), { once: true });
		history.back();
	}));
}

const checks = {
	async "a click zooms"() {
		await browser.open("plain.svg");
		await click("walk");
		deepEqual(await Promise.all(["walk", "operator[]", "main", "draw"].map(place)),
			["10+1000", "35+500", "10+1000", "hidden"]);
		equal(await hover("walk"), "walk (400,000, 40.00%); 100.00% of the view; self 190,000, 19.00%");
		await click("a_long_name_for_a_small_box");
		ok(await browser.run(() => document.querySelector(".cursor text").textContent.endsWith("small_box")));
		await click("#reset");
		deepEqual([await place("walk"), await place("draw")], ["610+400", "10+500"]);
	},

	async "a search takes a name as it is shown, and counts the boxes that were left out"() {
		for (const [typed, share] of Object.entries({
			"walk": 40, "operator[]": 20, "[unknown]": 5, "[cc1]": 0, "operator+": 3, "nothing(": 0,
			"malloc": 10, "_int_malloc": 5, "<script>": 42,
		}))
			equal(`${typed} ${await search(typed)}`, `${typed} Matched: ${share}.0%`);
		equal(await search("^(draw|many)$"), "Matched as a pattern: 60.0%");
		equal(await search("malloc|walk"), "Matched as a pattern: 50.0%");
		equal(await search("/[w]alk/"), "Matched as a pattern: 40.0%");
		await click("many");
		equal(await search("_int_malloc"), "Matched: 5.0%; 50.0% of the view");
		await browser.open("reversed.svg?s=f9");
		equal(await text("matched"), "Matched: 1.1%");
	},

	async "where the stacks are too many to keep, the share is a close estimate"() {
		await browser.open("huge.svg#s=wanted");
		const [, share] = /^Matched: about (.*)%$/.exec(await text("matched"));
		ok(Math.abs(share - 25) <= 1, share);
	},

	async "the keys search, move and zoom, and the address follows"() {
		await browser.open("plain.svg");
		await press("/", ..."walk", "Enter");
		match(await text("details"), /^walk \(400,000/);
		await press("ArrowLeft", "ArrowLeft", "ArrowRight", "Enter");
		equal(await place("many"), "10+1000");
		await browser.reload();
		deepEqual([await place("many"), await text("matched")], ["10+1000", "Matched: 40.0%; 0.0% of the view"]);
		await goBack();
		deepEqual([await place("many"), await text("matched")], ["510+100", "Matched: 40.0%"]);
		await goBack();
		equal(await text("matched"), "");
		await press("ArrowUp", "ArrowUp", "Enter");
		equal(await place("draw"), "10+1000");
		await press("Escape");
		equal(await place("draw"), "10+500");
	},

	async "a tall graph fits the window, and stays where it is"() {
		await browser.open("tall.svg");
		for (const [width, height] of [[400, 500], [1500, 600]]) {
			await resize(width, height);
			await shot(`tall-${width}`);
			const whole = await bounds("all");
			ok(whole.width > width - 40, `${whole.width} of ${width}`);
			for (const name of ["all", "#search", "#details"])
				ok(await isInSight(name), name);
		}
		await press("/", ..."shallow");
		await click("shallow");
		const before = await bounds("shallow");
		await browser.mouse("move", 5, 5);
		await settle();
		deepEqual(await bounds("shallow"), before);
		ok(await isInSight("shallow"));
		await resize(1100, 600);
	},

	async "a stall shows on the timeline, and a drag draws its stretch"() {
		await browser.open("timeline.svg");
		await shot("timeline");
		match(await text("band-names"), /collect_garbage/);
		await search("collect");
		// The stalls start at 2 s of 20, and then every 4 s.
		deepEqual(await browser.run(() => [2.1, 3, 6.1, 7, 18.1].map(seconds => {
			const strip = document.getElementById("strip");
			const point = Object.assign(strip.createSVGPoint(), { x: seconds / 20 * strip.viewBox.baseVal.width, y: 500 });
			return document.getElementById("match-band").isPointInFill(point);
		})), [true, false, true, false, true]);
		equal(await text("matched"), "Matched: 5.0%");

		await browser.drag(await point("#timeline", 6.06 / 20), await point("#timeline", 6.16 / 20));
		await shot("stretch");
		await browser.reload();
		equal(await text("matched"), "Matched: 100.0% of the stretch");
		deepEqual([await place("collect_garbage"), await place("serve")], [await place("all"), "hidden"]);
		match(await hover("collect_garbage"), /^collect_garbage \(1\d\d ms, 100.00%\)/);
		await goBack();
		equal(await text("matched"), "Matched: 5.0%");

		await browser.run(() => document.getElementById("chooser").focus());
		await press("ArrowRight");
		match(await text("stretch"), /^2\.0\d s from 0 ns/);
		await browser.press("ArrowRight", true);
		match(await text("stretch"), /^2\.2\d s from 0 ns/);
	},
};

await browser.resize(1100, 600);
try {
	for (const [name, check] of Object.entries(checks)) {
		console.log(name);
		await check();
	}
} finally {
	await shot("last");
	await browser.close();
}
