// Drives a headless Chromium or Firefox with a real mouse and real keys, over loopback.
// Chromium speaks its DevTools protocol there, and Firefox WebDriver BiDi.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

// For each key that is no letter: its Windows key code, and its character in WebDriver.
const keys = {
	Enter: [13, "\uE006"], Shift: [16, "\uE008"], Escape: [27, "\uE00C"], ArrowLeft: [37, "\uE012"],
	ArrowUp: [38, "\uE013"], ArrowRight: [39, "\uE014"], ArrowDown: [40, "\uE015"],
};

// Starts the browser, and gives the function that sends it a command.
async function connect(command, options, path) {
	const child = spawn(command, options, { stdio: ["ignore", "ignore", "pipe"] });
	process.on("exit", () => child.kill());
	const address = await new Promise((found, failed) => {
		let said = "";
		child.stderr.on("data", text => {
			const match = /listening on (ws:\S+)\n/.exec(said += text);
			if (match)
				found(match[1]);
		});
		child.on("exit", () => failed(new Error(said)));
	});
	const socket = new WebSocket(address + path), waiting = [];
	socket.onmessage = ({ data }) => {
		const reply = JSON.parse(data);
		waiting[reply.id]?.(reply);
	};
	await once(socket, "open");
	async function send(method, params = {}, more = {}) {
		const reply = await new Promise(done =>
			socket.send(JSON.stringify({ id: waiting.push(done) - 1, method, params, ...more })));
		if (reply.error || reply.result.exceptionDetails)
			throw new Error(`${method}: ${JSON.stringify(reply)}`);
		return reply.result;
	}
	async function close(method) {
		socket.send(JSON.stringify({ id: waiting.length, method, params: {} }));
		await once(child, "exit");
	}
	return { send, close };
}

async function chromium(profile) {
	const link = await connect("chromium", [
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--remote-debugging-port=0",
		`--user-data-dir=${profile}`, ...process.getuid() === 0 ? ["--no-sandbox"] : [], "about:blank",
	], "");
	const { targetId } = await link.send("Target.createTarget", { url: "about:blank" });
	const session = await link.send("Target.attachToTarget", { targetId, flatten: true });
	const send = (method, params) => link.send(method, params, session);
	const types = { move: "mouseMoved", down: "mousePressed", up: "mouseReleased" };
	let isDown = false;
	return {
		navigate: url => send("Page.navigate", { url }),
		evaluate: async expression => (await send("Runtime.evaluate", { expression, awaitPromise: true })).result.value,
		resize: (width, height) =>
			send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false }),
		mouse(type, x, y) {
			isDown = type === "move" ? isDown : type === "down";
			const button = isDown || type === "up" ? "left" : "none";
			return send("Input.dispatchMouseEvent", { type: types[type], x, y, button, clickCount: 1 });
		},
		async press(key, shift) {
			const event = { key, windowsVirtualKeyCode: keys[key]?.[0], modifiers: shift ? 8 : 0 };
			await send("Input.dispatchKeyEvent", { type: "keyDown", text: keys[key] ? "" : key, ...event });
			await send("Input.dispatchKeyEvent", { type: "keyUp", ...event });
		},
		capture: async () => (await send("Page.captureScreenshot")).data,
		close: () => link.close("Browser.close"),
	};
}

async function firefox(profile) {
	writeFileSync(`${profile}/user.js`, Object.entries({
		"network.dns.disabled": true, "network.captive-portal-service.enabled": false,
		"network.connectivity-service.enabled": false, "app.normandy.enabled": false,
		"datareporting.policy.dataSubmissionEnabled": false, "dom.ipc.processPrelaunch.enabled": false,
	}).map(([name, value]) => `user_pref("${name}", ${value});\n`).join(""));
	const link = await connect("firefox-esr",
		["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile, "about:blank"], "/session");
	await link.send("session.new", { capabilities: {} });
	const { context } = await link.send("browsingContext.create", { type: "tab" });
	const send = (method, params) => link.send(method, { context, ...params });
	const act = (type, ...actions) => send("input.performActions", { actions: [{ type, id: type, actions }] });
	const types = { move: "pointerMove", down: "pointerDown", up: "pointerUp" };
	return {
		navigate: url => send("browsingContext.navigate", { url, wait: "complete" }),
		evaluate: async expression =>
			(await send("script.evaluate", { expression, target: { context }, awaitPromise: true })).result.value,
		resize: (width, height) => send("browsingContext.setViewport", { viewport: { width, height } }),
		mouse: (type, x, y) => act("pointer", { type: types[type], x, y, button: 0 }),
		press(key, shift) {
			const values = [...shift ? ["Shift"] : [], key].map(name => keys[name]?.[1] ?? name);
			return act("key", ...values.map(value => ({ type: "keyDown", value })),
				...values.map(value => ({ type: "keyUp", value })));
		},
		capture: async () => (await send("browsingContext.captureScreenshot")).data,
		close: () => link.close("browser.close"),
	};
}

export async function launch(name) {
	const driver = await { chromium, firefox }[name](resolve(mkdtempSync("browser-")));
	const browser = {
		...driver,
		// Calls a function in the page. Its arguments and its result go as JSON.
		run: async (action, ...values) => JSON.parse(await driver.evaluate(
			`Promise.resolve((${action})(...${JSON.stringify(values)})).then(value => JSON.stringify(value ?? null))`)),
		// A page that is being replaced cannot answer, so failures count as "not yet".
		async until(test, ...values) {
			for (let tries = 0; !await browser.run(test, ...values).catch(() => false); tries++) {
				if (tries === 1200)
					throw new Error(`never true: ${test}`);
				await new Promise(done => setTimeout(done, 50));
			}
		},
		// `path` may end in a query or a fragment.
		async open(path) {
			await browser.run(() => window.isOld = true);
			await driver.navigate(`file://${resolve(path)}`);
			await browser.until(() => !window.isOld && document.readyState === "complete");
		},
		async reload() {
			await browser.run(() => { window.isOld = true; setTimeout(() => location.reload()); });
			await browser.until(() => !window.isOld && document.readyState === "complete");
		},
		async drag([x, y], [toX, toY] = [x, y]) {
			await driver.mouse("move", x, y);
			await driver.mouse("down", x, y);
			await driver.mouse("move", toX, toY);
			await driver.mouse("up", toX, toY);
		},
		screenshot: async path => writeFileSync(path, await driver.capture(), "base64"),
	};
	return browser;
}
