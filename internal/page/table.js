// This file keeps the rows of the viewer's tables. A game's names and values only ever go into textContent.

/** @template {HTMLElement} T @param {string} id @param {new () => T} type */
function element(id, type) {
	const found = document.getElementById(id);
	if (!(found instanceof type)) throw new Error(`the page has no ${id}`);
	return found;
}

/** @param {string} id */
const part = (id) => element(id, HTMLElement);
/** @param {string} id */
const canvasOf = (id) => element(id, HTMLCanvasElement);

/** setText leaves an element alone if it has that text, so that a selection in it lasts.
 * @param {Element} target @param {string} text */
function setText(target, text) {
	if (target.textContent !== text) target.textContent = text;
}

/** setName is setText for a field's name, with leave to break the line before each of its parts.
 * @param {Element} target @param {string} name */
function setName(target, name) {
	if (target.textContent !== name || !target.firstElementChild) target.replaceChildren(...name.split(/(?=[.[])/).flatMap((text) => [document.createElement("wbr"), text]));
}

/** pressable lets a row be chosen by mouse and by keyboard.
 * @param {HTMLElement} row @param {() => void} press */
function pressable(row, press) {
	row.tabIndex = 0;
	row.onclick = press;
	row.onkeydown = (event) => {
		if (event.key === "Enter") press();
	};
}

/** The last two cells of a row are the values of the sides.
 * @typedef {{cells: string[], differs: boolean, isCurrent: boolean, press: () => void}} Row */

/** A Table fills the same elements again and again. New ones would lose the keyboard's
 * place, and a click whose button went down a tick before it came up. */
class Table {
	/** @param {string} id */
	constructor(id) {
		this.body = element(id, HTMLTableSectionElement);
		/** @type {Row[]} */
		this.rows = [];
		/** @type {Row | undefined} pressed is what was under the pointer when its button went down. */
		this.pressed = undefined;
	}

	/** @param {Row[]} rows */
	show(rows) {
		this.rows = rows;
		while (this.body.rows.length > rows.length) this.body.deleteRow(-1);
		rows.forEach((row, i) => {
			const shown = this.body.rows[i] ?? this.addRow(i, row.cells.length);
			row.cells.forEach((text, column) => {
				(column === 0 ? setName : setText)(shown.cells[column], text);
				shown.cells[column].classList.toggle("number", Number.isFinite(Number(text)));
			});
			shown.classList.toggle("differs", row.differs);
			shown.ariaCurrent = String(row.isCurrent);
		});
	}

	/** @param {number} index @param {number} columns */
	addRow(index, columns) {
		const shown = this.body.insertRow();
		for (let column = 0; column < columns; column++) shown.insertCell();
		shown.lastElementChild?.classList.add("both");
		shown.onpointerdown = () => {
			this.pressed = this.rows[index];
		};
		shown.onpointercancel = () => {
			this.pressed = undefined;
		};
		pressable(shown, () => {
			const row = this.pressed ?? this.rows[index];
			this.pressed = undefined;
			row.press();
		});
		return shown;
	}

	get current() {
		return this.body.rows[this.rows.findIndex((row) => row.isCurrent)];
	}

	/** reveal scrolls the table to its current row, and leaves the page where it is. */
	reveal() {
		const box = this.body.closest(".scroll");
		if (!box || !this.current) return;
		const row = this.current.getBoundingClientRect();
		const view = box.getBoundingClientRect();
		// The head of the table covers one row.
		box.scrollTop += Math.min(row.top - row.height - view.top, 0) + Math.max(row.bottom - view.bottom, 0);
	}
}
