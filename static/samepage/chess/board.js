// Picking up and putting down pieces. The server lists each piece's legal squares, so there are no rules here.
const SLIDE_MS = 160;
const DRAG_PIXELS = 5;
// The square of the near side's king's pawn, or queen's pawn if the board is flipped.
const FIRST_CURSOR = 52;
const ARROWS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -8, ArrowDown: 8 };

const pieceOn = (square) => square.firstElementChild;
const nameOf = (square) => square.dataset.square;
const targetsOf = (square) => square?.dataset.targets?.split(" ") ?? [];

export class Board {
  picked = null;
  cursor = null;
  promoting = null;
  // A move that is drawn already, but that the server has yet to confirm.
  unconfirmed = null;

  constructor(root) {
    this.root = root;
    this.seen = { ...root.dataset };
  }

  get squares() {
    return [...this.root.querySelectorAll("[data-square]")];
  }

  square(name) {
    return this.root.querySelector(`[data-square="${name}"]`);
  }

  // An update from the server wipes what this class drew.
  updated() {
    const before = this.seen;
    const now = { ...this.root.dataset };
    this.seen = now;
    if (before.stamp === now.stamp && before.ply === now.ply) {
      if (this.unconfirmed) this.draw(this.unconfirmed);
    } else {
      const step = now.ply - before.ply;
      if (step === 1 && !this.unconfirmed) this.slide(now.last.slice(0, 2), now.last.slice(2, 4));
      if (step === -1) this.slide(before.last.slice(2, 4), before.last.slice(0, 2));
      this.picked = this.promoting = this.unconfirmed = null;
    }
    this.paint();
  }

  paint() {
    const squares = this.squares;
    const targets = targetsOf(this.square(this.picked));
    const cursor = this.square(this.cursor) ?? squares[FIRST_CURSOR];
    for (const square of squares) {
      const legal = targets.includes(nameOf(square));
      square.tabIndex = square === cursor ? 0 : -1;
      square.ariaSelected = nameOf(square) === this.picked ? "true" : null;
      square.ariaDescription = legal ? "legal move" : null;
      square.toggleAttribute("data-legal", legal);
    }
    const picker = this.root.querySelector(".sp-chess-promotion");
    picker.hidden = !this.promoting;
    if (!this.promoting) return;
    const index = squares.indexOf(this.square(this.promoting.slice(2)));
    picker.style.setProperty("--column", index % 8);
    picker.style.setProperty("--direction", index < 8 ? "column" : "column-reverse");
  }

  slide(from, to) {
    if (!this.square(from) || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const [start, end] = [from, to].map((name) => this.square(name).getBoundingClientRect());
    const frames = { translate: [`${start.x - end.x}px ${start.y - end.y}px`, "0 0"], zIndex: [2, 2] };
    pieceOn(this.square(to)).animate(frames, { duration: SLIDE_MS, easing: "ease-out" });
  }

  isOwn(square) {
    const { piece } = pieceOn(square).dataset;
    return Boolean(piece) && this.root.dataset.mover === (piece === piece.toUpperCase() ? "white" : "black");
  }

  // A click, or Enter.
  choose(square) {
    if (this.unconfirmed) return;
    this.cursor = nameOf(square);
    if (this.isOwn(square)) this.picked = this.picked === this.cursor ? null : this.cursor;
    else if (this.picked) this.put(square, { slide: true });
    this.paint();
  }

  put(square, { slide = false } = {}) {
    const origin = this.square(this.picked);
    const move = this.picked + nameOf(square);
    const legal = targetsOf(origin).includes(nameOf(square));
    this.picked = null;
    if (legal && /^p[18]$/i.test(pieceOn(origin).dataset.piece + move[3])) {
      this.promoting = move;
      this.paint();
      this.root.querySelector("[data-promote]").focus();
      return;
    }
    // An illegal move is sent as well, for the server to say what is wrong with it.
    this.send(move, legal);
    if (legal && slide) this.slide(nameOf(origin), nameOf(square));
  }

  promote(letter) {
    const move = this.promoting;
    this.promoting = null;
    if (letter) this.send(move + letter, true);
    this.paint();
    this.square(move.slice(2)).focus();
  }

  draw(move) {
    const [from, to] = [move.slice(0, 2), move.slice(2, 4)].map((name) => this.square(name));
    const promoted = this.root.dataset.mover === "white" ? move[4]?.toUpperCase() : move[4];
    if (!pieceOn(from).dataset.piece) return;
    pieceOn(to).dataset.piece = promoted ?? pieceOn(from).dataset.piece;
    pieceOn(from).dataset.piece = "";
    for (const square of this.squares) square.dataset.marks = [from, to].includes(square) ? "last" : "";
  }

  async send(move, legal) {
    const before = this.squares.map((square) => [nameOf(square), pieceOn(square).dataset.piece, square.dataset.marks ?? ""]);
    if (legal) {
      this.unconfirmed = move;
      this.draw(move);
    }
    const accepted = await Samepage.send(this.root, "move", { move, stamp: this.root.dataset.stamp });
    if (accepted || this.unconfirmed !== move) return;
    this.unconfirmed = null;
    for (const [name, piece, marks] of before) {
      pieceOn(this.square(name)).dataset.piece = piece;
      this.square(name).dataset.marks = marks;
    }
  }

  press(square, down) {
    if (!this.isOwn(square) || this.unconfirmed) return this.choose(square);
    const piece = pieceOn(square);
    const again = this.picked === nameOf(square);
    const dragging = new AbortController();
    const isDrag = ({ clientX, clientY }) => Math.hypot(clientX - down.clientX, clientY - down.clientY) > DRAG_PIXELS;
    const on = (type, listener) => addEventListener(type, (event) => event.isPrimary && listener(event), dragging);
    const letGo = () => {
      dragging.abort();
      piece.style.translate = "";
    };
    this.picked = this.cursor = nameOf(square);
    this.paint();
    on("pointercancel", letGo);
    on("pointermove", (event) => {
      const { x, y, width } = square.getBoundingClientRect();
      if (piece.style.translate || isDrag(event)) piece.style.translate = `${event.clientX - x - width / 2}px ${event.clientY - y - width / 2}px`;
    });
    on("pointerup", ({ clientX, clientY }) => {
      letGo();
      const target = document.elementFromPoint(clientX, clientY);
      const onBoard = this.squares.includes(target);
      if (this.picked && onBoard && !this.isOwn(target)) this.put(target);
      else if (again || target !== square) this.picked = null;
      this.paint();
    });
  }

  // Returns whether the key was used.
  key(square, key) {
    const squares = this.squares;
    const index = squares.indexOf(square);
    const column = index % 8;
    const step = { ...ARROWS, Home: -column, End: 7 - column }[key];
    if (key === "Escape" && this.picked) this.picked = null;
    else if (step === undefined) return false;
    else if (Math.abs(step) === 8 || (column + step >= 0 && column + step < 8)) {
      const next = squares[index + step] ?? square;
      this.cursor = nameOf(next);
      next.focus();
    }
    this.paint();
    return true;
  }
}
