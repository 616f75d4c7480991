// Zoom and search. The boxes come left to right, each before those above it.
"use strict";
(() => {
	const element = id => document.getElementById(id);
	const [margin, span, letter] = element("boxes").dataset.layout.split(" ").map(Number);
	const boxes = new Map([...element("boxes").children].map(group => {
		const [title, rect] = group.children;
		const headline = title.textContent.split("\n")[0];
		const [start, weight] = group.dataset.at.split(" ").map(Number);
		const name = headline.slice(0, headline.lastIndexOf(" ("));
		return [group, { group, rect, name, start, weight, y: rect.y.baseVal.value }];
	}));
	const [all, ...named] = boxes.values();

	function draw(box, left, width) {
		const room = Math.floor((width - 4) / letter), letters = [...box.name];
		box.rect.setAttribute("x", left);
		box.rect.setAttribute("width", width);
		if (room < 3)
			return box.group.children[2]?.remove();
		const text = box.group.children[2] ??
			box.group.appendChild(document.createElementNS(box.group.namespaceURI, "text"));
		text.setAttribute("x", left + 3);
		text.setAttribute("y", box.y + 11);
		text.textContent = letters.length <= room ? box.name : letters.slice(0, room - 2).join("") + "..";
	}

	function zoom(target) {
		const scale = span / target.weight;
		for (const box of boxes.values()) {
			const apart = box.start >= target.start + target.weight ||
				box.start + box.weight <= target.start;
			box.group.classList.toggle("hidden", apart);
			box.group.classList.toggle("below", box.y > target.y);
			if (apart)
				continue;
			if (box.y > target.y)
				draw(box, margin, span);
			else
				draw(box, margin + (box.start - target.start) * scale, box.weight * scale);
		}
		element("reset").classList.toggle("hidden", target === all);
	}

	// What is typed counts both as it stands, like "operator[]", and as a regular expression.
	function matcher(typed) {
		try {
			const pattern = new RegExp(typed);
			return name => name.includes(typed) || pattern.test(name);
		} catch {
			return name => name.includes(typed);
		}
	}

	function search(typed) {
		const matches = typed ? matcher(typed) : () => false;
		const names = new Set();
		let weight = 0, edge = 0, omitted = false;
		for (const box of named) {
			if (!box.group.classList.toggle("match", matches(box.name)))
				continue;
			names.add(box.name);
			if (box.start >= edge) {
				weight += box.weight;
				edge = box.start + box.weight;
			}
		}
		for (const entry of element("omitted").children) {
			if (!matches(entry.textContent))
				continue;
			names.add(entry.textContent);
			weight = Math.max(weight, entry.dataset.weight);
			omitted = true;
		}
		const share = (100 * weight / (all.weight || 1)).toFixed(1);
		element("matched").textContent =
			typed ? `Matched: ${omitted && names.size > 1 ? "at least " : ""}${share}%` : "";
	}

	const input = document.createElementNS("http://www.w3.org/1999/xhtml", "input");
	Object.assign(input, { id: "search", type: "search", placeholder: "Search (Ctrl-F)" });
	input.addEventListener("input", () => search(input.value));
	element("controls").append(input);
	input.value = new URLSearchParams(location.search).get("s") ?? "";
	search(input.value);

	// A tall graph opens at its roots, and the header stays in sight.
	const header = document.documentElement.appendChild(element("header"));
	addEventListener("scroll", () => header.setAttribute("transform", `translate(0 ${scrollY})`));
	addEventListener("load", () => scrollTo(0, document.documentElement.height.baseVal.value));

	const boxAt = event => boxes.get(event.target.closest("g"));
	const describe = text => { element("details").textContent = text.replaceAll("\n", "  "); };
	element("boxes").addEventListener("click", event => all.weight && zoom(boxAt(event)));
	element("boxes").addEventListener("mouseover", event => describe(boxAt(event).group.firstChild.textContent));
	element("boxes").addEventListener("mouseout", () => describe(""));
	element("reset").addEventListener("click", () => zoom(all));
	addEventListener("keydown", event => {
		if (event.key === "Escape" && all.weight) {
			zoom(all);
			search(input.value = "");
		} else if (event.key === "f" && (event.ctrlKey || event.metaKey)) {
			event.preventDefault();
			input.focus();
		}
	});
})();
