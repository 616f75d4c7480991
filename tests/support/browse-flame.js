// What flame.bats does to a flame graph in a browser, through the events that a user causes.
const box = name => [...document.querySelectorAll("#boxes g")]
	.find(group => group.firstChild.textContent.startsWith(`${name} (`));
const fire = (target, type) => target.dispatchEvent(new Event(type, { bubbles: true }));
const click = name => fire(box(name).querySelector("rect"), "click");
const label = name => box(name).querySelector("text")?.textContent;

function place(name) {
	const { x, width } = box(name).querySelector("rect").getBoundingClientRect();
	return width ? `${Math.round(x)}+${Math.round(width)}` : "hidden";
}

function search(text) {
	const input = document.getElementById("search");
	input.value = text;
	fire(input, "input");
	return document.getElementById("matched").textContent;
}

function say(...parts) {
	const line = document.createElementNS(document.documentElement.namespaceURI, "desc");
	line.setAttribute("class", "said");
	line.textContent = parts.join(" | ");
	document.documentElement.append(line);
}
