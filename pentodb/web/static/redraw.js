// After any change, every part of the page is drawn again, once, before the next event is handled.

const views = [];
let due = false;

export const onDraw = (draw) => views.push(draw);

export function redraw() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    views.forEach((draw) => draw());
  });
}
