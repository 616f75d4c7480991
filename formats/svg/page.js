// Rebuilds the picture as a page that fills the window, and draws a view in it. Only the boxes
// scroll, so the search box and the details stay in sight.
const [margin, letter, row, decimals] = element("boxes").dataset.layout.split(" ").map(Number);
const { unit, fixedSpan } = element("boxes").dataset;
const root = document.documentElement;

function create(namespace, tag, attributes = {}, ...children) {
	const node = document.createElementNS(namespace, tag);
	for (const [name, value] of Object.entries(attributes))
		node.setAttribute(name, value);
	node.append(...children);
	return node;
}
const html = create.bind(null, "http://www.w3.org/1999/xhtml");
const svg = create.bind(null, root.namespaceURI);

// Takes a text or a legend out of the picture, and gives it as HTML, which can wrap.
function convert(id) {
	const old = element(id);
	old.remove();
	const entries = [...old.querySelectorAll("text")].map(text => {
		const fill = text.previousElementSibling?.getAttribute("fill");
		return html("span", {}, fill ? html("i", { style: `background: ${fill}` }) : "", text.textContent);
	});
	return html("div", { id }, ...entries.length ? entries : [old.textContent]);
}

const input = html("input", { id: "search", type: "search", placeholder: "Search (/)", "aria-label": "Search" });
const graph = svg("svg", { id: "graph" }, element("boxes"));
const fullHeight = all.y + row - Math.min(...boxes.map(box => box.y));
const scroller = html("div", {
	id: "scroller", tabindex: 0, role: "application", style: `flex-basis: ${fullHeight}px`,
	"aria-label": "Flame graph. The arrow keys move, Enter zooms, and Escape resets.",
}, graph);
const strip = element("strip");
const timeline = strip && html("div", {
	id: "chooser", tabindex: 0, role: "application",
	"aria-label": "Timeline. The arrow keys move the stretch, and with Shift change its length.",
}, element("timeline"));
root.append(svg("foreignObject", { width: "100%", height: "100%" }, html("div", { id: "page" },
	html("header", {}, convert("title"), html("span", { id: "matched", role: "status" }), input),
	html("header", {}, convert("summary"), html("button", { id: "reset" }, "Reset (Esc)")),
	...strip ? [timeline, html("header", {}, convert("band-names"), html("span", { id: "stretch" }))] : [],
	scroller, html("div", { id: "details", role: "status" }), convert("legend"))));
root.removeAttribute("viewBox");
root.classList.add("live");

const sliceCount = strip?.viewBox.baseVal.width;
const [startTime, sliceTime, peak] = strip?.dataset.scale.split(" ").map(Number) ?? [];
const matchBand = strip?.appendChild(svg("path", { id: "match-band" }));
const veil = strip?.appendChild(svg("path", { id: "veil" }));

// As weight_put() does.
function formatTime(time) {
	let power = 0;
	for (; time >= 999.5 && power < 3; power++)
		time /= 1000;
	return `${time.toFixed(power && (time < 9.995) + (time < 99.95))} ${["ns", "us", "ms", "s"][power]}`;
}
const formatWeight = weight => decimals ? (weight / 10 ** decimals).toFixed(decimals) :
	unit === "ns" ? formatTime(weight) : weight.toLocaleString("en-US") + (unit ? ` ${unit}` : "");
const percent = (part, whole, digits) => `${(100 * part / (whole || 1)).toFixed(digits)}%`;

// What is shown: the box that is zoomed to, the search, and a stretch of slices or null.
const view = { zoom: all, search: "", stretch: undefined }; // undefined until it is first drawn
let searchIsPattern = false;

function drawBox(box, left, width) {
	const room = Math.floor((width - 4) / letter);
	box.rect.setAttribute("x", left);
	box.rect.setAttribute("width", box.width = width);
	if (room < 3)
		return box.group.children[2]?.remove();
	const text = box.group.children[2] ?? box.group.appendChild(svg("text", { y: box.y + 11 }));
	const letters = [...box.name];
	text.setAttribute("x", left + 3);
	text.textContent = letters.length <= room ? box.name : `${letters.slice(0, room - 2).join("")}..`;
}

// The graph is no higher than what it shows, so that nobody can scroll into a blank.
function drawBoxes() {
	const { zoom } = view, span = Number(fixedSpan ?? scroller.clientWidth - 2 * margin);
	const scale = span / (zoom.weight || 1), below = new Set();
	let top = zoom.y;
	for (let box = zoom; box; box = box.parent)
		below.add(box);
	for (const box of boxes) {
		box.isInView = box === zoom || (box.weight > 0 && Boolean(box.parent?.isInView));
		box.isShown = box.isInView || below.has(box);
		box.group.classList.toggle("hidden", !box.isShown);
		box.group.classList.toggle("below", box.y > zoom.y);
		if (below.has(box))
			drawBox(box, margin, span);
		else if (box.isShown)
			drawBox(box, margin + (box.start - zoom.start) * scale, box.weight * scale);
		top = box.isShown ? Math.min(top, box.y) : top;
	}
	const size = [span + 2 * margin, all.y + row - top];
	graph.setAttribute("viewBox", [0, top, ...size].join(" "));
	graph.setAttribute("style", `width: ${size[0]}px; height: ${size[1]}px`);
}

function drawSearch() {
	for (const box of boxes)
		box.group.classList.toggle("match", box.matches);
	const heights = strip && view.search ? matchedOverTime(sliceCount) : [];
	matchBand?.setAttribute("d", `M0 1000${heights.map(weight => `V${1000 - 1000 * weight / peak}h1`).join("")}V1000z`);
	strip?.classList.toggle("searched", view.search !== "");
}

function drawStretch(stretch) {
	const [from, to] = stretch ?? [0, sliceCount];
	const seconds = slice => ((startTime + slice * sliceTime) / 1e9).toFixed(6);
	veil.setAttribute("d", `M0 0H${from}V1000H0zM${to} 0H${sliceCount}V1000H${to}z`);
	element("stretch").textContent = !stretch ? "Drag to choose a stretch" :
		`${formatTime((to - from) * sliceTime)} from ${formatTime(from * sliceTime)}` +
		`${isSampled ? ", estimated" : ""} (--time ${seconds(from)},${seconds(to)})`;
}

function drawMatchedShare() {
	const share = box => `${isSampled ? "about " : ""}${percent(matchedIn(box), box.weight, 1)}`;
	element("matched").textContent = !view.search ? "" :
		`Matched${searchIsPattern ? " as a pattern" : ""}: ${share(all)}` +
		(view.stretch ? " of the stretch" : "") + (view.zoom === all ? "" : `; ${share(view.zoom)} of the view`);
}

// Changes some of the view, and redraws no more than depends on that.
function show(changes) {
	const old = { ...view };
	Object.assign(view, changes);
	const hasMoved = String(view.stretch) !== String(old.stretch);
	if (hasMoved)
		weigh(view.stretch);
	if (hasMoved && strip)
		drawStretch(view.stretch);
	if (hasMoved || view.zoom !== old.zoom) {
		drawBoxes();
		// The second time is for a scroll bar that has come or gone.
		if (!fixedSpan && graph.viewBox.baseVal.width !== scroller.clientWidth)
			drawBoxes();
		view.zoom.rect.scrollIntoView({ block: "nearest" });
	}
	if (view.search !== old.search) {
		searchIsPattern = mark(input.value = view.search);
		drawSearch();
	}
	drawMatchedShare();
	element("reset").disabled = view.zoom === all && !view.search && !view.stretch;
}

// Fills the details line, and brings the tooltip up to date.
function describe(box) {
	if (!box)
		return element("details").replaceChildren();
	const amount = weight => `${formatWeight(weight)}, ${percent(weight, all.weight, 2)}`;
	const lines = [`${box.name} (${amount(box.weight)})`];
	if (view.zoom !== all && box.isInView)
		lines.push(`${percent(box.weight, view.zoom.weight, 2)} of the view`);
	if (box !== all && !("reversed" in element("boxes").dataset))
		lines.push(`self ${amount(box.self)}`);
	box.title.textContent = lines.concat(box.notes).join("\n");
	element("details").replaceChildren(html("b", {}, box.name),
		html("span", {}, box.title.textContent.slice(box.name.length).replaceAll("\n", "; ")));
}
