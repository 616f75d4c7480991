// The mouse, the keys and the address. The address holds the view, as in #s=malloc&z=12&t=40-46.
function addressOfView() {
	const parts = { s: view.search, z: view.zoom.index, t: view.stretch?.join("-") };
	return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
}

function followAddress() {
	const parts = new URLSearchParams(location.href.includes("#") ? location.hash.slice(1) : location.search);
	const [from, to] = /^(\d+)-(\d+)$/.exec(parts.get("t"))?.slice(1).map(Number) ?? [];
	show({
		search: parts.get("s") ?? "",
		zoom: boxes[Number(parts.get("z"))] ?? all,
		stretch: from < to && to <= sliceCount ? [from, to] : null,
	});
}

// A run of small changes of one `kind`, such as the letters of a search, is one step for Back.
let lastKind;
function go(changes, kind) {
	const before = addressOfView();
	show(changes);
	if (addressOfView() === before)
		return;
	if (kind && kind === lastKind)
		location.replace(addressOfView());
	else
		location.assign(addressOfView());
	lastKind = kind;
}

const reset = () => go({ zoom: all, search: "", stretch: null });

// The box that the keys are at.
let cursor = all;
function moveCursor(box) {
	cursor.group.classList.remove("cursor");
	cursor = box ?? cursor;
	cursor.group.classList.add("cursor");
	cursor.rect.scrollIntoView({ block: "nearest" });
	describe(cursor);
}

const shownBoxes = test => boxes.filter(box => box.isShown && test(box));
const widestFirst = list => list.sort((a, b) => b.weight - a.weight);

function goToMatch(step) {
	const matches = widestFirst(shownBoxes(box => box.matches)), at = matches.indexOf(cursor);
	moveCursor(matches.at(at < 0 ? 0 : (at + step) % matches.length));
}

const graphKeys = {
	ArrowUp: () => moveCursor(widestFirst(shownBoxes(box => box.parent === cursor))[0]),
	ArrowDown: () => moveCursor(cursor.parent),
	ArrowLeft: () => moveCursor(shownBoxes(box => box.y === cursor.y && box.index < cursor.index).at(-1)),
	ArrowRight: () => moveCursor(shownBoxes(box => box.y === cursor.y && box.index > cursor.index)[0]),
	Enter: () => { go({ zoom: cursor }); describe(cursor); },
	n: () => goToMatch(1),
	N: () => goToMatch(-1),
};

function nudgeStretch(direction, resizes) {
	const step = Math.ceil(sliceCount / 100) * direction;
	let [from, to] = view.stretch ?? [0, Math.ceil(sliceCount / 10)];
	if (view.stretch) {
		const shift = Math.max(resizes ? from + 1 - to : -from, Math.min(step, sliceCount - to));
		[from, to] = [resizes ? from : from + shift, to + shift];
	}
	go({ stretch: [from, to] }, "keys");
}

// What a key does where it was pressed, if anything.
function actionOf({ key, target, shiftKey, ctrlKey, metaKey, altKey }) {
	if (ctrlKey || metaKey ? key === "f" : key === "/" && target !== input)
		return () => { input.focus(); input.select(); };
	if (ctrlKey || metaKey || altKey)
		return null;
	if (key === "Escape")
		return reset;
	if (target === input)
		return key === "Enter" && (() => { scroller.focus(); goToMatch(1); });
	if (target === timeline && /^Arrow(Left|Right)$/.test(key))
		return () => nudgeStretch(key === "ArrowLeft" ? -1 : 1, shiftKey);
	return target !== element("reset") && Object.hasOwn(graphKeys, key) && (() => {
		scroller.focus();
		if (!cursor.isShown)
			moveCursor(view.zoom);
		graphKeys[key]();
	});
}

addEventListener("keydown", event => {
	const action = actionOf(event);
	if (action) {
		event.preventDefault();
		action();
	}
});

const boxAt = event => event.target.closest("g").box;
element("boxes").addEventListener("mouseover", event => describe(boxAt(event)));
element("boxes").addEventListener("mouseout", () => describe(null));
element("boxes").addEventListener("click", event => {
	go({ zoom: boxAt(event) });
	moveCursor(view.zoom);
});
element("reset").addEventListener("click", reset);
input.addEventListener("input", () => go({ search: input.value }, "typing"));

// A drag chooses a stretch, and a click gives up the choice.
timeline?.addEventListener("pointerdown", down => {
	const { left, width } = element("timeline").getBoundingClientRect();
	const sliceAt = ({ clientX }) =>
		Math.max(0, Math.min(sliceCount - 1, Math.floor((clientX - left) / width * sliceCount)));
	const stretchTo = event => Math.abs(event.clientX - down.clientX) < 2 ? null :
		[Math.min(sliceAt(down), sliceAt(event)), Math.max(sliceAt(down), sliceAt(event)) + 1];
	if (down.button)
		return;
	timeline.setPointerCapture(down.pointerId);
	timeline.onpointermove = event => drawStretch(stretchTo(event));
	timeline.onpointerup = event => go({ stretch: stretchTo(event) });
	timeline.onlostpointercapture = () => {
		timeline.onpointermove = timeline.onpointerup = null;
		drawStretch(view.stretch);
	};
});

addEventListener("hashchange", () => {
	const before = addressOfView();
	followAddress();
	lastKind = addressOfView() === before ? lastKind : undefined;
});
addEventListener("resize", drawBoxes);
followAddress();
